//! The codemods that a project has: the built-in ones and its own.

use std::path::{Path, PathBuf};

use super::load::{MANIFEST, QUERY};
use super::{Codemod, Origin};
use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::families::VOCABULARY;
use crate::parse::MAX_FILE_BYTES;
use crate::rule::Queries;
use crate::store::{Store, WorkTree, external};
use crate::text::did_you_mean;

pub const FOLDER: &str = ".cxxmend/codemods";

/// The built-in codemods, the shared ones and the project's, by name. A later one replaces an earlier of its name.
pub fn all(tree: &WorkTree) -> Result<Vec<Codemod>> {
    let mut all = Codemod::built_in()?;
    let mut queries = Queries::new(VOCABULARY);
    for folder in shared_folders(tree)?.into_iter().chain(tree.subfolders(Path::new(FOLDER))?) {
        let read = |name: &str| tree.read(&folder.join(name), MAX_FILE_BYTES).ok();
        let codemod = Codemod::load(&folder, Origin::Project, &read, &all, &mut queries)?;
        all.retain(|earlier| earlier.name != codemod.name);
        all.push(codemod);
    }
    queries.compile()?;
    all.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(all)
}

/// Whether a change to a file or a folder may change what `all` gives.
pub fn may_depend_on(path: &Path) -> bool {
    let holds_codemods = [".cxxmend", FOLDER].iter().any(|folder| path == Path::new(folder));
    holds_codemods || path.parent() == Some(Path::new(FOLDER)) || path.ends_with(MANIFEST) || path.ends_with(QUERY)
}

/// Each entry of `codemods` in the configuration is a codemod, or a folder of them.
fn shared_folders(tree: &WorkTree) -> Result<Vec<PathBuf>> {
    let is_codemod = |folder: &Path| external::is_file(&tree.root.join(folder).join(MANIFEST));
    let mut found = Vec::new();
    for named in Config::codemod_folders(&tree.read(config::FILE_NAME.as_ref(), MAX_FILE_BYTES).unwrap_or_default())? {
        let folder = PathBuf::from(&named.name);
        let mut inside = if is_codemod(&folder) { vec![folder] } else { tree.subfolders(&folder)? };
        inside.retain(|folder| is_codemod(folder));
        if inside.is_empty() {
            let cause = format!("`{}` is no codemod, and has none in its folders", named.name);
            return Err(Error::at_line(config::FILE_NAME.as_ref(), named.line, cause));
        }
        found.extend(inside);
    }
    Ok(found)
}

pub fn find<'c>(codemods: &'c [Codemod], name: &str) -> Result<&'c Codemod> {
    codemods.iter().find(|codemod| codemod.name == name).ok_or_else(|| {
        let hint = did_you_mean(name, codemods.iter().map(|codemod| codemod.name.as_str()));
        Error::new(format!("unknown codemod `{name}`{hint}"))
    })
}
