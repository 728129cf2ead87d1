//! Leaks: uses of a feature in code that is compiled without it.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Optional;
use crate::facts::conditions::{Set, macros_in};
use crate::facts::{Analysis, Answer, Definition, Entity, Facts, FileId, Loc, Place, Role, Site, SiteKind};
use crate::scan::{DeclKind, Kind, Toks};

const MAX_MACRO_DEPTH: usize = 12;

#[derive(Clone, Copy)]
pub struct Leak<'f> {
    pub optional: &'f Optional,
    /// It names the library itself, not something of the project's that needs it.
    pub is_direct: bool,
}

/// The names of project declarations and macros that some build has and the one without the feature lacks.
pub(super) struct Hidden(FxHashSet<Box<[u8]>>);

impl<'f> Facts<'f> {
    /// Whether a build without the feature compiles a place.
    pub fn is_exposed(&self, optional: &Optional, place: Place) -> bool {
        optional.world.compiling(self, place).meets(&optional.off) && !self.is_documentation(place)
    }

    /// Whether only builds with the feature do.
    fn is_hidden(&self, optional: &Optional, place: Place) -> bool {
        let compiling = optional.world.compiling(self, place);
        !compiling.is_empty() && !compiling.meets(&optional.off)
    }

    fn hidden_names(&'f self, optional: &'f Optional) -> &'f Hidden {
        optional.hidden.get_or_init(|| {
            let mut names = FxHashSet::default();
            for (id, file) in self.project.files().filter(|(id, _)| !optional.world.reach(*id).is_empty()) {
                let is_hidden = |offset| self.is_hidden(optional, Place { file: id, offset });
                let starts =
                    file.outline.branches.iter().map(|branch| file.outline.directives[branch.opener].span.start);
                if std::iter::once(0).chain(starts).any(is_hidden) {
                    let code = self.project.code(id);
                    let declared = code
                        .decls
                        .iter()
                        .filter(|decl| decl.name != 0 && decl.kind != DeclKind::Namespace)
                        .map(|decl| code.span(decl.name));
                    let defined = file.outline.live().filter_map(|(_, line)| Some(line.define(&file.bytes)?.name));
                    names.extend(
                        declared
                            .chain(defined)
                            .filter(|name| is_hidden(name.start))
                            .map(|name| name.of(&file.bytes).into()),
                    );
                }
            }
            // A function that has a library type in its signature cannot exist without the library either.
            for (id, _) in self.project.files().filter(|(id, _)| optional.world.reach(*id).meets(&optional.off)) {
                let (code, symbols) = (self.project.code(id), &self.feature(optional).symbols);
                let functions = code.decls.iter().filter(|decl| decl.kind == DeclKind::Function && decl.body != 0);
                let is_bound = |decl: &&crate::scan::Decl| {
                    (decl.first..decl.body).any(|at| at != decl.name && symbols.matches(code.text(at)))
                };
                names.extend(functions.filter(is_bound).map(|decl| code.text(decl.name).into()));
            }
            Hidden(names)
        })
    }

    /// Whether a file gets what another declares, wherever it is compiled without the feature.
    pub fn always_sees(&self, optional: &Optional, file: FileId, other: FileId) -> bool {
        let is_exposed = |id: FileId| optional.world.reach(id).meets(&optional.off);
        self.included(file).contains(other)
            || (self.graph().includers([file], |edge| is_exposed(edge.from)).iter())
                .filter(|&root| self.graph().to(root).is_empty())
                .all(|root| self.included(root).contains(other))
    }
}

impl<'f> Analysis<'f> {
    /// Whether a name or an include exists in every build that compiles it.
    pub fn is_available(&self, site: &Site<'f>) -> Answer {
        match self.leak(site) {
            Some(leak)
                if leak.optional.world.compiling(self, site.place()).and(&leak.optional.off) == Set::TooLarge =>
            {
                Answer::Unknown
            }
            leak => leak.is_none().into(),
        }
    }

    pub fn leak(&self, site: &Site<'f>) -> Option<Leak<'f>> {
        self.optionals().iter().find_map(|optional| match site.kind {
            SiteKind::Directive(index) => {
                let leaks = self.is_include_of(optional, site.file(), index) && self.is_exposed(optional, site.place());
                leaks.then_some(Leak { optional, is_direct: true })
            }
            SiteKind::Tokens if site.source.is_file() => self.leak_at(optional, site.name()?),
            _ => None,
        })
    }

    /// The tokens of a file that leak a feature.
    pub fn leaks_of(&self, optional: &'f Optional, file: FileId) -> Rc<[Loc<'f>]> {
        let source = self.source(file);
        self.leaks.get((file, optional.index), || {
            self.leaks_in(optional, source.at(0), source.code.all()).map(|(loc, _)| loc).collect()
        })
    }

    /// The leaks of one feature among some tokens of a file.
    pub fn leaks_in(
        &self,
        optional: &'f Optional,
        from: Loc<'f>,
        tokens: Toks,
    ) -> impl Iterator<Item = (Loc<'f>, Leak<'f>)> {
        tokens.map(move |at| from.to(at)).filter_map(move |loc| Some((loc, self.leak_at(optional, loc)?)))
    }

    pub fn leak_at(&self, optional: &'f Optional, loc: Loc<'f>) -> Option<Leak<'f>> {
        if !loc.kind().is_name() {
            return None;
        }
        let is_symbol = self.feature(optional).symbols.matches(loc.text());
        let is_candidate = is_symbol || loc.is_macro() || self.hidden_names(optional).0.contains(loc.text());
        if !is_candidate
            || !self.is_exposed(optional, loc.place())
            || self.is_dropped(&|place| self.is_exposed(optional, place), loc)
        {
            return None;
        }
        let is_direct = match self.macro_leaks(optional, loc.text(), loc.place(), loc.after() == Kind::LParen, 0) {
            Some(leaks) => leaks.then_some(false)?,
            None if self.is_declaration_of(loc) => return None,
            None if is_symbol && self.is_library_symbol(optional, loc) => true,
            None => self.names_hidden(optional, loc).then_some(false)?,
        };
        (is_direct || !self.is_presumed_to_need(optional, loc)).then_some(Leak { optional, is_direct })
    }

    /// A source that never tests an inferred condition may well be left out by the build.
    fn is_presumed_to_need(&self, optional: &Optional, loc: Loc<'f>) -> bool {
        let file = loc.source.file;
        let hints = &self.project.hints;
        optional.origin.is_some()
            && matches!(self.file(file).role, Role::Source(_))
            && !self.names_any(file, &macros_in(optional.condition.as_bytes()))
            && !hints.commands.contains_key(&file)
            && !hints.errors.iter().any(|error| error.file == file)
    }

    fn is_library_symbol(&self, optional: &'f Optional, loc: Loc<'f>) -> bool {
        let is_global = |selector: Loc| selector.kind() == Kind::Scope && loc.name_start() == selector.at;
        if !loc.selector().is_none_or(is_global) {
            return false;
        }
        let found = self.guessing().name(loc).binding;
        let is_own = |entity: &Entity<'f>| {
            entity.decl.is_local()
                || entity.kind() != DeclKind::Using
                    && self.is_exposed(optional, entity.loc().place())
                    && self.always_sees(optional, loc.source.file, entity.source.file)
        };
        let may_be_member = || {
            self.any_class_around(loc, |class| class.decl.initializer != 0)
                && self.members_named(loc.text()).any(|member| is_own(&member))
        };
        let is_hidden_own = |entity: &Entity<'f>| self.is_hidden(optional, entity.loc().place());
        let is_own_namespace = found.namespace.is_some() && optional.library.iter().next().is_none();
        !is_own_namespace
            && !found.entities.iter().any(is_own)
            && !found.entities.iter().any(is_hidden_own)
            && !may_be_member()
    }

    /// Whether all that the name may mean exists only with the feature.
    fn names_hidden(&self, optional: &'f Optional, loc: Loc<'f>) -> bool {
        let binding = self.guessing().name(loc).binding;
        let is_gone =
            |entity: &Entity<'f>| self.is_hidden(optional, entity.loc().place()) || self.is_tied(optional, entity, loc);
        // Another arm or another header may declare it again for the build without the feature.
        let has_stand_in = |entity: &Entity<'f>| {
            let owner = |entity: &Entity<'f>| {
                entity.parent().filter(|parent| parent.kind() == DeclKind::Class).map(|class| class.name())
            };
            let mut twins = self.globals_named(loc.text()).chain(self.members_named(loc.text()));
            twins.any(|twin| {
                owner(&twin) == owner(entity)
                    && !twin.decl.is_qualified(twin.code())
                    && (twin.kind() != DeclKind::Class || twin.decl.body != 0 || loc.after().is_indirection())
                    && !is_gone(&twin)
                    && self.is_exposed(optional, twin.loc().place())
            })
        };
        let in_hidden_class = |entity: &Entity<'f>| {
            loc.selector().is_some()
                && entity.parent().is_some_and(|class| {
                    class.kind() == DeclKind::Class && self.is_hidden(optional, class.loc().place())
                })
        };
        binding.namespace.is_none()
            && binding
                .entities
                .first()
                .is_some_and(|first| !first.decl.is_local() && !in_hidden_class(first) && !has_stand_in(first))
            && binding.entities.iter().all(is_gone)
    }

    /// Whether `user` calls a function that needs the library for both its signature and its work.
    fn is_tied(&self, optional: &'f Optional, function: &Entity<'f>, user: Loc<'f>) -> bool {
        let is_call = user.after() == Kind::LParen && self.is_in_body(user);
        if function.kind() != DeclKind::Function || !is_call {
            return false;
        }
        self.declarations_of(function).iter().filter(|found| found.decl.body != 0).any(|definition| {
            let is_symbol = |at| {
                let loc = definition.source.at(at);
                let feature = self.feature(optional);
                feature.symbols.matches(loc.text())
                    && std::str::from_utf8(loc.text()).is_ok_and(|name| !feature.fallback.contains_key(name))
                    && !self.is_declaration_of(loc)
                    && self.is_library_symbol(optional, loc)
            };
            let decl = &definition.decl;
            (decl.first..decl.body).any(is_symbol)
                && (decl.body..decl.end).any(|at| {
                    is_symbol(at) || {
                        let loc = definition.source.at(at);
                        loc.is_macro() && self.macro_leaks(optional, loc.text(), loc.place(), true, 0) == Some(true)
                    }
                })
        })
    }

    fn exposed_definitions(&self, optional: &Optional, name: &[u8], place: Place) -> (Vec<Definition>, bool) {
        let mut all = self.definitions_at(name, place);
        all.retain(|found| !optional.library.contains(found.file));
        let is_any_hidden = all.iter().any(|&found| self.is_hidden(optional, self.place_of(found)));
        all.retain(|&found| self.is_exposed(optional, self.place_of(found)));
        (all, is_any_hidden)
    }

    /// Whether a macro of the project needs the feature; `None` if the name is no such macro here.
    fn macro_leaks(
        &self,
        optional: &'f Optional,
        name: &[u8],
        place: Place,
        is_called: bool,
        depth: usize,
    ) -> Option<bool> {
        if self.definitions(name).is_empty() {
            return None;
        }
        let (exposed, is_any_hidden) = self.exposed_definitions(optional, name, place);
        if exposed.is_empty() {
            let is_declared = || self.globals_named(name).any(|found| self.is_exposed(optional, found.loc().place()));
            let has_twin =
                || self.definitions(name).iter().any(|&found| self.is_exposed(optional, self.place_of(found)));
            return (is_any_hidden && crate::scan::is_macro_case(name)).then(|| !is_declared() && !has_twin());
        }
        if !is_called
            && exposed.iter().all(|&found| self.define(found).is_some_and(|define| define.parameters.is_some()))
        {
            return None;
        }
        let leaks = |&definition: &Definition| {
            self.leaking_macros
                .get_once((definition, optional.index), || self.body_leaks(optional, definition, place, depth))
        };
        Some(depth < MAX_MACRO_DEPTH && exposed.iter().any(leaks))
    }

    fn body_leaks(&self, optional: &'f Optional, definition: Definition, place: Place, depth: usize) -> bool {
        let Some(body) = self.macro_body(definition.file, definition.directive) else { return false };
        let parameters = self.macro_parameters(definition);
        let locals = self.body(body, None);
        body.code.all().map(|at| body.at(at)).any(|loc| {
            let name = loc.text();
            let is_plain = loc.kind().is_name()
                && !loc.before().selects()
                && loc.before() != Kind::Paste
                && loc.after() != Kind::Paste;
            let is_exposed = |entity: Entity| self.is_exposed(optional, entity.loc().place());
            let is_missing = || {
                let is_hidden = || {
                    self.hidden_names(optional).0.contains(name)
                        && self.globals_named(name).any(|found| self.is_hidden(optional, found.loc().place()))
                };
                (self.feature(optional).symbols.matches(name) || is_hidden())
                    && locals.local(name, loc.at).is_none()
                    && !self.globals_named(name).chain(self.members_named(name)).any(is_exposed)
            };
            is_plain
                && !parameters.contains(&name)
                && self
                    .macro_leaks(optional, name, place, loc.after() == Kind::LParen, depth + 1)
                    .unwrap_or_else(is_missing)
                && !self.is_dropped_from(&|place| self.is_exposed(optional, place), loc, place, depth + 1)
        })
    }
}
