//! The codemods that a project has: the built-in ones and its own.

use std::path::{Path, PathBuf};

use super::Codemod;
use crate::error::{Error, Result};
use crate::families::VOCABULARY;
use crate::parse::MAX_FILE_BYTES;
use crate::rule::Queries;
use crate::store::{Store, WorkTree};
use crate::text::did_you_mean;

pub const FOLDER: &str = ".cxxmend/codemods";

/// The built-in codemods and the project's, by name. One of the project's replaces a built-in of its name.
pub fn all(tree: &WorkTree) -> Result<Vec<Codemod>> {
    let mut all = Codemod::built_in()?;
    let mut queries = Queries::new(VOCABULARY);
    let load = |folder: &PathBuf| {
        Codemod::load(folder, &|name| tree.read(&folder.join(name), MAX_FILE_BYTES).ok(), &all, &mut queries)
    };
    let own: Vec<Codemod> = tree.subfolders(Path::new(FOLDER))?.iter().map(load).collect::<Result<_>>()?;
    queries.compile()?;
    all.retain(|built_in| own.iter().all(|codemod| codemod.name != built_in.name));
    all.extend(own);
    all.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(all)
}

pub fn is_own(tree: &WorkTree, codemod: &Codemod) -> bool {
    tree.root.join(FOLDER).join(&codemod.name).is_dir()
}

pub fn find<'c>(codemods: &'c [Codemod], name: &str) -> Result<&'c Codemod> {
    codemods.iter().find(|codemod| codemod.name == name).ok_or_else(|| {
        let hint = did_you_mean(name, codemods.iter().map(|codemod| codemod.name.as_str()));
        Error::new(format!("unknown codemod `{name}`{hint}"))
    })
}
