//! Collects the fixes of one round. Each is taken whole, equal edits coalesce, and one that collides waits.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::edit::{Edit, EditKind, Guard};
use super::finding::Fix;
use super::layout;
use crate::project::{FileId, Project, Revision};
use crate::text::Span;

#[derive(Clone, Default)]
pub struct Round {
    files: BTreeMap<FileId, FileEdits>,
    taken: FxHashSet<Edit>,
    /// Many findings can share one large fix, which is then looked at once.
    latest: Option<Arc<Vec<Edit>>>,
    new_paths: FxHashSet<Box<Path>>,
}

#[derive(Clone, Default)]
struct FileEdits {
    edits: Vec<Edit>,
    replaced: BTreeSet<Span>,
    /// Only the outermost, so that none overlaps another.
    wrapped: BTreeMap<Span, Guard>,
    /// The spans of which an `#else` has an altered copy. That copy would miss any other change to them.
    copied: BTreeSet<Span>,
}

impl FileEdits {
    fn wraps_near(&self, span: Span) -> impl Iterator<Item = (&Span, &Guard)> {
        let earlier = self.wrapped.range(..=Span::new(span.end, usize::MAX)).rev();
        earlier.take_while(move |(other, _)| other.end >= span.start)
    }

    fn wrap(&mut self, span: Span, guard: &Guard) {
        if !self.wraps_near(span).any(|(other, _)| other.covers(span)) {
            let inner: Vec<Span> =
                self.wraps_near(span).map(|(other, _)| *other).filter(|other| span.covers(*other)).collect();
            for other in inner {
                self.wrapped.remove(&other);
            }
            self.wrapped.insert(span, guard.clone());
        }
    }
}

impl Round {
    /// What one fix does on its own.
    pub fn of(fix: &Fix) -> Self {
        let mut round = Self::default();
        round.take(fix);
        round
    }

    /// Whether every edit of the fix is in the round already.
    pub fn holds(&self, fix: &Fix) -> bool {
        self.latest.as_ref().is_some_and(|last| Arc::ptr_eq(last, &fix.edits))
            || fix.edits.iter().all(|edit| self.taken.contains(edit))
    }

    /// Adds the fix, unless it collides with one that was taken before.
    pub fn take(&mut self, fix: &Fix) -> bool {
        if self.holds(fix) {
            return true;
        }
        if fix.edits.iter().any(|edit| !self.taken.contains(edit) && self.collides(edit)) {
            return false;
        }
        self.latest = Some(fix.edits.clone());
        for edit in fix.edits.iter().filter(|edit| self.taken.insert((*edit).clone())) {
            let file = self.files.entry(edit.file).or_default();
            file.edits.push(edit.clone());
            file.copied.extend(edit.copied_span());
            match &edit.kind {
                EditKind::Replace { span, .. } => drop(file.replaced.insert(*span)),
                EditKind::Wrap { guard, .. } | EditKind::WrapItem { guard, .. } => {
                    edit.span().into_iter().for_each(|span| file.wrap(span, guard));
                }
                EditKind::Rename { to: path } | EditKind::Create { path, .. } => {
                    self.new_paths.insert(path.as_path().into());
                }
                EditKind::Lines { .. } => {}
            }
        }
        true
    }

    fn collides(&self, edit: &Edit) -> bool {
        if let EditKind::Rename { to: path } | EditKind::Create { path, .. } = &edit.kind {
            return self.new_paths.contains(path.as_path());
        }
        let (Some(file), Some(span)) = (self.files.get(&edit.file), edit.span()) else { return false };
        let earlier = file.replaced.range(..=Span::new(span.end, usize::MAX)).rev();
        let mut replaced = earlier.take_while(|other| other.end >= span.start);
        let straddles = |inner: Span, outer: Span| inner.overlaps(outer) && !outer.covers(inner);
        let is_in_copy = file.copied.range(..=Span::new(span.end, 0)).next_back().is_some_and(|it| it.overlaps(span));
        let copies_change = edit.copied_span().is_some()
            && (replaced.clone().any(|other| other.overlaps(span))
                || file.wraps_near(span).any(|(other, _)| other.overlaps(span)));
        match &edit.kind {
            _ if is_in_copy || copies_change => true,
            EditKind::Wrap { guard, .. } | EditKind::WrapItem { guard, .. } => {
                let clashes = |(other, theirs): (&Span, &Guard)| {
                    span.overlaps(*other) && (theirs != guard || straddles(span, *other) && straddles(*other, span))
                };
                replaced.any(|&other| straddles(other, span)) || file.wraps_near(span).any(clashes)
            }
            EditKind::Lines { .. } => replaced.any(|&other| other.overlaps(span)),
            _ => {
                replaced.any(|&other| other.overlaps(span) || other.start == span.start)
                    || file.wraps_near(span).any(|(other, _)| straddles(span, *other))
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.taken.is_empty()
    }

    pub fn revision(&self, project: &Project) -> Revision {
        let mut revision = Revision::default();
        for (&id, file) in &self.files {
            for edit in &file.edits {
                match &edit.kind {
                    EditKind::Rename { to } => revision.renamed.push((id, to.clone())),
                    EditKind::Create { path, text } => revision.created.push((path.clone(), text.clone())),
                    _ => {}
                }
            }
            revision.spliced.push((id, layout::splices(project, id, &file.edits)));
        }
        revision
    }
}
