//! All access to files and to git.

mod baseline;
mod checksum;
pub mod external;
mod folders;
mod git;
mod ignored;
mod journal;
mod memory;
mod paths;
mod root;
mod settings;
#[cfg(test)]
mod tests;
mod unsaved;
mod walk;
mod watch;
mod worktree;
mod write;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use baseline::{Baseline, Recorded};
pub use git::{Changes, Checkout, Commit, Head, Hook, Index, Repository};
pub use journal::{Branch, Journal, Record, Trial, Undone, forget, undo};
pub use memory::Memory;
pub use paths::{path_bytes, path_text};
pub use root::Located;
pub use settings::read_config;
pub use unsaved::{Texts, Unsaved};
pub use watch::{DiskChange, Watch};
pub use worktree::WorkTree;

use crate::error::Result;

/// A tree of files. Every path is relative to the project's root.
pub trait Store: Sync {
    /// The regular files that are not git-ignored, in any order.
    fn list(&self) -> Result<Vec<Entry>>;

    /// Reads at most one byte more than `limit`, which is enough to tell that a file is too large.
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>>;

    /// What `list` passed over although it is not git-ignored, with the cause.
    fn skipped(&self) -> Vec<(PathBuf, String)> {
        Vec::new()
    }

    /// What git tracks and `list` could not give.
    fn gaps(&self) -> Gaps {
        Gaps::default()
    }
}

/// The parts of a project that are not checked out.
#[derive(Clone, Debug, Default)]
pub struct Gaps {
    pub files: Vec<PathBuf>,
    pub lacks_submodule: bool,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub path: PathBuf,
    /// May be read, but never reported or changed, as in a submodule.
    pub foreign: bool,
}

/// One file's difference between two trees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    /// Absent for a new file.
    pub before: Option<Version>,
    /// Its path differs from that of `before` if the file is renamed.
    pub after: Version,
}

impl FileChange {
    /// A file's new content, with its old one if it has any.
    pub fn of(path: PathBuf, old: Option<&Vec<u8>>, new: &[u8]) -> Self {
        let version = |bytes: &[u8]| Version { path: path.clone(), bytes: Arc::new(bytes.to_vec()) };
        Self { before: old.map(|old| version(old)), after: version(new) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub path: PathBuf,
    pub bytes: Arc<Vec<u8>>,
}

impl FileChange {
    pub fn renamed_from(&self) -> Option<&Path> {
        self.before.as_ref().map(|before| before.path.as_path()).filter(|old| *old != self.after.path)
    }
}
