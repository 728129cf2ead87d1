//! Which untracked files git ignores.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::worktree::read_regular;
use super::{Repository, WorkTree};
use crate::error::{Error, Result};
use crate::text;

/// The patterns that hold in a folder.
#[derive(Clone, Default)]
pub(super) struct Ignored {
    /// Each list with the folder that its patterns start from. A later one overrules the earlier.
    lists: Vec<Arc<(PathBuf, Gitignore)>>,
    ignores_case: bool,
    /// The user's own patterns, which hold in every repository.
    global: Option<PathBuf>,
}

impl Ignored {
    /// What holds at a project's root, before its own `.gitignore`. An unpacked archive still means its `.gitignore`
    /// files, but those above it are not about it.
    pub fn above(repository: Option<&Repository>) -> Result<Self> {
        let Some(repository) = repository else { return Ok(Self::default()) };
        let (global, ignores_case) = rayon::join(|| repository.excludes_file(), || repository.ignores_case());
        let mut ignored = Self { lists: Vec::new(), ignores_case, global }.at_top(&repository.top)?;
        let mut folder = repository.top.clone();
        for name in &repository.prefix {
            ignored = ignored.inside(&folder)?;
            folder.push(name);
        }
        Ok(ignored)
    }

    /// A repository takes no patterns from the folders around it.
    pub fn at_top(&self, top: &Path) -> Result<Self> {
        let mut ignored = Self { lists: Vec::new(), ..self.clone() };
        let own = Repository::around(&WorkTree::at(top)).and_then(|repository| repository.common_folder());
        let files = self.global.clone().into_iter().chain(own.map(|folder| folder.join("info/exclude")));
        for file in files.filter(|file| file.is_file()) {
            ignored.add(top, &file)?;
        }
        Ok(ignored)
    }

    /// With the folder's `.gitignore`.
    pub fn inside(&self, folder: &Path) -> Result<Self> {
        let (mut ignored, file) = (self.clone(), folder.join(".gitignore"));
        if file.symlink_metadata().is_ok_and(|found| !found.is_dir() && !found.is_symlink()) {
            ignored.add(folder, &file)?;
        }
        Ok(ignored)
    }

    /// `path` is absolute.
    pub fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.lists.iter().rev().filter_map(|list| {
            let (folder, patterns) = &**list;
            Some(patterns.matched(path.strip_prefix(folder).ok()?, is_folder))
        });
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    fn add(&mut self, folder: &Path, file: &Path) -> Result<()> {
        let bytes = match read_regular(file, usize::MAX) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
            read => read.map_err(|cause| Error::in_file(file, cause))?,
        };
        let mut patterns = GitignoreBuilder::new("");
        patterns.case_insensitive(self.ignores_case).map_err(Error::new)?;
        for line in text::lossy(&bytes[text::content_start(&bytes)..]).lines() {
            // git too passes over a pattern that it cannot read.
            let _ = patterns.add_line(None, &with_plain_braces(line));
        }
        let patterns = patterns.build().map_err(|cause| Error::in_file(file, cause))?;
        self.lists.push(Arc::new((folder.to_owned(), patterns)));
        Ok(())
    }
}

/// The matcher reads `{a,b}` as a choice, and git does not.
fn with_plain_braces(pattern: &str) -> String {
    let (mut plain, mut is_escaped) = (String::new(), false);
    for c in pattern.chars() {
        if matches!(c, '{' | '}') && !is_escaped {
            plain.push('\\');
        }
        plain.push(c);
        is_escaped = c == '\\' && !is_escaped;
    }
    plain
}
