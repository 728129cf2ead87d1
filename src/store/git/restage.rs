//! Replaces staged blobs. The git program does it, because only it keeps every kind of index whole.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::{REGULAR, Repository, Tracked};
use crate::error::{Error, Result};
use crate::store::paths::path_bytes;
use crate::store::{FileChange, Version};
use crate::text;

/// Takes one entry out of an index and puts another in. Each is a path and a blob's id.
struct Swap<'c> {
    from: Option<(&'c Path, String)>,
    to: Option<(&'c Path, String)>,
}

#[derive(Default)]
struct Plan {
    /// The input for `update-index`.
    records: Vec<u8>,
    swapped: Vec<PathBuf>,
    /// The paths whose entries are neither the old nor the new ones.
    stale: Vec<PathBuf>,
}

impl Repository {
    /// Stages all of the changes, or none if the index is not as they expect.
    pub fn stage(&self, changes: &[FileChange]) -> Result<()> {
        let swaps = self.swaps(changes)?;
        let plan = self.plan(None, &swaps)?;
        if let Some(path) = plan.stale.first() {
            return Err(Error::in_file(path, "its staged content has changed since it was read"));
        }
        self.update_index(None, plan.records)?;
        match self.index_behind_partial_commit() {
            Some(file) => self.update_index(Some(&file), self.plan(Some(&file), &swaps)?.records),
            None => Ok(()),
        }
    }

    /// The paths whose entries are neither what the changes found nor what they left.
    pub fn staged_anew(&self, changes: &[FileChange]) -> Result<Vec<PathBuf>> {
        Ok(self.plan(None, &self.reversals(changes)?)?.stale)
    }

    /// Takes staged changes back, and gives the paths that still had them.
    pub fn unstage(&self, changes: &[FileChange]) -> Result<Vec<PathBuf>> {
        let plan = self.plan(None, &self.reversals(changes)?)?;
        self.update_index(None, plan.records).map(|()| plan.swapped)
    }

    fn reversals<'c>(&self, changes: &'c [FileChange]) -> Result<Vec<Swap<'c>>> {
        Ok(self.swaps(changes)?.into_iter().map(|swap| Swap { from: swap.to, to: swap.from }).collect())
    }

    /// `git commit PATH` commits from a temporary index, and then puts `index.lock` in the place of the real one.
    /// If that kept the old text, the next commit would revert the fix.
    fn index_behind_partial_commit(&self) -> Option<PathBuf> {
        let temporary = self.top.join(std::env::var_os("GIT_INDEX_FILE")?);
        let is_partial = temporary.file_name()?.to_string_lossy().starts_with("next-index-");
        Some(temporary.with_file_name("index.lock")).filter(|file| is_partial && file.is_file())
    }

    fn swaps<'c>(&self, changes: &'c [FileChange]) -> Result<Vec<Swap<'c>>> {
        let versions = changes.iter().flat_map(|change| change.before.iter().chain([&change.after]));
        let mut ids = self.write_blobs(versions.map(|version| &version.bytes[..]))?.into_iter();
        let mut entry = |version: &'c Version| Some((version.path.as_path(), ids.next()?));
        let swap = |change: &'c FileChange| Swap {
            from: change.before.as_ref().and_then(&mut entry),
            to: entry(&change.after),
        };
        Ok(changes.iter().map(swap).collect())
    }

    fn plan(&self, file: Option<&Path>, swaps: &[Swap]) -> Result<Plan> {
        let entries: FxHashMap<PathBuf, Tracked> =
            self.list_index(file)?.into_iter().map(|listed| (listed.path, listed.tracked)).collect();
        let is_at = |present: &Option<(&Path, String)>, absent: &Option<(&Path, String)>| {
            let is_other = |path: &Path| present.as_ref().is_none_or(|(own, _)| *own != path);
            present.iter().all(|(path, id)| entries.get(*path).is_some_and(|entry| entry.id == *id))
                && absent.iter().all(|(path, _)| !is_other(path) || !entries.contains_key(*path))
        };
        let mut plan = Plan::default();
        for Swap { from, to } in swaps {
            let path = from.iter().chain(to).next().map(|(path, _)| path.to_path_buf());
            if is_at(from, to) {
                plan.swapped.extend(path);
                let mode = from.as_ref().and_then(|(path, _)| entries.get(*path)).map_or(REGULAR, |entry| entry.mode);
                for (mode, entry) in [(0, from), (mode, to)] {
                    plan.records
                        .extend(entry.iter().flat_map(|(path, id)| index_record(mode, id, &self.in_repository(path))));
                }
            } else if !is_at(to, from) {
                plan.stale.extend(path);
            }
        }
        Ok(plan)
    }

    /// The new entries have no size and no times, so git compares their content with the work tree's.
    pub(super) fn update_index(&self, file: Option<&Path>, records: Vec<u8>) -> Result<()> {
        if !records.is_empty() {
            self.git(&["update-index", "-z", "--index-info"]).index(file).input(records).output()?;
        }
        Ok(())
    }

    /// Gives their ids.
    pub(super) fn write_blobs<'b>(&self, blobs: impl Iterator<Item = &'b [u8]>) -> Result<Vec<String>> {
        let folder = tempfile::tempdir().map_err(|cause| Error::new(format!("no temporary folder: {cause}")))?;
        let mut paths = Vec::new();
        for (number, bytes) in blobs.enumerate() {
            let path = folder.path().join(number.to_string());
            std::fs::write(&path, bytes).map_err(|cause| Error::in_file(&path, cause))?;
            paths.extend(path_bytes(&path).into_iter().chain(*b"\n"));
        }
        let ids = self.git(&["hash-object", "-w", "--no-filters", "--stdin-paths"]).input(paths).output()?;
        Ok(ids.lines().map(text::lossy).collect())
    }
}

/// Mode 0 removes the path.
pub(super) fn index_record(mode: u32, id: &str, path: &[u8]) -> Vec<u8> {
    [format!("{mode:o} {id}\t").as_bytes(), path, b"\0"].concat()
}
