//! Finds the last fix, takes it back, and decides what becomes of its entry.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Component, Path, PathBuf};

use super::last::last_entry;
use super::lock;
use super::record::{Header, Record};
use super::restore::{Undone, take_back};
use crate::error::{Error, Result};
use crate::store::external::real_path;
use crate::store::{WorkTree, root};

/// Ends the name of an entry that `undo` has been through without finishing it. The fix may come back, as from a
/// stash, so the entry stays; but it no longer stands in the way of older ones.
const TRIED: &str = "tried.fix";

/// Takes back the last fix of the project around `folder`, or that was started there. `None` if there is none.
pub fn undo(folder: &Path, on_wait: &dyn Fn()) -> Result<Option<Undone>> {
    let (folder, mut passed) = (root::resolve(folder)?, Vec::new());
    while let Some((entry, top, _lock)) = locked_entry(&folder, &passed, on_wait)? {
        let (tree, record) = read(&entry, top).map_err(|cause| Error::in_file(&entry, cause))?;
        let undone = take_back(&tree, &record)?;
        let was_tried = entry.to_string_lossy().ends_with(TRIED);
        let settled = match (undone.done.is_empty(), undone.left.is_empty()) {
            (true, _) if was_tried => {
                passed.push(entry);
                continue;
            }
            (false, true) => fs::remove_file(&entry),
            // The fix is there, so the next `undo` must not take the one before it.
            (true, false) => Ok(()),
            _ if was_tried => Ok(()),
            _ => fs::rename(&entry, entry.with_extension(TRIED)),
        };
        return settled.map(|()| Some(undone)).map_err(|cause| Error::in_file(&entry, cause));
    }
    Ok(None)
}

/// Drops the entry that `undo` has to get past, and changes no source. False if there is none.
pub fn forget(folder: &Path, on_wait: &dyn Fn()) -> Result<bool> {
    let (folder, mut passed) = (root::resolve(folder)?, Vec::new());
    while let Some((entry, _, _lock)) = locked_entry(&folder, &passed, on_wait)? {
        if !entry.to_string_lossy().ends_with(TRIED) {
            return fs::remove_file(&entry).map(|()| true).map_err(|cause| Error::in_file(&entry, cause));
        }
        passed.push(entry);
    }
    Ok(false)
}

/// With the top of its repository, and the lock of its journal.
fn locked_entry(
    folder: &Path,
    passed: &[PathBuf],
    on_wait: &dyn Fn(),
) -> Result<Option<(PathBuf, Option<PathBuf>, File)>> {
    let Some((entry, _)) = last_entry(folder, passed)? else { return Ok(None) };
    let lock = lock(entry.parent().unwrap_or(&entry), on_wait)?;
    // The run that held the lock may have added or removed one.
    Ok(last_entry(folder, passed)?.map(|(entry, top)| (entry, top, lock)))
}

fn read(entry: &Path, top: Option<PathBuf>) -> io::Result<(WorkTree, Record)> {
    let mut file = BufReader::new(File::open(entry)?);
    let header = Header::read(&mut file)?;
    let root = header.root();
    let is_plain = |top: &Path| {
        root.components().all(|part| matches!(part, Component::Normal(_)))
            && real_path(&top.join(&root)).is_ok_and(|resolved| resolved.starts_with(top))
    };
    if !top.as_deref().is_none_or(is_plain) {
        return Err(io::Error::other("the project that it names is not in this repository"));
    }
    Ok((WorkTree::at(&real_path(&top.unwrap_or_default().join(root))?), header.complete(&mut file)?))
}
