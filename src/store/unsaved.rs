//! The work tree as an editor has it: with the text of its open files in place of what is on disk.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::worktree::is_private;
use super::{Entry, Gaps, Store, WorkTree};
use crate::error::Result;

/// The open files, by their paths from the root.
pub type Texts = BTreeMap<PathBuf, Arc<Vec<u8>>>;

pub struct Unsaved<'a> {
    pub tree: &'a WorkTree,
    pub texts: &'a Texts,
}

impl Store for Unsaved<'_> {
    /// A file that has never been saved counts. One that is on disk and git-ignored does not.
    fn list(&self) -> Result<Vec<Entry>> {
        let mut entries = self.tree.list()?;
        let is_new = |path: &&PathBuf| !path.iter().any(is_private) && !self.tree.root.join(path).exists();
        entries.extend(self.texts.keys().filter(is_new).map(|path| Entry { path: path.clone(), foreign: false }));
        Ok(entries)
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        match self.texts.get(path) {
            Some(text) => Ok(text[..text.len().min(limit.saturating_add(1))].to_vec()),
            None => self.tree.read(path, limit),
        }
    }

    fn skipped(&self) -> Vec<(PathBuf, String)> {
        self.tree.skipped()
    }

    fn gaps(&self) -> Gaps {
        self.tree.gaps()
    }
}
