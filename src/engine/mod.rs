//! Find, choose, repeat. No I/O, and no codemod known by name.

mod choose;
mod find;
mod matching;
mod merge;
mod plan;
mod suppression;

use std::collections::BTreeSet;

pub use choose::{Batch, Choice, Chooser};
pub use find::{Doubt, Survey};
pub use plan::{Plan, Selection};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::change::{FindingId, Round};
use crate::error::{Error, Result};
use crate::facts::{FileId, FileSet, Project, Revision, Splice};

/// Real fixes settle in a handful of rounds.
const MAX_ROUNDS: usize = 32;

pub struct Engine<'a> {
    pub plan: &'a Plan<'a>,
    /// Where findings are reported; `None` is everywhere.
    pub scope: Option<&'a FileSet>,
    /// Called after each file with the number of files in the round.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

/// A fix that a run took.
#[derive(Clone, Debug)]
pub struct Applied {
    pub id: FindingId,
    pub codemod: String,
    pub message: String,
    pub title: String,
    pub files: Vec<FileId>,
    pub notes: Vec<String>,
}

pub struct Outcome {
    pub project: Project,
    pub applied: Vec<Applied>,
    /// What is left in `project`.
    pub remaining: Survey,
}

impl Engine<'_> {
    pub fn survey(&self, project: &Project) -> Result<Survey> {
        find::survey(self, project, &History::default())
    }

    /// Applies what the chooser takes, in memory, until it takes nothing more.
    pub fn run(&self, project: &Project, chooser: &mut dyn Chooser) -> Result<Outcome> {
        let mut project = project.clone();
        let mut history = History::default();
        let mut applied: Vec<Applied> = Vec::new();
        let mut last_round = 0;
        let mut first_notes = None;
        for _ in 0..MAX_ROUNDS {
            let mut remaining = find::survey(self, &project, &history)?;
            let notes = first_notes.get_or_insert_with(|| remaining.notes.clone());
            let mut round = Round::default();
            last_round = applied.len();
            for Choice { finding, remedy } in chooser.choose(&project, &remaining.findings)? {
                let finding = &remaining.findings[finding];
                let remedy = &finding.remedies[remedy];
                if let Ok(fix) = &remedy.fix
                    && !round.holds(fix)
                    && round.take(fix)
                {
                    applied.push(Applied {
                        id: finding.id.clone(),
                        codemod: remedy.codemod.clone(),
                        message: finding.message.clone(),
                        title: remedy.title.clone(),
                        files: fix.files(),
                        notes: fix.notes.clone(),
                    });
                }
            }
            if round.is_empty() {
                // The origins that they name are lines of the text that the user gave us.
                remaining.notes = std::mem::take(notes);
                return Ok(Outcome { project, applied, remaining });
            }
            let revision = round.revision(&project);
            let revised = project.revised(&revision);
            if revised.files().any(|(id, file)| history.outgrew(id, file.bytes.len(), &project)) {
                break;
            }
            project = revised;
            history.record(revision);
        }
        let restless: BTreeSet<&str> = applied[last_round..].iter().map(|fix| fix.codemod.as_str()).collect();
        let names = restless.into_iter().collect::<Vec<_>>().join(", ");
        Err(Error::new(format!("the fixes of {names} do not settle: each makes a new finding, so nothing was written")))
    }
}

/// The splices of earlier rounds, by which a place is traced back to the text as it was first read.
#[derive(Default)]
struct History {
    /// For each round and file: where each splice ends in the new text, with the splice.
    rounds: Vec<FxHashMap<FileId, Vec<(usize, Splice)>>>,
    /// Files that fixes have changed. They are searched too, so that what follows from a fix is not left behind.
    touched: FxHashSet<FileId>,
}

impl History {
    fn record(&mut self, revision: Revision) {
        let with_ends = |splices: Vec<Splice>| {
            let (mut added, mut removed) = (0, 0);
            let placed = splices.into_iter().map(|splice| {
                added += splice.text.len();
                removed += splice.span.range().len();
                (splice.span.end + added - removed, splice)
            });
            placed.collect()
        };
        self.touched.extend(revision.spliced.iter().map(|(file, _)| *file));
        self.rounds.push(revision.spliced.into_iter().map(|(file, splices)| (file, with_ends(splices))).collect());
    }

    fn original_offset(&self, file: FileId, offset: usize) -> usize {
        self.rounds.iter().rev().filter_map(|round| round.get(&file)).fold(offset, |offset, splices| {
            let passed = splices.partition_point(|(end, splice)| end - splice.text.len() <= offset);
            match passed.checked_sub(1).map(|last| &splices[last]) {
                Some((end, splice)) if offset >= *end => splice.span.end + offset - end,
                Some((_, splice)) => splice.span.start,
                None => offset,
            }
        })
    }

    /// A fix that feeds on its own output can double a file in each round.
    fn outgrew(&self, file: FileId, length: usize, before: &Project) -> bool {
        self.rounds.len() > 4
            && self.touched.contains(&file)
            && length > (1 << 16) + before.file(file).bytes.len() * 3 / 2
    }
}
