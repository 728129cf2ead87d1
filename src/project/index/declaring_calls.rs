//! The macro calls at namespace scope that could declare a name.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::project::facts::Facts;
use crate::project::file::FileId;

/// How many macros that spell a name, or that use one which does, are followed.
const MAX_MACROS: usize = 256;

/// A call at namespace scope: its file, and its position among the declarations there.
pub type DeclaringCall = (FileId, u32);

impl Facts<'_> {
    /// The calls that have the name among their arguments, or whose macro spells it or pastes it together.
    pub fn calls_that_may_declare(&self, name: &[u8]) -> Arc<[DeclaringCall]> {
        self.project.by_declarations.declaring_calls.get(name.into(), || {
            let mut calls: Vec<DeclaringCall> = self.calls_with(name).chain(self.calls_spelling(name)).collect();
            calls.extend(self.calls_pasting(name));
            calls.sort();
            calls.dedup();
            calls.into()
        })
    }

    /// The calls that have a piece of the name as an argument, and the rest in their macro or as a second argument.
    fn calls_pasting(&self, name: &[u8]) -> Vec<DeclaringCall> {
        let mut calls = Vec::new();
        for start in 0..name.len() {
            for end in (start + 1..=name.len()).filter(|&end| end - start < name.len()) {
                let given: FxHashSet<DeclaringCall> = self.calls_with(&name[start..end]).collect();
                if given.is_empty() {
                    continue;
                }
                let rest = if start > 0 { &name[..start] } else { &name[end..] };
                let as_argument = if start == 0 { rest.strip_prefix(b"_").unwrap_or(rest) } else { b"" };
                let with_rest = self.calls_spelling(rest).into_iter().chain(self.calls_with(as_argument));
                calls.extend(with_rest.filter(|call| given.contains(call)));
            }
        }
        calls
    }

    /// The calls of the macros that spell a word, themselves or through others.
    fn calls_spelling(&self, word: &[u8]) -> FxHashSet<DeclaringCall> {
        let (mut names, mut seen) = (Vec::new(), FxHashSet::default());
        names.extend(self.macros_spelling_global(word).map(|it| self.macro_name(it)).filter(|&it| seen.insert(it)));
        for next in 0..MAX_MACROS {
            let Some(&name) = names.get(next) else { break };
            names.extend(self.macros_spelling_global(name).map(|it| self.macro_name(it)).filter(|&it| seen.insert(it)));
        }
        names.into_iter().flat_map(|name| self.calls_with(name)).collect()
    }
}
