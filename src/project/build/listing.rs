//! One path or pattern in a build file, and which files it means.

use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;

use super::bazel::SourcesAttribute;
use crate::project::file::{FileId, Role};
use crate::project::files::Project;
use crate::project::paths::{normalized, shown};
use crate::text::Span;

#[derive(Clone, PartialEq)]
pub enum Purpose {
    /// The files of its list are compiled.
    Sources,
    /// Its list is for headers, and their rule has its sources elsewhere.
    Headers(SourcesAttribute),
    Other,
}

#[derive(Clone)]
pub struct Listing {
    pub file: FileId,
    /// Where its command or rule starts.
    pub list: usize,
    /// The whole argument, with its quotes.
    pub item: Span,
    /// The part of it that is a plain path, after any variable or package.
    pub tail: Span,
    /// The text of that part.
    pub path: String,
    /// What the path is relative to; `None` if that is not known.
    pub base: Option<PathBuf>,
    pub glob: Option<Glob>,
    pub purpose: Purpose,
    /// Whether a header's companion belongs beside it.
    pub takes_headers: bool,
    /// The kind of its Bazel rule.
    pub rule: String,
}

#[derive(Clone, Default)]
pub struct Glob {
    /// `None` if its folder is not known.
    pub matcher: Option<GlobMatcher>,
    pub excluded: Vec<GlobMatcher>,
    /// Those of CMake's `list(FILTER ... EXCLUDE REGEX ...)`.
    pub filtered: Vec<Regex>,
}

pub(super) fn glob_matcher(pattern: &Path) -> Option<GlobMatcher> {
    Some(GlobBuilder::new(&shown(&normalized(pattern)?)).literal_separator(true).build().ok()?.compile_matcher())
}

impl Listing {
    pub fn is_pattern(&self) -> bool {
        self.glob.is_some()
    }

    pub fn means(&self, project: &Project, path: &Path) -> bool {
        // Comparing bytes rules out nearly every pair, and is far quicker than comparing paths.
        let last_part = self.path.rsplit(['/', '\\']).find(|part| !matches!(*part, "" | ".")).unwrap_or_default();
        let may_be_meant = |path: &Path| path.as_os_str().as_encoded_bytes().ends_with(last_part.as_bytes());
        if self.glob.is_none() && !may_be_meant(path) {
            return false;
        }
        let script = project.file(self.file);
        let folder = script.path.parent().unwrap_or(Path::new(""));
        if let Some(glob) = &self.glob {
            // Bazel's patterns stop at another package.
            let is_package =
                |inner: &Path| ["BUILD", "BUILD.bazel"].iter().any(|name| project.has_path(&inner.join(name)));
            let is_left_out = glob.excluded.iter().any(|matcher| matcher.is_match(path))
                || glob.filtered.iter().any(|regex| regex.is_match(&format!("/{}", shown(path))))
                || script.role == Role::Bazel
                    && path.ancestors().skip(1).take_while(|inner| *inner != folder).any(is_package);
            return glob.matcher.as_ref().is_some_and(|matcher| matcher.is_match(path)) && !is_left_out;
        }
        let written = Path::new(&self.path);
        if written.file_name() != path.file_name() {
            return false;
        }
        match self.base.as_ref().and_then(|base| normalized(&base.join(written))) {
            Some(whole) if whole == path => true,
            Some(whole) if project.has_path(&whole) || script.role == Role::Bazel => false,
            // A list may get its folder later. Then the end of the path must leave no choice.
            _ => {
                let end: PathBuf = written.components().filter(|it| matches!(it, Component::Normal(_))).collect();
                let fitting = || {
                    project
                        .files()
                        .map(|(_, file)| &file.path)
                        .filter(|other| may_be_meant(other) && other.ends_with(&end))
                };
                fitting().eq([path]) || fitting().filter(|other| other.starts_with(folder)).eq([path])
            }
        }
    }
}
