//! What a build without the feature has, but not where it is used: a header that the file then does not include, or a
//! function that is declared and not defined.

use std::sync::Arc;

use bstr::ByteSlice;

use super::Features;
use super::optionals::OptionalFeature;
use crate::parse::{DeclKind, Kind, StatementKind, Traits};
use crate::project::{Edge, Entity, FileId, FileSet, Loc, Role};

/// How many of the sources that include a header are looked at.
const MAX_SOURCES: usize = 8;

impl<'f> Features<'_, 'f> {
    pub(super) fn guarded_headers(&self, optional: &'f OptionalFeature) -> &'f FileSet {
        optional.guarded_headers.get_or_init(|| {
            let files = self
                .facts
                .project
                .files()
                .map(|(id, _)| id)
                .filter(|&id| optional.world.reach(id).meets(&optional.off));
            let edges = files.flat_map(|id| self.facts.graph().from(id));
            edges.filter(|edge| self.is_hidden(optional, self.facts.include_place(edge))).map(|edge| edge.to).collect()
        })
    }

    /// Whether some source that compiles `user` without the feature includes a header only with it.
    pub(super) fn is_included_only_with(&self, optional: &'f OptionalFeature, user: FileId, header: FileId) -> bool {
        let (graph, present) = (self.facts.graph(), self.present(optional));
        let is_taken = |edge: &Edge| self.is_exposed(optional, self.facts.include_place(edge));
        let lacks_it = |source: FileId| {
            let without = || present.included_without.get(source, || Arc::new(graph.closure([source], is_taken)));
            self.facts.included(source).contains(header) && !without().contains(header)
        };
        let first_sources = || {
            let readers = graph.includers([user], is_taken);
            let sources = readers
                .iter()
                .filter(|&id| graph.to(id).is_empty() && matches!(self.facts.file(id).role, Role::Source(_)));
            sources.take(MAX_SOURCES).collect()
        };
        self.guarded_headers(optional).contains(header)
            && !optional.library.contains(header)
            && !self.facts.file(header).foreign
            && present.first_sources.get(user, first_sources).iter().copied().any(lacks_it)
    }

    /// Whether the linker would miss a function that a source calls, since an `#if` hides each of its definitions.
    pub(super) fn is_defined_only_with(
        &self,
        optional: &OptionalFeature,
        function: &Entity<'f>,
        call: Loc<'f>,
    ) -> bool {
        let sema = self.sema;
        // An inline function is compiled only if it is used.
        let is_used =
            |caller: &Entity<'f>| caller.code().plain_uses(caller.name(), caller.code().all()).nth(1).is_some();
        let is_linked = |caller: Entity<'f>| {
            !sema.is_templated(&caller)
                && (!sema.is_inline(&caller) || caller.outer_class().is_none() && is_used(&caller))
        };
        if function.kind() != DeclKind::Function
            || function.decl.is(Traits::VIRTUAL)
            || call.after() != Kind::LParen
            || !matches!(self.facts.file(call.source.file).role, Role::Source(_))
            || !sema.is_in_body(call)
            || !call.declaration().is_some_and(is_linked)
        {
            return false;
        }
        let is_under_guard = |it: &Entity<'f>| {
            optional.world.reach(it.source.file).meets(&optional.off) && self.is_wholly_hidden(optional, it)
        };
        // Any namesake may be the other definition, however it spells its parameters.
        let are_all_guarded = self.present(optional).defined_only_with.get_by(function.name(), || {
            let mut definitions = self.facts.declarations_named(function.name());
            definitions.retain(|it| it.kind() == DeclKind::Function && it.decl.has_body());
            !definitions.is_empty() && definitions.iter().all(is_under_guard)
        });
        // The compiler drops a branch whose test is a constant.
        let may_be_dropped = || {
            let body = sema.body_at(call);
            let tests = body
                .around(call.at)
                .filter(|(_, it)| it.kind != StatementKind::Block && it.kind != StatementKind::Loop);
            let mut before =
                tests.flat_map(|(_, it)| it.tokens.start..call.at.min(call.code().skip(it.tokens.start + 1)));
            let is_constant = |it: &Entity| {
                it.kind() == DeclKind::Enumerator || it.kind() == DeclKind::Variable && it.decl.is(Traits::CONSTANT)
            };
            before.any(|at| {
                let word = call.to(at);
                let is_first = matches!(word.before(), Kind::LParen | Kind::AmpAmp) || word.code().text(at - 1) == b"!";
                let is_fixed = || {
                    word.kind().is_literal() || word.kind().is_name() && sema.referents(word).iter().any(is_constant)
                };
                word.is_macro() || word.kind() == Kind::Constexpr || is_first && is_fixed()
            })
        };
        // So it does a call after a failure that only the build without the feature has.
        let may_have_failed = || {
            let is_only_without = |at| !optional.world.compiling(self.facts, call.to(at).place()).meets(&optional.on);
            let is_failure = |at| {
                let word = call.code().text(at).to_ascii_lowercase();
                ["throw", "abort", "exit", "error", "fatal"].iter().any(|sign| word.contains_str(sign))
            };
            let mut earlier = call.declaration().map_or(0..0, |caller| caller.decl.body..call.at);
            earlier.any(|at| call.code().kind(at) != Kind::String && is_only_without(at) && is_failure(at))
        };
        are_all_guarded
            && !may_have_failed()
            && !self.facts.is_spelled_by_macro(function.name())
            && self
                .facts
                .occurrences(function.name())
                .all(|it| sema.is_in_body(it) || it.macros_around().next().is_none())
            && !may_be_dropped()
    }
}
