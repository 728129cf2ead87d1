//! Paths as git and patches spell them: bytes, with forward slashes.

use std::path::Path;

use bstr::{ByteSlice, ByteVec};

pub fn path_bytes(path: &Path) -> Vec<u8> {
    Vec::from_path_lossy(path).replace(std::path::MAIN_SEPARATOR_STR, "/")
}
