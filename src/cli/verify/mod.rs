//! `fix --verify`: leaves out the fixes that break a command, and follows the errors of one that still fails.

mod bisect;
mod harm;
mod outcome;
mod shell;
mod stages;
mod workshop;

use std::ffi::OsString;

use harm::{Tried, harm};
use outcome::Culprit;
pub use outcome::Verified;
use rustc_hash::{FxHashMap, FxHashSet};
use stages::{Chain, Site};
use workshop::{Failure, Workshop};

use super::reformat::Reformat;
use super::replay::Replay;
use super::run::{Mended, Run, Sought};
use crate::change::{Finding, Remedy};
use crate::engine::Applied;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::report::output;
use crate::store::Journal;
use crate::text::count;

/// A build that stops at its first error shows one file's errors at a time.
const MAX_STAGES: usize = 200;

struct Verifier<'r> {
    run: &'r Run<'r>,
    commands: &'r [OsString],
    workshop: Workshop<'r>,
    /// For each command, how it fails on the fixes that are accepted so far.
    failures: Vec<Option<Failure>>,
    culprits: Vec<Culprit>,
    /// The findings of the culprits, which a later log may point at again.
    banned: FxHashSet<Site>,
}

/// Gives the fixes to deliver in place of `proposed`. The files are as they were when it returns.
pub fn verify(
    run: &Run,
    journal: &Journal,
    commands: &[OsString],
    reformat: &Reformat,
    proposed: Mended,
) -> Result<(Mended, Verified)> {
    let workshop = Workshop::open(run, journal)?;
    let mut verifier =
        Verifier { run, commands, workshop, failures: Vec::new(), culprits: Vec::new(), banned: FxHashSet::default() };
    verifier.failures = verifier.run_all(&run.project, "before any fix")?;
    let passed_before: Vec<bool> = verifier.failures.iter().map(Option::is_none).collect();
    let mut chain = Chain::new(run, verifier.settle(&run.project, proposed, run.sought())?);
    let mut seen = FxHashSet::default();
    while seen.len() < MAX_STAGES {
        let logs = verifier.failures.iter().flatten().map(|failure| &failure.log);
        let Some(start) = chain.with_errors(logs).filter(|start| seen.insert(stages::errors_of(start))) else { break };
        let allow = |finding: &Finding, remedy: &Remedy| {
            run.protection(remedy).is_none() && !verifier.banned.contains(&Site::of(&start, &finding.id))
        };
        let proposed = run.mend_batch(&start, Sought::Logged, &allow)?;
        chain.extend(&start, verifier.settle(&start, proposed, Sought::Logged)?);
    }
    let mut mended = chain.finish()?;
    // It may have sorted includes.
    if reformat.apply(run, &mut mended)?
        && let Some((command, _)) = verifier.first_to_break(&mended.project)?
    {
        let command = commands[command].display();
        return Err(Error::new(format!("`{command}` fails once the fixes are reformatted; nothing was changed")));
    }
    let Verifier { failures, culprits, .. } = verifier;
    Ok((mended, Verified::new(commands, passed_before, failures, culprits)))
}

impl Verifier<'_> {
    fn run_all(&self, state: &Project, when: &str) -> Result<Vec<Option<Failure>>> {
        let execute = |command: &OsString| {
            output::say(&format!("Running `{}` {when}", command.display()));
            self.workshop.execute(command, state)
        };
        self.workshop.with_state(state, || self.commands.iter().map(execute).collect())
    }

    /// Whether a command passes on the fixes that are accepted so far, and so must go on passing.
    fn is_required(&self, command: usize) -> bool {
        self.failures[command].is_none()
    }

    fn first_to_break(&self, state: &Project) -> Result<Option<(usize, Failure)>> {
        self.workshop.with_state(state, || {
            for (index, command) in self.commands.iter().enumerate().filter(|(index, _)| self.is_required(*index)) {
                if let Some(failure) = self.workshop.execute(command, state)? {
                    return Ok(Some((index, failure)));
                }
            }
            Ok(None)
        })
    }

    /// Accepts as many of the fixes proposed for `start` as break no command, and add no error to one that fails.
    fn settle(&mut self, start: &Project, mut proposed: Mended, sought: Sought) -> Result<Mended> {
        let mut is_screened = false;
        // Each pass drops a fix, and only a command that passes and fails by chance needs more than two.
        while !proposed.taken.is_empty() {
            let more = if start.changes_since(&self.run.project).is_empty() { "fix" } else { "more fix" };
            let mut failures =
                self.run_all(&proposed.project, &format!("with {}", count(proposed.taken.len(), more)))?;
            let mut required = failures.iter_mut().enumerate().filter(|(index, _)| self.is_required(*index));
            if let Some(broken) = required.find_map(|(index, failure)| Some((index, failure.take()?))) {
                proposed = self.without_culprits(start, &proposed.taken, sought, broken)?;
                continue;
            }
            let tried = Tried { project: proposed.project.clone(), failures };
            if !std::mem::replace(&mut is_screened, true)
                && let Some(rest) = self.without_harmful(start, &proposed.taken, sought, &tried)?
            {
                proposed = rest;
                continue;
            }
            self.failures = tried.failures;
            break;
        }
        Ok(proposed)
    }

    fn without_culprits(
        &mut self,
        start: &Project,
        taken: &[Applied],
        sought: Sought,
        broken: (usize, Failure),
    ) -> Result<Mended> {
        output::say(&format!(
            "`{}` no longer passes; looking for the fixes at fault",
            self.commands[broken.0].display()
        ));
        if let Some((command, failure)) = self.first_to_break(start)? {
            return Err(Error::new(format!(
                "`{}` passed once and now fails on the same files, so it cannot judge the fixes; nothing was changed\n{}",
                self.commands[command].display(),
                failure.tail.join("\n")
            )));
        }
        let fixes = distinct(taken);
        let test = |members: &[usize]| {
            output::say(&format!("  trying {} of {}", members.len(), count(fixes.len(), "fix")));
            self.first_to_break(&self.replay(start, sought, &fixes, members)?.project)
        };
        let found = bisect::culprits(&codemods(&fixes), test, broken)?;
        if found.is_empty() {
            return Err(Error::new(
                "a command passes and fails on the same files, so it cannot judge the fixes; nothing was changed",
            ));
        }
        self.leave_out(start, sought, &fixes, found)
    }

    /// The same for the commands that fail anyway. `None` if no fix adds an error. `all` has every fix.
    fn without_harmful(
        &mut self,
        start: &Project,
        taken: &[Applied],
        sought: Sought,
        all: &Tried,
    ) -> Result<Option<Mended>> {
        let fixes = distinct(taken);
        let (mut kept, mut kept_fixes) = (Tried { project: start.clone(), failures: self.failures.clone() }, 0);
        let Some(suspicion) = harm(self.run, &kept, all, &fixes)? else { return Ok(None) };
        output::say(&format!(
            "`{}` has new errors; looking for the fixes at fault",
            self.commands[suspicion.0].display()
        ));
        // The members are those that passed last, and then the ones on trial.
        let test = |members: &[usize]| {
            output::say(&format!("  trying {} of {}", members.len(), count(fixes.len(), "fix")));
            let project = self.replay(start, sought, &fixes, members)?.project;
            let execute = |(index, command): (usize, &OsString)| match self.is_required(index) {
                true => Ok(None),
                false => self.workshop.execute(command, &project),
            };
            let failures =
                self.workshop.with_state(&project, || self.commands.iter().enumerate().map(execute).collect())?;
            let (tried, on_trial) = (Tried { project, failures }, members[kept_fixes..].iter().map(|&at| fixes[at]));
            let verdict = harm(self.run, &kept, &tried, &Vec::from_iter(on_trial))?;
            if verdict.is_none() {
                (kept, kept_fixes) = (tried, members.len());
            }
            Ok(verdict)
        };
        let found = bisect::culprits(&codemods(&fixes), test, suspicion)?;
        (!found.is_empty()).then(|| self.leave_out(start, sought, &fixes, found)).transpose()
    }

    /// The run from `start` again, with only the fixes at some positions.
    fn replay(&self, start: &Project, sought: Sought, fixes: &[&Applied], members: &[usize]) -> Result<Mended> {
        let by_id: FxHashMap<_, _> = members.iter().map(|&at| (&fixes[at].id, fixes[at])).collect();
        let earlier = |_: &Project, finding: &Finding| by_id.get(&finding.id).copied();
        self.run.mend_seeking(start, sought, &mut Replay(earlier))
    }

    /// `found` has the position of each culprit, with the command that convicts it.
    fn leave_out(
        &mut self,
        start: &Project,
        sought: Sought,
        fixes: &[&Applied],
        found: Vec<(usize, (usize, Failure))>,
    ) -> Result<Mended> {
        let at_fault: FxHashSet<usize> = found.iter().map(|(member, _)| *member).collect();
        for (member, (command, failure)) in found {
            self.banned.insert(Site::of(start, &fixes[member].id));
            let fix = stages::in_original_terms(&self.run.project, start, vec![fixes[member].clone()]);
            self.culprits.extend(fix.iter().map(|fix| Culprit::new(fix, &self.commands[command], &failure)));
        }
        self.replay(start, sought, fixes, &Vec::from_iter((0..fixes.len()).filter(|member| !at_fault.contains(member))))
    }
}

/// One fix for each finding, sorted by codemod.
fn distinct(taken: &[Applied]) -> Vec<&Applied> {
    let mut ids = FxHashSet::default();
    let mut fixes: Vec<&Applied> = taken.iter().filter(|taken| ids.insert(&taken.id)).collect();
    fixes.sort_by_key(|taken| &taken.codemod);
    fixes
}

fn codemods<'f>(fixes: &[&'f Applied]) -> Vec<&'f str> {
    fixes.iter().map(|taken| taken.codemod.as_str()).collect()
}
