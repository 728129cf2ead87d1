//! `baseline`: records today's findings, so that later runs take only new ones.

use std::path::{Path, PathBuf};

use super::run::{Content, Run, Target, records};
use super::undo;
use crate::codemod::Codemod;
use crate::error::Result;
use crate::report::output;
use crate::store::{self, FileChange, Journal, Located, Record, Recorded};
use crate::text::count;

#[derive(clap::Args)]
pub struct Baseline {
    /// Where to record findings; the entries of other files stay [default: the whole project]
    paths: Vec<PathBuf>,
    /// Drop the entries whose findings are gone, and add none
    #[arg(long)]
    prune: bool,
    /// Run only these codemods; the entries of others stay
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave out these codemods; their entries stay
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    skip: Vec<String>,
    /// How each source is compiled [default: compile_commands.json at the root or in build/]
    #[arg(long, value_name = "FILE")]
    compile_commands: Option<PathBuf>,
}

impl Baseline {
    pub fn run(&self) -> Result<bool> {
        let mut target = Target::default();
        (target.paths, target.compile_commands) = (self.paths.clone(), self.compile_commands.clone());
        (target.only, target.skip, target.no_baseline) = (self.only.clone(), self.skip.clone(), true);
        let located = Located::find(&self.paths)?;
        let journal = Journal::lock(&located.tree, &undo::announce_wait)?;
        let run = &*Run::load(&target, &located, Content::WorkTree)?;
        let survey = run.survey(&run.project)?;
        // A full run does not read the old file, so it also mends one that a merge has spoilt.
        let is_full = !self.prune && self.paths.is_empty() && self.only.is_empty() && self.skip.is_empty();
        let old = if is_full { store::Baseline::default() } else { store::Baseline::read(&run.tree.root)? };

        let mut found: Vec<Vec<Recorded>> = survey.findings.iter().map(|it| records(&run.project, it)).collect();
        if self.prune {
            let mut held = old.holds(&found.concat(), &|path| run.project.has_path(path)).into_iter();
            found.iter_mut().for_each(|places| places.retain(|_| held.next() == Some(true)));
            found.retain(|places| !places.is_empty());
        }
        let is_named = |path: &Path| self.paths.is_empty() || located.paths.iter().any(|named| path.starts_with(named));
        let others = old.0.into_iter().filter(|old| !is_named(&old.path) || !self.seeks(&old.problem, &run.codemods));
        let text = store::Baseline(others.chain(found.concat()).collect()).to_text();

        let before = store::Baseline::bytes_in(&run.tree.root)?;
        if before.as_deref() != Some(text.as_bytes()) {
            let change = FileChange::of(store::Baseline::PATH.into(), before.as_ref(), text.as_bytes());
            journal.apply(&Record { files: vec![change], ..Record::default() })?;
        }
        run.print_notes(&run.project, &survey);
        let (verb, findings) = (if self.prune { "Kept" } else { "Recorded" }, count(found.len(), "finding"));
        output::say(&format!("{verb} {findings} in {}.", store::Baseline::PATH));
        output::say("Commit it. `check`, `diff`, `fix` and the hook pass over them, unless given --no-baseline.");
        Ok(true)
    }

    fn seeks(&self, problem: &str, codemods: &[Codemod]) -> bool {
        let is_among = |names: &[String]| codemods.iter().any(|it| it.problem == problem && names.contains(&it.name));
        (self.only.is_empty() || is_among(&self.only)) && !is_among(&self.skip)
    }
}
