//! Sorts the errors of a log into those that findings answer, those that follow from these, and the rest.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::log::{Log, LoggedError};
use super::places::Line;
use crate::change::{EditKind, Finding};
use crate::facts::Project;
use crate::scan::{Kind, words};

#[derive(Default)]
pub struct Unanswered<'l> {
    /// No finding stands at them, but a compiler that has stumbled once is apt to report them.
    pub consequences: Vec<&'l LoggedError>,
    pub unexplained: Vec<&'l LoggedError>,
}

impl Log {
    /// `explained` holds the positions in `hints()` that point at findings. All of it is about `project`.
    pub fn unanswered(&self, project: &Project, findings: &[Finding], explained: &BTreeSet<usize>) -> Unanswered<'_> {
        let owners = self.errors.iter().enumerate().flat_map(|(owner, error)| error.hints().map(move |_| owner));
        let answered: FxHashSet<usize> =
            owners.enumerate().filter(|(hint, _)| explained.contains(hint)).map(|(_, owner)| owner).collect();
        let mut causes = Causes { project, lines: FxHashSet::default(), declared: FxHashSet::default() };
        answered.iter().for_each(|&index| causes.add(&self.errors[index]));
        let guarded = guarded_by(findings);
        let mut result = Unanswered::default();
        for (_, error) in
            self.errors.iter().enumerate().filter(|(index, error)| !answered.contains(index) && !error.tolerated)
        {
            let is_guarded =
                |(file, line): &Line| guarded.iter().any(|(other, span)| other == file && span.overlaps(*line));
            if error.lines.first().is_some_and(is_guarded) {
                causes.add(error);
            } else if causes.lead_to(error) {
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
    let fixes = findings.iter().filter_map(|finding| {
        finding.remedies.iter().filter(|remedy| remedy.enabled).find_map(|remedy| remedy.fix.as_ref().ok())
    });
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
        for &(file, span) in &error.lines {
            self.lines.insert((file, span));
            // The type before a name is at fault if it has the unknown name, or a scope that may lack a keyword.
            let mut is_faulty = false;
            for run in words(&self.project.file(file).bytes, span).windows(3) {
                let [before, name, after] = run else { continue };
                is_faulty = match &error.undeclared {
                    _ if matches!(*before.text, [b';' | b'{' | b'}' | b'(' | b'=']) => false,
                    Some(unknown) => is_faulty || unknown.rsplit("::").next().map(str::as_bytes) == Some(&before.text),
                    None => is_faulty || *before.text == *b"::",
                };
                let ends_a_type = matches!(before.kind, Kind::Ident | Kind::Greater) || before.kind.is_indirection();
                let ends_a_name = matches!(*after.text, [b';' | b'=' | b',' | b')' | b'[' | b'{' | b'(']);
                if is_faulty && ends_a_type && name.kind == Kind::Ident && ends_a_name {
                    self.declared.insert(name.text.to_str_lossy().into_owned());
                }
            }
        }
    }

    fn lead_to(&self, error: &LoggedError) -> bool {
        match &error.undeclared {
            _ if error.lines.is_empty() => false,
            Some(name) => self.declared.contains(name),
            None => {
                error.lines.iter().chain(&error.candidates).any(|line| self.lines.contains(line))
                    || error.names.iter().any(|name| self.declared.contains(name))
            }
        }
    }
}
