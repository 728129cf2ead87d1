//! A tree that exists only in memory, for snapshots.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::{Entry, Store};
use crate::error::Result;

#[derive(Clone, Debug, Default)]
pub struct Memory(pub BTreeMap<PathBuf, Vec<u8>>);

impl Store for Memory {
    fn list(&self) -> Result<Vec<Entry>> {
        Ok(self.0.keys().map(|path| Entry { path: path.clone(), foreign: false }).collect())
    }

    fn read(&self, path: &Path, _limit: usize) -> io::Result<Vec<u8>> {
        self.0.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}
