//! Leaks: uses of a feature in code that is compiled without it.

use std::rc::Rc;

use super::Features;
use super::naming::names_feature;
use super::optionals::OptionalFeature;
use super::own_names::is_in_macro_head;
use crate::libraries::standard;
use crate::parse::{DeclKind, Kind, Local, Tok, Toks};
use crate::project::{Answer, Entity, FileId, Loc, Place, Role, Set, Site, SiteKind};

/// A name in capitals that is this short is too common to be a library's alone.
const MAX_PREFIX: usize = 3;

#[derive(Clone, Copy)]
pub struct Leak<'f> {
    pub optional: &'f OptionalFeature,
    /// It names the library itself, not something of the project's that needs it.
    pub is_direct: bool,
}

impl<'f> Features<'_, 'f> {
    /// Whether a build without the feature compiles a place.
    pub fn is_exposed(&self, optional: &OptionalFeature, place: Place) -> bool {
        optional.world.compiling(self.facts, place).meets(&optional.off)
    }

    /// Whether every build without the feature that compiles `user` also compiles an earlier place of its file.
    pub fn is_there_without(&self, optional: &OptionalFeature, place: Place, user: Place) -> bool {
        let outline = &self.facts.file(place.file).outline;
        let branch = outline.branch_at(place.offset);
        branch.is_none_or(|own| outline.enclosing(outline.branch_at(user.offset)).any(|arm| arm == own))
            || !optional.world.branch(place.file, branch).no.meets(&optional.off)
    }

    /// Whether only builds with the feature do.
    pub fn is_hidden(&self, optional: &OptionalFeature, place: Place) -> bool {
        let compiling = optional.world.compiling(self.facts, place);
        !compiling.is_empty() && !compiling.meets(&optional.off)
    }

    /// Whether a file gets what another declares, wherever it is compiled without the feature.
    pub fn always_sees(&self, optional: &OptionalFeature, file: FileId, other: FileId) -> bool {
        let is_exposed = |id: FileId| optional.world.reach(id).meets(&optional.off);
        self.facts.included(file).contains(other)
            || (self.facts.graph().includers([file], |edge| is_exposed(edge.from)).iter())
                .filter(|&root| self.facts.graph().to(root).is_empty())
                .all(|root| self.facts.included(root).contains(other))
    }
}

impl<'f> Features<'_, 'f> {
    /// Whether a name or an include exists in every build that compiles it.
    pub fn is_available(&self, site: &Site<'f>) -> Answer {
        let Some(Leak { optional, is_direct }) = self.leak(site) else { return Answer::Yes };
        let place = site.place();
        let is_name_certain = |name: Loc<'f>| {
            let is_library_macro = |call: Loc| self.feature(optional).symbols.matches(call.text());
            let may_come_from_elsewhere = self.may_have_unread_stand_ins(optional, place.file)
                || is_direct && self.gets_names_elsewhere(optional, place.file);
            !may_come_from_elsewhere && self.sema.outside_macros_around(name).all(is_library_macro)
        };
        let is_certain = optional.world.compiling(self.facts, place).and(&optional.off) != Set::TooLarge
            && self.is_plainly_exposed(optional, place)
            && self.is_known_to_be_built_without(Leak { optional, is_direct }, site)
            && site.name().is_none_or(is_name_certain);
        if is_certain { Answer::No } else { Answer::Unknown }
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
    pub fn leaks_of(&self, optional: &'f OptionalFeature, file: FileId) -> Rc<[Tok]> {
        let source = self.facts.source(file);
        self.caches.leaks.get((file, optional.index), || {
            self.leaks_in(optional, source.at(0), source.code.all()).map(|(loc, _)| loc.at).collect()
        })
    }

    /// The includes and the names of a file that need a feature where it may be off.
    pub fn leaking_sites(&self, file: FileId) -> Vec<Site<'f>> {
        let mut sites = Vec::new();
        for optional in self.optionals().iter().filter(|optional| optional.world.reach(file).meets(&optional.off)) {
            let lines = self.facts.file(file).outline.live();
            let includes = lines.filter(|(index, _)| self.is_include_of(optional, file, *index));
            sites.extend(includes.filter_map(|(index, _)| self.facts.include_site(file, index)));
            sites.extend(self.leaks_of(optional, file).iter().map(|&at| Site::token(self.facts.source(file).at(at))));
        }
        sites
    }

    /// The leaks of one feature among some tokens of a file.
    pub fn leaks_in(
        &self,
        optional: &'f OptionalFeature,
        from: Loc<'f>,
        tokens: Toks,
    ) -> impl Iterator<Item = (Loc<'f>, Leak<'f>)> {
        tokens.map(move |at| from.to(at)).filter_map(move |loc| Some((loc, self.leak_at(optional, loc)?)))
    }

    pub fn leak_at(&self, optional: &'f OptionalFeature, loc: Loc<'f>) -> Option<Leak<'f>> {
        self.use_at(optional, loc).filter(|leak| leak.is_direct || !self.is_presumed_to_need(optional, loc.source.file))
    }

    /// A leak, unless its file is presumed to be built only with the feature.
    pub(super) fn use_at(&self, optional: &'f OptionalFeature, loc: Loc<'f>) -> Option<Leak<'f>> {
        if !loc.kind().is_name() {
            return None;
        }
        let is_symbol =
            self.feature(optional).symbols.matches(loc.text()) && !optional.is_named_by_condition(loc.text());
        if !is_symbol && !self.is_suspect(optional, loc) || !self.is_exposed(optional, loc.place()) {
            return None;
        }
        let is_direct = match self.macro_leaks(optional, loc.text(), loc.place(), loc.after() == Kind::LParen, 0) {
            Some(false) => self.needs_hidden_local(optional, loc).then_some(false)?,
            _ if self.facts.is_dropped(&|place| self.is_exposed(optional, place), loc) => return None,
            Some(true) => false,
            // `FOR_EACH(i) call(x);` reads like the declaration of a variable.
            None if is_symbol
                && loc.after() == Kind::LParen
                && loc.macro_before().is_some()
                && self.sema.is_in_body(loc)
                && self.sema.is_declaration_of(loc) =>
            {
                true
            }
            None if self.sema.is_declaration_of(loc) => return None,
            None if is_symbol && self.is_library_symbol(optional, loc) => true,
            None => self.names_hidden(optional, loc).then_some(false)?,
        };
        Some(Leak { optional, is_direct })
    }

    fn is_library_symbol(&self, optional: &'f OptionalFeature, loc: Loc<'f>) -> bool {
        let is_global = |selector: Loc| selector.kind() == Kind::Scope && loc.name_start() == selector.at;
        if !loc.selector().is_none_or(is_global) || is_in_macro_head(loc) {
            return false;
        }
        let found = self.sema.guessing().name(loc).binding;
        let is_own = |entity: &Entity<'f>| {
            entity.decl.is_local()
                || entity.kind() != DeclKind::Using
                    && self.is_exposed(optional, entity.loc().place())
                    && self.always_sees(optional, loc.source.file, entity.source.file)
                    && !is_later_alias(entity, loc)
        };
        let may_be_member = || {
            self.sema.any_class_around(loc, |class| class.decl.has_initializer())
                && self.facts.members_named(loc.text()).any(|member| is_own(&member))
        };
        let is_hidden_own = |entity: &Entity<'f>| self.is_hidden(optional, entity.loc().place());
        // `MPI` and `H5` are the library's only as qualifiers.
        let is_prefix = loc.text().len() <= MAX_PREFIX && loc.text().iter().all(|byte| !byte.is_ascii_lowercase());
        if is_prefix && loc.after() != Kind::Scope {
            return false;
        }
        let is_own_namespace = found.namespace.is_some() && self.is_own_namespace(optional, loc);
        !is_own_namespace
            && !found.entities.iter().any(is_own)
            && !found.entities.iter().any(is_hidden_own)
            && !may_be_member()
            && !self.is_made_by_project(optional, loc.text())
    }

    /// The project may also open a namespace of the library, so what is named in it decides.
    fn is_own_namespace(&self, optional: &OptionalFeature, name: Loc<'f>) -> bool {
        let is_own = |place: Place| !optional.library.contains(place.file) && self.is_exposed(optional, place);
        match name.code().name_from(name.at).filter(|&(_, last)| last != name.at) {
            Some((_, last)) => {
                let found = self.sema.referents(name.to(last));
                found.iter().any(|entity| is_own(entity.loc().place()))
                    || found.is_empty() && optional.library.iter().next().is_none()
            }
            None => self
                .facts
                .occurrences(name.text())
                .any(|other| other.before() == Kind::Namespace && other.after() != Kind::Semi && is_own(other.place())),
        }
    }

    /// Whether all that the name may mean exists only with the feature.
    fn names_hidden(&self, optional: &'f OptionalFeature, loc: Loc<'f>) -> bool {
        let written = Some(loc).filter(|loc| loc.selector().is_none()).map(|loc| self.sema.lookup(loc));
        let is_indirect = |entity: &Entity| matches!(entity.kind(), DeclKind::Using | DeclKind::NamespaceAlias);
        let is_hidden_alias = |entity: &Entity| is_indirect(entity) && self.is_hidden(optional, entity.loc().place());
        let is_foreign =
            |entity: &Entity| self.feature(optional).symbols.matches(entity.code().text(entity.decl.type_name().start));
        let aliases = written.map(|found| found.entities).unwrap_or_default();
        if !aliases.is_empty() && aliases.iter().all(|alias| is_hidden_alias(alias) && is_foreign(alias)) {
            return true;
        }
        let binding = self.sema.guessing().name(loc).binding;
        if binding.entities.first().is_some_and(|first| first.decl.is_local()) {
            return self.is_hidden_local(optional, loc);
        }
        // What a using-declaration brings from outside is there without it too. A source's names are its own.
        let is_in_reach = |entity: &Entity<'f>| {
            entity.kind() != DeclKind::Using
                && (self.facts.file(entity.source.file).role == Role::Header
                    || self.facts.included(loc.source.file).contains(entity.source.file))
        };
        let mut binding = binding;
        // The definition in another source is no declaration for this one.
        let has_own = binding.entities.iter().any(is_in_reach);
        binding.entities.retain(|entity| !has_own || entity.kind() == DeclKind::Using || is_in_reach(entity));
        if !binding.entities.iter().all(is_in_reach) {
            return false;
        }
        let is_gone = |entity: &Entity<'f>| {
            self.is_wholly_hidden(optional, entity)
                || self.is_included_only_with(optional, loc.source.file, entity.source.file)
                || self.is_bound_to_library(optional, entity, loc)
                || self.is_defined_only_with(optional, entity, loc)
        };
        // Another arm or another header may declare it again for the build without the feature.
        let is_declared_again = |entity: &Entity<'f>| {
            let owner = |entity: &Entity<'f>| entity.outer_class().map(|class| class.name());
            let mut twins = self.facts.globals_named(loc.text()).chain(self.facts.members_named(loc.text()));
            twins.any(|twin| {
                owner(&twin) == owner(entity)
                    && self.facts.may_see(loc.source.file, twin.source.file)
                    && (is_in_reach(&twin)
                        || !self.is_included_only_with(optional, loc.source.file, entity.source.file))
                    && !twin.decl.is_qualified(twin.code())
                    && (twin.kind() != DeclKind::Class || twin.decl.has_body() || loc.after().is_indirection())
                    && !is_gone(&twin)
                    && self.is_exposed(optional, twin.loc().place())
            })
        };
        let in_hidden_class = |entity: &Entity<'f>| {
            loc.selector().is_some()
                && entity.parent().is_some_and(|class| {
                    class.kind() == DeclKind::Class
                        && (self.is_hidden(optional, class.loc().place())
                            || self.is_included_only_with(optional, loc.source.file, class.source.file))
                })
        };
        // An overload from outside the project may take the call.
        let may_call_outside = |count: usize| {
            let is_free =
                |entity: &Entity<'f>| entity.kind() == DeclKind::Function && self.sema.class_of(entity).is_none();
            binding.entities.iter().all(is_free)
                && (binding.entities.iter().all(|function| !function.takes(count))
                    || loc.selector().is_none() && !standard::c_headers(loc.text()).is_empty())
        };
        // Beside a global variable, a namesake from outside would make the build with the feature ambiguous.
        let may_be_from_outside = || {
            let is_global_variable = |it: &Entity| it.kind() == DeclKind::Variable && it.namespace().is_empty();
            !binding.entities.iter().any(is_global_variable)
                && !names_feature(self.feature(optional), loc.text())
                && self.sema.may_be_brought_from_outside(loc)
        };
        let has_made_twin = |entity: &Entity<'f>| {
            self.is_hidden(optional, entity.loc().place())
                && self.sema.may_have_made_twin(entity, loc.source.file, |place| self.is_exposed(optional, place))
        };
        binding.namespace.is_none()
            && !loc.argument_count().is_some_and(may_call_outside)
            && binding.entities.iter().all(is_gone)
            && binding.entities.first().is_some_and(|first| !in_hidden_class(first) && !is_declared_again(first))
            && !binding.entities.iter().any(has_made_twin)
            && (loc.selector().is_some() || binding.class.is_some() || !may_be_from_outside())
    }

    /// A declaration that starts in one arm and ends outside it has another head in another arm.
    pub(super) fn is_wholly_hidden(&self, optional: &OptionalFeature, entity: &Entity<'f>) -> bool {
        let has_body = entity.decl.has_body();
        self.is_hidden(optional, entity.loc().place())
            && !(has_body && self.is_exposed(optional, entity.source.at(entity.decl.end - 1).place()))
    }

    fn is_hidden_local(&self, optional: &OptionalFeature, loc: Loc<'f>) -> bool {
        let body = self.sema.body_at(loc);
        let is_hidden = |local: &Local| self.is_hidden(optional, loc.to(local.decl.name).place());
        let mut named = body
            .locals
            .iter()
            .filter(|local| local.scope.contains(&loc.at) && loc.code().text(local.decl.name) == loc.text());
        let is_member = |class: &Entity<'f>| {
            !self.sema.likely_members(&[*class], loc.text()).is_empty() || self.sema.has_unknown_base(class)
        };
        // Another arm may declare it in a way that is not read as such, as in a second head of the function.
        let is_in_other_arm = || {
            let outline = &self.facts.file(loc.source.file).outline;
            let own: Vec<usize> = outline.enclosing(outline.branch_at(loc.place().offset)).collect();
            let is_beside = |other: Loc| outline.branch_at(other.place().offset).is_some_and(|arm| !own.contains(&arm));
            let earlier =
                loc.declaration().map_or(0..0, |function| function.decl.first..loc.at + 1).map(|at| loc.to(at));
            earlier.filter(|other| other.text() == loc.text()).any(|other| {
                self.is_exposed(optional, other.place()) && (is_beside(other) || !self.sema.is_in_body(other))
            })
        };
        body.local(loc.text(), loc.at).is_some_and(is_hidden)
            && named.all(is_hidden)
            && loc.declaration().is_some_and(|function| self.is_exposed(optional, function.loc().place()))
            && !is_in_other_arm()
            && !self.sema.is_initialised_member(loc)
            && !self.sema.any_class_around(loc, is_member)
            && self
                .sema
                .visible(loc.text(), loc.source.file, |_| true)
                .iter()
                .all(|global| !self.facts.included(loc.source.file).contains(global.source.file))
    }

    /// Whether `user` calls a function that needs the library for both its signature and its work.
    fn is_bound_to_library(&self, optional: &'f OptionalFeature, function: &Entity<'f>, user: Loc<'f>) -> bool {
        let is_call = user.after() == Kind::LParen && self.sema.is_in_body(user);
        let symbols = &self.feature(optional).symbols;
        let mut head = function.decl.first..function.decl.body().unwrap_or(function.decl.end);
        if function.kind() != DeclKind::Function
            || !is_call
            || !head.any(|at| symbols.matches(function.code().text(at)))
        {
            return false;
        }
        self.caches.bound.get((function.key(), optional.index), || self.needs_library_throughout(optional, function))
    }

    fn needs_library_throughout(&self, optional: &'f OptionalFeature, function: &Entity<'f>) -> bool {
        self.sema.declarations_of(function).iter().filter(|found| found.decl.has_body()).any(|definition| {
            let is_symbol = |at| {
                let loc = definition.source.at(at);
                let feature = self.feature(optional);
                feature.symbols.matches(loc.text())
                    && !self.has_stand_in(optional, loc.text())
                    && !self.sema.is_declaration_of(loc)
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
}

/// A stand-in at namespace scope does not serve the code above it.
fn is_later_alias(entity: &Entity, user: Loc) -> bool {
    entity.kind() == DeclKind::Alias
        && entity.source.id == user.source.id
        && entity.decl.first > user.at
        && entity.parent().is_none_or(|outer| outer.kind() == DeclKind::Namespace)
}
