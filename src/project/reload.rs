//! Whether a project that is kept in memory still has the files that loading it again would give.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::file::{File, FileId, Role};
use super::files::{Project, holds_fortran};
use crate::store::Entry;

impl Project {
    /// Only for a project whose files have been neither made nor renamed since it was loaded.
    pub fn file_at(&self, path: &Path) -> Option<FileId> {
        let found = self.files.binary_search_by(|file| file.path.as_os_str().cmp(path.as_os_str()));
        found.ok().map(|index| FileId(index as u32))
    }

    /// Whether a file was passed over for its content alone, which may change.
    pub fn has_passed_over(&self, path: &Path) -> bool {
        Role::of(path).is_some() && self.listed.contains(path) && self.file_at(path).is_none()
    }

    /// Whether a new listing of the store differs only in files that are not read.
    pub fn agrees_with(&self, entries: &[Entry]) -> bool {
        let now: FxHashSet<&Path> = entries.iter().map(|entry| entry.path.as_path()).collect();
        let added = now.iter().copied().filter(|path| !self.listed.contains(*path));
        let removed = self.listed.iter().map(PathBuf::as_path).filter(|path| !now.contains(path));
        let differing: Vec<&Path> = added.chain(removed).collect();
        if differing.is_empty() {
            return true;
        }
        let included: FxHashSet<&[u8]> = self.files.iter().flat_map(|file| included_names(file)).collect();
        !differing.into_iter().any(|path| Role::of(path).is_some() || included.contains(name_of(path)))
    }

    /// Whether the edit of a file since an earlier state leaves the set of files alone. One with an unusual suffix is
    /// read only while another includes it.
    pub fn keeps_files_of(&self, earlier: &Project, edited: FileId) -> bool {
        let [old, new] = [earlier, self].map(|project| FxHashSet::from_iter(included_names(project.file(edited))));
        let is_unusual = |name: &[u8]| self.listed.iter().any(|path| name_of(path) == name && Role::of(path).is_none());
        !holds_fortran(self.file(edited)) && !old.symmetric_difference(&new).any(|name| is_unusual(name))
    }
}

fn name_of(path: &Path) -> &[u8] {
    path.file_name().unwrap_or_default().as_encoded_bytes()
}

/// The last part of each header that a file includes.
fn included_names(file: &File) -> impl Iterator<Item = &[u8]> {
    let includes = file.outline.live().filter_map(|(_, line)| line.include(&file.bytes));
    includes.filter_map(|include| file.spelling(include.header).rsplit(|byte| b"/\\".contains(byte)).next())
}
