//! Reads the project and the evidence that the arguments name, and works out where findings count.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::areas::areas;
use super::{Content, Run, Target};
use crate::error::{Error, Result};
use crate::evidence::{self, Log};
use crate::project::{FileSet, Project};
use crate::report::{self, output};
use crate::store::{Baseline, Changes, Index, Located, Repository, Store, Unsaved, WorkTree, external};

impl Target {
    pub fn content(&self, tree: &WorkTree) -> Result<Content> {
        Ok(if self.staged { Content::Staged(Index::open(tree)?) } else { Content::WorkTree })
    }

    pub fn load(&self) -> Result<ManuallyDrop<Run<'_>>> {
        let located = Located::find(&self.paths)?;
        Run::load(self, &located, self.content(&located.tree)?)
    }

    fn changes(&self, tree: &WorkTree, content: &Content) -> Result<Option<Changes>> {
        match (content, &self.since) {
            (Content::Staged(index), _) => index.repository.staged_changes().map(Some),
            (_, Some(revision)) => {
                let changes = Repository::required(tree, "--since")?.changes_since(revision)?;
                if changes.is_unrelated {
                    output::note(&format!("`{revision}` has no history in common with HEAD, and is compared as it is"));
                }
                Ok(Some(changes))
            }
            _ => Ok(None),
        }
    }

    fn baseline(&self, tree: &WorkTree, project: &Project) -> Result<Baseline> {
        if self.no_baseline {
            return Ok(Baseline::default());
        }
        Baseline::for_project(tree, project.config.nested.iter().map(|nested| nested.folder.as_path()))
    }
}

impl<'t> Run<'t> {
    /// For a command that ends with the run. Freeing it would take as long as reading it.
    pub fn load(target: &'t Target, located: &Located, content: Content) -> Result<ManuallyDrop<Self>> {
        let run = Self::read(target, located, content)?;
        run.warnings.iter().for_each(|warning| output::warning(warning));
        Ok(ManuallyDrop::new(run))
    }

    pub fn read(target: &'t Target, located: &Located, content: Content) -> Result<Self> {
        let tree = located.tree.clone();
        let codemods = target.rewrite.codemods(&tree)?;
        let changes = target.changes(&tree, &content)?;
        let store: &dyn Store = match &content {
            Content::WorkTree => &tree,
            Content::Staged(index) => index,
            Content::Committed(head) => head,
            Content::Unsaved(texts) => &Unsaved { tree: &tree, texts },
        };
        let mut project = Project::load(store)?;
        let log = target.from_log.as_ref().map(|path| read_log(path, &project, &tree.root)).transpose()?;
        project.hints.errors = log.as_ref().map(|log| log.hints(&project)).unwrap_or_default();
        // After the log, whose build may still have been writing it.
        let mut warnings =
            evidence::read_compile_commands(&mut project, &tree.root, target.compile_commands.as_deref())?;
        let named: FxHashSet<&Path> = located.paths.iter().map(PathBuf::as_path).collect();
        let is_named = |path: &Path| target.paths.is_empty() || path.ancestors().any(|folder| named.contains(folder));
        let in_scope = |path: &Path| is_named(path) && changes.as_ref().is_none_or(|changes| changes.contains(path));
        let scope: Option<FileSet> = (changes.is_some() || !target.paths.is_empty() && !named.contains(Path::new("")))
            .then(|| project.files().filter(|(_, file)| in_scope(&file.path)).map(|(id, _)| id).collect());
        let mut skipped = report::skipped_sources(store, &tree, &project);
        // The index names only staged files as skipped, and does not count them as staged.
        skipped.retain(|(path, _)| in_scope(path) || target.staged && is_named(path));
        for (path, cause) in fruitless(&project, &named) {
            if skipped.iter().all(|(other, _)| other != path) {
                output::note(&format!("{}: skipped: {cause}", path.display()));
            }
        }
        let escaping = located.escaping.iter();
        skipped.extend(escaping.map(|path| (path.clone(), "a link leads from it out of the project".to_owned())));
        Ok(Self {
            areas: areas(&project, &codemods, scope.as_ref(), &mut warnings),
            warnings,
            is_cancelled: &|| false,
            baseline: target.baseline(&tree, &project)?,
            changes,
            target,
            tree,
            content,
            project,
            codemods,
            log,
            scope,
            skipped,
            configs: RefCell::default(),
            protections: RefCell::default(),
        })
    }
}

/// `-` is stdin.
fn read_log(path: &Path, project: &Project, root: &Path) -> Result<Log> {
    let read = || {
        let start = external::real_path(Path::new("."))?;
        if path == Path::new("-") {
            Log::read(std::io::stdin().lock(), project, root, &start)
        } else {
            Log::read(external::open(path)?, project, root, &start)
        }
    };
    let mut log = read().map_err(|cause| Error::in_file(path, cause))?;
    log.own_up_to_unread();
    if log.errors.is_empty() {
        output::note("the log has no compiler errors; they are written to stderr, so pipe a build with `2>&1 |`");
    }
    Ok(log)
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
