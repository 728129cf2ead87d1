//! Reads the project and the evidence that the arguments name, and works out where findings count.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Content, Run, Target};
use crate::error::{Error, Result};
use crate::evidence::{self, Log};
use crate::project::Project;
use crate::report::{self, output};
use crate::store::{Index, Located, Repository, Store, WorkTree, external};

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
        let log = target.from_log.as_ref().map(|path| read_log(path, &project, &tree.root)).transpose()?;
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
    let log = read().map_err(|cause| Error::in_file(path, cause))?;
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
