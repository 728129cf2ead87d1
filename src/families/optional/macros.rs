//! The project's macros that expand to a use of a feature.

use super::Features;
use super::optionals::OptionalFeature;
use crate::parse::{Kind, is_macro_case};
use crate::project::{Definition, Entity, Loc, Place};

const MAX_MACRO_DEPTH: usize = 12;

impl<'f> Features<'_, 'f> {
    pub(super) fn exposed_definitions(
        &self,
        optional: &OptionalFeature,
        name: &[u8],
        place: Place,
    ) -> (Vec<Definition>, bool) {
        let mut all = self.facts.definitions_at(name, place);
        all.retain(|found| !optional.library.contains(found.file));
        let is_any_hidden = all.iter().any(|&found| self.is_hidden(optional, self.facts.place_of(found)));
        all.retain(|&found| self.is_exposed(optional, self.facts.place_of(found)));
        (all, is_any_hidden)
    }

    /// Whether a macro of the project needs the feature; `None` if the name is no such macro here.
    pub(super) fn macro_leaks(
        &self,
        optional: &'f OptionalFeature,
        name: &[u8],
        place: Place,
        is_called: bool,
        depth: usize,
    ) -> Option<bool> {
        if self.facts.definitions(name).is_empty() {
            return None;
        }
        let (exposed, is_any_hidden) = self.exposed_definitions(optional, name, place);
        if exposed.is_empty() {
            let is_declared =
                || self.facts.globals_named(name).any(|found| self.is_exposed(optional, found.loc().place()));
            let has_twin = || {
                self.facts.definitions(name).iter().any(|&found| self.is_exposed(optional, self.facts.place_of(found)))
            };
            return (is_any_hidden && is_macro_case(name)).then(|| !is_declared() && !has_twin());
        }
        if !is_called
            && exposed.iter().all(|&found| self.facts.define(found).is_some_and(|define| define.parameters.is_some()))
        {
            return None;
        }
        let leaks = |&definition: &Definition| {
            self.caches.leaking_macros.get_once((definition, optional.index), || {
                self.leaks_in_macro(optional, definition, place, depth).next().is_some()
            })
        };
        Some(depth < MAX_MACRO_DEPTH && exposed.iter().any(leaks))
    }

    /// Whether a build without the feature has a declaration of this name, in any scope.
    pub(super) fn is_declared_without(&self, optional: &OptionalFeature, name: &[u8]) -> bool {
        let mut declarations = self.facts.globals_named(name).chain(self.facts.members_named(name));
        declarations.any(|found| self.is_exposed(optional, found.loc().place()))
    }

    /// Whether a macro of the same file names a local that the function around its call has only with the feature.
    pub(super) fn needs_hidden_local(&self, optional: &'f OptionalFeature, call: Loc<'f>) -> bool {
        let (file, suspects) = (call.source.file, self.suspects(optional));
        let (definitions, _) = self.exposed_definitions(optional, call.text(), call.place());
        let is_hidden = |name: &[u8]| {
            let body = self.sema.body_at(call);
            let locals = body.locals.iter().filter(|it| it.scope.contains(&call.at));
            let mut named = locals.map(|it| call.to(it.decl.name)).filter(|it| it.text() == name).peekable();
            named.peek().is_some() && named.all(|it| self.is_hidden(optional, it.place()))
        };
        let needs_one = |definition: Definition| {
            let Some(body) = self.facts.macro_body(file, definition.directive) else { return false };
            let mut words = body.code.all().map(|at| body.at(at)).filter(|&word| is_looked_up(word));
            words.any(|word| {
                suspects.is_local_in(word.text(), file)
                    && !self.facts.is_macro_parameter(word)
                    && self.sema.body(body, None).local(word.text(), word.at + 1).is_none()
                    && is_hidden(word.text())
                    && !self.is_declared_without(optional, word.text())
            })
        };
        self.sema.is_in_body(call) && definitions.into_iter().filter(|it| it.file == file).any(needs_one)
    }

    /// The words of a macro that leak where it is used at `place`.
    pub(super) fn leaks_in_macro(
        &self,
        optional: &'f OptionalFeature,
        definition: Definition,
        place: Place,
        depth: usize,
    ) -> impl Iterator<Item = Loc<'f>> {
        let body = self.facts.macro_body(definition.file, definition.directive);
        let parameters = self.facts.macro_parameters(definition);
        body.into_iter().flat_map(|body| body.code.all().map(|at| body.at(at))).filter(move |&loc| {
            let name = loc.text();
            let is_missing = || {
                let is_hidden = |found: Entity| {
                    self.facts.may_see(place.file, found.source.file) && self.is_hidden(optional, found.loc().place())
                };
                (self.feature(optional).symbols.matches(name)
                    || self.suspects(optional).has(name) && self.facts.globals_named(name).any(is_hidden))
                    && self.sema.body(loc.source, None).local(name, loc.at).is_none()
                    && !self.is_declared_without(optional, name)
                    && !self.is_made_by_project(optional, name)
            };
            is_looked_up(loc)
                && !parameters.contains(&name)
                && self
                    .macro_leaks(optional, name, place, matches!(loc.after(), Kind::LParen | Kind::End), depth + 1)
                    .unwrap_or_else(is_missing)
                && !self.facts.is_dropped_from(&|place| self.is_exposed(optional, place), loc, place, &[definition])
        })
    }
}

/// Whether a word of a macro is a name in its own right: no member, label or piece of another.
pub(super) fn is_looked_up(word: Loc) -> bool {
    word.kind().is_name()
        && !word.before().selects()
        && word.before() != Kind::Paste
        && word.before() != Kind::Jump
        && word.after() != Kind::Paste
}
