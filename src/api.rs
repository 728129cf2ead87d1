//! The library's public types. They wrap the inner ones, so that those can change.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::change::Safety;
use crate::codemod::{Codemod, catalogue};
use crate::engine::{Batch, Engine, Plan, Selection, Survey};
use crate::error::Result;
use crate::store::{Journal, Record, WorkTree};
use crate::{evidence, project, report};

/// A project's sources and configuration, as they were when it was opened.
pub struct Project {
    tree: WorkTree,
    sources: project::Project,
    /// What is wrong with its `compile_commands.json`.
    warnings: Vec<String>,
}

/// The codemods to run.
pub struct Codemods {
    all: Vec<Codemod>,
    selection: Selection,
}

/// A problem at one place.
#[derive(Clone, Debug)]
pub struct Finding {
    codemod: String,
    path: PathBuf,
    line: usize,
    column: usize,
    message: String,
    fixes: Vec<Fix>,
    blocked: Vec<String>,
}

/// One way to mend a finding.
#[derive(Clone, Debug)]
pub struct Fix {
    codemod: String,
    title: String,
    needs_review: bool,
}

/// What fixing a project changes. Nothing is written until it is applied.
pub struct ChangeSet {
    tree: WorkTree,
    record: Record,
    remaining: Vec<Finding>,
    notes: Vec<String>,
}

impl Project {
    /// Reads the project that a folder belongs to. Its root and its `compile_commands.json` are found as the command
    /// line finds them.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let tree = WorkTree::around(folder.as_ref())?;
        let mut sources = project::Project::load(&tree)?;
        let warnings = evidence::read_compile_commands(&mut sources, &tree.root, None)?;
        Ok(Self { tree, sources, warnings })
    }

    /// The folder that the paths of findings and patches start from.
    pub fn root(&self) -> &Path {
        &self.tree.root
    }

    /// The findings, in the order of their files and places. [`Project::unjudged`] says where some may be missing.
    pub fn check(&self, codemods: &Codemods) -> Result<Vec<Finding>> {
        Ok(findings(&self.sources, &self.survey(codemods)?))
    }

    /// A line for each file and site that the codemods cannot judge, as `--verbose` prints it. It searches the project
    /// again. The wording may change between releases.
    pub fn unjudged(&self, codemods: &Codemods) -> Result<Vec<String>> {
        let survey = self.survey(codemods)?;
        let skipped = report::skipped_sources(&self.tree, &self.tree, &self.sources);
        Ok(report::unjudged(&self.sources, &survey, &skipped).iter().map(ToString::to_string).collect())
    }

    /// Takes the first usable fix of each finding, in memory, until none is left.
    pub fn fix(&self, codemods: &Codemods) -> Result<ChangeSet> {
        let outcome = self.with_engine(codemods, |engine| engine.run(&self.sources, &mut Batch::all()))?;
        let of_fixes = outcome.applied.iter().flat_map(|applied| &applied.notes);
        let notes = self.warnings.iter().chain(of_fixes).chain(&outcome.remaining.notes);
        let mut noted = FxHashSet::default();
        let fixes = Record::of_fixes(outcome.applied.iter().map(|applied| applied.paths(&outcome.project)));
        Ok(ChangeSet {
            tree: self.tree.clone(),
            record: Record { files: outcome.project.changes_since(&self.sources), ..fixes },
            remaining: findings(&outcome.project, &outcome.remaining),
            notes: notes.filter(|note| noted.insert(*note)).cloned().collect(),
        })
    }

    fn survey(&self, codemods: &Codemods) -> Result<Survey> {
        self.with_engine(codemods, |engine| engine.survey(&self.sources))
    }

    fn with_engine<T>(&self, codemods: &Codemods, work: impl FnOnce(&Engine) -> Result<T>) -> Result<T> {
        let plan = Plan::new(&codemods.all, &self.sources.config, &codemods.selection)?;
        work(&Engine::new(&plan))
    }
}

fn findings(sources: &project::Project, survey: &Survey) -> Vec<Finding> {
    let public = |finding: &crate::change::Finding| {
        let (file, start) = (sources.file(finding.file), finding.span.start);
        let fixes = finding.offers().into_iter().map(|(remedy, _)| Fix {
            codemod: remedy.codemod.clone(),
            title: remedy.title.clone(),
            needs_review: remedy.safety == Safety::Review,
        });
        let blocked = finding.remedies.iter().filter_map(|remedy| {
            Some(format!("{} [{}]: {}", remedy.title, remedy.codemod, remedy.fix.as_ref().err()?.0))
        });
        Finding {
            codemod: finding.codemod.clone(),
            path: file.path.clone(),
            line: file.line(start),
            column: file.lines().column(&file.bytes, start),
            message: finding.message.clone(),
            fixes: fixes.collect(),
            blocked: blocked.collect(),
        }
    };
    survey.findings.iter().map(public).collect()
}

impl Codemods {
    /// The built-in codemods and the project's own, chosen as its configuration says.
    pub fn of(project: &Project) -> Result<Self> {
        Ok(Self { all: catalogue::all(&project.tree)?, selection: Selection::default() })
    }

    /// Runs just these, as `--only` does. An unknown name is an error once they run.
    pub fn only(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.selection.only.extend(names.into_iter().map(Into::into));
        self
    }

    /// Leaves these out, as `--skip` does.
    pub fn skip(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.selection.skip.extend(names.into_iter().map(Into::into));
        self
    }
}

impl Finding {
    /// The name of the codemod that reports it.
    pub fn codemod(&self) -> &str {
        &self.codemod
    }

    /// Relative to the project's root.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// In characters, counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// The problem in one sentence. Its wording may change between releases.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The alternatives that nothing blocks, the preferred one first.
    pub fn fixes(&self) -> &[Fix] {
        &self.fixes
    }

    /// A line for each remedy that cannot be applied, with what is in its way. The wording may change between releases.
    pub fn blocked(&self) -> &[String] {
        &self.blocked
    }
}

impl Fix {
    /// The name of the codemod that offers it.
    pub fn codemod(&self) -> &str {
        &self.codemod
    }

    /// What it does, in a line.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// Whether it is taken only if its codemod is named with [`Codemods::only`].
    pub fn needs_review(&self) -> bool {
        self.needs_review
    }
}

impl ChangeSet {
    /// Whether no file changes.
    pub fn is_empty(&self) -> bool {
        self.record.files.is_empty()
    }

    /// What `cxxmend diff` prints: a patch for `git apply` or `patch -p1` at the project's root.
    pub fn patch(&self) -> Vec<u8> {
        report::patch_for(&self.tree, &self.record.files)
    }

    /// The findings that are left, at their places in the changed files.
    pub fn remaining(&self) -> &[Finding] {
        &self.remaining
    }

    /// What to know before applying it, such as which functions become stubs and what was inferred about the project.
    /// The wording may change between releases.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Writes the files so that `cxxmend undo` can take them back. It writes none if one has changed since it was read,
    /// is read-only or has hard links.
    pub fn apply(self) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        Journal::lock(&self.tree, &|| {})?.apply(&self.record)
    }
}
