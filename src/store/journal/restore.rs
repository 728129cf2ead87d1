//! Takes a record's changes back: each fix whole, or not at all.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::merge::without_fix;
use super::record::Record;
use crate::error::{Error, Result};
use crate::store::worktree::read_regular;
use crate::store::{FileChange, Repository, Version, WorkTree};

/// No text that is longer is merged.
const MAX_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Undone {
    /// What was done, one phrase for each file or branch.
    pub done: Vec<String>,
    /// What was left alone, with the cause.
    pub left: Vec<(String, String)>,
}

/// What it takes to put one file back.
enum Step {
    Nothing,
    Write(FileChange),
    Remove,
    Stuck(String),
}

pub(super) fn take_back(tree: &WorkTree, record: &Record) -> Result<Undone> {
    let mut undone = restore_files(tree, record)?;
    if !record.staged.is_empty() {
        restore_index(&Repository::required(tree, "undo")?, record, &mut undone)?;
    }
    for branch in &record.branches {
        match Repository::required(tree, "undo")?.delete_branch(&branch.name, &branch.commit)? {
            None => undone.done.push(format!("deleted the branch {} (was {})", branch.name, branch.commit)),
            Some(cause) => undone.left.push((format!("the branch {}", branch.name), cause)),
        }
    }
    Ok(undone)
}

fn shares_a_fix(stuck: &Path) -> String {
    format!("it may share a fix with {}", stuck.display())
}

fn restore_index(repository: &Repository, record: &Record, undone: &mut Undone) -> Result<()> {
    let stale = repository.staged_anew(&record.staged)?;
    let held = record.held_back(&Vec::from_iter(stale.iter().map(AsRef::as_ref)));
    let mut free = Vec::new();
    for change in &record.staged {
        let path = change.after.path.as_path();
        let name = format!("{} in the index", path.display());
        match held.get(path) {
            Some(stuck) if *stuck == path => undone.left.push((name, "it was staged again since the fix".to_owned())),
            Some(stuck) => undone.left.push((name, shares_a_fix(stuck))),
            None => free.push(change.clone()),
        }
    }
    let restored = repository.unstage(&free)?;
    undone.done.extend(restored.iter().map(|path| format!("restored {} in the index", path.display())));
    Ok(())
}

pub(super) fn restore_files(tree: &WorkTree, record: &Record) -> Result<Undone> {
    tree.remove_drafts(&record.files);
    let steps: Vec<(&FileChange, Step)> = record.files.iter().map(|change| (change, step(tree, change))).collect();
    let stuck = steps.iter().filter(|(_, step)| matches!(step, Step::Stuck(_)));
    let held = record.held_back(&Vec::from_iter(stuck.map(|(change, _)| change.after.path.as_path())));
    let (mut undone, mut writes, mut surplus) = (Undone::default(), Vec::new(), Vec::new());
    for (change, step) in steps {
        let path = change.after.path.as_path();
        let name = path.display().to_string();
        match (step, held.get(path)) {
            (Step::Nothing, _) => {}
            (Step::Stuck(cause), _) => undone.left.push((name, cause)),
            (_, Some(stuck)) => undone.left.push((name, shares_a_fix(stuck))),
            (Step::Write(write), None) => {
                let from = if write.renamed_from().is_some() { format!(" from {name}") } else { String::new() };
                let edits = if write.before.as_ref() == Some(&change.after) { "" } else { ", and kept later edits" };
                undone.done.push(format!("restored {}{from}{edits}", write.after.path.display()));
                writes.push(write);
            }
            (Step::Remove, None) => {
                undone.done.push(format!("removed {name}"));
                surplus.push(path);
            }
        }
    }
    tree.write(&writes)?;
    for path in surplus {
        fs::remove_file(tree.root.join(path)).map_err(|cause| Error::in_file(path, cause))?;
        // The folders that were made for it go too. One that holds anything else refuses.
        let mut folders = path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        let _ = folders.try_for_each(|folder| fs::remove_dir(tree.root.join(folder)));
    }
    Ok(undone)
}

/// The fix may have been killed halfway, and the file edited since.
fn step(tree: &WorkTree, change: &FileChange) -> Step {
    let FileChange { before, after } = change;
    let is_absent = |path: &Path| tree.root.join(path).symlink_metadata().is_err();
    let has_own_path = before.is_none() || change.renamed_from().is_some();
    let is_original_there = before.as_ref().is_none_or(|before| tree.holds(before));
    if is_original_there && (!has_own_path || is_absent(&after.path)) {
        return Step::Nothing;
    }
    if let Err(cause) = tree.confine(&after.path) {
        return Step::Stuck(cause.to_string());
    }
    if is_absent(&after.path) {
        return Step::Stuck("it was removed since the fix".to_owned());
    }
    if let Some(old) = change.renamed_from().filter(|old| !is_original_there && !is_absent(old)) {
        return Step::Stuck(format!("{} exists again", old.display()));
    }
    if let Some(protection) = tree.protection(&after.path) {
        return Step::Stuck(format!("it {protection}"));
    }
    match (before.as_ref().filter(|_| !is_original_there), tree.holds(after)) {
        (None, true) => Step::Remove,
        (None, false) => Step::Stuck("it was edited since the fix".to_owned()),
        (Some(before), true) => Step::Write(FileChange { before: Some(after.clone()), after: before.clone() }),
        (Some(before), false) => around_edits(tree, before, after),
    }
}

fn around_edits(tree: &WorkTree, before: &Version, after: &Version) -> Step {
    let current = match read_regular(&tree.root.join(&after.path), MAX_BYTES) {
        Ok(current) if current.len() <= MAX_BYTES => current,
        Ok(_) => return Step::Stuck("it was edited since the fix".to_owned()),
        Err(cause) => return Step::Stuck(cause.to_string()),
    };
    let Some(merged) = without_fix(&before.bytes, &after.bytes, &current) else {
        return Step::Stuck("it was edited in lines that the fix changed".to_owned());
    };
    if merged == current && before.path == after.path {
        return Step::Nothing;
    }
    let version = |path: &Path, bytes| Version { path: path.to_owned(), bytes: Arc::new(bytes) };
    Step::Write(FileChange { before: Some(version(&after.path, current)), after: version(&before.path, merged) })
}
