//! The declarations that the project's macros make in namespaces and in functions. `members` has those in classes.
//!
//! Expanding every call would take longer than all the rest, so a name leads to the few calls that could declare it.

use std::rc::Rc;

use super::Sema;
use crate::parse::{Body, Decl, DeclKind, Kind, Tok, Traits};
use crate::project::{DeclaringCall, Entity, FileId, Loc, Place, Source, declares_name, holder};

/// How many calls are expanded for one name in one file.
const MAX_CALLS: usize = 64;
/// How many definitions of one macro are tried for a local.
const MAX_ALTERNATIVES: usize = 8;

/// What macros declare under one name in any namespace.
#[derive(Default)]
pub struct Made<'f> {
    pub entities: Vec<Entity<'f>>,
    /// A call that could not be read may declare it too.
    pub is_open: bool,
}

impl<'f> Sema<'f> {
    /// What macros declare under this name in namespaces, as far as a file can see it.
    pub fn made_globals(&self, name: &'f [u8], file: FileId) -> Rc<Made<'f>> {
        self.caches.made.get_once((name, file), || {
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
            self.facts.keep_visible(file, &mut made.entities, |_| true, |entity| entity.source.file);
            Rc::new(made)
        })
    }

    /// Whether a macro may make a twin of a declaration, or of its class, in a build that reads only some places.
    pub fn may_have_made_twin(&self, entity: &Entity<'f>, file: FileId, is_read: impl Fn(Place) -> bool) -> bool {
        let mut around = std::iter::successors(Some(*entity), Entity::parent);
        around.any(|outer| {
            let made = (outer.kind() != DeclKind::Namespace).then(|| self.made_globals(outer.name(), file));
            made.is_some_and(|made| {
                made.is_open
                    || made.entities.iter().filter_map(|it| self.outer(it.source)).any(|it| is_read(it.place()))
            })
        })
    }

    /// The calls that could spell a word, each with its expansion, and whether the file includes one that is left out.
    pub fn expansions_for(&self, word: &[u8], file: FileId) -> (Vec<(Entity<'f>, &'f Source)>, bool) {
        let all = self.facts.calls_that_may_declare(word);
        if all.is_empty() {
            return (Vec::new(), false);
        }
        let included = self.facts.included(file);
        // A header need not include what it uses, but of very many calls only the included ones are worth reading.
        let is_near = |call: &&DeclaringCall| {
            included.contains(call.0) || all.len() <= MAX_CALLS && self.facts.may_see(file, call.0)
        };
        let near: Vec<&DeclaringCall> = all.iter().filter(is_near).collect();
        let (mut expansions, mut is_open) = (Vec::new(), near.len() > MAX_CALLS);
        for call in near.into_iter().take(MAX_CALLS).filter_map(|&(home, index)| self.facts.indexed_entity(home, index))
        {
            if self.is_in_class_or_function(call.source) {
                continue;
            }
            match self.facts.expansion(call.loc()) {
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
    pub fn made_local(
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
            (is_before && self.facts.may_declare(call, name)).then(|| self.facts.expansion(call)).flatten()
        };
        let statements = body.unnamed(here.at).filter(|call| call.kind == DeclKind::MacroCall).map(|call| call.name);
        let loops = body.around(here.at).map(|(_, statement)| statement.tokens.start);
        // Any of a macro's definitions may be the one that declares it.
        let under_each_definition = |at: Tok| {
            let call = here.to(at);
            let others = expansion_at(at)
                .map(|_| self.facts.definitions_with(call.text(), call.place(), &[]))
                .unwrap_or_default();
            let others = others
                .into_iter()
                .take(MAX_ALTERNATIVES)
                .filter_map(move |found| self.facts.expansion_with(call, Some(found)));
            expansion_at(at).into_iter().chain(others)
        };
        let local = statements.chain(loops).flat_map(under_each_definition).find_map(|source| {
            let last = source.code.all().end - 1;
            self.body(source, None).local(name, last).map(|local| Entity { source, decl: local.decl })
        });
        local.or_else(|| {
            let function = &owner.filter(|owner| owner.kind() == DeclKind::Function)?.decl;
            let end = function.body().unwrap_or(function.end);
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
