//! The declarations that the project's macros make in namespaces and in functions. `members` has those in classes.
//!
//! Expanding every call would take longer than all the rest, so a name leads to the few calls that could declare it.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::declarations::{declares_name, holder};
use crate::facts::{Analysis, Entity, Facts, FileId, Loc, Source};
use crate::scan::{Body, Decl, DeclKind, Kind, Tok, Traits};

/// How many calls are expanded for one name in one file.
const MAX_CALLS: usize = 64;
/// How many macros that spell a name, or that use one which does, are followed.
const MAX_MACROS: usize = 256;

/// How many definitions of one macro are tried for a local.
const MAX_ALTERNATIVES: usize = 8;

/// A call at namespace scope: its file, and its position among the declarations there.
type Call = (FileId, u32);

/// What macros declare under one name in any namespace.
#[derive(Default)]
pub struct Made<'f> {
    pub entities: Vec<Entity<'f>>,
    /// A call that could not be read may declare it too.
    pub is_open: bool,
}

impl Facts<'_> {
    /// The calls that have the name among their arguments, or whose macro spells it or pastes it together.
    fn calls_that_may_declare(&self, name: &[u8]) -> Arc<[Call]> {
        self.declaring_calls.get(name.into(), || {
            let mut calls: Vec<Call> = self.calls_with(name).chain(self.calls_spelling(name)).collect();
            calls.extend(self.calls_pasting(name));
            calls.sort();
            calls.dedup();
            calls.into()
        })
    }

    /// The calls that have a piece of the name as an argument, and the rest in their macro or as a second argument.
    fn calls_pasting(&self, name: &[u8]) -> Vec<Call> {
        let mut calls = Vec::new();
        for start in 0..name.len() {
            for end in (start + 1..=name.len()).filter(|&end| end - start < name.len()) {
                let given: FxHashSet<Call> = self.calls_with(&name[start..end]).collect();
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
    fn calls_spelling(&self, word: &[u8]) -> FxHashSet<Call> {
        let (mut names, mut seen) = (Vec::new(), FxHashSet::default());
        names.extend(self.macros_spelling_global(word).map(|it| self.macro_name(it)).filter(|&it| seen.insert(it)));
        for next in 0..MAX_MACROS {
            let Some(&name) = names.get(next) else { break };
            names.extend(self.macros_spelling_global(name).map(|it| self.macro_name(it)).filter(|&it| seen.insert(it)));
        }
        names.into_iter().flat_map(|name| self.calls_with(name)).collect()
    }
}

impl<'f> Analysis<'f> {
    /// What macros declare under this name in namespaces, as far as a file can see it.
    pub(in crate::facts) fn made_globals(&self, name: &'f [u8], file: FileId) -> Rc<Made<'f>> {
        self.made.get_once((name, file), || {
            let (expansions, is_open) = self.expansions_for(name, file);
            let mut made = Made { entities: Vec::new(), is_open };
            for (call, expansion) in expansions {
                let code = &*expansion.code;
                // The macro makes only the name, and the rest of the declaration is written out.
                if code.all().len() == 1 && code.text(1) == name && call.kind() != DeclKind::Enumerator {
                    made.is_open = true;
                }
                made.is_open |= code.decls.iter().any(|decl| is_unread_call_with(expansion, decl, name));
                let is_global = |decl: &&Decl| {
                    decl.is(Traits::FRIEND) || holder(code, decl).is_none_or(|outer| outer.kind == DeclKind::Namespace)
                };
                let named = code.decls_named(name, None).filter(|decl| declares_name(code, decl)).filter(is_global);
                made.entities.extend(named.map(|&decl| Entity { source: expansion, decl }));
            }
            self.keep_visible(file, &mut made.entities, |_| true, |entity| entity.source.file);
            Rc::new(made)
        })
    }

    /// The calls that could spell a word, each with its expansion, and whether the file includes one that is left out.
    pub(super) fn expansions_for(&self, word: &[u8], file: FileId) -> (Vec<(Entity<'f>, &'f Source)>, bool) {
        let all = self.calls_that_may_declare(word);
        if all.is_empty() {
            return (Vec::new(), false);
        }
        let included = self.included(file);
        // A header need not include what it uses, but of very many calls only the included ones are worth reading.
        let is_near = |call: &&Call| included.contains(call.0) || all.len() <= MAX_CALLS && self.may_see(file, call.0);
        let near: Vec<&Call> = all.iter().filter(is_near).collect();
        let (mut expansions, mut is_open) = (Vec::new(), near.len() > MAX_CALLS);
        for call in near.into_iter().take(MAX_CALLS).filter_map(|&(home, index)| self.indexed_entity(home, index)) {
            if self.is_in_class_or_function(call.source) {
                continue;
            }
            match self.expansion(call.loc()) {
                Some(expansion) => expansions.push((call, expansion)),
                None => is_open |= included.contains(call.source.file),
            }
        }
        (expansions, is_open)
    }

    fn is_in_class_or_function(&self, source: &Source) -> bool {
        let mut around = std::iter::successors(self.outer(source).and_then(Loc::declaration), Entity::parent);
        around.any(|outer| matches!(outer.kind(), DeclKind::Class | DeclKind::Function))
    }

    /// The local or the parameter that a macro has declared for a token: in a statement, a loop's head or a function's.
    pub(super) fn made_local(
        &self,
        here: Loc<'f>,
        name: &[u8],
        body: &Body,
        owner: Option<&Entity<'f>>,
    ) -> Option<Entity<'f>> {
        let code = here.code();
        if code.macro_calls.first().is_none_or(|&first| first > here.at) {
            return None;
        }
        let expansion_at = |at: Tok| {
            let call = here.to(at);
            let is_before = call.is_macro() && call.macro_call().end <= here.at;
            (is_before && self.may_declare(call, name)).then(|| self.expansion(call)).flatten()
        };
        let statements = body.unnamed(here.at).filter(|call| call.kind == DeclKind::MacroCall).map(|call| call.name);
        let loops = body.around(here.at).map(|(_, statement)| statement.tokens.start);
        // Any of a macro's definitions may be the one that declares it.
        let under_each_definition = |at: Tok| {
            let call = here.to(at);
            let others =
                expansion_at(at).map(|_| self.definitions_with(call.text(), call.place(), &[])).unwrap_or_default();
            let others = others
                .into_iter()
                .take(MAX_ALTERNATIVES)
                .filter_map(move |found| self.expansion_with(call, Some(found)));
            expansion_at(at).into_iter().chain(others)
        };
        let local = statements.chain(loops).flat_map(under_each_definition).find_map(|source| {
            let last = source.code.all().end - 1;
            self.body(source, None).local(name, last).map(|local| Entity { source, decl: local.decl })
        });
        local.or_else(|| {
            let function = &owner.filter(|owner| owner.kind() == DeclKind::Function)?.decl;
            let end = if function.body == 0 { function.end } else { function.body };
            let calls = &code.macro_calls[code.macro_calls.partition_point(|&call| call < function.first)..];
            calls.iter().take_while(|&&call| call < end).find_map(|&call| {
                let source = expansion_at(call)?;
                let made = &*source.code;
                let parameters: Vec<Decl> = if call > function.name && code.inside(function.parameters).contains(&call)
                {
                    made.parameters_in(made.all()).collect()
                } else {
                    let head = made.members(None).last()?;
                    let of_template = head.heads(made).flat_map(|less| made.template_parameters(less));
                    made.parameters(head.parameters).chain(of_template).collect()
                };
                parameters.into_iter().find(|decl| made.text(decl.name) == name).map(|decl| Entity { source, decl })
            })
        })
    }
}

/// Whether an expansion hands a name on to a macro from outside the project.
fn is_unread_call_with(source: &Source, decl: &Decl, name: &[u8]) -> bool {
    let code = &source.code;
    decl.kind == DeclKind::MacroCall
        && decl.tokens().any(|at| code.text(at) == name && code.kind(at + 1) != Kind::Scope)
}
