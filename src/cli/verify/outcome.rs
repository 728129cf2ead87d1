//! What the commands have shown, for the user.

use std::ffi::{OsStr, OsString};

use rustc_hash::FxHashSet;

use super::workshop::Failure;
use crate::cli::logged;
use crate::cli::run::Run;
use crate::engine::Applied;
use crate::evidence::LoggedError;
use crate::report::output;
use crate::report::style::{self, paint};
use crate::text::{count, printable};

/// A fix that made a command fail.
pub struct Culprit {
    fix: String,
    effect: String,
}

pub struct Verified {
    verdicts: Vec<Verdict>,
    culprits: Vec<Culprit>,
}

struct Verdict {
    command: String,
    passed_before: bool,
    failure: Option<Failure>,
}

impl Failure {
    pub fn errors(&self) -> impl Iterator<Item = &LoggedError> {
        self.log.errors.iter().filter(|error| !error.tolerated)
    }
}

impl Culprit {
    pub fn new(taken: &Applied, command: &OsStr, failure: &Failure) -> Self {
        let said = failure.errors().next().map(ToString::to_string).or_else(|| failure.tail.last().cloned());
        Self {
            fix: format!("{}: {} [{}]", taken.place, taken.title, taken.codemod),
            effect: format!(
                "`{}` fails with it{}",
                command.display(),
                said.map_or_else(String::new, |said| format!(": {said}"))
            ),
        }
    }
}

impl Verified {
    pub fn new(
        commands: &[OsString],
        passed_before: Vec<bool>,
        failures: Vec<Option<Failure>>,
        culprits: Vec<Culprit>,
    ) -> Self {
        let verdicts = commands.iter().zip(passed_before).zip(failures).map(|((command, passed_before), failure)| {
            Verdict { command: command.display().to_string(), passed_before, failure }
        });
        Self { verdicts: verdicts.collect(), culprits }
    }

    /// The fixes that were left out, for the list of those that were made.
    pub fn listing(&self) -> String {
        let label = paint(style::WARNING, "left out");
        let lines =
            |culprit: &Culprit| format!("{label} {}\n  {}\n", printable(&culprit.fix), printable(&culprit.effect));
        self.culprits.iter().map(lines).collect()
    }

    /// False if a command still fails, or a fix was left out.
    pub fn report(&self, run: &Run) -> bool {
        let mut listed = FxHashSet::default();
        for Verdict { command, passed_before, failure } in &self.verdicts {
            let Some(failure) = failure else {
                output::say(&format!("`{command}` {}.", if *passed_before { "still passes" } else { "now passes" }));
                continue;
            };
            match failure.errors().count() {
                0 => output::say(&format!("`{command}` still fails, and shows no compiler error.")),
                errors => output::say(&format!("`{command}` still fails, with {}.", count(errors, "error"))),
            }
            logged::list(run, "remains", failure.errors().filter(|error| listed.insert(error.to_string())));
            logged::mention_omitted(failure.log.omitted);
            if failure.errors().all(|error| error.place.is_none()) {
                failure.tail.iter().for_each(|line| output::say(&format!("  | {line}")));
            }
        }
        if !self.culprits.is_empty() {
            output::say(&format!("Left out {} that made a command fail.", count(self.culprits.len(), "fix")));
        }
        self.culprits.is_empty() && self.verdicts.iter().all(|verdict| verdict.failure.is_none())
    }
}
