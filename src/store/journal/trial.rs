//! Changes that are on the disk only for as long as a command runs.

use std::fs;
use std::path::PathBuf;

use super::restore::restore_files;
use super::{Journal, Record};
use crate::error::{Error, Result};
use crate::store::{FileChange, WorkTree};

#[must_use = "the changes stay until they are taken back"]
pub struct Trial {
    tree: WorkTree,
    changes: Vec<FileChange>,
    /// In the journal, so that `undo` takes the changes back after a kill.
    entry: Option<PathBuf>,
}

impl Journal {
    pub fn try_out(&self, files: Vec<FileChange>) -> Result<Trial> {
        let record = Record { files, ..Record::default() };
        let entry = self.record_and_write(&record)?;
        Ok(Trial::new(&self.tree, record.files, Some(entry)))
    }
}

impl Trial {
    pub fn new(tree: &WorkTree, changes: Vec<FileChange>, entry: Option<PathBuf>) -> Self {
        Self { tree: tree.clone(), changes, entry }
    }

    /// A file in which somebody has meanwhile edited the changed lines is left alone, which is an error.
    pub fn take_back(self) -> Result<()> {
        let record = Record { files: self.changes, linked: Some(Vec::new()), ..Record::default() };
        let undone = restore_files(&self.tree, &record)?;
        if let Some(entry) = &self.entry {
            fs::remove_file(entry).map_err(|cause| Error::in_file(entry, cause))?;
        }
        let names: Vec<&str> = undone.left.iter().map(|(name, _)| name.as_str()).collect();
        match names.join(", ") {
            names if names.is_empty() => Ok(()),
            names => Err(Error::new(format!(
                "{names} changed while the command ran, and still has the fixes that were on trial; \
                 all other files are as they were"
            ))),
        }
    }
}
