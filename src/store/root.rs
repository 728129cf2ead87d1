//! Finds the project that the paths on a command line belong to.

use std::path::{Path, PathBuf};

use super::WorkTree;
use super::external::real_path;
use crate::config;
use crate::error::{Error, Result};

pub struct Located {
    pub tree: WorkTree,
    /// The paths from the root, with links resolved.
    pub paths: Vec<PathBuf>,
    /// Those that a link leads out of the project, as they were given.
    pub escaping: Vec<PathBuf>,
}

impl Located {
    pub fn find(given: &[PathBuf]) -> Result<Self> {
        let current = resolve(Path::new("."))?;
        let anchors = given.iter().map(|path| anchor(&current, path)).collect::<Result<Vec<_>>>()?;
        let common = anchors.iter().map(PathBuf::as_path).reduce(common_folder).unwrap_or(&current);
        let root = match marked(common) {
            Some(root) => superproject(root, &current).unwrap_or(root),
            None if anchors.iter().any(|anchor| marked(anchor).is_some()) => {
                return Err(Error::new("the paths belong to different projects; run cxxmend once for each"));
            }
            None if given.iter().any(|path| resolve(path).is_ok_and(|named| named == common)) => common,
            None if common.starts_with(&current) => &current,
            None => common,
        };
        let mut located = Self { tree: WorkTree::at(root), paths: Vec::new(), escaping: Vec::new() };
        for path in given {
            match resolve(path)?.strip_prefix(root) {
                Ok(inside) => located.paths.push(inside.to_owned()),
                Err(_) => located.escaping.push(path.clone()),
            }
        }
        Ok(located)
    }
}

pub(super) fn resolve(path: &Path) -> Result<PathBuf> {
    real_path(path).map_err(|cause| Error::in_file(path, cause))
}

/// The nearest folder with a `cxxmend.toml` or a repository. A configuration above a repository is another project's.
pub(super) fn marked(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|ancestor| [config::FILE_NAME, ".git"].iter().any(|name| ancestor.join(name).exists()))
}

/// The folder from which a path's project is sought. A link out of a project does not lead to another one.
fn anchor(current: &Path, path: &Path) -> Result<PathBuf> {
    let target = resolve(path)?;
    let mut folder = current.to_owned();
    for component in path.components() {
        let next = folder.join(component);
        let resolved = resolve(&next)?;
        let leaves = next.is_symlink() && marked(&folder).is_some_and(|root| !resolved.starts_with(root));
        if leaves || !resolved.is_dir() {
            return Ok(folder);
        }
        folder = resolved;
    }
    Ok(target)
}

fn common_folder<'a>(a: &'a Path, b: &'a Path) -> &'a Path {
    a.ancestors().find(|ancestor| b.starts_with(ancestor)).unwrap_or(a)
}

/// Naming a submodule from the project around it does not make it a project of its own; going into it does.
fn superproject<'a>(root: &Path, current: &'a Path) -> Option<&'a Path> {
    let outer = marked(current).filter(|outer| root.starts_with(outer))?;
    let is_submodule = |folder: &Path| folder.join(".git").is_file() && outer.join(".gitmodules").exists();
    root.ancestors().take_while(|folder| *folder != outer).any(is_submodule).then_some(outer)
}
