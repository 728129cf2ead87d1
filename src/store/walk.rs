//! Lists what lies in and below a project's root, and is not git-ignored.

use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::ignored::Ignored;
use super::worktree::is_private;
use crate::error::{Error, Result};

/// Its paths start at the root.
#[derive(Default)]
pub(super) struct Walked {
    /// All but the folders.
    pub entries: Vec<(PathBuf, FileType)>,
    /// Submodules and other repositories below the root.
    pub repositories: Vec<PathBuf>,
}

/// A folder that is still to be read, with the patterns that hold around it.
type Pending = (PathBuf, Ignored);

pub(super) fn walk(root: &Path, ignored: Ignored) -> Result<Walked> {
    let (mut all, mut level) = (Walked::default(), vec![(PathBuf::new(), ignored)]);
    while !level.is_empty() {
        let read: Vec<_> = level.par_iter().map(|folder| read_folder(root, folder)).collect::<Result<_>>()?;
        level.clear();
        for (walked, below) in read {
            all.entries.extend(walked.entries);
            all.repositories.extend(walked.repositories);
            level.extend(below);
        }
    }
    Ok(all)
}

fn read_folder(root: &Path, (folder, around): &Pending) -> Result<(Walked, Vec<Pending>)> {
    let whole = root.join(folder);
    let failed = |cause| Error::in_file(&whole, cause);
    let entries: Vec<_> = fs::read_dir(&whole).and_then(Iterator::collect).map_err(failed)?;
    let (mut walked, mut below) = (Walked::default(), Vec::new());
    let is_repository = !folder.as_os_str().is_empty() && entries.iter().any(|entry| entry.file_name() == ".git");
    let ignored = if is_repository {
        walked.repositories.push(folder.clone());
        around.at_top(&whole)?.inside(&whole)?
    } else {
        around.inside(&whole)?
    };
    for entry in entries {
        let (name, kind) = (entry.file_name(), entry.file_type().map_err(failed)?);
        if is_private(&name) || ignored.matches(&entry.path(), kind.is_dir()) {
            continue;
        }
        if kind.is_dir() {
            below.push((folder.join(name), ignored.clone()));
        } else {
            walked.entries.push((folder.join(name), kind));
        }
    }
    Ok((walked, below))
}
