//! Decides which codemods run.

use std::collections::BTreeSet;
use std::path::Path;

use crate::codemod::{Codemod, Origin};
use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::libraries::TARGETS;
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
    /// Search everywhere, to show that no trigger, written or derived, hides a finding.
    pub ignore_triggers: bool,
    /// Keep only the findings that the project's `hints.errors` point at, also of codemods that are off by default.
    pub from_log: bool,
    /// With a log: the targets whose packs run in full.
    pub woken: Vec<String>,
}

pub struct Plan<'c> {
    /// Also those that do not run.
    pub(super) codemods: &'c [Codemod],
    pub(super) entries: Vec<Planned<'c>>,
    pub(super) ignore_triggers: bool,
    pub(super) from_log: bool,
    is_unsafe: bool,
}

pub(super) struct Planned<'c> {
    pub codemod: &'c Codemod,
    /// False for one that is here only because it shares its problem with one that runs.
    pub enabled: bool,
    pub requested: bool,
    pub review_waived: bool,
    /// A match counts only if an error of a log points at it.
    pub needs_error: bool,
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
        let targets = targets_in_force(codemods, config)?;
        let woken: Vec<&str> = selection.woken.iter().flat_map(|name| TARGETS.with_older(name)).collect();
        let listed =
            |list: &[config::Mention], codemod: &Codemod| list.iter().any(|mention| mention.name == codemod.name);
        let entry = |codemod: &'c Codemod| {
            let is_in = |packs: &[&str]| codemod.targets.iter().any(|own| packs.contains(&own.as_str()));
            let is_named = selection.only.contains(&codemod.name);
            let skipped = selection.skip.contains(&codemod.name) || !is_named && listed(&config.skip, codemod);
            let is_on =
                codemod.on_by_default || selection.from_log || listed(&config.enable, codemod) || is_in(&targets);
            let enabled = is_named
                || codemod.origin == Origin::CommandLine
                || selection.only.is_empty() && is_on && !codemod.once;
            let review_waived = is_named || selection.take_review;
            let needs_error = selection.from_log && (codemod.only_logged || !is_in(&woken));
            (!skipped).then_some(Planned { codemod, enabled, requested: is_named, review_waived, needs_error })
        };
        let mut entries: Vec<Planned> = codemods.iter().filter_map(entry).collect();
        if codemods.iter().any(|codemod| codemod.origin == Origin::CommandLine) {
            if !selection.only.is_empty() {
                return Err(Error::new("--only cannot be used with --pattern or --rename, which runs alone"));
            }
            entries.retain(|entry| entry.codemod.origin == Origin::CommandLine);
        }
        let problems: Vec<&str> =
            entries.iter().filter(|entry| entry.enabled).map(|entry| entry.codemod.problem.as_str()).collect();
        entries.retain(|entry| problems.contains(&entry.codemod.problem.as_str()));
        entries.sort_by_key(|entry| (entry.codemod.order, &entry.codemod.name));
        let (ignore_triggers, from_log, is_unsafe) =
            (selection.ignore_triggers, selection.from_log, selection.take_review);
        Ok(Self { codemods, entries, ignore_triggers, from_log, is_unsafe })
    }

    pub(super) fn context_for<'a, 'f>(&self, entry: &Planned, sema: &'a Sema<'f>) -> Context<'a, 'f> {
        let requested = entry.requested || entry.enabled && (self.from_log || !entry.codemod.on_by_default);
        Context { facts: sema.facts, sema, requested, is_unsafe: self.is_unsafe }
    }

    /// Whether a codemod of this name must not run on its own results.
    pub(super) fn is_once(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| entry.codemod.once && entry.codemod.name == name)
    }
}

/// The configured targets, with the older ones whose packs they have.
fn targets_in_force<'a>(codemods: &'a [Codemod], config: &'a Config) -> Result<Vec<&'a str>> {
    let of_codemods = codemods.iter().flat_map(|codemod| &codemod.targets);
    let known =
        BTreeSet::from_iter(TARGETS.target.iter().map(|target| &target.name).chain(of_codemods).map(String::as_str));
    let mut targets = Vec::new();
    for config::Mention { name, line } in &config.targets {
        if name == config::EVERY_TARGET {
            targets.extend(&known);
        } else if known.contains(name.as_str()) || config.is_version_target(name) {
            targets.extend(TARGETS.with_older(name));
        } else {
            let hint = Some(did_you_mean(name, known.iter().copied())).filter(|hint| !hint.is_empty());
            let cause =
                format!("unknown target `{name}`{}", hint.as_deref().unwrap_or("; `cxxmend list` shows the targets"));
            return Err(if *line == 0 {
                Error::new(cause)
            } else {
                Error::at_line(Path::new(config::FILE_NAME), *line, cause)
            });
        }
    }
    Ok(targets)
}

fn check_preferences(codemods: &[Codemod], config: &Config) -> Result<()> {
    let remedies = codemods.iter().filter(|codemod| codemod.problem == config::LEAK_PROBLEM);
    let names: Vec<&str> = remedies.map(|codemod| codemod.name.as_str()).collect();
    let Some(odd) = config.preferences().find(|mention| !names.contains(&mention.name.as_str())) else { return Ok(()) };
    let cause = format!("`{}` is no remedy for a leak; `prefer` takes one of: {}", odd.name, names.join(", "));
    Err(Error::at_line(Path::new(config::FILE_NAME), odd.line, cause))
}
