//! Patterns over paths and over names.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet, GlobSetBuilder};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// Root-relative paths, in gitignore syntax.
#[derive(Clone, Debug, Default)]
pub struct PathPatterns {
    /// Each list with the folder that its patterns start from.
    lists: Vec<(PathBuf, Gitignore)>,
}

impl PathPatterns {
    /// On failure, gives the position of the bad pattern and the cause.
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<Self, (usize, String)> {
        let mut builder = GitignoreBuilder::new("");
        for (index, pattern) in patterns.into_iter().enumerate() {
            let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(pattern);
            builder.add_line(None, anchored).map_err(|error| (index, error.to_string()))?;
        }
        let built = builder.build().map_err(|error| (0, error.to_string()))?;
        Ok(Self { lists: if built.is_empty() { Vec::new() } else { vec![(PathBuf::new(), built)] } })
    }

    pub fn matches(&self, path: &Path) -> bool {
        self.lists.iter().any(|(folder, patterns)| {
            path.strip_prefix(folder).is_ok_and(|path| patterns.matched_path_or_any_parents(path, false).is_ignore())
        })
    }

    pub(super) fn extend(&mut self, other: &Self) {
        self.lists.extend(other.lists.iter().cloned());
    }

    /// Lets the patterns start from a folder below the root.
    pub(super) fn move_to(&mut self, folder: &Path) {
        self.lists.iter_mut().for_each(|(start, _)| *start = folder.join(&start));
    }
}

/// Paths that are wanted, if any are named, less those that start with `!`.
#[derive(Clone, Debug, Default)]
pub struct FileFilter {
    wanted: PathPatterns,
    unwanted: PathPatterns,
}

impl FileFilter {
    pub fn new<'a>(patterns: impl Iterator<Item = &'a str> + Clone) -> Result<Self, String> {
        let wanted = PathPatterns::new(patterns.clone().filter(|pattern| !pattern.starts_with('!')));
        let unwanted = PathPatterns::new(patterns.filter_map(|pattern| pattern.strip_prefix('!')));
        Ok(Self { wanted: wanted.map_err(|(_, cause)| cause)?, unwanted: unwanted.map_err(|(_, cause)| cause)? })
    }

    pub fn admits(&self, path: &Path) -> bool {
        (self.wanted.lists.is_empty() || self.wanted.matches(path)) && !self.unwanted.matches(path)
    }
}

/// Names with shell wildcards, such as `lib_*`.
#[derive(Clone, Debug, Default)]
pub struct NamePatterns {
    globs: GlobSet,
    /// What each pattern starts with. Nearly every name fails this cheaper test.
    prefixes: Vec<String>,
    patterns: Vec<String>,
}

impl NamePatterns {
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<Self, (usize, String)> {
        let (mut builder, mut prefixes) = (GlobSetBuilder::new(), Vec::new());
        let patterns: Vec<String> = patterns.into_iter().map(str::to_owned).collect();
        for (index, pattern) in patterns.iter().enumerate() {
            builder.add(Glob::new(pattern).map_err(|error| (index, error.to_string()))?);
            prefixes.extend(pattern.split(['*', '?', '[', '{', '\\']).next().map(str::to_owned));
        }
        Ok(Self { globs: builder.build().map_err(|error| (0, error.to_string()))?, prefixes, patterns })
    }

    /// With more patterns, which must be valid.
    pub fn with(&self, more: impl IntoIterator<Item = &'static str>) -> Self {
        let more: Vec<&str> = more.into_iter().collect();
        if more.is_empty() {
            return self.clone();
        }
        Self::new(self.patterns.iter().map(String::as_str).chain(more)).unwrap_or_default()
    }

    /// False only if no name in a text matches.
    pub fn may_be_in(&self, text: &[u8]) -> bool {
        self.prefixes.iter().any(|prefix| memchr::memmem::find(text, prefix.as_bytes()).is_some())
    }

    pub fn matches(&self, name: &[u8]) -> bool {
        self.prefixes.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
            && std::str::from_utf8(name).is_ok_and(|name| self.globs.is_match(name))
    }
}

impl<'de> serde::Deserialize<'de> for NamePatterns {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let globs = Vec::<String>::deserialize(from)?;
        Self::new(globs.iter().map(String::as_str)).map_err(|(_, cause)| serde::de::Error::custom(cause))
    }
}
