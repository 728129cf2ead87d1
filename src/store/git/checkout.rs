//! A temporary checkout of a commit or of the index. The repository keeps no record of it.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Repository, SUBMODULE, submodule_files};
use crate::error::{Error, Result};
use crate::store::external::real_path;
use crate::store::{FileChange, Trial, WorkTree};

pub struct Checkout {
    /// The project in it.
    pub tree: WorkTree,
    scratch: TempDir,
}

impl Repository {
    /// The whole repository, because a build may reach above the project's root. `None` is the index.
    pub fn check_out(&self, commit: Option<&str>) -> Result<Checkout> {
        let scratch = tempfile::Builder::new().prefix("cxxmend-").tempdir().map_err(Error::new)?;
        let folder = real_path(scratch.path()).map_err(Error::new)?;
        let (index, top) = (folder.join("index"), folder.join("checkout"));
        let listing = match commit {
            Some(commit) => self.git(&["ls-tree", "-r", "-z", commit]),
            None => self.git(&["ls-files", "--stage", "-z"]),
        };
        // Through an index of its own, which knows nothing of a sparse checkout.
        let private =
            || self.git(&["-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"]).index(Some(&index));
        private().with(&["update-index", "-z", "--index-info"]).input(listing.output()?).output()?;
        private().with(&["checkout-index", "--all", "--prefix"]).with(&[top.join("")]).output()?;
        let root = top.join(&self.prefix);
        fs::create_dir_all(&root).map_err(|cause| Error::in_file(&root, cause))?;

        // The files of submodules are in no tree of ours, so they come from the disk.
        let whole = Repository { top: self.top.clone(), prefix: PathBuf::new() };
        for submodule in whole.list_index(Some(&index))?.iter().filter(|listed| listed.tracked.mode == SUBMODULE) {
            for entry in submodule_files(&WorkTree::at(&self.top), &submodule.path) {
                let copy = top.join(&entry.path);
                let copied = copy.parent().map_or(Ok(()), fs::create_dir_all);
                copied
                    .and_then(|()| fs::copy(self.top.join(&entry.path), &copy))
                    .map_err(|cause| Error::in_file(&entry.path, cause))?;
            }
        }
        Ok(Checkout { tree: WorkTree::at(&root), scratch })
    }
}

impl Checkout {
    /// Holds all of it, and goes with it.
    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }

    pub fn try_out(&self, mut changes: Vec<FileChange>) -> Result<Trial> {
        // git may have given the files other line endings than their blobs have.
        for before in changes.iter_mut().filter_map(|change| change.before.as_mut()) {
            let on_disk = fs::read(self.tree.root.join(&before.path));
            before.bytes = on_disk.map_err(|cause| Error::in_file(&before.path, cause))?.into();
        }
        self.tree.write(&changes)?;
        Ok(Trial::new(&self.tree, changes, None))
    }
}
