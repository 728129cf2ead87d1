//! Patterns over paths and over names.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, MatchKind};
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
    /// For each byte, a bit for each that can follow it at the start of a name. It is cheaper still.
    openings: Vec<u128>,
    /// The prefixes for a search of a text, made when it is first needed.
    searcher: OnceLock<Option<AhoCorasick>>,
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
        let globs = builder.build().map_err(|error| (0, error.to_string()))?;
        let openings = (0..=u8::MAX).map(|first| second_bytes(&prefixes, first)).collect();
        Ok(Self { globs, prefixes, openings, searcher: OnceLock::new(), patterns })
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
        let searcher = self
            .searcher
            .get_or_init(|| AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(&self.prefixes).ok());
        searcher.as_ref().is_none_or(|searcher| {
            let starts_word = |at: usize| at == 0 || !text[at - 1].is_ascii_alphanumeric() && text[at - 1] != b'_';
            searcher.find_iter(text).any(|hit| starts_word(hit.start()))
        })
    }

    #[inline]
    pub fn matches(&self, name: &[u8]) -> bool {
        let [first, second] = [0, 1].map(|at| name.get(at).copied().unwrap_or(0));
        self.openings.get(usize::from(first)).is_some_and(|seconds| seconds >> (second % 128) & 1 == 1)
            && self.prefixes.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
            && std::str::from_utf8(name).is_ok_and(|name| self.globs.is_match(name))
    }
}

fn second_bytes(prefixes: &[String], first: u8) -> u128 {
    let allowed = |prefix: &String| match prefix.as_bytes() {
        [own, ..] if *own != first => 0,
        [_, second, ..] => 1 << (second % 128),
        _ => u128::MAX,
    };
    prefixes.iter().map(allowed).fold(0, |all, one| all | one)
}

impl<'de> serde::Deserialize<'de> for NamePatterns {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let globs = Vec::<String>::deserialize(from)?;
        Self::new(globs.iter().map(String::as_str)).map_err(|(_, cause)| serde::de::Error::custom(cause))
    }
}
