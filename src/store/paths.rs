//! Paths as git and patches spell them: bytes, with forward slashes.

use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};

use super::checksum::checksum;

pub fn path_bytes(path: &Path) -> Vec<u8> {
    Vec::from_path_lossy(path).replace(std::path::MAIN_SEPARATOR_STR, "/")
}

/// For people and for JSON: bytes that are not UTF-8 become U+FFFD.
pub fn path_text(path: &Path) -> String {
    crate::text::lossy(&path_bytes(path))
}

pub(super) fn bytes_path(bytes: &[u8]) -> PathBuf {
    bytes.to_path_lossy().components().collect()
}

/// Stands for a path in the name of a file.
pub(super) fn digest(path: &Path) -> String {
    checksum(&path_bytes(path))
}
