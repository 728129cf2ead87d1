//! Tells of changes to the work tree as they happen.

use std::path::PathBuf;

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::WorkTree;
use crate::error::{Error, Result};

/// Its paths are absolute.
pub enum DiskChange {
    Written(PathBuf),
    /// The file or the folder was made, removed or renamed, and may have been written.
    Moved(PathBuf),
    /// The system has dropped some changes.
    Unknown,
}

/// Watches until it is dropped.
pub struct Watch {
    _watcher: RecommendedWatcher,
}

impl Watch {
    /// `tell` is called on another thread.
    pub fn start(tree: &WorkTree, tell: impl Fn(DiskChange) + Send + 'static) -> Result<Self> {
        let handle = move |event: notify::Result<Event>| match event {
            Ok(event) if event.need_rescan() => tell(DiskChange::Unknown),
            Ok(Event { kind: EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)), paths, .. }) => {
                paths.into_iter().map(DiskChange::Written).for_each(&tell);
            }
            Ok(event) => event.paths.into_iter().map(DiskChange::Moved).for_each(&tell),
            Err(_) => tell(DiskChange::Unknown),
        };
        let config = Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
        let failed = |cause| Error::in_file(&tree.root, cause);
        let mut watcher = RecommendedWatcher::new(handle, config).map_err(failed)?;
        watcher.watch(&tree.root, RecursiveMode::Recursive).map_err(failed)?;
        Ok(Self { _watcher: watcher })
    }
}
