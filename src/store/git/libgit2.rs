//! Commits through libgit2.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use bstr::ByteSlice;
use git2::{AttrCheckFlags, AttrValue, BranchType, ErrorCode, ObjectType, Oid, Signature, Time, Tree};

use super::head::{Objects, Updates};
use super::{FILTER_ATTRIBUTES, Repository, Tracked, program};
use crate::error::{Error, Result};
use crate::text;

const FOLDER: i32 = 0o040_000;

pub struct Libgit2 {
    repository: Repository,
    /// A handle serves one thread at a time.
    idle: Mutex<Vec<git2::Repository>>,
    identity: OnceLock<Result<Identity>>,
}

struct Identity {
    author: Person,
    committer: Person,
    signs: bool,
}

struct Person {
    name: String,
    email: String,
    time: Time,
}

impl Libgit2 {
    /// Fails for what libgit2 cannot handle: reftable, SHA-256, a partial or shared clone, or an owner that it does not trust.
    pub fn open(repository: &Repository) -> Result<Self> {
        let opened = Self { repository: repository.clone(), idle: Mutex::default(), identity: OnceLock::new() };
        if opened
            .with(|git| Ok(git.config()?.entries(Some(r"^remote\..*\.promisor$|partialclone"))?.next().is_some()))?
        {
            return Err(Error::new("libgit2 cannot fetch what a partial clone lacks"));
        }
        if opened.with(|git| Ok(git.config()?.get_entry("core.sharedRepository").is_ok()))? {
            return Err(Error::new(
                "libgit2 would write objects that the others who share this repository cannot add to",
            ));
        }
        Ok(opened)
    }

    fn with<T>(&self, work: impl FnOnce(&git2::Repository) -> std::result::Result<T, git2::Error>) -> Result<T> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let failed = |cause: git2::Error| Error::new(format!("git: {}", cause.message()));
        let reused = idle().pop();
        let git = reused.map_or_else(|| git2::Repository::open(&self.repository.top), Ok).map_err(failed)?;
        let result = work(&git).map_err(failed);
        idle().push(git);
        result
    }

    /// libgit2 misses several of the places that git takes an identity from, so git is asked if it is there.
    fn identity(&self) -> Result<&Identity> {
        let find = || {
            if !program::is_installed() {
                return self.with(|git| {
                    let signs = git.config()?.get_bool("commit.gpgSign").unwrap_or(false);
                    Ok(Identity {
                        author: Person::of(&git.author_from_env()?),
                        committer: Person::of(&git.committer_from_env()?),
                        signs,
                    })
                });
            }
            let [author, committer] = self.repository.identities()?.map(|line| {
                Person::parse(&line).ok_or_else(|| Error::new(format!("cannot read git's identity `{line}`")))
            });
            Ok(Identity { author: author?, committer: committer?, signs: self.repository.signs()? })
        };
        self.identity.get_or_init(find).as_ref().map_err(Error::new)
    }
}

impl Person {
    fn of(signature: &Signature) -> Self {
        let (name, email) = (text::lossy(signature.name_bytes()), text::lossy(signature.email_bytes()));
        Self { name, email, time: signature.when() }
    }

    /// `Name <email> 1700000000 +0130`.
    fn parse(line: &str) -> Option<Self> {
        let (name, rest) = line.split_once(" <")?;
        let (email, time) = rest.split_once("> ")?;
        let (seconds, zone) = time.split_once(' ')?;
        let zone: i32 = zone.parse().ok()?;
        let time = Time::new(seconds.parse().ok()?, zone / 100 * 60 + zone % 100);
        Some(Self { name: name.to_owned(), email: email.to_owned(), time })
    }

    fn signature(&self) -> std::result::Result<Signature<'static>, git2::Error> {
        Signature::new(&self.name, &self.email, &self.time)
    }
}

impl Objects for Libgit2 {
    fn head(&self) -> Result<Option<String>> {
        self.with(|git| match git.head() {
            Err(cause) if cause.code() == ErrorCode::UnbornBranch => Ok(None),
            head => Ok(Some(head?.peel_to_commit()?.id().to_string())),
        })
    }

    /// Not `Tree::walk`, which gives up at a folder whose name is not UTF-8.
    fn files(&self, commit: &str) -> Result<BTreeMap<Vec<u8>, Tracked>> {
        self.with(|git| {
            let mut files = BTreeMap::new();
            let mut folders = vec![(Vec::new(), git.find_commit(commit.parse()?)?.tree_id())];
            while let Some((folder, id)) = folders.pop() {
                for entry in &git.find_tree(id)? {
                    let path = [&folder, entry.name_bytes()].concat();
                    if entry.kind() == Some(ObjectType::Tree) {
                        folders.push(([&path, &b"/"[..]].concat(), entry.id()));
                    } else {
                        files.insert(
                            path,
                            Tracked { mode: entry.filemode().cast_unsigned(), id: entry.id().to_string() },
                        );
                    }
                }
            }
            Ok(files)
        })
    }

    fn read(&self, id: &str, limit: usize) -> io::Result<Vec<u8>> {
        let read = self.with(|git| {
            let blob = git.find_blob(id.parse()?)?;
            Ok(blob.content()[..blob.size().min(limit.saturating_add(1))].to_vec())
        });
        read.map_err(io::Error::other)
    }

    /// libgit2 looks for attribute files anew for each path, which takes many times as long as git does.
    fn filtered(&self, paths: &[&Path]) -> Result<Vec<PathBuf>> {
        self.repository.filtered(paths).or_else(|_| {
            self.with(|git| {
                let is_set = |path: &Path, name: &str| {
                    let value = git.get_attr_bytes(&self.repository.prefix.join(path), name, AttrCheckFlags::default());
                    !matches!(value.map(AttrValue::from_bytes), Ok(AttrValue::Unspecified | AttrValue::False))
                };
                let filtered = paths.iter().filter(|path| FILTER_ATTRIBUTES.iter().any(|name| is_set(path, name)));
                Ok(filtered.map(|path| path.to_path_buf()).collect())
            })
        })
    }

    fn branches(&self) -> Result<Vec<String>> {
        self.with(|git| {
            git.branches(Some(BranchType::Local))?.map(|found| Ok(text::lossy(found?.0.name_bytes()?))).collect()
        })
    }

    fn check_identity(&self) -> Result<()> {
        self.identity().map(drop)
    }

    fn write_tree(&self, base: &str, updates: &Updates) -> Result<String> {
        let updates: Vec<_> = updates.iter().map(|(path, update)| (&path[..], *update)).collect();
        self.with(|git| Ok(updated(git, Some(&git.find_commit(base.parse()?)?.tree()?), &updates)?.to_string()))
    }

    fn write_commit(&self, tree: &str, parent: &str, message: &str) -> Result<String> {
        let Identity { author, committer, signs } = self.identity()?;
        let (Ok(author), Ok(committer), false) = (author.signature(), committer.signature(), signs) else {
            return self.repository.commit_tree(tree, parent, message, *signs);
        };
        self.with(|git| {
            let (tree, parent) = (git.find_tree(tree.parse()?)?, git.find_commit(parent.parse()?)?);
            Ok(git.commit(None, &author, &committer, message, &tree, &[&parent])?.to_string())
        })
    }

    fn create_branch(&self, name: &str, commit: &str) -> Result<()> {
        self.with(|git| git.branch(name, &git.find_commit(commit.parse()?)?, false).map(drop))
    }
}

type Update<'c> = (&'c [u8], Option<(u32, &'c [u8])>);

/// The updates are sorted by their paths, which start at this tree.
fn updated(git: &git2::Repository, tree: Option<&Tree>, updates: &[Update]) -> std::result::Result<Oid, git2::Error> {
    fn folder<'c>(update: &Update<'c>) -> Option<&'c [u8]> {
        update.0.split_once_str("/").map(|(folder, _)| folder)
    }
    let mut builder = git.treebuilder(tree)?;
    for group in updates.chunk_by(|a, b| folder(a).is_some() && folder(a) == folder(b)) {
        match (folder(&group[0]), group[0]) {
            (None, (name, None)) => builder.remove(name)?,
            (None, (name, Some((mode, bytes)))) => drop(builder.insert(name, git.blob(bytes)?, mode.cast_signed())?),
            (Some(name), _) => {
                let old = builder.get(name)?.map(|entry| git.find_tree(entry.id())).transpose()?;
                let inner: Vec<Update> =
                    group.iter().map(|(path, update)| (&path[name.len() + 1..], *update)).collect();
                let new = updated(git, old.as_ref(), &inner)?;
                if git.find_tree(new)?.is_empty() {
                    builder.remove(name)?;
                } else {
                    builder.insert(name, new, FOLDER)?;
                }
            }
        }
    }
    builder.write()
}
