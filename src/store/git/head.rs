//! The last commit as a tree of files, and new commits on top of it. The checkout and the index are never touched.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::libgit2::Libgit2;
use super::plumbing::Plumbing;
use super::{FILTERED, REGULAR, Repository, SUBMODULE, Tracked, program, submodule_files};
use crate::error::{Error, Result};
use crate::store::{Branch, Entry, FileChange, Gaps, Store, WorkTree};

/// For each path in the repository, its new mode and content; `None` removes it.
pub(super) type Updates<'c> = BTreeMap<Vec<u8>, Option<(u32, &'c [u8])>>;

/// What a branch needs of a repository. libgit2 provides it where it can, and the git program elsewhere.
pub(super) trait Objects: Sync {
    /// The id of HEAD's commit, if it has one.
    fn head(&self) -> Result<Option<String>>;
    fn files(&self, commit: &str) -> Result<BTreeMap<Vec<u8>, Tracked>>;
    fn read(&self, id: &str, limit: usize) -> io::Result<Vec<u8>>;
    fn filtered(&self, paths: &[&Path]) -> Result<Vec<PathBuf>>;
    fn branches(&self) -> Result<Vec<String>>;
    /// Fails if git does not know who the user is.
    fn check_identity(&self) -> Result<()>;
    /// Writes the tree of the commit `base` with the updates, and gives its id.
    fn write_tree(&self, base: &str, updates: &Updates) -> Result<String>;
    fn write_commit(&self, tree: &str, parent: &str, message: &str) -> Result<String>;
    /// Fails if it exists.
    fn create_branch(&self, name: &str, commit: &str) -> Result<()>;
}

pub struct Head {
    pub repository: Repository,
    tree: WorkTree,
    objects: Box<dyn Objects>,
    pub commit: String,
    files: BTreeMap<Vec<u8>, Tracked>,
    entries: Vec<Entry>,
    /// Their blobs are not their text, so they are read from the disk and never changed.
    filtered: FxHashSet<PathBuf>,
    gaps: Gaps,
}

pub struct Commit {
    pub message: String,
    pub changes: Vec<FileChange>,
    /// The changes are all that differs from HEAD, not from the commit before.
    pub is_cumulative: bool,
}

impl Head {
    pub fn open(tree: &WorkTree) -> Result<Self> {
        let repository = Repository::required(tree, "--branch")?;
        let objects: Box<dyn Objects> = match Libgit2::open(&repository) {
            Ok(opened) => Box::new(opened),
            Err(_) if program::is_installed() => Box::new(Plumbing::open(&repository)?),
            Err(cause) => return Err(Error::new(format!("{cause}, and the git program is not installed"))),
        };
        let commit = objects.head()?.ok_or_else(|| Error::new("--branch starts from HEAD, which has no commit yet"))?;
        let files = objects.files(&commit)?;
        let (mut paths, mut entries, mut gaps) = (Vec::new(), Vec::new(), Gaps::default());
        for (path, tracked) in files.iter().filter_map(|(path, tracked)| Some((repository.in_project(path)?, tracked)))
        {
            if tracked.mode == SUBMODULE {
                let files = submodule_files(tree, &path);
                gaps.lacks_submodule |= files.is_empty();
                entries.extend(files);
            } else if tracked.is_file() {
                paths.push(path);
            }
        }
        let filtered = FxHashSet::from_iter(objects.filtered(&paths.iter().map(PathBuf::as_path).collect::<Vec<_>>())?);
        gaps.files.extend(paths.extract_if(.., |path| filtered.contains(path) && !tree.root.join(path).is_file()));
        entries.extend(paths.into_iter().map(|path| Entry { foreign: filtered.contains(&path), path }));
        Ok(Self { repository, tree: tree.clone(), objects, commit, files, entries, filtered, gaps })
    }

    /// Finds what would stop a commit on a new branch, before any work is done.
    pub fn check_branch(&self, name: &str) -> Result<()> {
        if !git2::Branch::name_is_valid(name).unwrap_or(false) {
            return Err(Error::new(format!("`{name}` is not a valid name for a branch")));
        }
        let nests = |a: &str, b: &str| Path::new(a).starts_with(b);
        match self.objects.branches()?.iter().find(|other| nests(other, name) || nests(name, other)) {
            Some(other) => Err(Error::new(format!("the branch `{other}` already exists; choose another name"))),
            None => self.objects.check_identity(),
        }
    }

    /// A file by its path from the top of the repository.
    pub fn read_at_top(&self, path: &str) -> Option<Vec<u8>> {
        self.objects.read(&self.files.get(path.as_bytes())?.id, usize::MAX).ok()
    }

    /// Writes one commit on another, the first on HEAD, and gives their ids. Nobody sees them without a branch.
    pub fn write_commits(&self, commits: &[Commit]) -> Result<Vec<String>> {
        let mut ids: Vec<String> = Vec::new();
        for commit in commits {
            let parent = ids.last().unwrap_or(&self.commit);
            let base = if commit.is_cumulative { &self.commit } else { parent };
            let tree = self.objects.write_tree(base, &self.updates(&commit.changes)?)?;
            ids.push(self.objects.write_commit(&tree, parent, &commit.message)?);
        }
        Ok(ids)
    }

    pub fn create_branch(&self, branch: &Branch) -> Result<()> {
        self.objects.create_branch(&branch.name, &branch.commit)
    }

    fn updates<'c>(&self, changes: &'c [FileChange]) -> Result<Updates<'c>> {
        let mut updates = Updates::new();
        for change in changes {
            let path = self.repository.in_repository(&change.after.path);
            if (change.before.is_none() || change.renamed_from().is_some()) && self.files.contains_key(&path) {
                return Err(Error::in_file(&change.after.path, "it exists already"));
            }
            let old = change.before.as_ref().and_then(|before| self.tracked(&before.path));
            updates.extend(change.renamed_from().map(|old| (self.repository.in_repository(old), None)));
            updates.insert(path, Some((old.map_or(REGULAR, |old| old.mode), &change.after.bytes[..])));
        }
        Ok(updates)
    }

    fn tracked(&self, path: &Path) -> Option<&Tracked> {
        self.files.get(&self.repository.in_repository(path)).filter(|tracked| tracked.is_file())
    }
}

impl Store for Head {
    fn list(&self) -> Result<Vec<Entry>> {
        Ok(self.entries.clone())
    }

    /// What HEAD lacks is a submodule's file, or a configuration that is not committed yet.
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        match self.tracked(path) {
            Some(tracked) if !self.filtered.contains(path) => self.objects.read(&tracked.id, limit),
            _ => self.tree.read(path, limit),
        }
    }

    fn skipped(&self) -> Vec<(PathBuf, String)> {
        let mut skipped: Vec<_> = self.filtered.iter().map(|path| (path.clone(), FILTERED.to_owned())).collect();
        skipped.sort();
        skipped
    }

    fn gaps(&self) -> Gaps {
        self.gaps.clone()
    }
}
