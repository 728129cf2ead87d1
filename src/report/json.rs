//! `--format json`. Its types are its own, so that the format does not move with the code.

use serde::Serialize;

use crate::change::{Finding, Fix, Remedy, Round, Safety};
use crate::engine::Survey;
use crate::error::{Error, Result};
use crate::facts::{File, Project};
use crate::store::path_text;
use crate::text;

#[derive(Serialize)]
struct Report<'a> {
    findings: Vec<JsonFinding<'a>>,
    unjudged: Vec<Unjudged<'a>>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    codemod: &'a str,
    path: String,
    #[serde(flatten)]
    range: Range,
    message: &'a str,
    fixes: Vec<JsonFix<'a>>,
    /// The fixes of codemods that do not run.
    other_fixes: Vec<JsonFix<'a>>,
    blocked: Vec<JsonBlocked<'a>>,
}

#[derive(Serialize)]
struct Range {
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
struct JsonFix<'a> {
    codemod: &'a str,
    title: &'a str,
    safety: &'static str,
    notes: &'a [String],
    edits: Vec<JsonEdit>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum JsonEdit {
    Replace { path: String, start: usize, end: usize, text: String },
    Rename { path: String, to: String },
    Create { path: String, text: String },
}

#[derive(Serialize)]
struct JsonBlocked<'a> {
    codemod: &'a str,
    title: &'a str,
    reason: &'a str,
}

#[derive(Serialize)]
struct Unjudged<'a> {
    path: String,
    line: Option<usize>,
    codemod: Option<&'a str>,
    reason: &'a str,
}

pub fn json(project: &Project, survey: &Survey) -> Result<String> {
    let files = (survey.refused.iter()).map(|(file, reason)| Unjudged {
        path: project.file(*file).name(),
        line: None,
        codemod: None,
        reason,
    });
    let sites = survey.doubts.iter().map(|doubt| Unjudged {
        path: project.file(doubt.file).name(),
        line: Some(project.file(doubt.file).line(doubt.span.start)),
        codemod: Some(&doubt.codemod),
        reason: &doubt.cause,
    });
    let report = Report {
        findings: survey.findings.iter().map(|found| finding(project, found)).collect(),
        unjudged: files.chain(sites).collect(),
        notes: &survey.notes,
    };
    to_text(&report)
}

/// JSON escapes only the oldest control characters by itself; the others can steer a terminal too.
pub(super) fn to_text(value: &impl Serialize) -> Result<String> {
    let mut result = String::new();
    for c in serde_json::to_string_pretty(value).map_err(Error::new)?.chars() {
        if c > '~' && !text::printable(c.encode_utf8(&mut [0; 4])).starts_with(c) {
            result += &format!("\\u{:04x}", u32::from(c));
        } else {
            result.push(c);
        }
    }
    Ok(result + "\n")
}

fn finding<'a>(project: &Project, finding: &'a Finding) -> JsonFinding<'a> {
    let file: &File = project.file(finding.file);
    let others = finding.remedies.iter().filter(|remedy| !remedy.enabled);
    let blocked = finding.remedies.iter().filter_map(|remedy| {
        Some(JsonBlocked { codemod: &remedy.codemod, title: &remedy.title, reason: &remedy.fix.as_ref().err()?.0 })
    });
    let column = |offset| file.lines().column(&file.bytes, offset);
    let (start, end) = (finding.span.start, finding.span.end);
    JsonFinding {
        codemod: &finding.codemod,
        path: file.name(),
        range: Range {
            line: file.line(start),
            column: column(start),
            end_line: file.line(end),
            end_column: column(end),
        },
        message: &finding.message,
        fixes: finding.offers().into_iter().map(|(remedy, offered)| fix(project, remedy, offered)).collect(),
        other_fixes: others.filter_map(|remedy| Some(fix(project, remedy, remedy.fix.as_ref().ok()?))).collect(),
        blocked: blocked.collect(),
    }
}

fn fix<'a>(project: &Project, remedy: &'a Remedy, fix: &'a Fix) -> JsonFix<'a> {
    let revision = Round::of(fix).revision(project);
    let mut edits = Vec::new();
    for (file, splices) in revision.spliced {
        edits.extend(splices.iter().map(|splice| JsonEdit::Replace {
            path: project.file(file).name(),
            start: splice.span.start,
            end: splice.span.end,
            text: text::lossy(&splice.text),
        }));
    }
    for (file, to) in revision.renamed {
        edits.push(JsonEdit::Rename { path: project.file(file).name(), to: path_text(&to) });
    }
    for (path, bytes) in revision.created {
        edits.push(JsonEdit::Create { path: path_text(&path), text: text::lossy(&bytes) });
    }
    let safety = if remedy.safety == Safety::Safe { "safe" } else { "review" };
    JsonFix { codemod: &remedy.codemod, title: &remedy.title, safety, notes: &fix.notes, edits }
}
