//! What `check`, `diff` and `fix` share: the project, the codemods, and where findings count.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::progress::Progress;
use super::{authoring, logged};
use crate::change::{Finding, Remedy};
use crate::codemod::Codemod;
use crate::engine::{Applied, Batch, Chooser, Engine, Plan, Selection, Survey};
use crate::error::Result;
use crate::evidence::{self, Log};
use crate::facts::{FileId, FileSet, Project, Role};
use crate::report::{self, output};
use crate::store::{Head, Index, Located, Repository, Store, WorkTree};

#[derive(clap::Args)]
pub struct Target {
    /// Where to report findings [default: the whole project]
    pub paths: Vec<PathBuf>,
    /// Run only these codemods, even if they are off by default or need review
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave out these codemods
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    skip: Vec<String>,
    /// Also apply fixes that are marked for review
    #[arg(long = "unsafe")]
    take_review: bool,
    /// Work on the staged content of the staged files
    #[arg(long, conflicts_with = "since")]
    staged: bool,
    /// Report only in the files changed since this revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Take only the findings that the errors in a compiler's log point at; - is stdin
    #[arg(long, value_name = "FILE")]
    from_log: Option<PathBuf>,
    /// How each source is compiled [default: compile_commands.json at the root or in build/]
    #[arg(long, value_name = "FILE")]
    compile_commands: Option<PathBuf>,
    /// List the files and sites that could not be judged
    #[arg(long, short)]
    verbose: bool,
    /// Parse every declaration, to show that no trigger hides a finding
    #[arg(long, hide = true)]
    ignore_triggers: bool,
    #[command(flatten)]
    rewrite: authoring::Rewrite,
}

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

impl Target {
    pub fn content(&self, tree: &WorkTree) -> Result<Content> {
        Ok(if self.staged { Content::Staged(Index::open(tree)?) } else { Content::WorkTree })
    }

    pub fn load(&self) -> Result<&Run<'_>> {
        let located = Located::find(&self.paths)?;
        Run::load(self, &located, self.content(&located.tree)?)
    }

    /// The files that `--staged` or `--since` narrow a run to.
    fn changed_files(&self, tree: &WorkTree, content: &Content) -> Result<Option<FxHashSet<PathBuf>>> {
        Ok(match (content, &self.since) {
            (Content::Staged(index), _) => Some(index.staged.clone()),
            (_, Some(revision)) => {
                Some(FxHashSet::from_iter(Repository::required(tree, "--since")?.changed_since(revision)?))
            }
            _ => None,
        })
    }
}

impl<'t> Run<'t> {
    /// It is never freed, which would take as long as reading it.
    pub fn load(target: &'t Target, located: &Located, content: Content) -> Result<&'t Self> {
        let tree = located.tree.clone();
        let codemods = target.rewrite.codemods(&tree)?;
        let changed = target.changed_files(&tree, &content)?;
        let store: &dyn Store = match &content {
            Content::WorkTree => &tree,
            Content::Staged(index) => index,
            Content::Committed(head) => head,
        };
        let mut project = Project::load(store)?;
        let log = target.from_log.as_ref().map(|path| logged::read(path, &project, &tree.root)).transpose()?;
        project.hints.errors = log.as_ref().map(|log| log.hints(&project)).unwrap_or_default();
        // After the log, whose build may still have been writing it.
        for warning in evidence::read_compile_commands(&mut project, &tree.root, target.compile_commands.as_deref())? {
            output::warning(&warning);
        }
        let named: FxHashSet<&Path> = located.paths.iter().map(PathBuf::as_path).collect();
        let is_named = |path: &Path| target.paths.is_empty() || path.ancestors().any(|folder| named.contains(folder));
        let in_scope = |path: &Path| is_named(path) && changed.as_ref().is_none_or(|changed| changed.contains(path));
        let scope = (changed.is_some() || !target.paths.is_empty() && !named.contains(Path::new("")))
            .then(|| project.files().filter(|(_, file)| in_scope(&file.path)).map(|(id, _)| id).collect());
        let mut skipped = store.skipped();
        skipped.retain(|(path, _)| {
            // A link may stand for a whole folder of sources.
            let is_source = Role::of(path).is_some_and(Role::is_code) || tree.root.join(path).is_dir();
            // The index names only staged files as skipped, and does not count them as staged.
            (in_scope(path) || target.staged && is_named(path)) && is_source && !project.config.exclude.matches(path)
        });
        for (path, cause) in fruitless(&project, &named) {
            if skipped.iter().all(|(other, _)| other != path) {
                output::note(&format!("{}: skipped: {cause}", path.display()));
            }
        }
        let escaping = located.escaping.iter();
        skipped.extend(escaping.map(|path| (path.clone(), "a link leads from it out of the project".to_owned())));
        Ok(Box::leak(Box::new(Self {
            target,
            tree,
            content,
            project,
            codemods,
            log,
            scope,
            skipped,
            protections: RefCell::default(),
        })))
    }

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

    /// Why a run on the staged content must leave a remedy to the user. `is_seen` if the user is looking at it.
    pub fn objection(&self, remedy: &Remedy, is_seen: bool) -> Option<String> {
        let Content::Staged(index) = &self.content else { return None };
        if !remedy.unattended && !is_seen {
            return Some(format!("a commit does not take {} unseen; run `cxxmend fix`, and review it", remedy.codemod));
        }
        let unstaged = self.paths(remedy).into_iter().find(|path| !index.staged.contains(*path))?;
        Some(format!("it also changes {}, which is not staged; run `cxxmend fix`, and stage both", unstaged.display()))
    }

    /// Why a remedy cannot be written. It is left out whole, and the others go ahead.
    pub fn protection(&self, remedy: &Remedy) -> Option<String> {
        let on_disk = if matches!(self.content, Content::Committed(_)) { Vec::new() } else { self.paths(remedy) };
        let mut known = self.protections.borrow_mut();
        on_disk.into_iter().find_map(|path| {
            let protection = known.entry(path.to_owned()).or_insert_with(|| self.tree.protection(path));
            Some(format!("{} {}", path.display(), (*protection)?))
        })
    }

    /// The files that a remedy changes, by the paths that they had when they were read.
    fn paths(&self, remedy: &Remedy) -> Vec<&Path> {
        remedy.fix.iter().flat_map(|fix| fix.files()).filter_map(|file| self.path(file)).collect()
    }

    /// `None` for a file that a fix has made.
    pub fn path(&self, file: FileId) -> Option<&Path> {
        (file.index() < self.project.files().len()).then(|| self.project.file(file).path.as_path())
    }

    /// The way from the top of the repository to the project's root.
    pub fn prefix(&self) -> PathBuf {
        Repository::around(&self.tree).map(|repository| repository.prefix).unwrap_or_default()
    }

    /// Prints what was inferred, and what could not be judged.
    pub fn print_notes(&self, project: &Project, survey: &Survey) {
        survey.notes.iter().for_each(|note| output::note(note));
        self.print_unjudged(project, survey);
    }

    pub fn print_unjudged(&self, project: &Project, survey: &Survey) {
        report::unjudged(project, survey, &self.skipped, self.target.verbose)
            .iter()
            .for_each(|line| output::note(line));
    }

    /// Says what can be done about the findings that a batch run leaves.
    pub fn advise(&self, findings: &[Finding]) {
        let (mut review, mut on_request, mut by_hand) = (0, 0, 0);
        for finding in findings.iter().filter(|finding| finding.automatic_remedy().is_none()) {
            match finding.proposal() {
                Some(_) => review += 1,
                None if finding.remedies.iter().any(|remedy| remedy.fix.is_ok()) => on_request += 1,
                None => by_hand += 1,
            }
        }
        let advice = [
            (review, "With a fix that needs review", "`cxxmend fix --unsafe` applies it."),
            (on_request, "With a fix by another codemod", "`cxxmend fix -i` offers it."),
            (by_hand, "Without a fix", "Mend by hand, or silence with `// cxxmend: ignore[NAME]`."),
        ];
        for (number, kind, next) in advice.into_iter().filter(|(number, ..)| *number > 0) {
            output::say(&format!("{kind}: {number}. {next}"));
        }
    }
}

/// The named paths under which nothing can be reported, with the cause.
fn fruitless<'p>(project: &Project, named: &FxHashSet<&'p Path>) -> Vec<(&'p Path, &'static str)> {
    let mut has_own_source: FxHashMap<&Path, bool> = FxHashMap::default();
    for (_, file) in project.files().filter(|(_, file)| !named.is_empty() && file.role.is_code()) {
        for path in file.path.ancestors().filter_map(|folder| named.get(folder)) {
            *has_own_source.entry(path).or_default() |= !file.foreign;
        }
    }
    let cause = |path: &&'p Path| match has_own_source.get(path) {
        _ if path.as_os_str().is_empty() => None,
        Some(true) => None,
        Some(false) => Some((*path, "it is excluded or in a submodule")),
        None => Some((*path, "it is git-ignored, or has no C, C++, CUDA or HIP source")),
    };
    let mut causes: Vec<_> = named.iter().filter_map(cause).collect();
    causes.sort();
    causes
}
