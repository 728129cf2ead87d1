//! Sorts the errors of a log into those that findings answer, those that follow from these, and the rest.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::log::{Log, LoggedError};
use super::message;
use super::places::Line;
use crate::change::{EditKind, Finding};
use crate::parse::{Kind, words};
use crate::project::{FileId, Project};
use crate::text::{self, Span};

#[derive(Default)]
pub struct Unanswered<'l> {
    /// No finding stands at them, but a compiler that has stumbled once is apt to report them.
    pub consequences: Vec<&'l LoggedError>,
    pub unexplained: Vec<&'l LoggedError>,
    /// How many more errors the log has than were kept.
    pub omitted: usize,
}

impl Log {
    /// `explained` holds the positions in `hints()` that point at findings. All of it is about `project`.
    pub fn unanswered(&self, project: &Project, findings: &[Finding], explained: &BTreeSet<usize>) -> Unanswered<'_> {
        let owners = self.errors.iter().enumerate().flat_map(|(owner, error)| error.hints(project).map(move |_| owner));
        let answered: FxHashSet<usize> =
            owners.enumerate().filter(|(hint, _)| explained.contains(hint)).map(|(_, owner)| owner).collect();
        let mut causes = Causes { project, lines: FxHashSet::default(), declared: FxHashSet::default() };
        answered.iter().for_each(|&index| causes.add(&self.errors[index]));
        let guarded = guarded_by(findings);
        let mut result = Unanswered { omitted: self.omitted, ..Unanswered::default() };
        for (_, error) in
            self.errors.iter().enumerate().filter(|(index, error)| !answered.contains(index) && !error.tolerated)
        {
            let is_guarded =
                |(file, line): &Line| guarded.iter().any(|(other, span)| other == file && span.overlaps(*line));
            if error.lines.first().is_some_and(is_guarded) {
                causes.add(error);
            } else if causes.lead_to(error) {
                causes.add(error);
                result.consequences.push(error);
            } else {
                result.unexplained.push(error);
            }
        }
        result
    }
}

/// What the preferred fixes take out of the failing build.
fn guarded_by(findings: &[Finding]) -> FxHashSet<Line> {
    let fixes = findings.iter().filter_map(Finding::proposal).map(|(_, fix)| fix);
    let guards = fixes.flat_map(|fix| fix.edits.iter()).filter_map(|edit| match &edit.kind {
        EditKind::Wrap { span, .. } => Some((edit.file, *span)),
        EditKind::WrapItem { list, index, .. } => Some((edit.file, *list.items.get(*index)?)),
        _ => None,
    });
    guards.collect()
}

/// The lines of the answered errors, and the names that the compiler failed to declare there.
struct Causes<'p> {
    project: &'p Project,
    lines: FxHashSet<Line>,
    declared: FxHashSet<String>,
}

impl Causes<'_> {
    fn add(&mut self, error: &LoggedError) {
        // Without an unknown name, the fault is a scope that lacks a keyword, or stands before where the parser gave up.
        let fault = error.undeclared.as_deref().map_or("::", last_part);
        for &line in &error.lines {
            self.lines.extend(rest_of_statement(self.project, line));
            let suspects = message::suspects(&error.message, &text::lossy(line.1.of(&self.project.file(line.0).bytes)));
            let is_fault = |word: &str| word == fault || suspects.iter().any(|suspect| suspect == word);
            self.declared.extend(declared_with(self.project, line, &is_fault));
        }
    }

    fn lead_to(&self, error: &LoggedError) -> bool {
        let Some(&(file, _)) = error.lines.first() else { return false };
        let is_lost = |name: &str| self.declared.contains(name) || self.is_declared_with_a_lost_type(file, name);
        match &error.undeclared {
            Some(name) => is_lost(last_part(name)),
            None => {
                error.lines.iter().chain(&error.candidates).any(|line| self.lines.contains(line))
                    || error.names.iter().any(|name| is_lost(name))
            }
        }
    }

    /// g++ passes over such a declaration in silence, and complains of its uses.
    fn is_declared_with_a_lost_type(&self, file: FileId, name: &str) -> bool {
        const PLACES_TRIED: usize = 32;
        let bytes = &self.project.file(file).bytes;
        bytes.find_iter(name).take(PLACES_TRIED).any(|at| {
            let line = (file, Span::new(text::line_start(bytes, at), text::line_end(bytes, at)));
            declared_with(self.project, line, &|word| self.declared.contains(word)).iter().any(|found| found == name)
        })
    }
}

/// A line, and those over which its statement goes on.
fn rest_of_statement(project: &Project, (id, span): Line) -> impl Iterator<Item = Line> {
    const MAX_LINES: usize = 16;
    let file = project.file(id);
    let next = move |span: &Span| {
        let line = words(&file.bytes, *span);
        let is_directive = span.of(&file.bytes).trim_ascii_start().starts_with(b"#");
        let goes_on = line.last().is_some_and(|last| !matches!(&*last.text, b";" | b"{" | b"}" | b":" | b")"));
        file.lines().span(&file.bytes, file.line(span.start) + 1).filter(|_| goes_on && !is_directive)
    };
    std::iter::successors(Some(span), next).take(MAX_LINES).map(move |span| (id, span))
}

fn last_part(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

/// The variables, aliases, functions and enums that a line declares with a faulty word in their type.
fn declared_with(project: &Project, (file, span): Line, is_fault: &dyn Fn(&str) -> bool) -> Vec<String> {
    let line = words(&project.file(file).bytes, span);
    let spelling = |at: usize| line.get(at).map_or("", |word| word.text.to_str().unwrap_or_default());
    // An alias or a function is named before its type ends.
    let (mut declared, mut named_earlier, mut is_faulty) = (Vec::new(), None, false);
    for (at, word) in line.iter().enumerate() {
        let follows_a_type = at.checked_sub(1).map(|before| line[before].kind).is_some_and(|kind| {
            matches!(kind, Kind::Ident | Kind::Builtin | Kind::Greater | Kind::Using) || kind.is_indirection()
        });
        let is_declarator = word.kind == Kind::Ident
            && follows_a_type
            && matches!(spelling(at + 1), ";" | "=" | "," | ")" | "[" | "{" | "(");
        let behind = |distance: usize| at.checked_sub(distance).map_or("", spelling);
        let is_constructor = word.kind == Kind::Ident
            && spelling(at + 1) == "("
            && matches!(behind(1), "" | "explicit" | ";" | "{" | "}")
            && line[at + 1..].windows(2).any(|pair| pair.iter().all(|word| word.kind == Kind::Ident));
        if is_declarator && is_faulty || behind(2) == "enum" && spelling(at + 1) == ":" {
            declared.push(spelling(at));
        } else if is_constructor || is_declarator && (spelling(at + 1) == "(" || line[at - 1].kind == Kind::Using) {
            named_earlier = Some(spelling(at));
        } else if is_fault(spelling(at)) {
            is_faulty = true;
            declared.extend(named_earlier.take());
        } else if matches!(spelling(at), ";" | "{" | "}") {
            (named_earlier, is_faulty) = (None, false);
        }
    }
    declared.into_iter().map(str::to_owned).collect()
}
