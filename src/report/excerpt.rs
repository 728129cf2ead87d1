//! Findings as a compiler shows them: the place, the proposed change, the other remedies, and what blocks any.

use std::collections::{BTreeMap, BTreeSet};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::preview::Preview;
use super::style::{self, paint};
use crate::change::{Finding, Fix};
use crate::project::{FileId, Project};
use crate::text::{self, Span, printable};

/// `diff` shows the rest of a longer change.
const PREVIEW_ROWS: usize = 24;
/// How much of a long line is shown on either side of a finding.
const REACH: usize = 240;

/// Every finding in full, and those that one fix mends as one. `remark` may add a sentence to one.
pub fn excerpts(project: &Project, findings: &[Finding], remark: &dyn Fn(&Finding) -> Option<String>) -> String {
    let prepared: Vec<_> = by_fix(findings).into_iter().map(|group| (remark(group[0]), group)).collect();
    let whole = |(remark, group): &(Option<String>, Vec<&Finding>)| {
        format!("{}\n{}\n", excerpt(project, group[0]), advice(project, group, remark.as_deref()))
    };
    prepared.par_iter().map(whole).collect::<Vec<_>>().concat()
}

/// The findings that get an excerpt of their own.
pub fn shown(findings: &[Finding]) -> Vec<&Finding> {
    by_fix(findings).into_iter().map(|group| group[0]).collect()
}

/// No group is empty.
fn by_fix(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let (mut groups, mut positions) = (Vec::<Vec<&Finding>>::new(), FxHashMap::<&Fix, usize>::default());
    for finding in findings {
        let next = groups.len();
        match finding.proposal().and_then(|(_, fix)| groups.get_mut(*positions.entry(fix).or_insert(next))) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    groups
}

/// The message and the line that it is about.
fn excerpt(project: &Project, finding: &Finding) -> String {
    let file = project.file(finding.file);
    let title = Level::ERROR.primary_title(printable(&finding.message)).id(printable(&finding.codemod));
    let (bytes, span) = (&file.bytes[..], finding.span);
    let line = Span::new(text::line_start(bytes, span.start), text::line_end(bytes, span.start));
    let marked = Span::new(span.start, span.end.min(line.end).min(span.start + REACH));
    let before = Span::new(line.start.max(span.start.saturating_sub(REACH)), span.start);
    let after = Span::new(marked.end, line.end.min(marked.end + REACH));
    let [before_text, marked_text, after_text] =
        [before, marked, after].map(|part| printable(&text::lossy(part.of(bytes))));
    let range = before_text.len()..before_text.len() + marked_text.len();
    let snippet = Snippet::source(before_text + &marked_text + &after_text)
        .line_start(file.line(span.start))
        .annotation(AnnotationKind::Primary.span(range));
    let name = printable(&file.name());
    let group = if before.start == line.start {
        Group::with_title(title).element(snippet.path(name))
    } else {
        // The snippet would count its column from where the line was cut.
        let origin = Origin::path(name).line(file.line(span.start)).char_column(file.lines().column(bytes, span.start));
        Group::with_title(title).element(origin).element(snippet)
    };
    Renderer::styled().render(&[group])
}

/// For the first of some findings that have the same fix.
fn advice(project: &Project, group: &[&Finding], remark: Option<&str>) -> String {
    let finding = group[0];
    let file = project.file(finding.file);
    let mut margin = file.line(finding.span.start).to_string().len();
    let mut result = String::new();
    let mut asides: Vec<(&str, String)> = Vec::new();
    let proposal = finding.proposal();
    if let Some((remedy, fix)) = proposal {
        let review = if remedy.awaits_review() { " (needs review: --unsafe applies it)" } else { "" };
        result += &format!("{}: {}{review}\n", paint(style::HELP, "help"), printable(&remedy.title));
        asides.extend(fix.doubt.clone().map(|doubt| ("review", doubt)));
        let preview = Preview::new(project, fix, finding.file, 0);
        margin = margin.max(preview.margin());
        result += &preview.render(margin, PREVIEW_ROWS, usize::MAX);
        asides.extend(fix.notes.iter().map(|note| ("note", note.clone())));
    }
    asides.extend(further_places(project, group).into_iter().map(|places| ("note", places)));
    for remedy in &finding.remedies {
        let (title, codemod) = (&remedy.title, &remedy.codemod);
        match &remedy.fix {
            Ok(_) if proposal.is_some_and(|(shown, _)| std::ptr::eq(shown, remedy)) => {}
            Ok(_) => {
                let is_sibling = proposal.is_some_and(|(shown, _)| shown.codemod == *codemod);
                let how = if is_sibling { "fix -i".to_owned() } else { format!("--only {codemod}") };
                asides.push((if proposal.is_some() { "or" } else { "try" }, format!("{title} ({how})")));
            }
            Err(blocked) => asides.push(("blocked", format!("{title} [{codemod}]: {}", blocked.0))),
        }
    }
    asides.extend(remark.map(|remark| ("not applied", remark.to_owned())));
    for (label, sentence) in asides {
        let (sign, label) = (paint(style::MARGIN, "="), paint(style::STRONG, label));
        result += &format!("{:margin$} {sign} {label}: {}\n", "", printable(&sentence));
    }
    result
}

/// A sentence for each file in which the fix mends more.
fn further_places(project: &Project, group: &[&Finding]) -> Vec<String> {
    let mut lines: BTreeMap<FileId, BTreeSet<usize>> = BTreeMap::new();
    for finding in group {
        let spans = finding.also.iter().chain([&finding.span]);
        lines.entry(finding.file).or_default().extend(spans.map(|span| project.file(finding.file).line(span.start)));
    }
    let home = group[0].file;
    lines.entry(home).or_default().remove(&project.file(home).line(group[0].span.start));
    let sentence = |(file, lines): (FileId, BTreeSet<usize>)| {
        let list = lines.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
        let of_file = if file == home { String::new() } else { format!(" of {}", project.file(file).name()) };
        format!("also on line{} {list}{of_file}", if lines.len() == 1 { "" } else { "s" })
    };
    lines.into_iter().filter(|(_, lines)| !lines.is_empty()).map(sentence).collect()
}
