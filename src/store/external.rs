//! Files that a build made or names. They may lie anywhere, and are only ever read.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use super::worktree::read_regular;

/// It may be a pipe, so this is for a file that the user has named or that `is_file`.
pub fn open(path: &Path) -> io::Result<impl Read + use<>> {
    File::open(path).map(BufReader::new)
}

/// `None` unless it is a regular file of UTF-8 within the limit.
pub fn read_text(path: &Path, limit: usize) -> Option<String> {
    String::from_utf8(read_regular(path, limit).ok().filter(|bytes| bytes.len() <= limit)?).ok()
}

pub fn exists(path: &Path) -> bool {
    path.exists()
}

pub fn is_file(path: &Path) -> bool {
    path.is_file()
}

pub fn is_folder(path: &Path) -> bool {
    path.is_dir()
}

/// Absolute, with links resolved. On Windows it has no `\\?\` where it can do without, because git cannot read that.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}
