//! The file that holds one fix: a line of JSON, and then the bytes that it lists.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::{AsciiSet, CONTROLS};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::store::paths::{bytes_path, path_bytes};
use crate::store::{FileChange, Version};

const FORMAT: u32 = 1;
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

/// All that one run writes.
#[derive(Default)]
pub struct Record {
    /// Changes to the work tree.
    pub files: Vec<FileChange>,
    /// Changes to the index.
    pub staged: Vec<FileChange>,
    pub branches: Vec<Branch>,
    /// The files of each fix that changes several, by their new paths. `None` if that is not known, so that all are
    /// taken back together.
    pub linked: Option<Vec<Vec<PathBuf>>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Branch {
    pub name: String,
    pub commit: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    format: u32,
    /// In a repository it is relative to the top, so that the journal of a copy speaks of the copy.
    root: String,
    started_in: String,
    files: Vec<Change>,
    staged: Vec<Change>,
    branch: Option<Branch>,
    /// The first release wrote neither of these, and passes over them.
    #[serde(default)]
    more_branches: Vec<Branch>,
    #[serde(default)]
    linked: Option<Vec<Vec<String>>>,
}

/// The part of the header that every format has, so that any release can tell whose entry it is.
#[derive(Deserialize)]
pub(super) struct Origin {
    root: String,
    started_in: String,
}

#[derive(Serialize, Deserialize)]
struct Change {
    before: Option<Content>,
    after: Content,
}

#[derive(Serialize, Deserialize)]
struct Content {
    path: String,
    size: u64,
}

impl Record {
    /// Has no changes yet. Each of `fixes` is the paths of one fix.
    pub fn of_fixes<'p>(fixes: impl Iterator<Item = impl Iterator<Item = &'p Path>>) -> Self {
        let mut linked: Vec<Vec<PathBuf>> = fixes.map(|paths| paths.map(Path::to_owned).collect()).collect();
        linked.retain(|paths| paths.len() > 1);
        linked.dedup();
        Self { linked: Some(linked), ..Self::default() }
    }

    /// The files that must stay if the `stuck` ones do, each with the stuck file that it depends on.
    pub(super) fn held_back<'r>(&'r self, stuck: &[&'r Path]) -> FxHashMap<&'r Path, &'r Path> {
        let mut held: FxHashMap<&Path, &Path> = stuck.iter().map(|path| (*path, *path)).collect();
        let all = || self.files.iter().chain(&self.staged).map(|change| change.after.path.as_path()).collect();
        let mut fixes: Vec<Vec<&Path>> = match &self.linked {
            Some(fixes) => fixes.iter().map(|paths| paths.iter().map(PathBuf::as_path).collect()).collect(),
            None => vec![all()],
        };
        loop {
            let before = fixes.len();
            fixes.retain(|paths| {
                let Some(&cause) = paths.iter().find_map(|path| held.get(path)) else { return true };
                for path in paths {
                    held.entry(path).or_insert(cause);
                }
                false
            });
            if fixes.len() == before {
                return held;
            }
        }
    }

    pub(super) fn write(&self, mut file: impl Write, root: &Path, started_in: &Path) -> io::Result<()> {
        let content = |version: &Version| Content { path: encode(&version.path), size: version.bytes.len() as u64 };
        let change =
            |change: &FileChange| Change { before: change.before.as_ref().map(content), after: content(&change.after) };
        let encode_all = |paths: &[PathBuf]| paths.iter().map(|path| encode(path)).collect();
        let header = Header {
            format: FORMAT,
            root: encode(root),
            started_in: encode(started_in),
            files: self.files.iter().map(change).collect(),
            staged: self.staged.iter().map(change).collect(),
            branch: self.branches.first().cloned(),
            more_branches: self.branches.iter().skip(1).cloned().collect(),
            linked: self.linked.as_ref().map(|fixes| fixes.iter().map(|paths| encode_all(paths)).collect()),
        };
        writeln!(file, "{}", serde_json::to_string(&header)?)?;
        let mut versions =
            self.files.iter().chain(&self.staged).flat_map(|change| change.before.iter().chain([&change.after]));
        versions.try_for_each(|version| file.write_all(&version.bytes))?;
        file.flush()
    }
}

impl Origin {
    pub fn of(entry: &Path) -> Option<Self> {
        let line = BufReader::new(File::open(entry).ok()?).lines().next()?.ok()?;
        serde_json::from_str(&line).ok()
    }

    pub fn root(&self) -> PathBuf {
        decode(&self.root)
    }

    pub fn started_in(&self) -> PathBuf {
        decode(&self.started_in)
    }
}

impl Header {
    pub fn read(file: &mut impl BufRead) -> io::Result<Self> {
        let mut line = String::new();
        file.read_line(&mut line)?;
        let header = serde_json::from_str::<Self>(&line).ok().filter(|header| header.format == FORMAT);
        header.ok_or_else(|| io::Error::other("it is damaged, or was written by another version of cxxmend"))
    }

    pub fn root(&self) -> PathBuf {
        decode(&self.root)
    }

    /// Reads the rest of the file.
    pub fn complete(self, file: &mut impl Read) -> io::Result<Record> {
        let mut version = |content: &Content| {
            let mut bytes = Vec::new();
            if file.by_ref().take(content.size).read_to_end(&mut bytes)? as u64 != content.size {
                return Err(io::Error::other("it is cut short"));
            }
            Ok(Version { path: decode(&content.path), bytes: Arc::new(bytes) })
        };
        let mut change = |change: &Change| -> io::Result<_> {
            Ok(FileChange {
                before: change.before.as_ref().map(&mut version).transpose()?,
                after: version(&change.after)?,
            })
        };
        let files = self.files.iter().map(&mut change).collect::<io::Result<_>>()?;
        let staged = self.staged.iter().map(&mut change).collect::<io::Result<_>>()?;
        let decode_all = |paths: &Vec<String>| paths.iter().map(|path| decode(path)).collect();
        let linked = self.linked.map(|fixes| fixes.iter().map(decode_all).collect());
        Ok(Record { files, staged, branches: self.branch.into_iter().chain(self.more_branches).collect(), linked })
    }
}

fn encode(path: &Path) -> String {
    percent_encoding::percent_encode(&path_bytes(path), ESCAPED).to_string()
}

fn decode(path: &str) -> PathBuf {
    bytes_path(&percent_encoding::percent_decode_str(path).collect::<Vec<u8>>())
}
