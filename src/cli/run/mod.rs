//! What `check`, `diff` and `fix` share: a loaded project, and the engine that runs on it.

mod advice;
mod areas;
mod load;
mod policy;
mod sieve;
mod target;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use advice::advise;
use areas::Area;
pub(super) use areas::mentions;
use rustc_hash::FxHashMap;
use sieve::Sieve;
pub use sieve::{Passed, places, records};
pub use target::Target;

use crate::change::{Finding, Remedy};
use crate::codemod::{Codemod, Origin};
use crate::config::Config;
use crate::engine::{Applied, Batch, Chooser, Outcome, Survey};
use crate::error::Result;
use crate::evidence::Log;
use crate::project::{FileId, FileSet, Project};
use crate::store::{Baseline, Changes, Head, Index, Repository, Texts, WorkTree};

/// Which version of the project a run reads, and so where its fixes go.
pub enum Content {
    WorkTree,
    Staged(Index),
    Committed(Head),
    /// The work tree with an editor's texts over it.
    Unsaved(Texts),
}

/// Which findings the engine looks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sought {
    All,
    /// Those that the errors in the project's hints point at.
    Logged,
}

pub struct Run<'t> {
    target: &'t Target,
    pub tree: WorkTree,
    pub content: Content,
    pub project: Project,
    pub codemods: Vec<Codemod>,
    pub log: Option<Log>,
    /// What is amiss with the files that were read, but does not stop the run.
    pub warnings: Vec<String>,
    /// See `Engine::is_cancelled`.
    pub is_cancelled: &'t (dyn Fn() -> bool + Sync),
    /// `None` is everywhere.
    scope: Option<FileSet>,
    areas: Vec<Area>,
    /// By the folders of the areas.
    configs: RefCell<FxHashMap<PathBuf, Arc<Config>>>,
    /// What `--staged` or `--since` narrows the run to.
    changes: Option<Changes>,
    /// Empty if the run does not heed it.
    baseline: Baseline,
    /// Sources in the scope that were not read, with the cause.
    skipped: Vec<(PathBuf, String)>,
    /// Many findings can share one fix of many files.
    protections: RefCell<FxHashMap<PathBuf, Option<&'static str>>>,
}

/// The project after a run's fixes, in memory.
pub struct Mended {
    pub project: Project,
    pub taken: Vec<Applied>,
    pub remaining: Survey,
    pub passed: Passed,
    /// One run with the same choices would give it again: it has no edits by hand, and no fixes from a later build.
    pub is_repeatable: bool,
}

impl Run<'_> {
    pub fn sought(&self) -> Sought {
        if self.log.is_some() { Sought::Logged } else { Sought::All }
    }

    pub fn is_verbose(&self) -> bool {
        self.target.verbose
    }

    pub fn is_one_off(&self) -> bool {
        self.codemods.iter().any(|codemod| codemod.origin == Origin::CommandLine)
    }

    pub fn why_not_searched(&self, file: FileId) -> Option<&'static str> {
        self.path(file)?;
        if self.project.file(file).foreign {
            return Some("the file is excluded or in a submodule");
        }
        self.scope.as_ref().is_some_and(|scope| !scope.contains(file)).then_some("the file is not among those chosen")
    }

    pub fn survey(&self, project: &Project) -> Result<Survey> {
        Ok(self.survey_seeking(project, self.sought())?.0)
    }

    pub fn survey_seeking(&self, project: &Project, sought: Sought) -> Result<(Survey, Passed)> {
        let mut survey = self.survey_areas(project, sought)?;
        let mut sieve = Sieve::new(self, project, sought);
        sieve.judge(project, &survey.findings)?;
        let passed = sieve.sift(project, &mut survey)?;
        Ok((survey, passed))
    }

    /// Applies what the chooser takes to `project`, which is the run's own or a later state of it.
    pub fn mend(&self, project: &Project, chooser: &mut dyn Chooser) -> Result<Mended> {
        self.mend_seeking(project, self.sought(), chooser)
    }

    pub fn mend_seeking(&self, project: &Project, sought: Sought, chooser: &mut dyn Chooser) -> Result<Mended> {
        let mut sieve = Sieve::new(self, project, sought);
        let Outcome { project, applied, mut remaining } = self.mend_areas(project, sought, &mut sieve, chooser)?;
        let passed = sieve.sift(&project, &mut remaining)?;
        Ok(Mended { project, taken: applied, remaining, passed, is_repeatable: true })
    }

    /// Applies the first remedy of each finding, where nothing speaks against it and `allow` agrees.
    pub fn mend_all(&self, allow: &dyn Fn(&Finding, &Remedy) -> bool) -> Result<Mended> {
        self.mend_batch(&self.project, self.sought(), allow)
    }

    pub fn mend_batch(
        &self,
        project: &Project,
        sought: Sought,
        allow: &dyn Fn(&Finding, &Remedy) -> bool,
    ) -> Result<Mended> {
        let allow =
            |finding: &Finding, remedy: &Remedy| self.objection(remedy, false).is_none() && allow(finding, remedy);
        self.mend_seeking(project, sought, &mut Batch { allow: &allow })
    }

    /// `None` for a file that a fix has made.
    pub fn path(&self, file: FileId) -> Option<&Path> {
        (file.index() < self.project.files().len()).then(|| self.project.file(file).path.as_path())
    }

    /// The way from the top of the repository to the project's root.
    pub fn prefix(&self) -> PathBuf {
        Repository::around(&self.tree).map(|repository| repository.prefix).unwrap_or_default()
    }
}
