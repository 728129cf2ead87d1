//! The repository around a project. Plain `check`, `diff`, `fix` and `undo` work without any of this.

mod changes;
mod checkout;
mod head;
mod hook;
mod index;
mod libgit2;
mod plumbing;
mod program;
mod restage;
mod settings;

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
pub use changes::Changes;
pub use checkout::Checkout;
pub use head::{Commit, Head};
pub use hook::Hook;
pub use index::Index;
use program::Git;

use super::paths::{bytes_path, path_bytes};
use super::worktree::{is_private, read_regular};
use super::{Entry, Store, WorkTree};
use crate::error::{Error, Result};

const REGULAR: u32 = 0o100_644;
const SUBMODULE: u32 = 0o160_000;

/// Under these, a blob is not the text that people edit.
const FILTER_ATTRIBUTES: [&str; 2] = ["filter", "working-tree-encoding"];
const FILTERED: &str = "git stores it through a filter or in another encoding";

#[derive(Clone, Debug)]
pub struct Repository {
    /// The top of the work tree.
    pub top: PathBuf,
    /// The way from there to the project's root.
    pub prefix: PathBuf,
}

/// An entry of a tree or of the index.
#[derive(Clone, Debug)]
struct Tracked {
    mode: u32,
    id: String,
}

pub(super) struct TrackedPath {
    pub path: PathBuf,
    pub is_submodule: bool,
    /// It is marked skip-worktree, as all outside a sparse checkout is.
    pub is_sparse: bool,
}

impl Tracked {
    fn is_file(&self) -> bool {
        self.mode >> 12 == REGULAR >> 12
    }
}

impl Repository {
    pub fn around(tree: &WorkTree) -> Option<Self> {
        let top = tree.root.ancestors().find(|folder| folder.join(".git").exists())?;
        Some(Self { top: top.to_owned(), prefix: tree.root.strip_prefix(top).ok()?.to_owned() })
    }

    /// `purpose` is the flag or command that needs one.
    pub fn required(tree: &WorkTree, purpose: &str) -> Result<Self> {
        Self::around(tree)
            .ok_or_else(|| Error::in_file(&tree.root, format!("not a git repository, which {purpose} needs")))
    }

    /// `.git`, or the folder that it names in a linked worktree or a submodule.
    pub(super) fn git_folder(&self) -> Option<PathBuf> {
        let marker = self.top.join(".git");
        if marker.is_dir() {
            return Some(marker);
        }
        let pointer = read_regular(&marker, 1 << 16).ok()?;
        let folder = self.top.join(bytes_path(pointer.strip_prefix(b"gitdir:")?.trim()));
        folder.join("HEAD").exists().then_some(folder)
    }

    /// The git folder that linked worktrees share.
    pub(super) fn common_folder(&self) -> Option<PathBuf> {
        let own = self.git_folder()?;
        let pointer = read_regular(&own.join("commondir"), 1 << 16).unwrap_or_default();
        Some(own.join(bytes_path(pointer.trim())))
    }

    /// What git tracks, as far as it will tell. No ignore pattern applies to it.
    pub(super) fn tracked_paths(&self) -> Vec<TrackedPath> {
        let Some(index) = self.git_folder().map(|folder| folder.join("index")).filter(|index| index.is_file()) else {
            return Vec::new();
        };
        let tracked = |path: PathBuf, mode: u32, is_sparse: bool| TrackedPath {
            path,
            is_submodule: mode == SUBMODULE,
            is_sparse,
        };
        if let Ok(index) = git2::Index::open(&index) {
            let of_entry = |entry: git2::IndexEntry| {
                let flags = git2::IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended);
                Some(tracked(self.in_project(&entry.path)?, entry.mode, flags.is_skip_worktree()))
            };
            return index.iter().filter_map(of_entry).collect();
        }
        let listed = self.list_index(None).unwrap_or_default().into_iter();
        listed.map(|it| tracked(it.path, it.tracked.mode, it.tag.eq_ignore_ascii_case(&b'S'))).collect()
    }

    /// Deletes the branch if it is still at `commit`; else says why not.
    pub(super) fn delete_branch(&self, name: &str, commit: &str) -> Result<Option<String>> {
        match self.git(&["rev-parse", "--verify", "--quiet", &format!("refs/heads/{name}")]).answer()? {
            None => Ok(None),
            Some(tip) if tip != commit => Ok(Some("it has moved since the fix".to_owned())),
            Some(_) => Ok(self.git(&["branch", "-D", "--", name]).output().err().map(|cause| cause.to_string())),
        }
    }

    fn git(&self, arguments: &[&str]) -> Git {
        Git::at(&self.top).with(arguments)
    }

    /// A path of git's as a path of the project's, if it is one.
    fn in_project(&self, path: &[u8]) -> Option<PathBuf> {
        let path = bytes_path(path).strip_prefix(&self.prefix).ok()?.to_owned();
        (!path.iter().any(is_private)).then_some(path)
    }

    fn in_repository(&self, path: &Path) -> Vec<u8> {
        path_bytes(&self.prefix.join(path))
    }

    /// Those of the paths that have one of the `FILTER_ATTRIBUTES`.
    fn filtered(&self, paths: &[&Path]) -> Result<Vec<PathBuf>> {
        self.with_attribute(&FILTER_ATTRIBUTES, paths)
    }
}

/// A submodule's files are in no tree of ours, so they are read from the disk.
fn submodule_files(tree: &WorkTree, path: &Path) -> Vec<Entry> {
    let folder = tree.root.join(path);
    let entries = if folder.is_symlink() { Vec::new() } else { WorkTree::at(&folder).list().unwrap_or_default() };
    entries.into_iter().map(|entry| Entry { path: path.join(entry.path), foreign: true }).collect()
}
