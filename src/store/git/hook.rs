//! The pre-commit hook's file.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::Repository;
use crate::error::{Error, Result};
use crate::store::checksum::checksum;
use crate::store::paths::{bytes_path, path_bytes};
use crate::store::worktree::read_regular;

const INTERPRETER: &str = "#!/bin/sh\n";
/// Starts the second line, and must never change: by it, any release knows the hook of any other.
const SEAL: &str = "# cxxmend checksum: ";
const NOTICE: &str = "# Written by `cxxmend hook install`; `cxxmend hook uninstall` removes it.\n";
const PRELUDE: &str = r#"[ -x "$program" ] || program=cxxmend
[ -d "$project" ] || exit 0
"#;
const ENDING: &str = r#"echo 'cxxmend stopped the commit; "git commit --no-verify" goes on without it.' >&2
exit 1
"#;

pub struct Hook {
    pub path: PathBuf,
    project: PathBuf,
}

impl Hook {
    pub fn of(repository: &Repository) -> Result<Self> {
        let folder = repository.git(&["rev-parse", "--git-path", "hooks"]).output()?;
        let path = repository.top.join(bytes_path(folder.trim_end_with(|c| c == '\n'))).join("pre-commit");
        Ok(Self { path, project: Path::new(".").join(&repository.prefix) })
    }

    /// The hook calls `program`, or the `cxxmend` on the path once that is gone. `options` are flags of `fix`,
    /// each after a space.
    pub fn install(&self, program: &Path, options: &str) -> Result<()> {
        if self.exists() && !self.is_ours() {
            let advice = format!("to use both, add this line to it: cxxmend fix --staged{options} || exit");
            return Err(Error::in_file(&self.path, format!("there is another hook, which stays as it is; {advice}")));
        }
        let setting = |name: &str, path: &Path| {
            [name.as_bytes(), b"='", &path_bytes(path).replace("'", r"'\''"), b"'\n"].concat()
        };
        let (program, project) = (setting("program", program), setting("project", &self.project));
        let body = format!("{PRELUDE}\"$program\" fix --staged{options} -- \"$project\" && exit 0\n{ENDING}");
        let script = sealed(INTERPRETER.as_bytes(), &[NOTICE.as_bytes(), &program, &project, body.as_bytes()].concat());
        let write = || -> io::Result<()> {
            let folder = self.path.parent().unwrap_or(&self.path);
            std::fs::create_dir_all(folder)?;
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            draft.write_all(&script)?;
            make_executable(draft.as_file())?;
            draft.persist(&self.path).map(drop).map_err(|failure| failure.error)
        };
        write().map_err(|cause| Error::in_file(&self.path, cause))
    }

    /// False if there was none.
    pub fn uninstall(&self) -> Result<bool> {
        if !self.exists() {
            return Ok(false);
        }
        if !self.is_ours() {
            return Err(Error::in_file(
                &self.path,
                "this hook is not cxxmend's, or has been edited; it stays as it is",
            ));
        }
        std::fs::remove_file(&self.path).map(|()| true).map_err(|cause| Error::in_file(&self.path, cause))
    }

    fn exists(&self) -> bool {
        self.path.symlink_metadata().is_ok()
    }

    /// One that somebody has edited is theirs.
    fn is_ours(&self) -> bool {
        let script = read_regular(&self.path, 1 << 16).unwrap_or_default();
        let lines: Vec<&[u8]> = script.lines_with_terminator().collect();
        !self.path.is_symlink()
            && matches!(&lines[..], [first, _, rest @ ..] if script == sealed(first, &rest.concat()))
    }
}

/// The script with a second line that holds the checksum of all the others.
fn sealed(first_line: &[u8], rest: &[u8]) -> Vec<u8> {
    let seal = format!("{SEAL}{}\n", checksum(&[first_line, rest].concat()));
    [first_line, seal.as_bytes(), rest].concat()
}

#[cfg(unix)]
fn make_executable(file: &std::fs::File) -> io::Result<()> {
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))
}

/// Git for Windows goes by the `#!` line.
#[cfg(not(unix))]
fn make_executable(_: &std::fs::File) -> io::Result<()> {
    Ok(())
}
