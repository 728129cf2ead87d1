//! Tells whether fixes add errors to a command that fails without them too.

use rustc_hash::FxHashMap;

use super::workshop::Failure;
use crate::cli::revise::LineMap;
use crate::cli::run::{Run, Sought};
use crate::engine::Applied;
use crate::error::Result;
use crate::evidence::LoggedError;
use crate::project::{FileId, Project};

/// A state of the project, with how each command fails on it.
#[derive(Clone)]
pub struct Tried {
    pub project: Project,
    pub failures: Vec<Option<Failure>>,
}

impl Tried {
    fn errors(&self, command: usize) -> Vec<&LoggedError> {
        self.failures[command].iter().flat_map(Failure::errors).collect()
    }
}

/// A command that `fixes` make worse, with just its new errors. Of several fixes it says only that one may be at fault.
pub fn harm(run: &Run, before: &Tried, after: &Tried, fixes: &[&Applied]) -> Result<Option<(usize, Failure)>> {
    for (command, failure) in after.failures.iter().enumerate() {
        let Some(failure) = failure else { continue };
        let (old, new) = (before.errors(command), after.errors(command));
        let mut added = surplus(&new, &old);
        if !added.is_empty() {
            // The next stage mends those that point at a finding.
            let mut project = after.project.clone();
            project.hints.errors = failure.log.hints(&project);
            let (survey, _) = run.survey_seeking(&project, Sought::Logged)?;
            let unexplained = failure.log.unanswered(&project, &survey.findings, &survey.explained).unexplained;
            added.retain(|error| unexplained.iter().any(|other| std::ptr::eq(*other, *error)));
        }
        if let [fix] = fixes
            && surplus(&old, &new).iter().any(|gone| may_mend(fix, gone))
        {
            // The build has got further, and finds errors that were there all along.
            added.retain(|error| spoils_a_line(&before.project, &old, &after.project, error));
        }
        if !added.is_empty() {
            let mut failure = failure.clone();
            failure.log.errors = added.into_iter().cloned().collect();
            return Ok(Some((command, failure)));
        }
    }
    Ok(None)
}

/// Those of `errors` of which `others` has fewer. Fixes move lines, so numbers do not count.
fn surplus<'e>(errors: &[&'e LoggedError], others: &[&LoggedError]) -> Vec<&'e LoggedError> {
    let key = |error: &LoggedError| -> (Option<FileId>, String) {
        (error.lines.first().map(|(file, _)| *file), error.message.replace(|c: char| c.is_ascii_digit(), ""))
    };
    let mut balance: FxHashMap<_, isize> = FxHashMap::default();
    errors.iter().for_each(|error| *balance.entry(key(error)).or_default() += 1);
    others.iter().for_each(|error| *balance.entry(key(error)).or_default() -= 1);
    errors.iter().copied().filter(|error| balance[&key(error)] > 0).collect()
}

/// An error in another file is gone only because the build now stops before it.
fn may_mend(fix: &Applied, error: &LoggedError) -> bool {
    error.lines.is_empty() || error.lines.iter().any(|(file, _)| *file == fix.id.file || fix.files.contains(file))
}

/// Whether an error is on a line that the fix wrote, in place of lines that had none.
fn spoils_a_line(before: &Project, old: &[&LoggedError], after: &Project, error: &LoggedError) -> bool {
    let Some(&(id, span)) = error.lines.first().filter(|(id, _)| id.index() < before.files().len()) else {
        return false;
    };
    let (map, line) = (LineMap::new(after.file(id), before.file(id)), after.file(id).line(span.start));
    let mut earlier = old.iter().flat_map(|error| &error.lines).filter(|(file, _)| *file == id);
    map.unchanged(line).is_none()
        && !earlier.any(|(_, span)| map.edited(line).contains(&before.file(id).line(span.start)))
}
