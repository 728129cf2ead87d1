//! The undo journal. A fix is recorded before its first write, and one run at a time holds the journal.

mod last;
mod merge;
mod record;
mod restore;
mod sharing;
mod trial;
mod undo;

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use record::Origin;
pub use record::{Branch, Record};
pub use restore::Undone;
pub use trial::Trial;
pub use undo::{forget, undo};

use super::external::real_path;
use super::paths::digest;
use super::{Repository, WorkTree};
use crate::error::{Error, Result};

/// How many fixes of a project can be taken back, one after the other.
const DEPTH: usize = 10;

pub struct Journal {
    tree: WorkTree,
    folder: PathBuf,
    /// The root as the records give it.
    root: PathBuf,
    _lock: File,
}

impl Journal {
    /// If another run holds the journal, calls `on_wait` and waits for it.
    pub fn lock(tree: &WorkTree, on_wait: &dyn Fn()) -> Result<Self> {
        let in_git =
            Repository::around(tree).and_then(|repository| Some((git_journal(&repository)?, repository.prefix)));
        let (folder, root) = match in_git {
            Some(found) => found,
            None => {
                let no_home = || Error::new("there is no folder for the undo journal; set XDG_STATE_HOME");
                (state_folder().ok_or_else(no_home)?.join(digest(&tree.root)), tree.root.clone())
            }
        };
        Ok(Self { tree: tree.clone(), _lock: lock(&folder, on_wait)?, folder, root })
    }

    /// Records the changes and makes them: all, or after an error none. A branch is only recorded.
    pub fn apply(&self, record: &Record) -> Result<()> {
        self.record_and_write(record)?;
        let is_own = |entry: &&PathBuf| Origin::of(entry).is_some_and(|origin| origin.root() == self.root);
        for old in entries(&self.folder).iter().rev().filter(is_own).skip(DEPTH) {
            // The next run tries again.
            let _ = fs::remove_file(old);
        }
        Ok(())
    }

    /// Gives the new entry.
    fn record_and_write(&self, record: &Record) -> Result<PathBuf> {
        // First, so that taking back a failure cannot take back the same change that somebody else has made.
        self.tree.check(&record.files).map_err(|cause| Error::new(format!("{cause}; nothing was written")))?;
        let entry = self.add(record).map_err(|cause| {
            Error::in_file(&self.folder, format!("cannot write the undo journal: {cause}; no source was changed"))
        })?;
        let written = self.tree.write(&record.files).and_then(|()| match &record.staged[..] {
            [] => Ok(()),
            staged => Repository::required(&self.tree, "--staged")?.stage(staged),
        });
        if let Err(cause) = written {
            return Err(Error::new(match restore::take_back(&self.tree, record) {
                Ok(_) => {
                    // Left behind, it would undo nothing.
                    let _ = fs::remove_file(entry);
                    format!("{cause}; nothing was written")
                }
                Err(_) => format!("{cause}; `cxxmend undo` takes back what was written"),
            }));
        }
        Ok(entry)
    }

    fn add(&self, record: &Record) -> io::Result<PathBuf> {
        // A clock that was set back must not put this fix before the last one.
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let last = entries(&self.folder).last().and_then(|last| last.file_prefix()?.to_str()?.parse::<u128>().ok());
        let entry = self.folder.join(format!("{:020}.fix", now.max(last.unwrap_or(0).saturating_add(1))));
        // A run that was killed may have left one.
        let _ = fs::remove_file(self.folder.join("draft"));
        let draft = tempfile::Builder::new().prefix("draft").rand_bytes(0).tempfile_in(&self.folder)?;
        record.write(BufWriter::new(draft.as_file()), &self.root, &real_path(Path::new("."))?)?;
        draft.as_file().sync_all()?;
        sharing::share(draft.path(), &self.folder);
        draft.persist(&entry)?;
        // Not every system can sync a folder.
        let _ = File::open(&self.folder).and_then(|folder| folder.sync_all());
        Ok(entry)
    }
}

fn git_journal(repository: &Repository) -> Option<PathBuf> {
    Some(repository.git_folder()?.join("cxxmend"))
}

/// Holds a journal for each project outside git.
fn state_folder() -> Option<PathBuf> {
    let named = |variable: &str| std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let of_system =
        || if cfg!(windows) { named("LOCALAPPDATA") } else { Some(std::env::home_dir()?.join(".local/state")) };
    Some(named("XDG_STATE_HOME").or_else(of_system).filter(|path| path.is_absolute())?.join("cxxmend"))
}

/// The oldest comes first.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut entries: Vec<PathBuf> =
        paths.filter(|path| path.extension().is_some_and(|suffix| suffix == "fix")).collect();
    entries.sort();
    entries
}

/// The system releases the lock when the process ends, however it does.
fn lock(folder: &Path, on_wait: &dyn Fn()) -> Result<File> {
    let attempt = || -> io::Result<File> {
        fs::create_dir_all(folder)?;
        let file = File::options().append(true).read(true).create(true).open(folder.join("lock"))?;
        sharing::share(folder, folder.parent().unwrap_or(folder));
        sharing::share(&folder.join("lock"), folder);
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                on_wait();
                file.lock()?;
            }
            // Some network file systems have no locks. Each write still compares the content first.
            Err(TryLockError::Error(_)) | Ok(()) => {}
        }
        Ok(file)
    };
    attempt().map_err(|cause| Error::in_file(folder, format!("cannot open the undo journal: {cause}")))
}
