//! `--format json`. Its types are its own, so that the format does not move with the code.

use serde::Serialize;

use super::Unjudged;
use crate::change::{Finding, Fix, Remedy, Round, Safety};
use crate::engine::Survey;
use crate::error::{Error, Result};
use crate::evidence::Unanswered;
use crate::project::{File, Project};
use crate::store::path_text;
use crate::text::{self, Span};

/// All that `check` has to tell a program.
pub struct Checked<'a> {
    pub project: &'a Project,
    pub survey: &'a Survey,
    pub unjudged: &'a [Unjudged<'a>],
    pub unanswered: &'a Unanswered<'a>,
}

impl Checked<'_> {
    /// The place and message of each error that fails the run although it is no finding.
    pub(super) fn unexplained(&self) -> impl Iterator<Item = (Option<&str>, String)> {
        let Unanswered { unexplained, omitted, .. } = self.unanswered;
        let rest = (*omitted > 0).then(|| (None, format!("{} not listed", text::count(*omitted, "more error"))));
        unexplained.iter().map(|error| (error.place.as_deref(), error.message.clone())).chain(rest)
    }
}

#[derive(Serialize)]
struct Report<'a> {
    findings: Vec<JsonFinding<'a>>,
    unjudged: Vec<JsonUnjudged<'a>>,
    unexplained: Vec<JsonUnexplained<'a>>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    problem: &'a str,
    codemod: &'a str,
    path: String,
    #[serde(flatten)]
    range: Range,
    also: Vec<Range>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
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
struct JsonUnjudged<'a> {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    codemod: Option<&'a str>,
    reason: &'a str,
}

#[derive(Serialize)]
struct JsonUnexplained<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    message: String,
}

pub fn json(checked: &Checked) -> Result<String> {
    let unjudged = checked.unjudged.iter().map(|Unjudged { path, site, reason }| {
        let (line, codemod) = site.unzip();
        JsonUnjudged { path: path_text(path), line, codemod, reason }
    });
    let unexplained = checked.unexplained().map(|(place, message)| {
        let (path, line) = place.and_then(|place| place.rsplit_once(':')).unzip();
        JsonUnexplained { path, line: line.and_then(|line| line.parse().ok()), message }
    });
    to_text(&Report {
        findings: checked.survey.findings.iter().map(|found| finding(checked.project, found)).collect(),
        unjudged: unjudged.collect(),
        unexplained: unexplained.collect(),
        notes: &checked.survey.notes,
    })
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
    let range = |&Span { start, end }: &Span| Range {
        line: file.line(start),
        column: column(start),
        end_line: file.line(end),
        end_column: column(end),
    };
    JsonFinding {
        problem: &finding.id.problem,
        codemod: &finding.codemod,
        path: file.name(),
        range: range(&finding.span),
        also: finding.also.iter().map(range).collect(),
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
    JsonFix {
        codemod: &remedy.codemod,
        title: &remedy.title,
        safety,
        reason: fix.doubt.as_deref(),
        notes: &fix.notes,
        edits,
    }
}
