//! Reads a project's `cxxmend.toml`, with those of the projects inside it.

use std::io::ErrorKind;
use std::path::Path;

use super::{Entry, Store, path_text};
use crate::config::{Config, FILE_NAME};
use crate::error::{Error, Result};

const MAX_BYTES: usize = 32 << 20;

/// `entries` are the store's. `check` finds the mistakes that take knowledge of C++.
pub fn read_config(store: &dyn Store, entries: &[Entry], check: fn(&Config) -> Result<()>) -> Result<Config> {
    let read = |path: &Path| match store.read(path, MAX_BYTES) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::in_file(Path::new(FILE_NAME), cause)),
        found => Config::parse(&found.unwrap_or_default()).and_then(|config| check(&config).map(|()| config)),
    };
    let mut config = read(Path::new(FILE_NAME))?;
    let files = entries.iter().filter(|entry| !entry.foreign && entry.path.file_name() == Some(FILE_NAME.as_ref()));
    let mut folders: Vec<&Path> = files.filter_map(|entry| entry.path.parent()).collect();
    folders.retain(|folder| !folder.as_os_str().is_empty());
    folders.sort();
    for folder in folders {
        let path = folder.join(FILE_NAME);
        if !config.exclude.matches(&path) {
            // A mistake in another project's file does not stop this one.
            config.nest(folder, read(&path).map_err(|cause| format!("{}/{cause}", path_text(folder))));
        }
    }
    Ok(config)
}
