//! Why a run leaves a remedy although nothing in the code blocks it.

use std::path::Path;

use super::{Content, Run};
use crate::change::Remedy;

impl Run<'_> {
    /// Why a run on the staged content must leave a remedy to the user. `is_seen` if the user is looking at it.
    pub fn objection(&self, remedy: &Remedy, is_seen: bool) -> Option<String> {
        let Content::Staged(index) = &self.content else { return None };
        if !remedy.unattended && !is_seen {
            return Some(format!("a commit does not take {} unseen; run `cxxmend fix`, and review it", remedy.codemod));
        }
        let paths = self.paths(remedy);
        if let Some(merge) = self.changes.as_ref().filter(|changes| changes.is_merge)
            && let Some(path) = paths.iter().find(|path| !merge.contains(path))
        {
            return Some(format!("it also changes {}, which the merge takes as it is", path.display()));
        }
        let unstaged = paths.into_iter().find(|path| !index.staged.contains(*path))?;
        Some(format!("it also changes {}, which is not staged; run `cxxmend fix`, and stage both", unstaged.display()))
    }

    /// Why a remedy cannot be written. It is left out whole, and the others go ahead.
    pub fn protection(&self, remedy: &Remedy) -> Option<String> {
        let on_disk = if matches!(self.content, Content::Committed(_)) { Vec::new() } else { self.paths(remedy) };
        let mut known = self.protections.borrow_mut();
        on_disk.into_iter().find_map(|path| {
            let protection = known.entry(path.to_owned()).or_insert_with(|| self.tree.protection(path));
            Some(format!("{} {}", path.display(), (*protection)?))
        })
    }

    /// The files that a remedy changes, by the paths that they had when they were read.
    fn paths(&self, remedy: &Remedy) -> Vec<&Path> {
        remedy.fix.iter().flat_map(|fix| fix.files()).filter_map(|file| self.path(file)).collect()
    }
}
