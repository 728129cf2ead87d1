//! The file that holds one fix: a line of JSON, and then the bytes that it lists.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::{AsciiSet, CONTROLS};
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
    pub branch: Option<Branch>,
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
    pub(super) fn write(&self, mut file: impl Write, root: &Path, started_in: &Path) -> io::Result<()> {
        let content = |version: &Version| Content { path: encode(&version.path), size: version.bytes.len() as u64 };
        let change =
            |change: &FileChange| Change { before: change.before.as_ref().map(content), after: content(&change.after) };
        let header = Header {
            format: FORMAT,
            root: encode(root),
            started_in: encode(started_in),
            files: self.files.iter().map(change).collect(),
            staged: self.staged.iter().map(change).collect(),
            branch: self.branch.clone(),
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
        Ok(Record { files, staged, branch: self.branch })
    }
}

fn encode(path: &Path) -> String {
    percent_encoding::percent_encode(&path_bytes(path), ESCAPED).to_string()
}

fn decode(path: &str) -> PathBuf {
    bytes_path(&percent_encoding::percent_decode_str(path).collect::<Vec<u8>>())
}
