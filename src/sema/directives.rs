//! The using-directives and `using enum` declarations that are in force at a place.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::Sema;
use super::lookup::Binding;
use crate::parse::{Code, DeclKind, Kind};
use crate::project::{Entity, FileId, Loc, Source, USING_DIRECTIVE, enclosing_namespaces};
use crate::text::Span;

/// Where it is in force, and its namespace.
pub type UsingDirective = (Span, Vec<u8>);

impl<'f> Sema<'f> {
    /// The whole paths that the directives of its own file name at a place, also in a macro that is defined there.
    pub fn used_namespaces(&self, name: Loc) -> Vec<Vec<u8>> {
        let place = name.place();
        let code: &Code = &self.facts.source(place.file).code;
        let find = || {
            let directives =
                code.all().filter(|&at| code.kind(at) == Kind::Using && code.kind(at + 1) == Kind::Namespace);
            let scoped = directives.filter_map(|at| {
                let block = code.enclosing(at, 1).and_then(|open| code.partner(open));
                let scope = code.span_of(at..block.unwrap_or(code.all().end));
                Some((scope, code.spell_name(at + 2, code.name_from(at + 2)?.1)))
            });
            scoped.collect()
        };
        let all = self.caches.using_directives.get(place.file, find);
        let in_force = all.iter().filter(|(scope, _)| scope.contains(place.offset));
        in_force.map(|(_, namespace)| namespace.clone()).collect()
    }

    /// What the directives in force bring in for the name at `loc`.
    pub fn through_directives(&self, loc: Loc<'f>, namespace: &[u8]) -> Binding<'f> {
        let is_used = |path: &[u8]| self.is_brought_in(loc, namespace, path);
        let mut verdicts: FxHashMap<&[u8], bool> = FxHashMap::default();
        Binding::of(self.visible(loc.text(), loc.source.file, |found| {
            *verdicts.entry(found.namespace()).or_insert_with(|| is_used(found.namespace()))
        }))
    }

    /// Whether a directive for the namespace at `path` is in force at `loc`, which lies in `namespace`.
    pub fn is_brought_in(&self, loc: Loc<'f>, namespace: &[u8], path: &[u8]) -> bool {
        !path.is_empty() && self.uses_namespace(loc, namespace, path.rsplit_str("::").next().unwrap_or(path))
    }

    /// Whether a `using namespace` that ends in this name is in force at `loc`.
    pub fn is_using_namespace(&self, loc: Loc<'f>, last_part: &[u8]) -> bool {
        self.uses_namespace(loc, &self.scopes(loc).namespace, last_part)
    }

    /// Whether a `using enum` brings in an enumerator with the name at `loc`.
    pub fn is_used_enumerator(&self, loc: Loc<'f>) -> bool {
        self.enumerations_with(loc.text()).into_iter().any(|name| {
            let scopes = self.scopes(loc);
            let local = |loc: Loc<'f>| self.body_at(loc).local(name, loc.at).map(|local| loc.with(local.decl));
            let members = self.classes_around(loc).into_iter().flat_map(|class| self.own_member(&class, name).entities);
            let globals = enclosing_namespaces(&scopes.namespace)
                .flat_map(|path| self.in_namespace(path, name, loc.source.file).entities);
            self.outward(loc).filter_map(local).chain(members).chain(globals).any(|found| {
                found.kind() == DeclKind::Using && found.code().kind(found.decl.specifiers + 1) == Kind::Enum
            })
        })
    }

    fn uses_namespace(&self, loc: Loc<'f>, namespace: &[u8], last_part: &[u8]) -> bool {
        let is_named = |directive: &Entity| directive.name() == last_part;
        self.local_directives(loc).iter().any(is_named)
            || self
                .facts
                .directives_naming(last_part)
                .any(|it| self.is_directive_in_force(loc, namespace, it.file, it.namespace()))
            || self.made_directives(loc, namespace).iter().any(is_named)
    }

    /// All using-directives that are in force at `loc`.
    pub fn directives_at(&self, loc: Loc<'f>) -> Vec<Entity<'f>> {
        let namespace = &self.scopes(loc).namespace;
        let written = self
            .facts
            .directives_naming(b"")
            .filter(|it| self.is_directive_in_force(loc, namespace, it.file, it.namespace()));
        let written = written.filter_map(|it| self.facts.indexed_entity(it.file, it.position()));
        written.chain(self.local_directives(loc)).chain(self.made_directives(loc, namespace)).collect()
    }

    /// For a directive that stands in the namespace `home` of a file.
    fn is_directive_in_force(&self, loc: Loc<'f>, namespace: &[u8], file: FileId, home: &[u8]) -> bool {
        enclosing_namespaces(namespace).any(|path| path == home)
            && (self.facts.included(loc.source.file).contains(file)
                || !home.is_empty() && self.facts.may_see(loc.source.file, file))
    }

    /// Those in the blocks around a token, also from macros.
    fn local_directives(&self, loc: Loc<'f>) -> Vec<Entity<'f>> {
        let mut found = Vec::new();
        for loc in self.outward(loc) {
            for &decl in self.body_at(loc).unnamed(loc.at) {
                let call = loc.to(decl.name);
                if decl.kind == DeclKind::UsingNamespace {
                    found.push(loc.with(decl));
                } else if self.facts.may_spell(call, b"namespace") {
                    found.extend(self.facts.expansion(call).into_iter().flat_map(directives_in));
                }
            }
        }
        found
    }

    /// Those that macros make in namespaces.
    fn made_directives(&self, loc: Loc<'f>, namespace: &[u8]) -> Vec<Entity<'f>> {
        let all = self.caches.made_directives.get(loc.source.file, || {
            let (expansions, _) = self.expansions_for(USING_DIRECTIVE, loc.source.file);
            expansions.into_iter().flat_map(|(_, expansion)| directives_in(expansion)).collect()
        });
        all.iter()
            .filter(|it| self.is_directive_in_force(loc, namespace, it.source.file, it.namespace()))
            .copied()
            .collect()
    }
}

fn directives_in(source: &Source) -> impl Iterator<Item = Entity<'_>> {
    source
        .code
        .decls
        .iter()
        .filter(|decl| decl.kind == DeclKind::UsingNamespace)
        .map(move |&decl| Entity { source, decl })
}
