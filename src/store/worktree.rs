//! The files on disk.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{WalkBuilder, WalkState};

use super::{Entry, FileChange, Store};
use crate::config;
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct WorkTree {
    /// Absolute, with links resolved.
    pub root: PathBuf,
}

impl WorkTree {
    /// The nearest folder with a `cxxmend.toml`, else the git root, else `folder` itself.
    pub fn around(folder: &Path) -> Result<Self> {
        let folder = folder.canonicalize().map_err(|cause| Error::in_file(folder, cause))?;
        let marked = |name: &str| folder.ancestors().find(|ancestor| ancestor.join(name).exists());
        Ok(Self { root: marked(config::FILE_NAME).or_else(|| marked(".git")).unwrap_or(&folder).to_owned() })
    }

    pub fn write(&self, changes: &[FileChange]) -> Result<()> {
        for change in changes {
            let path = self.root.join(&change.after.path);
            std::fs::write(&path, &**change.after.bytes).map_err(|cause| Error::in_file(&path, cause))?;
            if let Some(before) = change.before.as_ref().filter(|before| before.path != change.after.path) {
                std::fs::remove_file(self.root.join(&before.path))
                    .map_err(|cause| Error::in_file(&before.path, cause))?;
            }
        }
        Ok(())
    }
}

impl Store for WorkTree {
    fn list(&self) -> Result<Vec<Entry>> {
        let (sender, found) = mpsc::channel();
        let mut walk = WalkBuilder::new(&self.root);
        walk.hidden(false).ignore(false).threads(rayon::current_num_threads());
        walk.build_parallel().run(|| {
            let sender = sender.clone();
            Box::new(move |entry| {
                let skip = entry
                    .as_ref()
                    .is_ok_and(|entry| [".git", ".cxxmend"].iter().any(|name| entry.file_name() == *name));
                let _ = sender.send(entry);
                if skip { WalkState::Skip } else { WalkState::Continue }
            })
        });
        drop(sender);
        let (mut paths, mut repositories) = (Vec::new(), Vec::new());
        for entry in found {
            let entry = entry.map_err(Error::new)?;
            let Ok(path) = entry.path().strip_prefix(&self.root) else { continue };
            if entry.file_name() == ".git" {
                repositories.extend(path.parent().filter(|_| entry.depth() > 1).map(Path::to_owned));
            } else if entry.file_type().is_some_and(|kind| kind.is_file()) {
                paths.push(path.to_owned());
            }
        }
        let entry = |path: PathBuf| Entry { foreign: repositories.iter().any(|nested| path.starts_with(nested)), path };
        Ok(paths.into_iter().map(entry).collect())
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let file = File::open(self.root.join(path))?;
        let length = usize::try_from(file.metadata()?.len()).unwrap_or(limit).min(limit);
        let mut bytes = Vec::with_capacity(length + 1);
        file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
