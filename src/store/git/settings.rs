//! What git's configuration and attributes say.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use bstr::ByteSlice;
use regex::bytes::{NoExpand, Regex};

use super::Repository;
use crate::error::Result;
use crate::store::FileChange;

impl Repository {
    /// `None` if it is not set, and without the git program.
    fn setting(&self, kind: &str, key: &str) -> Option<String> {
        self.git(&["config", kind, "--get", key]).answer().ok()?
    }

    pub fn ignores_case(&self) -> bool {
        self.setting("--type=bool", "core.ignoreCase").is_some_and(|value| value == "true")
    }

    /// The file of the user's own ignore patterns.
    pub fn excludes_file(&self) -> Option<PathBuf> {
        if let Some(path) = self.setting("--type=path", "core.excludesFile") {
            return Some(self.top.join(path));
        }
        let named = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        Some(named.or_else(|| Some(std::env::home_dir()?.join(".config")))?.join("git/ignore"))
    }

    /// The changes with `$Id$` where the attribute `ident` has filled it in, which is how `git apply` reads a file.
    pub fn without_idents(&self, changes: &[FileChange]) -> Vec<FileChange> {
        static IDENT: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?-u)\$Id:[^$\n]*\$").expect("the regex is valid"));
        let filled = changes.iter().flat_map(|change| &change.before).filter(|old| old.bytes.contains_str("$Id:"));
        let paths: Vec<&Path> = filled.map(|old| old.path.as_path()).collect();
        let paths =
            if paths.is_empty() { Vec::new() } else { self.with_attribute(&["ident"], &paths).unwrap_or_default() };
        let mut changes = changes.to_vec();
        for FileChange { before, after } in &mut changes {
            if let Some(before) = before.as_mut().filter(|before| paths.contains(&before.path)) {
                for version in [before, after] {
                    version.bytes = Arc::new(IDENT.replace_all(&version.bytes, NoExpand(b"$Id$")).into_owned());
                }
            }
        }
        changes
    }

    /// Those of the paths that have one of the attributes.
    pub(super) fn with_attribute(&self, attributes: &[&str], paths: &[&Path]) -> Result<Vec<PathBuf>> {
        let input = paths.iter().flat_map(|path| self.in_repository(path).into_iter().chain([0])).collect();
        let answer = self.git(&["check-attr", "-z", "--stdin"]).with(attributes).input(input).output()?;
        let answer: Vec<&[u8]> = answer.split_str("\0").collect();
        let set = answer.chunks_exact(3).filter(|fields| !matches!(fields[2], b"unspecified" | b"unset"));
        let mut paths: Vec<PathBuf> = set.filter_map(|fields| self.in_project(fields[0])).collect();
        paths.dedup();
        Ok(paths)
    }
}
