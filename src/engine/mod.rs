//! Find, choose, repeat. No I/O, and no codemod known by name.

mod applied;
mod choose;
mod history;
mod includes;
mod logged;
mod matches;
mod merge;
mod once;
mod plan;
mod remedies;
mod soundness;
mod suppression;
mod survey;

use std::collections::BTreeSet;

pub use applied::Applied;
pub use choose::{Batch, Choice, Chooser};
use history::History;
use once::Waiting;
pub use plan::{Plan, Selection};
pub use survey::Survey;
use survey::survey;

use crate::change::{Finding, Round};
use crate::codemod::Codemod;
use crate::error::{Error, Result};
use crate::project::{FileSet, Project};

/// Real fixes settle in a handful of rounds.
const MAX_ROUNDS: usize = 32;

pub struct Engine<'a> {
    pub plan: &'a Plan<'a>,
    /// Where findings are reported; `None` is everywhere. A file that a fix creates counts, one that it edits does not.
    pub scope: Option<&'a FileSet>,
    /// Called after each file with the number of files in the round.
    pub progress: &'a (dyn Fn(usize) + Sync),
    /// Once it holds it must go on holding. The work then ends early, with an error.
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
}

pub struct Outcome {
    pub project: Project,
    pub applied: Vec<Applied>,
    /// What is left in `project`.
    pub remaining: Survey,
}

impl<'a> Engine<'a> {
    /// Searches everywhere, in silence and to the end.
    pub fn new(plan: &'a Plan<'a>) -> Self {
        Self { plan, scope: None, progress: &|_| {}, is_cancelled: &|| false }
    }

    pub fn survey(&self, project: &Project) -> Result<Survey> {
        survey(self, project, &History::starting_at(project))
    }

    /// The targets whose codemods explain an error of the log. Some of their other sites compile with another meaning.
    pub fn woken_targets(&self, project: &Project) -> Result<Vec<String>> {
        let findings = self.survey(project)?.findings;
        let explains =
            |codemod: &&Codemod| !codemod.only_logged && findings.iter().any(|finding| finding.codemod == codemod.name);
        let targets = self.plan.codemods.iter().filter(explains).filter_map(|codemod| codemod.targets.first().cloned());
        let of_compilers = project.hints.errors.iter().filter_map(|error| error.target.map(str::to_owned));
        Ok(BTreeSet::from_iter(targets.chain(of_compilers)).into_iter().collect())
    }

    /// Applies what the chooser takes, in memory, until it takes nothing more.
    pub fn run(&self, original: &Project, chooser: &mut dyn Chooser) -> Result<Outcome> {
        let mut project = original.clone();
        let mut history = History::starting_at(&project);
        let runs_once = || self.plan.entries.iter().map(|entry| entry.codemod.once);
        let mut waiting = runs_once().any(|once| once).then(Waiting::default);
        let mut applied: Vec<Applied> = Vec::new();
        let mut explained = BTreeSet::new();
        let (mut last_round, mut first_notes) = (0, None);
        let mut rounds = 0;
        while rounds < MAX_ROUNDS {
            let mut remaining = survey(self, &project, &history)?;
            // The origins that they name are lines of the text that the user gave us.
            remaining.notes = first_notes.get_or_insert_with(|| remaining.notes.clone()).clone();
            explained.append(&mut remaining.explained);
            if let Some(waiting) = &mut waiting {
                waiting.keep_original(self.plan, &mut remaining.findings);
            }
            let mut choices = chooser.choose(&project, &remaining.findings)?;
            includes::postpone_inherited(&project, &remaining.findings, &mut choices);
            if waiting.is_some() {
                once::postpone_outer(&remaining.findings, &mut choices);
            }
            last_round = applied.len();
            let round = take(original, &project, &remaining.findings, &choices, waiting.as_mut(), &mut applied);
            // A one-off rewrite has fewer matches left after each round.
            rounds += usize::from(!applied[last_round..].iter().any(|fix| self.plan.is_once(&fix.codemod)));
            if !round.is_empty() {
                let revision = round.revision(&project);
                let revised = project.revised(&revision);
                if history.has_run_away(&project, &revised) {
                    break;
                }
                project = revised;
                history.record(revision);
                let is_done =
                    runs_once().all(|once| once) && waiting.as_ref().is_some_and(|waiting| waiting.count() == 0);
                if !is_done || !remaining.doubts.is_empty() {
                    continue;
                }
                remaining.findings.clear();
            }
            let left = remaining.findings.iter().filter(|finding| self.plan.is_once(&finding.codemod)).count();
            let lost = waiting.map_or(0, |waiting| waiting.count() - left);
            let note = || format!("{lost} of the matches no longer matched once those inside were rewritten");
            remaining.notes.extend((lost > 0).then(note));
            remaining.explained = explained;
            return Ok(Outcome { project, applied, remaining });
        }
        let restless: BTreeSet<&str> = applied[last_round..].iter().map(|fix| fix.codemod.as_str()).collect();
        let names = restless.into_iter().collect::<Vec<_>>().join(", ");
        Err(Error::new(format!("the fixes of {names} do not settle: each makes a new finding, so nothing was written")))
    }
}

/// The chosen fixes that do not collide.
fn take(
    original: &Project,
    project: &Project,
    findings: &[Finding],
    choices: &[Choice],
    mut waiting: Option<&mut Waiting>,
    applied: &mut Vec<Applied>,
) -> Round {
    let mut round = Round::default();
    for choice in choices {
        let finding = &findings[choice.finding];
        let remedy = &finding.remedies[choice.remedy];
        let Ok(fix) = &remedy.fix else { continue };
        let is_new = !round.holds(fix);
        if !round.take(fix) {
            continue;
        }
        if let Some(waiting) = &mut waiting {
            waiting.done(&finding.id);
        }
        applied.extend(is_new.then(|| Applied::new(original, project, finding, remedy, fix)));
    }
    round
}
