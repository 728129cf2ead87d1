//! The folders that hold a project's codemods and their snapshots.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::codemod::Codemod;
use crate::error::{Error, Result};
use crate::store::{Store, WorkTree};

pub const CODEMODS: &str = ".cxxmend/codemods";

const MAX_DEFINITION_BYTES: usize = 1 << 20;

/// The built-in codemods and the project's, by name. One of the project's replaces a built-in of its name.
pub fn all_codemods(tree: &WorkTree) -> Result<Vec<Codemod>> {
    let own: Vec<Codemod> =
        subfolders(tree, Path::new(CODEMODS))?.iter().map(|folder| load(tree, folder)).collect::<Result<_>>()?;
    let mut all = Codemod::built_in()?;
    all.retain(|built_in| own.iter().all(|codemod| codemod.name != built_in.name));
    all.extend(own);
    all.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(all)
}

fn load(tree: &WorkTree, folder: &Path) -> Result<Codemod> {
    let codemod = Codemod::load(folder, &|name| tree.read(&folder.join(name), MAX_DEFINITION_BYTES).ok())?;
    // A mistake must show now, not once the trigger first fires.
    codemod.query().map_err(Error::new)?;
    Ok(codemod)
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
