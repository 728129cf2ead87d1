//! Relates a project to versions of its files that a person has edited.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffOp, DiffTag};

use crate::project::{File, FileId, Project, Revision, Splice};
use crate::text::{self, Span};

/// The project with other text in some of its files.
pub fn with_texts(project: &Project, texts: Vec<(FileId, Vec<u8>)>) -> Project {
    let changed: FxHashSet<FileId> = texts.iter().map(|(id, _)| *id).collect();
    let whole = |(id, text)| (id, vec![Splice { span: Span::new(0, project.file(id).bytes.len()), text }]);
    let mut revised =
        project.revised(&Revision { spliced: texts.into_iter().map(whole).collect(), ..Revision::default() });
    // The errors of a log stay with their lines, unless those were edited.
    let mut maps = FxHashMap::default();
    for (index, error) in project.hints.errors.iter().enumerate().filter(|(_, error)| changed.contains(&error.file)) {
        let (old, new) = (project.file(error.file), revised.file(error.file));
        let map = maps.entry(error.file).or_insert_with(|| LineMap::new(old, new));
        let line_at = |offset| new.lines().span(&new.bytes, map.unchanged(old.line(offset))?);
        let ends = line_at(error.span.start).zip(line_at(error.span.end.saturating_sub(1)));
        revised.hints.errors[index].points.clear();
        revised.hints.errors[index].span = ends.map_or(Span::at(0), |(first, last)| Span::new(first.start, last.end));
    }
    revised
}

/// Follows lines from one version of a file to another, whatever their line endings.
pub struct LineMap(Vec<DiffOp>);

impl LineMap {
    pub fn new(from: &File, to: &File) -> Self {
        Self::of_texts(&from.bytes, &to.bytes)
    }

    pub fn of_texts(from: &[u8], to: &[u8]) -> Self {
        let [from, to] =
            [from, to].map(|bytes| Vec::from_iter(text::split_lines(&bytes[text::content_start(bytes)..])));
        Self(similar::capture_diff_slices(Algorithm::Myers, &from, &to))
    }

    /// The runs of lines that the other version does not have.
    pub fn own_lines(&self) -> impl Iterator<Item = Range<usize>> {
        let own = self.0.iter().filter(|op| matches!(op.tag(), DiffTag::Delete | DiffTag::Replace));
        own.map(|op| op.old_range().start + 1..op.old_range().end + 1)
    }

    /// The line's number in the other version, if it is the same there.
    pub fn unchanged(&self, line: usize) -> Option<usize> {
        let op = self.op(line).filter(|op| op.tag() == DiffTag::Equal)?;
        Some(op.new_range().start + line - op.old_range().start)
    }

    /// The lines that stand in its place, if it was edited.
    pub fn edited(&self, line: usize) -> Range<usize> {
        let op = self.op(line).filter(|op| op.tag() == DiffTag::Replace);
        op.map_or(0..0, |op| op.new_range().start + 1..op.new_range().end + 1)
    }

    fn op(&self, line: usize) -> Option<&DiffOp> {
        self.0.get(self.0.partition_point(|op| op.old_range().end < line))
    }
}
