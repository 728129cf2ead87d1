//! What `--staged` and `--since` compare with: which files have changed, and what each was before.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::Repository;
use super::program::{Blobs, fields};
use crate::error::{Error, Result};
use crate::store::worktree::read_regular;

pub struct Changes {
    /// Each changed file, with its blob in each earlier version that has it. A renamed file has its old self's.
    files: FxHashMap<PathBuf, Vec<String>>,
    blobs: Blobs,
    /// A merge is being concluded, so there are several earlier versions.
    pub is_merge: bool,
    /// The revision has no history in common with HEAD, and is compared as it is.
    pub is_unrelated: bool,
}

impl Changes {
    pub fn contains(&self, path: &Path) -> bool {
        self.files.contains_key(path)
    }

    /// None for a new file.
    pub fn earlier_texts(&self, path: &Path) -> Result<Vec<Vec<u8>>> {
        let read = |id: &String| self.blobs.read(id, usize::MAX).map_err(|cause| Error::in_file(path, cause));
        self.files.get(path).into_iter().flatten().map(read).collect()
    }
}

impl Repository {
    /// What the next commit changes. In a merge, only the files that differ from every parent.
    pub fn staged_changes(&self) -> Result<Changes> {
        let mut files = self.differences(&["--cached"])?;
        let parents = self.merged_commits();
        for parent in &parents {
            let mut other = self.differences(&["--cached", "--end-of-options", parent])?;
            files.retain(|path, blobs| other.remove(path).map(|theirs| blobs.extend(theirs)).is_some());
        }
        Ok(Changes { files, blobs: Blobs::open(&self.top)?, is_merge: !parents.is_empty(), is_unrelated: false })
    }

    /// What differs from `revision`, committed or not. What only its own side of a fork changed is left out.
    pub fn changes_since(&self, revision: &str) -> Result<Changes> {
        let commit = self.commit_named(revision)?;
        let commit = commit.ok_or_else(|| Error::new(format!("--since: git knows no revision `{revision}`")))?;
        let fork = match self.commit_named("HEAD")? {
            Some(head) => self.git(&["merge-base", &commit, &head]).answer()?,
            None => None,
        };
        if fork.is_none() && self.git(&["rev-parse", "--is-shallow-repository"]).line()? == "true" {
            return Err(Error::new(format!(
                "--since: this clone is shallow, and lacks the commit where `{revision}` and HEAD forked; \
                 run `git fetch --unshallow`, or in CI check out with `fetch-depth: 0`"
            )));
        }
        let mut files = self.differences(&[fork.as_ref().unwrap_or(&commit)])?;
        let untracked = self.git(&["ls-files", "-z", "--others", "--exclude-standard"]).output()?;
        for path in fields(&untracked).filter_map(|path| self.in_project(path)) {
            files.entry(path).or_default();
        }
        Ok(Changes { files, blobs: Blobs::open(&self.top)?, is_merge: false, is_unrelated: fork.is_none() })
    }

    fn commit_named(&self, revision: &str) -> Result<Option<String>> {
        self.git(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")]).answer()
    }

    /// The other parents of the next commit. `rev-parse` would give only the first.
    fn merged_commits(&self) -> Vec<String> {
        let listing = self.git_folder().and_then(|folder| read_regular(&folder.join("MERGE_HEAD"), 1 << 16).ok());
        listing.unwrap_or_default().fields().map(crate::text::lossy).collect()
    }

    fn differences(&self, compared: &[&str]) -> Result<FxHashMap<PathBuf, Vec<String>>> {
        let options = ["--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules"];
        let diff = self.git(&["-c", "diff.relative=false", "diff"]).with(&options).with(compared).with(&["--"]);
        let listing = diff.output()?;
        let (mut fields, mut files) = (fields(&listing), FxHashMap::default());
        // `:MODE MODE OLD NEW STATUS`, and then the path, or the old and the new one.
        while let Some(record) = fields.next() {
            let facts: Vec<String> = record.fields().map(crate::text::lossy).collect();
            let [_, _, old, _, status] = &facts[..] else { break };
            let path = fields.nth(usize::from(status.starts_with(['R', 'C']))).and_then(|path| self.in_project(path));
            let blob = Some(old.clone()).filter(|id| id.bytes().any(|digit| digit != b'0'));
            files.extend(path.map(|path| (path, Vec::from_iter(blob))));
        }
        Ok(files)
    }
}
