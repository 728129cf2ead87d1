//! Paths as git and patches spell them: bytes, with forward slashes.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};

pub fn path_bytes(path: &Path) -> Vec<u8> {
    Vec::from_path_lossy(path).replace(std::path::MAIN_SEPARATOR_STR, "/")
}

pub(super) fn bytes_path(bytes: &[u8]) -> PathBuf {
    bytes.to_path_lossy().components().collect()
}

/// Stands for a path in the name of a file.
pub(super) fn digest(path: &Path) -> String {
    let mut hasher = DefaultHasher::new();
    path.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
