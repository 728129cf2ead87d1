//! Reads the files on disk.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{OnceLock, mpsc};

use ignore::{DirEntry, WalkBuilder, WalkState};
use rustc_hash::FxHashSet;

use super::{Entry, Gaps, Repository, Store, root};
use crate::error::{Error, Result};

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

    pub(super) fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), skipped: OnceLock::new(), gaps: OnceLock::new() }
    }

    fn walk(&self, in_git: bool) -> mpsc::Receiver<std::result::Result<DirEntry, ignore::Error>> {
        let (sender, found) = mpsc::channel();
        let mut walk = WalkBuilder::new(&self.root);
        walk.hidden(false).ignore(false).current_dir(&self.root).threads(rayon::current_num_threads());
        // An unpacked archive still means its .gitignore files, but those above it are not about it.
        walk.require_git(in_git).parents(in_git).git_global(in_git);
        let failures = sender.clone();
        let can_enter = move |folder: &Path| {
            // The walker would open it, and wait for ever if it is a FIFO.
            let patterns = folder.join(".gitignore");
            let is_odd = patterns.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
            let failure = || io::Error::other(format!("{}: it is not a regular file", patterns.display()));
            !is_odd || failures.send(Err(failure().into())).is_err()
        };
        if !can_enter(&self.root) {
            return found;
        }
        walk.filter_entry(move |entry| entry.file_type().is_none_or(|kind| !kind.is_dir()) || can_enter(entry.path()));
        walk.build_parallel().run(|| {
            let sender = sender.clone();
            Box::new(move |entry| {
                let skip = entry.as_ref().is_ok_and(|entry| entry.depth() > 0 && is_private(entry.file_name()));
                // The receiver outlives the walk.
                let _ = sender.send(entry);
                if skip { WalkState::Skip } else { WalkState::Continue }
            })
        });
        found
    }

    /// Why something that is neither a file nor a folder is a loss. A link within the project is none: its target is read.
    fn oddity(&self, entry: &DirEntry) -> Option<&'static str> {
        match entry.path().canonicalize() {
            _ if !entry.path_is_symlink() => Some("it is not a regular file"),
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
        let (mut paths, mut repositories, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        let repository = Repository::around(self);
        let (tracked, walked) = rayon::join(
            || repository.as_ref().map(Repository::tracked_paths).unwrap_or_default(),
            || self.walk(repository.is_some()),
        );
        for entry in walked {
            let entry = match entry {
                Ok(entry) => entry,
                Err(cause) if cause.io_error().is_some() => return Err(Error::new(cause)),
                // A pattern that cannot be read, which git passes over too.
                Err(_) => continue,
            };
            let (Ok(path), Some(kind)) = (entry.path().strip_prefix(&self.root), entry.file_type()) else { continue };
            if entry.file_name() == ".git" {
                repositories.extend(path.parent().filter(|_| entry.depth() > 1).map(Path::to_owned));
            } else if kind.is_file() {
                paths.push(path.to_owned());
            } else if !kind.is_dir() {
                skipped.extend(self.oddity(&entry).map(|cause| (path.to_owned(), cause.to_owned())));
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
