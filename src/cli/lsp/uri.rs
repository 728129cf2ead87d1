//! Between `file:` addresses and paths.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::store::{external, path_bytes};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// As the editor spells it. `None` for anything but a local file.
pub fn spelled_path(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    // The slash of `/C:/folder` is no part of the path.
    let path = if cfg!(windows) { path.strip_prefix('/')? } else { path };
    let bytes = Vec::from_iter(percent_decode_str(path));
    Some(bytes.to_path().ok()?.to_owned()).filter(|path| path.is_absolute())
}

/// With links resolved, as far as the path exists.
pub fn real_path(uri: &str) -> Option<PathBuf> {
    let path = spelled_path(uri)?;
    path.ancestors().find_map(|existing| {
        let real = external::real_path(existing).ok()?;
        Some(real.components().chain(path.strip_prefix(existing).ok()?.components()).collect())
    })
}

pub fn of(path: &Path) -> String {
    let bytes = path_bytes(path);
    format!("file:///{}", percent_encode(bytes.strip_prefix(b"/").unwrap_or(&bytes), ESCAPED))
}
