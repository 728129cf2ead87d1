//! Joins the fixes that one build after another calls for into a single run.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::change::{Finding, FindingId};
use crate::cli::revise::LineMap;
use crate::cli::run::{Mended, Run};
use crate::engine::Applied;
use crate::error::Result;
use crate::evidence::Log;
use crate::project::{FileId, Project};
use crate::text;

pub struct Chain<'r> {
    run: &'r Run<'r>,
    whole: Mended,
    /// What the last build's errors point at, and no fix has answered.
    logged: Vec<Finding>,
}

impl<'r> Chain<'r> {
    pub fn new(run: &'r Run<'r>, first: Mended) -> Self {
        Self { run, whole: first, logged: Vec::new() }
    }

    /// The project so far, with these logs' errors after those of the user's own. `None` if they name no line of it.
    pub fn with_errors<'l>(&self, logs: impl Iterator<Item = &'l Log>) -> Option<Project> {
        let mut project = self.whole.project.clone();
        project.hints.errors.extend(logs.flat_map(|log| log.hints(&self.whole.project)));
        (project.hints.errors.len() > self.whole.project.hints.errors.len()).then_some(project)
    }

    /// `stage` began at `start`, which `with_errors` gave.
    pub fn extend(&mut self, start: &Project, stage: Mended) {
        self.logged = stage.remaining.findings;
        if !stage.taken.is_empty() {
            self.whole.taken.extend(in_original_terms(&self.run.project, start, stage.taken));
            self.whole.project = stage.project;
            self.whole.project.hints.errors.truncate(self.run.project.hints.errors.len());
            self.whole.is_repeatable = false;
        }
    }

    pub fn finish(mut self) -> Result<Mended> {
        let remaining = &mut self.whole.remaining;
        if !self.whole.is_repeatable {
            let now = self.run.survey(&self.whole.project)?;
            (remaining.findings, remaining.doubts) = (now.findings, now.doubts);
        }
        let known: FxHashSet<_> = remaining.findings.iter().map(|finding| (finding.file, finding.span)).collect();
        remaining
            .findings
            .extend(self.logged.into_iter().filter(|finding| !known.contains(&(finding.file, finding.span))));
        remaining.findings.sort_by_key(|finding| (finding.file, finding.span));
        Ok(self.whole)
    }
}

/// Fixes that were found in `start`, with the places that they have in the text that the user gave us.
pub fn in_original_terms(original: &Project, start: &Project, mut fixes: Vec<Applied>) -> Vec<Applied> {
    let mut maps = FxHashMap::default();
    for taken in fixes.iter_mut().filter(|taken| taken.id.file.index() < original.files().len()) {
        let id = &mut taken.id;
        let (old, new) = (original.file(id.file), start.file(id.file));
        let map = maps.entry(id.file).or_insert_with(|| LineMap::new(new, old));
        let line = new.line(id.offset);
        let span = old.lines().span(&old.bytes, map.unchanged(line).unwrap_or_else(|| map.edited(line).start.max(1)));
        let column = id.offset - text::line_start(&new.bytes, id.offset);
        id.offset = span.map_or(0, |span| (span.start + column).min(text::line_end(&old.bytes, span.start)));
        taken.place = old.place(id.offset);
    }
    fixes
}

/// A finding, told by its text and not by its offset, which earlier fixes move.
#[derive(PartialEq, Eq, Hash)]
pub struct Site(FileId, String, Vec<u8>);

impl Site {
    /// `id` is from a run that began at `start`.
    pub fn of(start: &Project, id: &FindingId) -> Self {
        let bytes = if id.file.index() < start.files().len() { &start.file(id.file).bytes[..] } else { &[] };
        let offset = id.offset.min(bytes.len());
        Self(id.file, id.problem.clone(), bytes[offset..text::line_end(bytes, offset)].to_vec())
    }
}

/// Once the same errors come again, the fixes have made no progress.
pub fn errors_of(project: &Project) -> BTreeSet<(FileId, Vec<u8>, Vec<String>)> {
    let errors = project.hints.errors.iter();
    errors
        .map(|error| (error.file, error.span.of(&project.file(error.file).bytes).to_vec(), error.names.clone()))
        .collect()
}
