//! One path or pattern in a build file: which files it means, and how another is written beside it.

use std::path::{Component, Path, PathBuf};

use super::bazel;
use crate::change::{Edit, EditKind};
use crate::project::{File, FileId, Project, Role, normalized, relative, shown};
use crate::text::{self, Span};

#[derive(Clone, PartialEq)]
pub enum Purpose {
    /// The files of its list are compiled.
    Sources,
    /// Its list is for headers, and their rule has its sources elsewhere.
    Headers(bazel::SourcesAttribute),
    Other,
}

#[derive(Clone)]
pub struct Entry {
    pub file: FileId,
    /// Where its command or rule starts.
    pub list: usize,
    /// The whole argument, with its quotes.
    pub item: Span,
    /// The part of it that is a plain path, after any variable or package.
    pub tail: Span,
    /// What the tail is relative to; `None` if that is not known.
    pub base: Option<PathBuf>,
    /// A glob, and whether it also searches the folders below.
    pub glob: Option<bool>,
    pub purpose: Purpose,
    /// Whether a header's companion belongs beside it.
    pub takes_headers: bool,
    /// The Bazel rule.
    pub rule: String,
}

impl Entry {
    fn tail(&self, project: &Project) -> String {
        text::lossy(self.tail.of(&project.file(self.file).bytes))
    }

    pub fn is_pattern(&self) -> bool {
        self.glob.is_some()
    }

    pub fn means(&self, project: &Project, path: &Path) -> bool {
        let tail = self.tail(project);
        if self.glob.is_none() && Path::new(&tail).file_name() != path.file_name() {
            return false;
        }
        let whole = self.base.as_ref().and_then(|base| normalized(&base.join(&tail)));
        match (self.glob, whole) {
            (Some(_), None) => false,
            (Some(recurses), Some(whole)) => {
                let name = whole.file_name().unwrap_or_default();
                let whole = if recurses { whole.with_file_name("**").join(name) } else { whole.clone() };
                let glob = globset::GlobBuilder::new(&shown(&whole)).literal_separator(true).build();
                glob.is_ok_and(|glob| glob.compile_matcher().is_match(path))
            }
            (None, Some(whole)) if whole == path => true,
            (None, Some(whole)) if project.has_path(&whole) || project.file(self.file).role == Role::Bazel => false,
            // A list may get its folder later. Then the end of the path must leave no choice.
            (None, _) => {
                let end: PathBuf =
                    Path::new(&tail).components().filter(|it| matches!(it, Component::Normal(_))).collect();
                let fitting = || project.files().map(|(_, file)| &file.path).filter(|other| other.ends_with(&end));
                let folder = project.file(self.file).path.parent().unwrap_or(Path::new(""));
                let below = || fitting().filter(|other| other.starts_with(folder));
                fitting().eq([path]) || below().eq([path])
            }
        }
    }

    /// The tail that names another file in the same way.
    fn tail_for(&self, project: &Project, path: &Path) -> Option<String> {
        let tail = self.tail(project);
        let listed = self.base.as_ref().and_then(|base| normalized(&base.join(&tail)));
        if self.glob.is_none() && listed.is_none_or(|listed| !project.has_path(&listed)) {
            let fits = path.parent()?.ends_with(normalized(Path::new(&tail).parent()?).unwrap_or_default());
            return fits.then(|| shown(&Path::new(&tail).with_file_name(path.file_name().unwrap_or_default())));
        }
        let beside = Path::new(&tail).with_file_name(path.file_name()?);
        let base = normalized(self.base.as_ref()?)?;
        Some(shown(&if normalized(&base.join(&beside))? == path { beside } else { relative(&base, path) }))
    }

    pub fn replaced_by(&self, project: &Project, path: &Path) -> Option<Edit> {
        Some(Edit::replace(self.file, self.tail, self.tail_for(project, path)?))
    }

    /// Adds an item after this one, on a line of its own if this one has that.
    pub fn followed_by(&self, project: &Project, path: &Path) -> Option<Edit> {
        let file = project.file(self.file);
        let bytes = &file.bytes[..];
        let (before, after) = (&bytes[self.item.start..self.tail.start], &bytes[self.tail.end..self.item.end]);
        let tail = self.tail_for(project, path)?;
        // In CMake, one quoted argument may be a list of its own.
        if before.contains(&b';') || after.contains(&b';') {
            let start = before.iter().rposition(|byte| b";\"".contains(byte)).map_or(0, |at| at + 1);
            return Some(Edit::insert(self.file, self.tail.end, [b";", &before[start..], tail.as_bytes()].concat()));
        }
        let item = [before, tail.as_bytes(), after].concat();
        let comma: &[u8] = if file.role == Role::Bazel { b"," } else { b"" };
        if !text::starts_line(bytes, self.item.start) {
            return Some(Edit::insert(self.file, self.item.end, [comma, b" ", &item].concat()));
        }
        let (line_break, margin) =
            (text::line_break_near(bytes, self.item.end), text::indentation(bytes, self.item.start));
        let end = text::line_end(bytes, self.item.end);
        let rest = bytes[self.item.end..end].strip_prefix(comma).map(<[u8]>::trim_ascii);
        Some(match rest {
            Some([b'#', b'[', ..]) | Some([0..=b'"' | b'$'..=u8::MAX, ..]) | None => {
                Edit::insert(self.file, self.item.end, [comma, line_break, margin, &item].concat())
            }
            // A comment stays with its item.
            Some(_) => Edit::insert(self.file, end, [line_break, margin, &item, comma].concat()),
        })
    }
}

/// Makes one edit of two at the same place.
pub fn join(earlier: &mut Edit, later: Edit, notes: &mut Vec<String>, file: &File) {
    if let (EditKind::Replace { span, text }, EditKind::Replace { text: more, .. }) = (&mut earlier.kind, later.kind) {
        if span.is_empty() && *text != more {
            text.extend(more);
        } else if *text != more {
            notes.push(format!("also list {} at {}", text::lossy(&more), file.place(span.start)));
        }
    }
}
