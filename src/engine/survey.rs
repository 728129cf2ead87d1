//! One pass over the project: each file is searched, and then the fixes of its matches are planned.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::history::History;
use super::matches::matches_in;
use super::remedies::plan_fixes;
use super::{Engine, merge};
use crate::change::Finding;
use crate::error::{Error, Result};
use crate::families;
use crate::parallel;
use crate::project::{Facts, FileId, FileSet, Project};
use crate::sema::Sema;
use crate::text::Span;

#[derive(Debug, Default)]
pub struct Survey {
    /// In the order of their files and places.
    pub findings: Vec<Finding>,
    pub doubts: Vec<Doubt>,
    /// Files that could not be read as code, with the cause.
    pub refused: Vec<(FileId, String)>,
    /// What was inferred or presumed about the project.
    pub notes: Vec<String>,
    pub files_searched: usize,
    /// With a log: the positions in `hints.errors` of those that point at a finding, in a run also of earlier rounds.
    pub explained: BTreeSet<usize>,
}

/// A site that could not be judged.
#[derive(Clone, Debug)]
pub struct Doubt {
    pub codemod: String,
    pub file: FileId,
    pub span: Span,
    pub cause: String,
}

pub(super) fn survey(engine: &Engine, project: &Project, history: &History) -> Result<Survey> {
    let logged: FileSet = project.hints.errors.iter().map(|error| error.file).collect();
    let keeps_to_log = engine.plan.entries.iter().all(|entry| entry.needs_error);
    let in_scope = |id: FileId| {
        (engine.scope.is_none_or(|scope| scope.contains(id)) || history.created(id))
            && (!keeps_to_log || logged.contains(id))
    };
    let files: Vec<FileId> = project
        .files()
        .filter(|(id, file)| file.role.is_code() && !file.foreign && in_scope(*id))
        .map(|(id, _)| id)
        .collect();
    let searched: FileSet = files.iter().copied().collect();
    let facts = Facts::new(project, Some(&searched));
    let results = parallel::map(&files, |&file| {
        let found = survey_file(engine, &facts, file, history);
        (engine.progress)(files.len());
        found
    });
    if (engine.is_cancelled)() {
        return Err(Error::new("the search was cancelled"));
    }
    let mut survey = Survey { notes: families::notes(&facts), files_searched: files.len(), ..Survey::default() };
    for (&file, found) in files.iter().zip(results) {
        survey.findings.extend(found.findings);
        survey.doubts.extend(found.doubts);
        survey.notes.extend(found.notes);
        survey.explained.extend(found.explained);
        survey.refused.extend(project.file(file).refusal().map(|refusal| (file, refusal.to_string())));
    }
    let mut said = FxHashSet::default();
    survey.notes.retain(|note| said.insert(note.clone()));
    Ok(survey)
}

fn survey_file<'f>(engine: &Engine, facts: &'f Facts<'f>, file: FileId, history: &History) -> Survey {
    let sema = Sema::new(facts);
    let (matches, doubts) = matches_in(engine, &sema, file);
    // Some limits show only once a file's code has been read.
    if facts.file(file).refusal().is_some() || (engine.is_cancelled)() {
        return Survey::default();
    }
    merge::merge(engine.plan, facts.project, file, plan_fixes(engine.plan, &sema, matches), doubts, history)
}
