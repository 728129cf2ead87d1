//! `--format sarif` and `--format github`. Both name files from the top of the repository, as code hosts do.

use std::collections::BTreeMap;
use std::path::Path;

use bstr::ByteSlice;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use serde_json::{Value, json};

use super::json::{Checked, to_text};
use crate::change::{Finding, Fix, Remedy, Round};
use crate::codemod::Codemod;
use crate::error::Result;
use crate::project::{File, Project};
use crate::store::{path_bytes, path_text};
use crate::text::{self, Span, printable};

/// GitHub rejects a larger upload.
pub const MAX_SARIF_RESULTS: usize = 25_000;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const NOT_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// `prefix` leads from the top of the repository to the project's root.
pub fn sarif(checked: &Checked, codemods: &[Codemod], prefix: &Path) -> Result<String> {
    let Checked { project, survey, .. } = checked;
    let findings = &survey.findings[..survey.findings.len().min(MAX_SARIF_RESULTS)];
    let is_used = |codemod: &&Codemod| findings.iter().any(|finding| finding.codemod == codemod.name);
    let used: Vec<&Codemod> = codemods.iter().filter(is_used).collect();
    let result = |finding: &Finding| {
        let file = project.file(finding.file);
        let mut result = json!({
            "ruleId": finding.codemod,
            "ruleIndex": used.iter().position(|codemod| codemod.name == finding.codemod),
            "level": "error",
            "message": message(&explanation(finding).join("\n")),
            "locations": [{
                "physicalLocation": { "artifactLocation": artifact(&file.path, prefix), "region": region(file, finding.span) }
            }],
        });
        let mut fixes: Vec<Value> =
            finding.offers().into_iter().filter_map(|offer| fix(project, offer, prefix)).collect();
        fixes.dedup();
        if !fixes.is_empty() {
            result["fixes"] = fixes.into();
        }
        result
    };
    let rules: Vec<Value> = used.iter().map(|codemod| rule(codemod)).collect();
    to_text(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "cxxmend", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notifications(checked, prefix) }],
            "columnKind": "utf16CodeUnits",
            "newlineSequences": ["\r\n", "\n", "\r"],
            "results": findings.iter().map(result).collect::<Vec<_>>(),
        }],
    }))
}

/// The files that could not be judged, and the errors of a log that no codemod explains.
fn notifications(checked: &Checked, prefix: &Path) -> Vec<Value> {
    let files = checked.unjudged.iter().filter(|unjudged| unjudged.site.is_none()).map(|file| {
        let location = json!({ "physicalLocation": { "artifactLocation": artifact(file.path, prefix) } });
        json!({ "level": "warning", "message": message(file.reason), "locations": [location] })
    });
    // Their places may lie outside the repository, so they are no locations.
    let errors = checked.unexplained().map(|(place, said)| {
        let place = place.map(|place| format!("{place}: ")).unwrap_or_default();
        json!({ "level": "error", "message": message(&format!("unexplained: {place}{said}")) })
    });
    files.chain(errors).collect()
}

/// One workflow command for each finding.
pub fn github(project: &Project, findings: &[Finding], prefix: &Path) -> String {
    let data = |text: &str| printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"));
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = |finding: &Finding| {
        let (file, span) = (project.file(finding.file), finding.span);
        let (line, end_line) = (file.line(span.start), file.line(span.end));
        let column = |offset| file.lines().column(&file.bytes, offset);
        // GitHub takes columns only within one line.
        let extent = if line == end_line {
            format!("col={},endColumn={}", column(span.start), column(span.end))
        } else {
            format!("endLine={end_line}")
        };
        let name = property(&path_text(&prefix.join(&file.path)));
        let title = property(&format!("cxxmend {}", finding.codemod));
        format!("::error file={name},line={line},{extent},title={title}::{}\n", data(&explanation(finding).join("\n")))
    };
    findings.iter().map(command).collect()
}

/// The message, and then the first remedy or what blocks each.
fn explanation(finding: &Finding) -> Vec<String> {
    if let Some((remedy, _)) = finding.proposal() {
        return vec![finding.message.clone(), format!("Fix: {}", remedy.title)];
    }
    let enabled = finding.remedies.iter().filter(|remedy| remedy.enabled);
    let blocked =
        enabled.filter_map(|remedy| Some(format!("Blocked: {}: {}", remedy.title, remedy.fix.as_ref().err()?.0)));
    std::iter::once(finding.message.clone()).chain(blocked).collect()
}

/// SARIF reads `[a](1)` as a link. It reads `{0}` as a placeholder too, but only in a message that has arguments.
fn message(text: &str) -> Value {
    json!({ "text": if text.contains("](") { text.replace('[', "\\[").replace(']', "\\]") } else { text.to_owned() } })
}

fn rule(codemod: &Codemod) -> Value {
    let or_name = |text: String| if text.trim().is_empty() { format!("The codemod {}.", codemod.name) } else { text };
    let (summary, manual) = (or_name(codemod.summary()), or_name(codemod.manual.clone()));
    let first_sentence = summary.split_inclusive(". ").next().unwrap_or(&summary).trim_end();
    json!({
        "id": codemod.name,
        "shortDescription": { "text": first_sentence },
        "fullDescription": { "text": summary },
        "help": { "text": manual, "markdown": manual },
    })
}

fn artifact(path: &Path, prefix: &Path) -> Value {
    json!({ "uri": percent_encoding::percent_encode(&path_bytes(&prefix.join(path)), NOT_IN_URI).to_string() })
}

fn region(file: &File, span: Span) -> Value {
    let column = |offset: usize| {
        let before = Span::new(text::line_start(&file.bytes, offset), offset).of(&file.bytes);
        1 + if before.is_ascii() { before.len() } else { before.chars().map(char::len_utf16).sum() }
    };
    json!({
        "startLine": file.line(span.start),
        "startColumn": column(span.start),
        "endLine": file.line(span.end),
        "endColumn": column(span.end),
    })
}

/// SARIF cannot say that a file is made or renamed, or hold text that is not Unicode; such a fix is left out whole.
fn fix(project: &Project, (remedy, fix): (&Remedy, &Fix), prefix: &Path) -> Option<Value> {
    let revision = Round::of(fix).revision(project);
    let mut changes: BTreeMap<_, Vec<Value>> = BTreeMap::new();
    for (file, splices) in &revision.spliced {
        for splice in splices {
            let (deleted, inserted) = (region(project.file(*file), splice.span), splice.text.to_str().ok()?);
            changes
                .entry(*file)
                .or_default()
                .push(json!({ "deletedRegion": deleted, "insertedContent": { "text": inserted } }));
        }
    }
    let changes: Vec<Value> = (changes.into_iter())
        .map(|(file, replacements)| json!({ "artifactLocation": artifact(&project.file(file).path, prefix), "replacements": replacements }))
        .collect();
    let is_whole = revision.created.is_empty() && revision.renamed.is_empty() && !changes.is_empty();
    is_whole.then(|| json!({ "description": message(&remedy.title), "artifactChanges": changes }))
}
