//! The next state of a project, after a round of edits.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashMap;

use super::file::{File, FileId, Role};
use super::files::Project;
use super::tables::DeclarationTables;
use crate::parallel;
use crate::parse::Directive;
use crate::store::{FileChange, Version};
use crate::text::Span;

/// Replaces a span; an empty span inserts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Splice {
    pub span: Span,
    pub text: Vec<u8>,
}

/// What one round does to the files.
#[derive(Clone, Debug, Default)]
pub struct Revision {
    /// Each file's splices are in order and do not overlap.
    pub spliced: Vec<(FileId, Vec<Splice>)>,
    pub renamed: Vec<(FileId, PathBuf)>,
    pub created: Vec<(PathBuf, Vec<u8>)>,
}

pub fn spliced(text: &[u8], splices: &[Splice]) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len() + 64);
    let mut done = 0;
    for splice in splices {
        result.extend(&text[done..splice.span.start]);
        result.extend(&splice.text);
        done = splice.span.end;
    }
    result.extend(&text[done..]);
    result
}

impl Project {
    pub fn revised(&self, revision: &Revision) -> Self {
        let mut next = self.clone();
        let renew = |file: &File, path: &Path, bytes: Arc<Vec<u8>>| {
            Arc::new(File::new(path.to_owned(), Role::of(path).unwrap_or(file.role), bytes, file.foreign))
        };
        let splices: FxHashMap<FileId, &[Splice]> =
            revision.spliced.iter().map(|(id, splices)| (*id, &splices[..])).collect();
        for (id, splices) in &revision.spliced {
            let file = self.file(*id);
            next.files[id.index()] = renew(file, &file.path, Arc::new(spliced(&file.bytes, splices)));
        }
        for error in &mut next.hints.errors {
            let Some(splices) = splices.get(&error.file) else { continue };
            error.span = moved(error.span, splices);
            error.points.iter_mut().for_each(|point| *point = moved(Span::at(*point), splices).start);
        }
        for (id, path) in &revision.renamed {
            next.files[id.index()] = renew(next.file(*id), path, next.file(*id).bytes.clone());
            next.hints.commands.remove(id);
        }
        for (path, bytes) in &revision.created {
            let role = Role::of(path).unwrap_or(Role::Header);
            next.files.push(Arc::new(File::new(path.clone(), role, Arc::new(bytes.clone()), false)));
        }
        next.drop_outdated(self);
        next
    }

    /// Drops the tables and the tokens that differ from those of the state that this one was made from.
    fn drop_outdated(&mut self, earlier: &Project) {
        let is_changed =
            |id: &FileId| earlier.files.get(id.index()).is_none_or(|old| !Arc::ptr_eq(old, &self.files[id.index()]));
        let changed: Vec<FileId> = self.files().map(|(id, _)| id).filter(is_changed).collect();
        let keeps_directives =
            |&id: &FileId| earlier.files.get(id.index()).is_some_and(|old| has_same_directives(old, self.file(id)));
        if changed.iter().all(keeps_directives) {
            let is_indexed = self.by_declarations.symbols.get().is_some();
            let keeps_declarations = |&id: &FileId| earlier.digest(id, false) == self.digest(id, true);
            if !is_indexed || parallel::map(&changed, keeps_declarations).contains(&false) {
                self.by_declarations = DeclarationTables::new(self.files.len());
            }
            return;
        }
        self.forget_tables();
        // A macro that has changed its shape changes the tokens of the files that spell it.
        let reshaped = AhoCorasick::new(self.shapes().differences(earlier.shapes()));
        let is_stale = |file: &File| !reshaped.as_ref().is_ok_and(|names| !names.is_match(&file.bytes[..]));
        self.files =
            parallel::map(&self.files, |file| if is_stale(file) { Arc::new(file.renewed()) } else { file.clone() });
    }

    /// How this project differs from an earlier state of itself, in the order of the paths.
    pub fn changes_since(&self, earlier: &Project) -> Vec<FileChange> {
        let version = |file: &Arc<File>| Version { path: file.path.clone(), bytes: file.bytes.clone() };
        let mut changes: Vec<FileChange> = (self.files.iter().enumerate())
            .map(|(index, file)| FileChange { before: earlier.files.get(index).map(version), after: version(file) })
            .filter(|change| change.before.as_ref() != Some(&change.after))
            .collect();
        changes.sort_by(|a, b| a.after.path.as_os_str().cmp(b.after.path.as_os_str()));
        changes
    }
}

fn has_same_directives(old: &File, new: &File) -> bool {
    let spelled = |file: &File| -> Vec<Vec<u8>> {
        file.outline.directives.iter().map(|line: &Directive| line.span.of(&file.bytes).to_vec()).collect()
    };
    let guards = |file: &File| file.outline.branches.iter().filter(|branch| branch.include_guard).count();
    old.path == new.path && old.role.is_code() && spelled(old) == spelled(new) && guards(old) == guards(new)
}

/// Where a span lies after splices. It grows to hold what is put at either end of it.
fn moved(span: Span, splices: &[Splice]) -> Span {
    let shift = |offset: usize, passed: &dyn Fn(Span) -> bool| {
        let earlier = splices.iter().take_while(|splice| passed(splice.span));
        earlier.fold(offset, |shifted, splice| {
            shifted + splice.text.len() - (splice.span.end.min(offset) - splice.span.start)
        })
    };
    Span::new(shift(span.start, &|edit| edit.start < span.start), shift(span.end, &|edit| edit.start < span.end))
}
