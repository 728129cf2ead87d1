//! Keeps the journal of a repository that a group shares open to all of the group.

use std::path::Path;

/// If the group may write to the folder `around`, gives `path` the same permissions.
#[cfg(unix)]
pub(super) fn share(path: &Path, around: &Path) {
    use std::os::unix::fs::PermissionsExt;
    const GROUP_WRITES: u32 = 0o020;
    let Ok(mode) = around.metadata().map(|folder| folder.permissions().mode()) else { return };
    if mode & GROUP_WRITES != 0 {
        let kept = if path.is_dir() { 0o2777 } else { 0o666 };
        // It fails for what another member has made, who has then done this.
        let _ = std::fs::set_permissions(path, PermissionsExt::from_mode(mode & kept));
    }
}

/// A new file inherits its folder's access rules.
#[cfg(not(unix))]
pub(super) fn share(_: &Path, _: &Path) {}
