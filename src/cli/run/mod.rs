//! What `check`, `diff` and `fix` share: a loaded project, and the engine that runs on it.

mod advice;
mod load;
mod policy;
mod target;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

pub use advice::advise;
use rustc_hash::FxHashMap;
pub use target::Target;

use super::progress::Progress;
use crate::change::{Finding, Remedy};
use crate::codemod::Codemod;
use crate::engine::{Applied, Batch, Chooser, Engine, Plan, Selection, Survey};
use crate::error::Result;
use crate::evidence::Log;
use crate::project::{FileId, FileSet, Project};
use crate::store::{Head, Index, Repository, WorkTree};

/// Which version of the project a run reads, and so where its fixes go.
pub enum Content {
    WorkTree,
    Staged(Index),
    Committed(Head),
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
    /// `None` is everywhere.
    scope: Option<FileSet>,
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

    pub fn why_not_searched(&self, file: FileId) -> Option<&'static str> {
        self.path(file)?;
        if self.project.file(file).foreign {
            return Some("the file is excluded or in a submodule");
        }
        self.scope.as_ref().is_some_and(|scope| !scope.contains(file)).then_some("the file is not among those chosen")
    }

    fn with_engine<T>(&self, sought: Sought, work: impl FnOnce(&Engine) -> Result<T>) -> Result<T> {
        let Target { only, skip, take_review, ignore_triggers, .. } = self.target;
        let selection = Selection {
            only: only.clone(),
            skip: skip.clone(),
            take_review: *take_review,
            ignore_triggers: *ignore_triggers,
            from_log: sought == Sought::Logged,
        };
        let plan = Plan::new(&self.codemods, &self.project.config, &selection)?;
        let progress = Progress::new();
        work(&Engine { plan: &plan, scope: self.scope.as_ref(), progress: &|files| progress.advance(files) })
    }

    pub fn survey(&self, project: &Project) -> Result<Survey> {
        self.with_engine(self.sought(), |engine| engine.survey(project))
    }

    /// Applies what the chooser takes to `project`, which is the run's own or a later state of it.
    pub fn mend(&self, project: &Project, chooser: &mut dyn Chooser) -> Result<Mended> {
        self.mend_seeking(project, self.sought(), chooser)
    }

    pub fn mend_seeking(&self, project: &Project, sought: Sought, chooser: &mut dyn Chooser) -> Result<Mended> {
        let outcome = self.with_engine(sought, |engine| engine.run(project, chooser))?;
        Ok(Mended {
            taken: outcome.applied,
            project: outcome.project,
            remaining: outcome.remaining,
            is_repeatable: true,
        })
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
