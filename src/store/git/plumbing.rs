//! Commits through the git program, for what libgit2 cannot do.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::head::{Objects, Updates};
use super::program::{Blobs, fields};
use super::restage::index_record;
use super::{Repository, Tracked};
use crate::error::{Error, Result};

pub struct Plumbing {
    repository: Repository,
    blobs: Blobs,
}

impl Plumbing {
    pub fn open(repository: &Repository) -> Result<Self> {
        Ok(Self { repository: repository.clone(), blobs: Blobs::open(&repository.top)? })
    }
}

impl Repository {
    /// The author and the committer, as a commit spells them.
    pub(super) fn identities(&self) -> Result<[String; 2]> {
        let ask = |variable| self.git(&["var", variable]).line();
        let unknown = |cause: Error| {
            let cause = cause.to_string();
            let last = cause.lines().last().unwrap_or_default();
            Error::new(format!("a commit needs your identity: set user.name and user.email with `git config` ({last})"))
        };
        Ok([ask("GIT_AUTHOR_IDENT").map_err(unknown)?, ask("GIT_COMMITTER_IDENT").map_err(unknown)?])
    }

    pub(super) fn signs(&self) -> Result<bool> {
        Ok(self.git(&["config", "--type=bool", "commit.gpgSign"]).answer()?.as_deref() == Some("true"))
    }

    pub(super) fn commit_tree(&self, tree: &str, parent: &str, message: &str, signs: bool) -> Result<String> {
        let signing = if signs { "--gpg-sign" } else { "--no-gpg-sign" };
        self.git(&["commit-tree", signing, "-p", parent, tree]).input(message.into()).line()
    }
}

impl Objects for Plumbing {
    fn head(&self) -> Result<Option<String>> {
        self.repository.git(&["rev-parse", "--verify", "--quiet", "HEAD^{commit}"]).answer()
    }

    fn files(&self, commit: &str) -> Result<BTreeMap<Vec<u8>, Tracked>> {
        let listing = self.repository.git(&["ls-tree", "-r", "-z", commit]).output()?;
        let files = fields(&listing).filter_map(|record| {
            let (facts, path) = record.split_once_str("\t")?;
            let mut facts = facts.to_str().ok()?.split(' ');
            let mode = u32::from_str_radix(facts.next()?, 8).ok()?;
            Some((path.to_vec(), Tracked { mode, id: facts.next_back()?.to_owned() }))
        });
        Ok(files.collect())
    }

    fn read(&self, id: &str, limit: usize) -> io::Result<Vec<u8>> {
        self.blobs.read(id, limit)
    }

    fn filtered(&self, paths: &[&Path]) -> Result<Vec<PathBuf>> {
        self.repository.filtered(paths)
    }

    fn branches(&self) -> Result<Vec<String>> {
        let listing = self.repository.git(&["for-each-ref", "--format=%(refname:strip=2)", "refs/heads"]).line()?;
        Ok(listing.lines().map(str::to_owned).collect())
    }

    fn check_identity(&self) -> Result<()> {
        self.repository.identities().map(drop)
    }

    fn write_tree(&self, base: &str, updates: &Updates) -> Result<String> {
        let folder = tempfile::tempdir().map_err(|cause| Error::new(format!("no temporary folder: {cause}")))?;
        let index = folder.path().join("index");
        self.repository.git(&["read-tree", base]).index(Some(&index)).output()?;
        let contents = updates.values().map(|update| update.map_or(&[][..], |(_, bytes)| bytes));
        let records = updates.iter().zip(self.repository.write_blobs(contents)?);
        let records =
            records.flat_map(|((path, update), id)| index_record(update.map_or(0, |(mode, _)| mode), &id, path));
        self.repository.update_index(Some(&index), records.collect())?;
        self.repository.git(&["write-tree", "--missing-ok"]).index(Some(&index)).line()
    }

    fn write_commit(&self, tree: &str, parent: &str, message: &str) -> Result<String> {
        self.repository.commit_tree(tree, parent, message, self.repository.signs()?)
    }

    fn create_branch(&self, name: &str, commit: &str) -> Result<()> {
        // The empty old value requires that there is no such branch.
        let reference = format!("refs/heads/{name}");
        self.repository
            .git(&["update-ref", "-m", "branch: Created by cxxmend", &reference, commit, ""])
            .output()
            .map(drop)
    }
}
