//! Folders of the work tree that hold no sources, such as those of codemods and snapshots.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Memory, Store, WorkTree};
use crate::error::{Error, Result};

impl WorkTree {
    /// The regular files in and below a folder, by their paths from it. Links are not followed.
    pub fn read_all(&self, top: &Path, limit: usize) -> Result<Memory> {
        let (mut files, mut pending) = (Memory::default(), vec![PathBuf::new()]);
        while let Some(folder) = pending.pop() {
            let in_folder = |cause| Error::in_file(&top.join(&folder), cause);
            for entry in fs::read_dir(self.root.join(top).join(&folder)).map_err(in_folder)? {
                let entry = entry.map_err(in_folder)?;
                let (path, kind) = (folder.join(entry.file_name()), entry.file_type().map_err(in_folder)?);
                if kind.is_dir() {
                    pending.push(path);
                } else if kind.is_file() {
                    let whole = top.join(&path);
                    files.0.insert(path, self.read(&whole, limit).map_err(|cause| Error::in_file(&whole, cause))?);
                }
            }
        }
        Ok(files)
    }

    /// Like writing, this follows no link.
    pub fn remove_file(&self, path: &Path) -> Result<()> {
        if path.ancestors().any(|step| !step.as_os_str().is_empty() && self.root.join(step).is_symlink()) {
            return Err(Error::in_file(path, "the way to it leads through a link"));
        }
        fs::remove_file(self.root.join(path)).map_err(|cause| Error::in_file(path, cause))
    }

    /// The visible folders in a folder, in order and relative to the root; none if it does not exist.
    pub fn subfolders(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let entries = match fs::read_dir(self.root.join(folder)) {
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(Vec::new());
            }
            entries => entries.map_err(|cause| Error::in_file(folder, cause))?,
        };
        let mut folders = Vec::new();
        for entry in entries {
            let entry = entry.map_err(|cause| Error::in_file(folder, cause))?;
            if entry.path().is_dir() && !entry.file_name().as_encoded_bytes().starts_with(b".") {
                folders.push(folder.join(entry.file_name()));
            }
        }
        folders.sort();
        Ok(folders)
    }
}
