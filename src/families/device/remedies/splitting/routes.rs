//! Decides which of the code that leaves a header goes to the source, and which other sources must still see.

use std::collections::BTreeSet;

use super::plan::{Move, Part, Plan};
use super::uses::{is_nameless, uses};
use crate::change::Blocked;
use crate::parse::{DeclKind, Directive, DirectiveKind, Traits, words};
use crate::project::{Definition, Edge, FileId, Loc, Place, Role};
use crate::sema::Space;
use crate::text::{self, Span};

#[derive(Default)]
pub struct Routes {
    /// The moves that go to the device header.
    pub shared: BTreeSet<u32>,
    /// Those that go to the source and leave a prototype in the device header.
    pub announced: BTreeSet<u32>,
    /// The files that need the device header, besides the source.
    pub users: BTreeSet<FileId>,
    /// The rejected includes go to the device header.
    pub shares_includes: bool,
}

impl<'f> Plan<'_, 'f> {
    /// Whether its definition belongs in one source, whoever uses it.
    fn is_linked(&self, moved: &Move<'f>) -> bool {
        let (device, entity) = (self.device, &moved.entity);
        let is_callable = device.sema.space_of(entity) == Space::Host || device.sema.is_kernel(entity);
        match moved.part {
            Part::Body => is_callable,
            Part::Whole if entity.kind() == DeclKind::Other => true,
            Part::Whole => is_callable && entity.kind() == DeclKind::Function && device.sema.is_defined_once(entity),
        }
    }

    /// `source` is the file that takes the definitions, if it exists.
    pub fn routes(&self, source: Option<FileId>) -> Routes {
        let device = self.device;
        let mut routes = Routes::default();
        let includers = device.facts.graph().includers([self.header], |_| true);
        let is_for_device = |&id: &FileId| {
            let place = Place { file: id, offset: 0 };
            matches!(device.facts.file(id).role, Role::Source(_)) && !self.is_read_by_host(place) && Some(id) != source
        };
        let everyone: Vec<FileId> = includers.iter().filter(is_for_device).collect();
        let is_public = device.facts.project.config.host_headers.matches(&device.facts.file(self.header).path);
        let mut pending: Vec<u32> = Vec::new();
        for (&index, moved) in &self.moves {
            let files = moved.uses.iter().filter(|loc| !self.is_read_by_host(loc.place())).map(|loc| loc.source.file);
            let mut users: Vec<FileId> = files.filter(|&id| id != self.header && Some(id) != source).collect();
            // A member can be reached through the code that stays, without being named.
            let is_member = moved.entity.kind() == DeclKind::Function && device.sema.class_of(&moved.entity).is_some();
            let has_class_here = || {
                device
                    .sema
                    .class_of(&moved.entity)
                    .is_some_and(|class| class.source.file == self.header && self.holding(class.loc().at).is_some())
            };
            if !self.is_linked(moved) && if is_member { !has_class_here() } else { is_nameless(&moved.entity) } {
                users.extend(everyone.iter().chain(&source));
                pending.push(index);
            }
            // What nobody uses yet is there for others to include.
            let is_unused = moved.uses.iter().all(|&loc| loc.declared().is_some_and(|it| !it.decl.has_body()));
            let is_offered = (is_public || is_unused) && !self.is_linked(moved) && !self.is_later_declarator(moved);
            if !users.is_empty() || is_offered {
                pending.push(index);
            }
            routes.users.extend(users);
        }
        while let Some(index) = pending.pop() {
            let moved = &self.moves[&index];
            let is_linked = self.is_linked(moved);
            let route = if is_linked { &mut routes.announced } else { &mut routes.shared };
            if !route.insert(index) {
                continue;
            }
            let end = if is_linked { moved.entity.decl.body } else { moved.entity.decl.end };
            let needs = |other: &Move<'f>| {
                let mut own = other.uses.iter().filter(|loc| loc.source.file == self.header);
                own.any(|loc| (moved.entity.decl.first..end).contains(&loc.at))
            };
            pending.extend(self.moves.iter().filter(|(_, other)| needs(other)).map(|(index, _)| *index));
            // The members and specialisations of a class go with it.
            let parts = moved.uses.iter().filter(|loc| loc.source.file == self.header && moved.part == Part::Whole);
            let holders = parts.filter_map(|loc| self.holding(loc.at).filter(|it| loc.at <= it.entity.decl.name));
            pending.extend(holders.filter(|it| !self.is_linked(it)).map(|it| it.entity.decl.index));
        }
        // A prototype that moves, or one that stays, does the work of a new one.
        routes.announced.retain(|index| {
            let moved = &self.moves[index];
            let has_prototype = moved.uses.iter().any(|&loc| {
                loc.source.file == self.header && loc.declared().is_some_and(|it| it.outer_class().is_none())
            });
            moved.part == Part::Whole
                && moved.entity.kind() == DeclKind::Function
                && !has_prototype
                && !moved.entity.decl.is_qualified(moved.entity.code())
        });
        if !self.includes.is_empty() {
            // Other sources may rely on the includes.
            routes.users.extend(&everyone);
            routes.shares_includes =
                !routes.users.is_empty() || !routes.shared.is_empty() || self.moves.is_empty() || is_public;
        }
        routes
    }

    /// `b` in `int a, b;`
    pub fn is_later_declarator(&self, moved: &Move<'f>) -> bool {
        let earlier = self.moves.range(..moved.entity.decl.index).next_back();
        earlier.is_some_and(|(_, earlier)| earlier.entity.decl.end == moved.entity.decl.end)
    }

    /// A variable of which each source has its own copy must not end up with its writer and reader apart.
    pub fn check_variables(&self, routes: &Routes) -> Result<(), Blocked> {
        let device = self.device;
        for variable in self.declarations().filter(|it| it.kind() == DeclKind::Variable && it.outer_class().is_none()) {
            let is_copied = match self.moves.contains_key(&variable.decl.index) {
                true => routes.shared.contains(&variable.decl.index) && !routes.users.is_empty(),
                false => {
                    variable.decl.is(Traits::STATIC)
                        || variable.is_in_unnamed_namespace()
                        || device.sema.space_of(&variable) == Space::Device
                }
            };
            if !is_copied || variable.decl.is(Traits::CONSTANT) {
                continue;
            }
            let is_in_source = |loc: &Loc| {
                let held = self.holding(loc.at).filter(|_| loc.source.file == self.header);
                held.is_some_and(|held| !routes.shared.contains(&held.entity.decl.index))
            };
            let found = uses(device, &variable, &self.audience);
            if let (Some(_), Some(other)) =
                (found.iter().find(|it| is_in_source(it)), found.iter().find(|it| !is_in_source(it)))
            {
                let (name, other) = (device.facts.mention(variable.loc()), device.facts.describe(other.place()));
                return Err(Blocked(format!(
                    "each source has its own {name}, so the code that moves would no longer share it with {other}"
                )));
            }
        }
        Ok(())
    }

    /// Moved text must find each macro as it was.
    pub fn check_macros(&self, span: Span, is_in_source: bool) -> Result<(), Blocked> {
        let (device, file) = (self.device, self.device.facts.file(self.header));
        let includers = device.facts.graph().includers([self.header], |_| true);
        for word in words(&file.bytes, span).iter().filter(|word| !device.facts.definitions(&word.text).is_empty()) {
            let name = text::lossy(&word.text);
            let is_undone = |line: &&Directive| {
                line.kind == DirectiveKind::Undef && line.span.start > span.end && *file.subject(line) == *word.text
            };
            if let Some(line) = file.outline.directives.iter().find(is_undone) {
                let (used, undone) = (file.place(word.span.start), file.place(line.span.start));
                return Err(Blocked(format!("`{name}` at {used} would move past its #undef at {undone}")));
            }
            let is_a_setting = |found: &&Definition| {
                let leads_here = |edge: &Edge| edge.directive > found.directive && includers.contains(edge.to);
                !device.facts.included(self.header).contains(found.file)
                    && device.facts.graph().from(found.file).iter().any(leads_here)
            };
            if let Some(&found) =
                device.facts.definitions(&word.text).iter().find(is_a_setting).filter(|_| is_in_source)
            {
                let (used, set) = (file.place(word.span.start), device.facts.describe(device.facts.place_of(found)));
                return Err(Blocked(format!(
                    "`{name}` at {used} is set by an includer at {set}, which another source would not see"
                )));
            }
        }
        Ok(())
    }
}
