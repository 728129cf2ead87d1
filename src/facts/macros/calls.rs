//! Where the project's macros are called.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{ByName, Definition, by_name};
use crate::facts::{Facts, FileId, FileToken, Loc, Project};
use crate::scan::{Kind, words};

/// A macro with thousands of calls shows what it does in the first few hundred.
const MAX_CALLS: usize = 256;

/// Through how many other macros a call is followed.
const MAX_WRAPPERS: usize = 4;

/// Searching the text for this many names costs about as much as a table of all calls.
const MAX_SEARCHES: usize = 24;

#[derive(Default)]
pub(in crate::facts) struct Calls {
    searches: AtomicUsize,
    in_files: OnceLock<ByName<FileToken>>,
    /// For each macro, the definitions whose body names it.
    in_macros: OnceLock<ByName<Definition>>,
}

fn in_files(project: &Project) -> ByName<FileToken> {
    // The pool's threads need it, and must not be the first to ask.
    project.shapes();
    let found = project.par_files().flat_map_iter(|(id, _)| {
        let code = project.code(id);
        code.macro_calls.iter().map(move |&at| (code.text(at), (id, at)))
    });
    by_name(found.collect::<Vec<_>>())
}

fn in_macros(project: &Project) -> ByName<Definition> {
    let shapes = project.shapes();
    let found = project.par_files().flat_map_iter(|(id, file)| {
        let defines = file.outline.live().filter_map(|(index, line)| Some((index, line.define(&file.bytes)?)));
        defines.flat_map(move |(directive, define)| {
            (words(&file.bytes, define.body).into_iter())
                .filter(move |word| word.kind == Kind::Ident && shapes.expands(&word.text, id.index()))
                .map(move |word| (word.span.of(&file.bytes), Definition { file: id, directive }))
        })
    });
    by_name(found.collect::<Vec<_>>())
}

impl Facts<'_> {
    /// The calls in files that expand a macro, directly or through other macros.
    pub fn calls_of(&self, definition: Definition) -> Vec<Loc<'_>> {
        let wrappers = self.calls.in_macros.get_or_init(|| in_macros(self.project));
        let mut names = vec![(self.macro_name(definition), 0)];
        let mut seen: FxHashSet<&[u8]> = FxHashSet::from_iter([names[0].0]);
        let rivals = self.definitions(names[0].0);
        let is_meant = |user: FileId| !rivals.iter().any(|rival| self.prefers_twin(user, definition.file, rival.file));
        let mut calls = Vec::new();
        let mut next = 0;
        while let Some(&(name, depth)) = names.get(next).filter(|_| calls.len() < MAX_CALLS) {
            next += 1;
            calls.extend(self.direct_calls(name, is_meant));
            let outer = wrappers.get(name).into_iter().flatten().map(|&outer| self.macro_name(outer));
            names.extend(
                outer.filter(|&outer| depth < MAX_WRAPPERS && seen.insert(outer)).map(|outer| (outer, depth + 1)),
            );
        }
        calls
    }

    fn direct_calls(&self, name: &[u8], is_meant: impl Fn(FileId) -> bool) -> Vec<Loc<'_>> {
        let is_narrow = self.searched.is_some_and(|files| files.iter().nth(MAX_SEARCHES).is_none());
        if is_narrow && self.calls.searches.fetch_add(1, Ordering::Relaxed) < MAX_SEARCHES {
            return self
                .search(name)
                .filter(|call| call.is_macro() && is_meant(call.source.file))
                .take(MAX_CALLS)
                .collect();
        }
        let all = self.calls.in_files.get_or_init(|| in_files(self.project)).get(name).map_or(&[][..], Vec::as_slice);
        let by_file = all.chunk_by(|a, b| a.0 == b.0).filter(|calls| is_meant(calls[0].0));
        by_file.flatten().take(MAX_CALLS).map(|&(file, at)| self.source(file).at(at)).collect()
    }
}
