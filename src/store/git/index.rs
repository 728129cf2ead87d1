//! The staged content, as a tree of files.

use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{Blobs, fields};
use super::{FILTERED, Repository, SUBMODULE, Tracked, submodule_files};
use crate::error::Result;
use crate::store::{Entry, Gaps, Store, WorkTree};

pub struct Index {
    pub repository: Repository,
    /// The files that the next commit adds or changes, and that may be fixed.
    pub staged: FxHashSet<PathBuf>,
    tree: WorkTree,
    entries: Vec<Entry>,
    /// The files to read from their blobs. For the others the disk has the same code, and is much faster.
    blob_ids: FxHashMap<PathBuf, String>,
    blobs: Blobs,
    skipped: Vec<(PathBuf, String)>,
    gaps: Gaps,
}

pub(super) struct Listed {
    pub path: PathBuf,
    pub tracked: Tracked,
    /// `H` is usual, `M` unmerged, `S` outside a sparse checkout. Lower case is assumed to be unchanged.
    pub tag: u8,
}

impl Repository {
    /// `file` is an index other than the usual one.
    pub(super) fn list_index(&self, file: Option<&Path>) -> Result<Vec<Listed>> {
        // A plain run must not start a program that the repository's configuration names.
        let listing =
            self.git(&["-c", "core.fsmonitor=false", "ls-files", "-z", "--stage", "-v"]).index(file).output()?;
        let listed = fields(&listing).filter_map(|record| {
            let (facts, path) = record.split_once_str("\t")?;
            let mut facts = facts.to_str().ok()?.split(' ');
            let (tag, mode, id) = (facts.next()?.bytes().next()?, facts.next()?, facts.next()?);
            let tracked = Tracked { mode: u32::from_str_radix(mode, 8).ok()?, id: id.to_owned() };
            Some(Listed { path: self.in_project(path)?, tracked, tag })
        });
        Ok(listed.collect())
    }

    fn list_staged(&self) -> Result<Vec<u8>> {
        let options = ["--cached", "--name-only", "-z", "--no-renames", "--ignore-submodules=dirty"];
        self.git(&["-c", "diff.relative=false", "diff"]).with(&options).output()
    }

    /// Whether a commit would be empty.
    pub fn has_nothing_staged(&self) -> Result<bool> {
        Ok(self.list_staged()?.is_empty())
    }

    /// The files that may differ from the index, each with git's letter for how.
    fn list_unstaged(&self) -> Result<FxHashMap<PathBuf, u8>> {
        let options = ["-z", "--name-status", "--no-renames", "--ignore-submodules", "--ita-invisible-in-index"];
        let listing = self.git(&["diff-files"]).with(&options).output()?;
        let fields: Vec<&[u8]> = fields(&listing).collect();
        Ok(fields.chunks_exact(2).filter_map(|pair| Some((self.in_project(pair[1])?, *pair[0].first()?))).collect())
    }
}

impl Index {
    pub fn open(tree: &WorkTree) -> Result<Self> {
        let repository = Repository::required(tree, "--staged")?;
        let staged_and_filtered = || -> Result<_> {
            let listing = repository.list_staged()?;
            let staged: Vec<PathBuf> = fields(&listing).filter_map(|path| repository.in_project(path)).collect();
            let filtered = repository.filtered(&staged.iter().map(PathBuf::as_path).collect::<Vec<_>>())?;
            Ok((FxHashSet::from_iter(staged), FxHashSet::from_iter(filtered)))
        };
        let ((listed, unstaged), staged) =
            rayon::join(|| (repository.list_index(None), repository.list_unstaged()), staged_and_filtered);
        let (listed, unstaged, (staged, filtered)) = (listed?, unstaged?, staged?);
        let mut index = Self {
            staged: FxHashSet::default(),
            tree: tree.clone(),
            entries: Vec::new(),
            blob_ids: FxHashMap::default(),
            blobs: Blobs::open(&repository.top)?,
            skipped: Vec::new(),
            gaps: Gaps::default(),
            repository,
        };
        for Listed { path, tracked, tag } in listed {
            let (is_staged, status) = (staged.contains(&path), unstaged.get(&path));
            let is_intent_to_add = status == Some(&b'A');
            let obstacle = match tag.to_ascii_uppercase() {
                b'M' => Some("it has a merge conflict"),
                b'S' => Some("it is marked skip-worktree"),
                _ => filtered.contains(&path).then_some(FILTERED),
            };
            if tracked.mode == SUBMODULE {
                let files = submodule_files(tree, &path);
                index.gaps.lacks_submodule |= files.is_empty();
                index.entries.extend(files);
            } else if let Some(cause) = obstacle.filter(|_| tracked.is_file()) {
                index.leave_alone(path, is_staged.then_some(cause));
            } else if tracked.is_file() && !is_intent_to_add {
                if is_staged || status.is_some() || tag.is_ascii_lowercase() {
                    index.blob_ids.insert(path.clone(), tracked.id);
                }
                index.staged.extend(is_staged.then(|| path.clone()));
                index.entries.push(Entry { path, foreign: false });
            }
        }
        Ok(index)
    }

    /// The copy on disk, if there is one, still tells of the project.
    fn leave_alone(&mut self, path: PathBuf, report: Option<&str>) {
        // A conflict has an entry for each side.
        if self.skipped.last().is_none_or(|(last, _)| *last != path) {
            self.skipped.extend(report.map(|cause| (path.clone(), cause.to_owned())));
            if self.tree.root.join(&path).is_file() {
                self.entries.push(Entry { path, foreign: true });
            } else if report.is_none() {
                self.gaps.files.push(path);
            }
        }
    }
}

impl Store for Index {
    fn list(&self) -> Result<Vec<Entry>> {
        Ok(self.entries.clone())
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        self.blob_ids.get(path).map_or_else(|| self.tree.read(path, limit), |id| self.blobs.read(id, limit))
    }

    fn skipped(&self) -> Vec<(PathBuf, String)> {
        self.skipped.clone()
    }

    fn gaps(&self) -> Gaps {
        self.gaps.clone()
    }
}
