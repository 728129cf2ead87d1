//! Finds the entry that `undo` means. The projects of one repository share a journal.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::record::Origin;
use super::{entries, git_journal, state_folder};
use crate::error::Result;
use crate::store::paths::digest;
use crate::store::{Repository, WorkTree, root};

/// The last fix of the project around `folder`, or that was started there. With the top of its repository, if it is in
/// one's journal. An entry that cannot be read counts if it may be the one: to pass over it would undo the wrong fix.
pub(super) fn last_entry(folder: &Path, passed: &[PathBuf]) -> Result<Option<(PathBuf, Option<PathBuf>)>> {
    let tree = WorkTree::around(folder)?;
    let has_marker = root::marked(folder).is_some();
    let may_be_root = |root: &Path| if has_marker { root == tree.root } else { folder.starts_with(root) };
    let concerns_folder = |origin: &Origin, top: &Path| {
        let root = top.join(origin.root());
        may_be_root(&root) || origin.started_in() == folder && root.exists()
    };
    let entries = |journal: &Path| Vec::from_iter(entries(journal).into_iter().filter(|entry| !passed.contains(entry)));
    let in_git = Repository::around(&tree).and_then(|repository| {
        let mut seen = FxHashSet::default();
        let entry = entries(&git_journal(&repository)?).into_iter().rfind(|entry| {
            // Only a project's newest fix can be taken back.
            Origin::of(entry)
                .is_none_or(|origin| seen.insert(origin.root()) && concerns_folder(&origin, &repository.top))
        })?;
        Some((entry, Some(repository.top)))
    });
    let journals = state_folder().and_then(|state| fs::read_dir(state).ok()).into_iter().flatten().flatten();
    let outside = journals.filter_map(|journal| {
        let is_own = || folder.ancestors().any(|root| may_be_root(root) && journal.file_name() == *digest(root));
        let entry = entries(&journal.path()).pop()?;
        Origin::of(&entry)
            .map_or_else(is_own, |origin| concerns_folder(&origin, Path::new("")))
            .then_some((entry, None))
    });
    Ok(outside.chain(in_git).max_by(|a, b| a.0.file_name().cmp(&b.0.file_name())))
}
