//! `fix --verify`: leaves out the fixes that break a command, and follows the errors of one that still fails.

mod bisect;
mod outcome;
mod shell;
mod stages;
mod workshop;

use std::ffi::OsString;

use outcome::Culprit;
pub use outcome::Verified;
use rustc_hash::{FxHashMap, FxHashSet};
use stages::{Chain, Site};
use workshop::{Failure, Workshop};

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
pub fn verify(run: &Run, journal: &Journal, commands: &[OsString], proposed: Mended) -> Result<(Mended, Verified)> {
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
    let Verifier { failures, culprits, .. } = verifier;
    Ok((chain.finish()?, Verified::new(commands, passed_before, failures, culprits)))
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

    /// Accepts as many of the fixes proposed for `start` as break no command.
    fn settle(&mut self, start: &Project, mut proposed: Mended, sought: Sought) -> Result<Mended> {
        // Each pass drops a fix, and only a command that passes and fails by chance needs more than two.
        while !proposed.taken.is_empty() {
            let more = if start.changes_since(&self.run.project).is_empty() { "fix" } else { "more fix" };
            let mut failures =
                self.run_all(&proposed.project, &format!("with {}", count(proposed.taken.len(), more)))?;
            let mut required = failures.iter_mut().enumerate().filter(|(index, _)| self.is_required(*index));
            let Some(broken) = required.find_map(|(index, failure)| Some((index, failure.take()?))) else {
                self.failures = failures;
                break;
            };
            proposed = self.without_culprits(start, &proposed.taken, sought, broken)?;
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
        let mut ids = FxHashSet::default();
        let mut fixes: Vec<&Applied> = taken.iter().filter(|taken| ids.insert(&taken.id)).collect();
        fixes.sort_by_key(|taken| &taken.codemod);
        let replay = |members: &[usize]| {
            let by_id: FxHashMap<_, _> = members.iter().map(|&at| (&fixes[at].id, fixes[at])).collect();
            self.run.mend_seeking(
                start,
                sought,
                &mut Replay(|_: &Project, finding: &Finding| by_id.get(&finding.id).copied()),
            )
        };
        let codemods: Vec<&str> = fixes.iter().map(|taken| taken.codemod.as_str()).collect();
        let test = |members: &[usize]| {
            output::say(&format!("  trying {} of {}", members.len(), count(fixes.len(), "fix")));
            self.first_to_break(&replay(members)?.project)
        };
        let found = bisect::culprits(&codemods, test, broken)?;
        let at_fault: FxHashSet<usize> = found.iter().map(|(member, _)| *member).collect();
        let rest = replay(&Vec::from_iter((0..fixes.len()).filter(|member| !at_fault.contains(member))))?;
        if found.is_empty() {
            return Err(Error::new(
                "a command passes and fails on the same files, so it cannot judge the fixes; nothing was changed",
            ));
        }
        for (member, (command, failure)) in found {
            self.banned.insert(Site::of(start, &fixes[member].id));
            let fix = stages::in_original_terms(&self.run.project, start, vec![fixes[member].clone()]);
            self.culprits.extend(fix.iter().map(|fix| Culprit::new(fix, &self.commands[command], &failure)));
        }
        Ok(rest)
    }
}
