//! The using-directives and `using enum` declarations that are in force at a place.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::Binding;
use super::declarations::enclosing_namespaces;
use crate::facts::{Analysis, Loc};
use crate::scan::{Code, DeclKind, Kind};
use crate::text::Span;

/// Where it is in force, and its namespace.
pub type UsingDirective = (Span, Vec<u8>);

impl<'f> Analysis<'f> {
    /// The whole paths that the directives of its own file name at a place, also in a macro that is defined there.
    pub(in crate::facts) fn used_namespaces(&self, name: Loc) -> Vec<Vec<u8>> {
        let place = name.place();
        let code: &Code = &self.source(place.file).code;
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
        let all = self.using_directives.get(place.file, find);
        let in_force = all.iter().filter(|(scope, _)| scope.contains(place.offset));
        in_force.map(|(_, namespace)| namespace.clone()).collect()
    }

    /// What the directives in force bring in for the name at `loc`.
    pub(super) fn through_directives(&self, loc: Loc<'f>, namespace: &[u8]) -> Binding<'f> {
        let is_used = |path: &[u8]| {
            !path.is_empty() && self.uses_namespace(loc, namespace, path.rsplit_str("::").next().unwrap_or(path))
        };
        let mut verdicts: FxHashMap<&[u8], bool> = FxHashMap::default();
        Binding::of(self.visible(loc.text(), loc.source.file, |found| {
            *verdicts.entry(found.namespace()).or_insert_with(|| is_used(found.namespace()))
        }))
    }

    /// Whether a `using namespace` that ends in this name is in force at `loc`.
    pub fn is_using_namespace(&self, loc: Loc<'f>, last_part: &[u8]) -> bool {
        self.uses_namespace(loc, &self.scopes(loc).namespace, last_part)
    }

    /// Whether a `using enum` brings in an enumerator with the name at `loc`.
    pub fn is_used_enumerator(&self, loc: Loc<'f>) -> bool {
        let enumerators = self.members_named(loc.text()).filter(|member| member.kind() == DeclKind::Enumerator);
        enumerators.filter_map(|enumerator| enumerator.parent()).any(|enumeration| {
            let (name, scopes) = (enumeration.name(), self.scopes(loc));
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
        let in_body = self.outward(loc).any(|loc| {
            let body = self.body_at(loc);
            body.unnamed(loc.at)
                .any(|decl| decl.kind == DeclKind::UsingNamespace && loc.code().text(decl.name) == last_part)
        });
        let file = loc.source.file;
        in_body
            || self.directives_naming(last_part).any(|directive| {
                enclosing_namespaces(namespace).any(|path| path == directive.namespace())
                    && (self.included(file).contains(directive.file)
                        || !directive.namespace().is_empty() && self.may_see(file, directive.file))
            })
    }
}
