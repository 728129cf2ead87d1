//! Where the project's macros are called.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ByName, Definition, by_name};
use crate::parse::name_hash;
use crate::project::cache::Memo;
use crate::project::facts::{Facts, FileToken};
use crate::project::file::FileId;
use crate::project::files::Project;
use crate::project::loc::Loc;
use crate::project::source::Place;

/// A macro with thousands of calls shows what it does in the first few hundred.
const MAX_CALLS: usize = 256;

/// Through how many other macros a call is followed.
const MAX_WRAPPERS: usize = 4;

/// Searching the text for this many names costs about as much as a table of all calls.
const MAX_SEARCHES: usize = 24;

#[derive(Default)]
pub struct Calls {
    searches: AtomicUsize,
    in_files: OnceLock<ByName<FileToken>>,
    /// For a called macro and a defined one, the calls by the file whose definition they reach.
    by_definer: Memo<[u64; 2], Arc<FxHashMap<FileId, Vec<FileToken>>>>,
}

fn in_files(project: &Project) -> ByName<FileToken> {
    let found = project.map_files(|id, _| {
        let code = project.code(id);
        code.macro_calls.iter().map(move |&at| (code.text(at), (id, at)))
    });
    by_name(found.into_iter().flatten())
}

impl Facts<'_> {
    /// The calls in files that expand a macro, directly or through other macros.
    pub fn calls_of(&self, definition: Definition) -> Vec<Loc<'_>> {
        let mut names = vec![(self.macro_name(definition), 0)];
        let mut seen: FxHashSet<&[u8]> = FxHashSet::from_iter([names[0].0]);
        let mut calls = Vec::new();
        let mut next = 0;
        while let Some(&(name, depth)) = names.get(next).filter(|_| calls.len() < MAX_CALLS) {
            next += 1;
            calls.extend(self.calls_reaching(name, definition).into_iter().map(|(file, at)| self.source(file).at(at)));
            let outer = self.macros_spelling(name).into_iter().map(|outer| self.macro_name(outer));
            names.extend(
                outer.filter(|&outer| depth < MAX_WRAPPERS && seen.insert(outer)).map(|outer| (outer, depth + 1)),
            );
        }
        calls
    }

    /// The calls of `called` that reach this definition, and not another file's macro of the same name.
    fn calls_reaching(&self, called: &[u8], definition: Definition) -> Vec<FileToken> {
        let defined = self.macro_name(definition);
        let all = self.definitions(defined);
        if all.first().map(|first| first.file) == all.last().map(|last| last.file) {
            return self.direct_calls(called, MAX_CALLS);
        }
        let by_definer = self.calls.by_definer.get([called, defined].map(name_hash), || {
            let mut by_definer: FxHashMap<FileId, Vec<FileToken>> = FxHashMap::default();
            for calls in self.direct_calls(called, usize::MAX).chunk_by(|a, b| a.0 == b.0) {
                let user = calls[0].0;
                let mut definers: Vec<FileId> = match all.binary_search_by_key(&user, |found| found.file) {
                    Ok(_) => vec![user],
                    Err(_) => self
                        .definitions_at(defined, Place { file: user, offset: 0 })
                        .iter()
                        .map(|found| found.file)
                        .collect(),
                };
                definers.dedup();
                for definer in definers {
                    let known = by_definer.entry(definer).or_default();
                    known.extend(calls.iter().take(MAX_CALLS - known.len()));
                }
            }
            Arc::new(by_definer)
        });
        by_definer.get(&definition.file).cloned().unwrap_or_default()
    }

    /// The search and the table give the same calls. A run on a few files seldom asks enough to pay for the table.
    fn direct_calls(&self, name: &[u8], most: usize) -> Vec<FileToken> {
        let is_narrow = self.searched.is_some_and(|files| files.iter().nth(MAX_SEARCHES).is_none());
        if is_narrow && self.calls.searches.fetch_add(1, Ordering::Relaxed) < MAX_SEARCHES {
            let calls = self.search(name).filter(|call| call.is_macro());
            return calls.take(most).map(|call| (call.source.file, call.at)).collect();
        }
        let all = self.calls.in_files.get_or_init(|| in_files(self.project)).get(name);
        all.into_iter().flatten().take(most).copied().collect()
    }
}
