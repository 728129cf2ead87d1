//! Changes the files on disk: each atomically, and none until all are ready.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;

use super::paths::digest;
use super::worktree::{is_private, read_regular};
use super::{FileChange, Version, WorkTree};
use crate::error::{Error, Result};

type Step = fn(&WorkTree, &FileChange) -> io::Result<()>;

impl WorkTree {
    /// Why an existing file must not be replaced.
    pub fn protection(&self, path: &Path) -> Option<&'static str> {
        let metadata = self.root.join(path).symlink_metadata().ok()?;
        if metadata.permissions().readonly() {
            Some("is read-only")
        } else {
            has_other_names(&metadata).then_some("has hard links, which a write would split")
        }
    }

    pub fn is_executable(&self, path: &Path) -> bool {
        self.root.join(path).metadata().is_ok_and(|metadata| may_run(&metadata))
    }

    /// Writes without a journal. If a file is not as its change expects, or the disk is full, nothing changes.
    pub fn write(&self, changes: &[FileChange]) -> Result<()> {
        let steps: [Step; 3] = [Self::expect, Self::draft, Self::swap_in];
        let written = steps.into_iter().try_for_each(|step| self.for_all(changes, step));
        if written.is_err() {
            self.remove_drafts(changes);
        }
        written
    }

    /// Whether every file is as its change expects.
    pub(super) fn check(&self, changes: &[FileChange]) -> Result<()> {
        self.for_all(changes, Self::expect)
    }

    fn for_all(&self, changes: &[FileChange], step: Step) -> Result<()> {
        changes.par_iter().try_for_each(|change| {
            step(self, change)
                .map_err(|cause| Error::in_file(&change.before.as_ref().unwrap_or(&change.after).path, cause))
        })
    }

    fn swap_in(&self, change: &FileChange) -> io::Result<()> {
        self.expect(change)?;
        fs::rename(self.draft_path(&change.after.path), self.root.join(&change.after.path))?;
        change.renamed_from().map_or(Ok(()), |old| fs::remove_file(self.root.join(old)))
    }

    /// Those of the changes, and those of taking them back.
    pub(super) fn remove_drafts(&self, changes: &[FileChange]) {
        let paths = changes.iter().flat_map(|change| change.renamed_from().into_iter().chain([&*change.after.path]));
        for path in paths.filter(|path| self.confine(path).is_ok()) {
            // Most are not there.
            let _ = fs::remove_file(self.draft_path(path));
        }
    }

    /// Whether the file is there, with exactly these bytes.
    pub(super) fn holds(&self, version: &Version) -> bool {
        let path = self.root.join(&version.path);
        !path.is_symlink() && read_regular(&path, version.bytes.len()).is_ok_and(|bytes| bytes == **version.bytes)
    }

    /// Refuses a path that is not plainly inside the project.
    pub(super) fn confine(&self, path: &Path) -> io::Result<()> {
        let is_plain = path.components().all(|part| matches!(part, Component::Normal(name) if name != ".git"));
        let mut steps = path.ancestors().filter(|step| !step.as_os_str().is_empty());
        if !is_plain || path.file_name().is_none_or(is_private) {
            Err(io::Error::other("it is outside the project"))
        } else if steps.any(|step| self.root.join(step).is_symlink()) {
            Err(io::Error::other("the way to it leads through a link"))
        } else {
            Ok(())
        }
    }

    fn expect(&self, change: &FileChange) -> io::Result<()> {
        self.confine(&change.after.path)?;
        if let Some(before) = &change.before {
            change.renamed_from().map_or(Ok(()), |old| self.confine(old))?;
            if !self.holds(before) {
                return Err(io::Error::other("it has changed since it was read"));
            }
            if let Some(protection) = self.protection(&before.path) {
                return Err(io::Error::other(format!("it {protection}")));
            }
        }
        let is_new = change.before.is_none() || change.renamed_from().is_some();
        if is_new && self.root.join(&change.after.path).symlink_metadata().is_ok() {
            return Err(io::Error::other(format!("{} exists already", change.after.path.display())));
        }
        Ok(())
    }

    /// The name follows from the path, so that the drafts of a run that was killed can be found again.
    fn draft_path(&self, path: &Path) -> PathBuf {
        self.root.join(path).with_file_name(format!(".cxxmend-{}.tmp", digest(path)))
    }

    /// Puts the new text in a file beside the one that it is to replace.
    fn draft(&self, change: &FileChange) -> io::Result<()> {
        let path = self.draft_path(&change.after.path);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        // Whatever has the name goes first, because opening it could follow a link.
        let _ = fs::remove_file(&path);
        let mut file = File::create_new(&path)?;
        if let Some(before) = &change.before {
            let metadata = self.root.join(&before.path).metadata()?;
            keep_owner(&file, &metadata);
            file.set_permissions(metadata.permissions())?;
        }
        file.write_all(&change.after.bytes)?;
        file.sync_data()
    }
}

#[cfg(unix)]
fn has_other_names(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

/// Stable Rust cannot count links on Windows.
#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}

#[cfg(unix)]
fn may_run(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
fn may_run(_: &Metadata) -> bool {
    false
}

#[cfg(unix)]
fn keep_owner(file: &File, original: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    // Only root may give a file away; others can still keep its group.
    let _ =
        fchown(file, Some(original.uid()), Some(original.gid())).or_else(|_| fchown(file, None, Some(original.gid())));
}

/// A new file inherits its folder's access rules.
#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}
