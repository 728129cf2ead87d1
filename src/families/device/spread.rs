//! What must be hidden from the host together with what it rejects, and the host code that forbids it.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Device;
use super::host::Host;
use super::implicit::Handle;
use super::rejections::Rejected;
use super::users::Index;
use crate::parse::{DeclKind, Kind, Traits};
use crate::project::{Entity, FileId, FileSet, Loc, LocKey, Place, Role};
use crate::sema::{Dependence, Space};

/// What one guard hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Unit {
    Declaration(FileId, u32),
    Include(FileId, usize),
}

/// Why a unit cannot be hidden.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    /// A host source uses it here.
    HostCode(Place),
    /// A function for both sides uses it here.
    SharedFunction(Place),
    /// It is a function for both sides, or a class that has one, named here.
    Promised(Place),
    /// So much depends on it that this declaration was not followed.
    Unfollowed(Place),
}

#[derive(Default)]
pub struct Spread {
    dependents: FxHashMap<Unit, Vec<Unit>>,
    obstacles: FxHashMap<Unit, Obstacle>,
}

impl Spread {
    /// The units with all that depend on them, in order; or the first thing in the way.
    pub fn closure(&self, seeds: impl IntoIterator<Item = Unit>) -> Result<Vec<Unit>, Obstacle> {
        let mut seen = FxHashSet::default();
        let mut units: Vec<Unit> = seeds.into_iter().filter(|&seed| seen.insert(seed)).collect();
        let mut next = 0;
        while let Some(unit) = units.get(next) {
            if let Some(obstacle) = self.obstacles.get(unit) {
                return Err(*obstacle);
            }
            let dependents = self.dependents.get(unit).into_iter().flatten();
            units.extend(dependents.filter(|&&dependent| seen.insert(dependent)));
            next += 1;
        }
        units.sort();
        Ok(units)
    }
}

pub(super) struct Spreader<'a, 'f> {
    pub device: &'a Device<'a, 'f>,
    pub host: &'f Host,
    spread: Spread,
    hidden: FxHashSet<Unit>,
    pending: Vec<Entity<'f>>,
    pub index: Index<'f>,
    /// For a class, the names by which code gets an object of it.
    pub handles: FxHashMap<LocKey, Rc<[Handle<'f>]>>,
    /// How many of those have been looked at.
    pub searched: usize,
}

pub(super) fn unit(entity: &Entity) -> Unit {
    Unit::Declaration(entity.source.file, entity.decl.index)
}

impl<'f> Device<'_, 'f> {
    /// The declaration that goes for a token: a member alone, unless the layout of its class would change.
    fn declaration_to_hide(&self, loc: Loc<'f>) -> Option<Entity<'f>> {
        let mut entity = loc.declaration().filter(|entity| entity.kind() != DeclKind::Namespace)?;
        while let Some(parent) = entity.parent().filter(|parent| parent.kind() != DeclKind::Namespace) {
            let (code, decl) = (entity.code(), &entity.decl);
            let shapes_class = match entity.kind() {
                DeclKind::Function => self.is_virtual(&entity) || self.runs_unnamed_on_host(&entity),
                DeclKind::Variable => !decl.is(Traits::STATIC),
                DeclKind::Class => !decl.is_named() || code.kind(code.skip(decl.body)) != Kind::Semi && decl.has_body(),
                kind => kind == DeclKind::Enumerator,
            };
            if !shapes_class {
                break;
            }
            entity = parent;
        }
        Some(entity)
    }

    fn is_virtual(&self, function: &Entity<'f>) -> bool {
        let (code, decl) = (function.code(), &function.decl);
        let mut suffixes = code.top_level(code.skip(decl.parameters)..decl.declarator_end);
        let overrides = |other: Entity<'f>| {
            other.decl.is(Traits::VIRTUAL)
                && function
                    .parent()
                    .zip(other.parent())
                    .is_some_and(|(class, base)| self.sema.derives_from(&class, &base))
        };
        decl.is(Traits::VIRTUAL)
            || suffixes.any(|at| matches!(code.text(at), b"override" | b"final"))
            || self.facts.members_named(function.name()).any(overrides)
    }

    /// Without a constructor, destructor or assignment, host code may still compile, and silently do something else.
    fn runs_unnamed_on_host(&self, function: &Entity<'f>) -> bool {
        let name = function.loc();
        let is_assignment = name.kind() == Kind::Operator && name.after() == Kind::Assign;
        (name.kind() == Kind::Tilde || is_assignment || self.sema.is_constructor(function))
            && self.sema.space_of(function) == Space::Host
    }

    /// Whether only some host builds compile this token of a host declaration. The others must keep that declaration.
    fn is_optional_part(&self, loc: Loc<'f>, owner: &Entity<'f>) -> bool {
        let outline = &self.facts.file(loc.source.file).outline;
        let [own, owners] = [loc, owner.loc()].map(|loc| outline.branch_at(loc.place().offset));
        own != owners && self.sema.space_of(owner) == Space::Host && self.host().may_skip(loc.source.file, own)
    }

    /// What must go for something that the host rejects. `None` in a function for both sides, which never goes.
    pub fn unit_of(&self, file: FileId, rejected: Rejected) -> Option<Unit> {
        let source = self.facts.source(file);
        let at = match rejected {
            Rejected::Include(directive) => return Some(Unit::Include(file, directive)),
            Rejected::BareQualifier(_) => return None,
            Rejected::Qualifier(index) => source.code.masked[index].before,
            Rejected::Token(at) => at,
        };
        let is_shared = self.sema.space_at(source.at(at)) == Space::Both;
        let entity = self.declaration_to_hide(source.at(at))?;
        (!is_shared && !self.is_optional_part(source.at(at), &entity)).then(|| unit(&entity))
    }
}

impl<'a, 'f> Spreader<'a, 'f> {
    pub fn run(device: &'a Device<'a, 'f>, host: &'f Host) -> Spread {
        let files: Vec<FileId> = host.files().filter(|&id| !host.doubtful.contains(id)).collect();
        let index = Index::new(device.facts, &files);
        let (spread, hidden, pending, handles) = Default::default();
        let mut spreader = Self { device, host, spread, hidden, pending, index, handles, searched: 0 };
        let mut includes = Vec::new();
        for file in files {
            let rejections = if spreader.is_source(file) { Arc::from([]) } else { device.rejections(file) };
            for found in rejections.iter().filter(|found| found.is_certain) {
                match device.unit_of(file, found.what) {
                    Some(Unit::Declaration(file, index)) => spreader.hide(None, device.facts.entity(file, index)),
                    Some(Unit::Include(file, directive)) => includes.push((file, directive)),
                    None => {}
                }
            }
        }
        spreader.follow_includes(&includes);
        while let Some(entity) = spreader.pending.pop() {
            spreader.follow(&entity);
        }
        spreader.spread
    }

    pub fn is_source(&self, file: FileId) -> bool {
        matches!(self.device.facts.file(file).role, Role::Source(_)) && self.device.facts.graph().to(file).is_empty()
    }

    pub fn is_read(&self, loc: Loc) -> bool {
        self.host.reads(self.device.facts, loc.place())
    }

    pub fn is_gone(&self, entity: &Entity<'f>) -> bool {
        std::iter::successors(Some(*entity), Entity::parent).any(|outer| self.hidden.contains(&unit(&outer)))
            || !self.is_read(entity.loc())
    }

    pub fn hide(&mut self, cause: Option<Unit>, entity: Entity<'f>) {
        if let Some(cause) = cause {
            self.spread.dependents.entry(cause).or_default().push(unit(&entity));
        }
        if !self.hidden.insert(unit(&entity)) {
            return;
        }
        self.pending.push(entity);
        let members = entity.code().members(Some(&entity.decl)).map(|&member| entity.with(member));
        let is_shared = |member: &Entity<'f>| {
            member.kind() == DeclKind::Function && self.device.sema.space_of(member) == Space::Both
        };
        if let Some(shared) = members.filter(|member| self.is_read(member.loc())).find(is_shared) {
            self.spread.obstacles.insert(unit(&entity), Obstacle::Promised(shared.loc().place()));
        }
    }

    /// Its users are not known, so it cannot be hidden.
    pub fn give_up(&mut self, entity: &Entity<'f>) {
        self.spread.obstacles.entry(unit(entity)).or_insert(Obstacle::Unfollowed(entity.loc().place()));
    }

    /// A use of something that goes.
    pub fn take_use(&mut self, cause: Unit, loc: Loc<'f>) {
        let device = self.device;
        // A token of an expansion stands where the macro is called.
        let loc = device.sema.outward(loc).find(|outer| outer.source.is_file()).unwrap_or(loc);
        let Some(user) = device.declaration_to_hide(loc) else { return };
        let is_shared = device.sema.space_at(loc) == Space::Both;
        if unit(&user) == cause {
            return;
        }
        if self.is_source(loc.source.file) || device.is_optional_part(loc, &user) {
            self.spread.obstacles.entry(cause).or_insert(Obstacle::HostCode(loc.place()));
        } else if !is_shared {
            self.hide(Some(cause), user);
        } else if !self.waits_for_instantiation(loc) {
            self.spread.obstacles.entry(cause).or_insert(Obstacle::SharedFunction(loc.place()));
        }
    }

    fn waits_for_instantiation(&self, loc: Loc<'f>) -> bool {
        let resolver = self.device.sema.strictly();
        let has_dependent_arguments = loc.selector().is_none()
            && loc.after() == Kind::LParen
            && resolver.expression(loc.source, loc.code().inside(loc.at + 1)).dependent == Dependence::Yes;
        has_dependent_arguments || resolver.name(loc).scope == Dependence::Yes
    }

    /// A header of the project that is no longer included takes its declarations away from those who relied on it.
    fn follow_includes(&mut self, includes: &[(FileId, usize)]) {
        let (device, graph) = (self.device, self.device.facts.graph());
        let cut: Vec<(FileId, usize)> =
            includes.iter().copied().filter(|&(file, line)| graph.targets(file, line).next().is_some()).collect();
        let affected = graph.includers(cut.iter().map(|(file, _)| *file), |edge| self.host.follows(device.facts, edge));
        for file in affected.iter().filter(|&file| !self.host.doubtful.contains(file)) {
            let kept: FileSet = graph.closure([file], |edge| {
                self.host.follows(device.facts, edge) && !cut.contains(&(edge.from, edge.directive))
            });
            let source = device.facts.source(file);
            for loc in source.code.all().map(|at| source.at(at)).filter(|loc| loc.kind() == Kind::Ident) {
                let Some(lost) = self.lost_header(loc, &kept) else { continue };
                let brings = |&&(from, line): &&(FileId, usize)| {
                    kept.contains(from) && graph.targets(from, line).any(|to| device.facts.included(to).contains(lost))
                };
                for &(from, line) in cut.iter().filter(brings) {
                    self.take_use(Unit::Include(from, line), loc);
                }
            }
        }
    }

    /// The header that declares a name, if the file includes none but `kept` from now on.
    fn lost_header(&self, loc: Loc<'f>, kept: &FileSet) -> Option<FileId> {
        let binding = self.is_read(loc).then(|| self.device.sema.guessing().name(loc).binding)?;
        let included = self.device.facts.included(loc.source.file);
        let is_lost = |entity: &Entity| !kept.contains(entity.source.file) && included.contains(entity.source.file);
        let is_global = binding.class.is_none() && !binding.is_instantiated;
        Some(binding.entities.first()?.source.file).filter(|_| is_global && binding.entities.iter().all(is_lost))
    }
}
