//! Reads the files on disk.

use std::ffi::OsStr;
use std::fs::{File, FileType};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::external::real_path;
use super::ignored::Ignored;
use super::walk::{Walked, walk};
use super::{Entry, Gaps, Repository, Store, root};
use crate::error::Result;

#[derive(Clone, Debug)]
pub struct WorkTree {
    /// Absolute, with links resolved.
    pub root: PathBuf,
    skipped: OnceLock<Vec<(PathBuf, String)>>,
    gaps: OnceLock<Gaps>,
}

impl WorkTree {
    /// The nearest folder with a `cxxmend.toml`, else the git root, else `folder` itself.
    pub fn around(folder: &Path) -> Result<Self> {
        let folder = root::resolve(folder)?;
        Ok(Self::at(root::marked(&folder).unwrap_or(&folder)))
    }

    /// The same, if there is such a folder or a git root.
    pub fn marked_around(folder: &Path) -> Option<Self> {
        root::marked(folder).map(Self::at)
    }

    /// `root` is absolute, with links resolved.
    pub fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), skipped: OnceLock::new(), gaps: OnceLock::new() }
    }

    /// Why something that is neither a file nor a folder is a loss. A link within the project is none: its target is read.
    fn oddity(&self, path: &Path, kind: FileType) -> Option<&'static str> {
        match real_path(&self.root.join(path)) {
            _ if !kind.is_symlink() => Some("it is not a regular file"),
            Ok(target) if target.starts_with(&self.root) => None,
            Ok(_) => Some("it is a link that leads out of the project"),
            Err(_) => Some("it is a broken link"),
        }
    }
}

/// Git's own folder, and ours, whose snapshots are broken on purpose.
pub(super) fn is_private(name: &OsStr) -> bool {
    name == ".git" || name == ".cxxmend"
}

impl Store for WorkTree {
    fn list(&self) -> Result<Vec<Entry>> {
        let (mut paths, mut skipped) = (Vec::new(), Vec::new());
        let repository = Repository::around(self);
        let (tracked, walked) = rayon::join(
            || repository.as_ref().map(Repository::tracked_paths).unwrap_or_default(),
            || walk(&self.root, Ignored::above(repository.as_ref())?),
        );
        let Walked { entries, repositories } = walked?;
        for (path, kind) in entries {
            if kind.is_file() {
                paths.push(path);
            } else if let Some(cause) = self.oddity(&path, kind) {
                skipped.push((path, cause.to_owned()));
            }
        }
        let seen: FxHashSet<&OsStr> = paths.iter().map(|path: &PathBuf| path.as_os_str()).collect();
        let (mut despite_pattern, mut gaps) = (Vec::new(), Gaps::default());
        for tracked in tracked.into_iter().filter(|tracked| !seen.contains(tracked.path.as_os_str())) {
            if tracked.is_submodule {
                gaps.lacks_submodule |= !paths.iter().any(|path| path.starts_with(&tracked.path));
            } else if self.root.join(&tracked.path).is_file() && self.confine(&tracked.path).is_ok() {
                despite_pattern.push(tracked.path);
            } else if tracked.is_sparse {
                gaps.files.push(tracked.path);
            }
        }
        despite_pattern.dedup();
        paths.extend(despite_pattern);
        self.gaps.get_or_init(|| gaps);
        skipped.sort();
        self.skipped.get_or_init(|| skipped);
        let entry = |path: PathBuf| Entry { foreign: repositories.iter().any(|nested| path.starts_with(nested)), path };
        Ok(paths.into_iter().map(entry).collect())
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        read_regular(&self.root.join(path), limit)
    }

    fn skipped(&self) -> Vec<(PathBuf, String)> {
        self.skipped.get().cloned().unwrap_or_default()
    }

    fn gaps(&self) -> Gaps {
        self.gaps.get().cloned().unwrap_or_default()
    }
}

/// Opening a FIFO would wait for a writer, so the kind is looked at first.
pub(super) fn read_regular(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let length = usize::try_from(metadata.len()).unwrap_or(limit).min(limit);
    let mut bytes = Vec::with_capacity(length + 1);
    File::open(path)?.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    Ok(bytes)
}
