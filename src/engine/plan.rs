//! Decides which codemods run.

use std::path::Path;

use crate::codemod::Codemod;
use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::rule::Context;
use crate::sema::Sema;
use crate::text::did_you_mean;

/// What the command line asks for.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub only: Vec<String>,
    pub skip: Vec<String>,
    /// Also take fixes that are marked for review.
    pub take_review: bool,
    /// Parse every declaration, to show that no trigger hides a finding.
    pub ignore_triggers: bool,
    /// Keep only the findings that the project's `hints.errors` point at, also of codemods that are off by default.
    pub from_log: bool,
}

pub struct Plan<'c> {
    /// Also those that do not run.
    pub(super) codemods: &'c [Codemod],
    pub(super) entries: Vec<Planned<'c>>,
    pub(super) ignore_triggers: bool,
    pub(super) from_log: bool,
}

pub(super) struct Planned<'c> {
    pub codemod: &'c Codemod,
    /// False for one that is here only because it shares its problem with one that runs.
    pub enabled: bool,
    pub requested: bool,
    pub review_waived: bool,
}

impl<'c> Plan<'c> {
    pub fn new(codemods: &'c [Codemod], config: &Config, selection: &Selection) -> Result<Self> {
        let unknown = |name: &str| {
            let names = || codemods.iter().map(|codemod| codemod.name.as_str());
            (!names().any(|known| known == name))
                .then(|| format!("unknown codemod `{name}`{}", did_you_mean(name, names())))
        };
        if let Some(cause) = selection.only.iter().chain(&selection.skip).find_map(|name| unknown(name)) {
            return Err(Error::new(cause));
        }
        if let Some((cause, line)) = config.mentions().find_map(|mention| Some((unknown(&mention.name)?, mention.line)))
        {
            return Err(Error::at_line(Path::new(config::FILE_NAME), line, cause));
        }
        check_preferences(codemods, config)?;
        let listed =
            |list: &[config::Mention], codemod: &Codemod| list.iter().any(|mention| mention.name == codemod.name);
        let entry = |codemod: &'c Codemod| {
            let requested = selection.only.contains(&codemod.name);
            let skipped = selection.skip.contains(&codemod.name) || !requested && listed(&config.skip, codemod);
            let is_on = codemod.on_by_default || selection.from_log || listed(&config.enable, codemod);
            let by_default = selection.only.is_empty() && is_on;
            let review_waived = requested || selection.take_review;
            (!skipped).then_some(Planned { codemod, enabled: requested || by_default, requested, review_waived })
        };
        let mut entries: Vec<Planned> = codemods.iter().filter_map(entry).collect();
        if codemods.iter().any(|codemod| codemod.one_off) {
            if !selection.only.is_empty() {
                return Err(Error::new("--only cannot be used with --pattern, which runs alone"));
            }
            entries.retain(|entry| entry.codemod.one_off);
        }
        let problems: Vec<&str> =
            entries.iter().filter(|entry| entry.enabled).map(|entry| entry.codemod.problem.as_str()).collect();
        entries.retain(|entry| problems.contains(&entry.codemod.problem.as_str()));
        entries.sort_by_key(|entry| (entry.codemod.order, &entry.codemod.name));
        Ok(Self { codemods, entries, ignore_triggers: selection.ignore_triggers, from_log: selection.from_log })
    }

    pub(super) fn context_for<'a, 'f>(&self, entry: &Planned, sema: &'a Sema<'f>) -> Context<'a, 'f> {
        let requested = entry.requested || entry.enabled && (self.from_log || !entry.codemod.on_by_default);
        Context { facts: sema.facts, sema, requested }
    }

    pub(super) fn is_one_off(&self) -> bool {
        self.entries.iter().any(|entry| entry.codemod.one_off)
    }
}

fn check_preferences(codemods: &[Codemod], config: &Config) -> Result<()> {
    let remedies = codemods.iter().filter(|codemod| codemod.problem == config::LEAK_PROBLEM);
    let names: Vec<&str> = remedies.map(|codemod| codemod.name.as_str()).collect();
    let Some(odd) = config.preferences().find(|mention| !names.contains(&mention.name.as_str())) else { return Ok(()) };
    let cause = format!("`{}` is no remedy for a leak; `prefer` takes one of: {}", odd.name, names.join(", "));
    Err(Error::at_line(Path::new(config::FILE_NAME), odd.line, cause))
}
