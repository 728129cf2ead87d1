//! The folders that hold a project's codemods and their snapshots.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::codemod::Codemod;
use crate::error::{Error, Result};
use crate::scan::MAX_FILE_BYTES;
use crate::store::{FileChange, Memory, Store, Version, WorkTree};
use crate::text::did_you_mean;

pub const CODEMODS: &str = ".cxxmend/codemods";
pub const SNAPSHOTS: &str = ".cxxmend/snapshots";

/// The built-in codemods and the project's, by name. One of the project's replaces a built-in of its name.
pub fn codemods(tree: &WorkTree) -> Result<Vec<Codemod>> {
    let load = |folder: &PathBuf| Codemod::load(folder, &|name| tree.read(&folder.join(name), MAX_FILE_BYTES).ok());
    let own: Vec<Codemod> = subfolders(tree, Path::new(CODEMODS))?.iter().map(load).collect::<Result<_>>()?;
    let mut all = Codemod::built_in()?;
    all.retain(|built_in| own.iter().all(|codemod| codemod.name != built_in.name));
    all.extend(own);
    all.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(all)
}

/// Also compiles the project's queries: a mistake must show now, not once its trigger first fires.
pub fn checked_codemods(tree: &WorkTree) -> Result<Vec<Codemod>> {
    let all = codemods(tree)?;
    let own: Vec<&Codemod> = all.iter().filter(|codemod| is_own(tree, codemod)).collect();
    let mistake = own.par_iter().find_map_first(|codemod| codemod.query().err().map(Error::new));
    mistake.map_or(Ok(all), Err)
}

pub fn is_own(tree: &WorkTree, codemod: &Codemod) -> bool {
    tree.root.join(CODEMODS).join(&codemod.name).is_dir()
}

pub fn find<'c>(codemods: &'c [Codemod], name: &str) -> Result<&'c Codemod> {
    codemods.iter().find(|codemod| codemod.name == name).ok_or_else(|| {
        let hint = did_you_mean(name, codemods.iter().map(|codemod| codemod.name.as_str()));
        Error::new(format!("unknown codemod `{name}`{hint}"))
    })
}

/// The regular files in and below a folder, by their paths from it. Links are not followed.
pub fn read_all(tree: &WorkTree, top: &Path) -> Result<Memory> {
    let (mut files, mut pending) = (Memory::default(), vec![PathBuf::new()]);
    while let Some(folder) = pending.pop() {
        let in_folder = |cause| Error::in_file(&top.join(&folder), cause);
        for entry in fs::read_dir(tree.root.join(top).join(&folder)).map_err(in_folder)? {
            let entry = entry.map_err(in_folder)?;
            let (path, kind) = (folder.join(entry.file_name()), entry.file_type().map_err(in_folder)?);
            if kind.is_dir() {
                pending.push(path);
            } else if kind.is_file() {
                let whole = top.join(&path);
                files.0.insert(path, tree.read(&whole, MAX_FILE_BYTES).map_err(|cause| Error::in_file(&whole, cause))?);
            }
        }
    }
    Ok(files)
}

/// A file's new content, with its old one if it has any.
pub fn change(path: PathBuf, old: Option<&Vec<u8>>, new: &[u8]) -> FileChange {
    let version = |bytes: &[u8]| Version { path: path.clone(), bytes: Arc::new(bytes.to_vec()) };
    FileChange { before: old.map(|old| version(old)), after: version(new) }
}

/// Like writing, this follows no link.
pub fn remove(tree: &WorkTree, path: &Path) -> Result<()> {
    if path.ancestors().any(|step| !step.as_os_str().is_empty() && tree.root.join(step).is_symlink()) {
        return Err(Error::in_file(path, "the way to it leads through a link"));
    }
    fs::remove_file(tree.root.join(path)).map_err(|cause| Error::in_file(path, cause))
}

/// The visible folders in a folder, in order and relative to the root; none if it does not exist.
pub fn subfolders(tree: &WorkTree, folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(tree.root.join(folder)) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(Vec::new()),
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
