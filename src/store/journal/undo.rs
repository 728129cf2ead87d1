//! Takes back a recorded fix, however far it got.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Component, Path};

use super::last::last_entry;
use super::lock;
use super::record::{Header, Record};
use crate::error::{Error, Result};
use crate::store::{FileChange, Repository, WorkTree, root};

#[derive(Default)]
pub struct Undone {
    /// What was done, one phrase for each file or branch.
    pub done: Vec<String>,
    /// What was left alone, with the cause.
    pub left: Vec<(String, String)>,
}

/// Takes back the last fix of the project around `folder`, or that was started there. `None` if there is none.
pub fn undo(folder: &Path, on_wait: &dyn Fn()) -> Result<Option<Undone>> {
    let folder = root::resolve(folder)?;
    let Some((entry, _)) = last_entry(&folder)? else { return Ok(None) };
    let _lock = lock(entry.parent().unwrap_or(&entry), on_wait)?;
    // The run that held the lock may have added or removed one.
    let Some((entry, top)) = last_entry(&folder)? else { return Ok(None) };
    let read = || -> io::Result<_> {
        let mut file = BufReader::new(File::open(&entry)?);
        let header = Header::read(&mut file)?;
        let root = header.root();
        let is_plain = |top: &Path| {
            root.components().all(|part| matches!(part, Component::Normal(_)))
                && top.join(&root).canonicalize().is_ok_and(|resolved| resolved.starts_with(top))
        };
        if !top.as_deref().is_none_or(is_plain) {
            return Err(io::Error::other("the project that it names is not in this repository"));
        }
        Ok((WorkTree::at(&top.unwrap_or_default().join(root).canonicalize()?), header.complete(&mut file)?))
    };
    let (tree, record) = read().map_err(|cause| Error::in_file(&entry, cause))?;
    let undone = take_back(&tree, &record)?;
    fs::remove_file(&entry).map_err(|cause| Error::in_file(&entry, cause))?;
    Ok(Some(undone))
}

pub(super) fn take_back(tree: &WorkTree, record: &Record) -> Result<Undone> {
    let mut undone = restore_files(tree, &record.files)?;
    if !record.staged.is_empty() {
        let stale = Repository::required(tree, "undo")?.unstage(&record.staged)?;
        let name = |path: &Path| format!("{} in the index", path.display());
        let restored = record.staged.iter().filter(|change| !stale.contains(&change.after.path));
        undone.done.extend(restored.map(|change| format!("restored {}", name(&change.after.path))));
        undone.left.extend(stale.iter().map(|path| (name(path), "it was staged again since the fix".to_owned())));
    }
    if let Some(branch) = &record.branch {
        match Repository::required(tree, "undo")?.delete_branch(&branch.name, &branch.commit)? {
            None => undone.done.push(format!("deleted the branch {} (was {})", branch.name, branch.commit)),
            Some(cause) => undone.left.push((format!("the branch {}", branch.name), cause)),
        }
    }
    Ok(undone)
}

pub(super) fn restore_files(tree: &WorkTree, changes: &[FileChange]) -> Result<Undone> {
    tree.remove_drafts(changes);
    let is_absent = |path: &Path| tree.root.join(path).symlink_metadata().is_err();
    let (mut undone, mut reversed, mut surplus) = (Undone::default(), Vec::new(), Vec::new());
    for change in changes {
        let FileChange { before, after } = change;
        let has_own_path = before.is_none() || change.renamed_from().is_some();
        let is_original_there = before.as_ref().is_none_or(|before| tree.holds(before));
        if is_original_there && (!has_own_path || is_absent(&after.path)) {
            continue;
        }
        let name = after.path.display();
        let obstacle = if let Err(cause) = tree.confine(&after.path) {
            Some(cause.to_string())
        } else if !tree.holds(after) {
            Some(format!("it was {} since the fix", if is_absent(&after.path) { "removed" } else { "edited" }))
        } else if let Some(old) = change.renamed_from().filter(|old| !is_original_there && !is_absent(old)) {
            Some(format!("{} exists again", old.display()))
        } else {
            tree.protection(&after.path).map(|protection| format!("it {protection}"))
        };
        match (obstacle, before) {
            (Some(cause), _) => undone.left.push((name.to_string(), cause)),
            (None, Some(before)) if !is_original_there => {
                let from = if has_own_path { format!(" from {name}") } else { String::new() };
                undone.done.push(format!("restored {}{from}", before.path.display()));
                reversed.push(FileChange { before: Some(after.clone()), after: before.clone() });
            }
            (None, _) => {
                undone.done.push(format!("removed {name}"));
                surplus.push(&after.path);
            }
        }
    }
    tree.write(&reversed)?;
    for path in surplus {
        fs::remove_file(tree.root.join(path)).map_err(|cause| Error::in_file(path, cause))?;
        // The folders that were made for it go too. One that holds anything else refuses.
        let mut folders = path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        let _ = folders.try_for_each(|folder| fs::remove_dir(tree.root.join(folder)));
    }
    Ok(undone)
}
