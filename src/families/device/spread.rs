//! What must be hidden from the host together with what it rejects, and the host code that forbids it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Device;
use super::handles::Handles;
use super::host::Host;
use super::plan::Spread;
use super::rejections::{Rejected, Rejection};
use super::users::Index;
use crate::change::{Blocked, Fix};
use crate::parse::{DeclKind, Kind, Tok, Traits};
use crate::project::{Entity, FileId, FileSet, Loc, Place, Role};
use crate::sema::{Dependence, Space};

/// What one step of a fix is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Unit {
    Declaration(FileId, u32),
    /// The statements of this function that need the device.
    Inside(FileId, u32),
    Include(FileId, usize),
    /// A project's stand-in for a macro of this header, which nvcc includes unasked.
    Fallback(Place, &'static str),
}

pub(super) struct Spreader<'a, 'f> {
    pub device: &'a Device<'a, 'f>,
    pub host: &'f Host,
    dependents: FxHashMap<Unit, Vec<Unit>>,
    obstacles: FxHashMap<Unit, Blocked>,
    hidden: FxHashSet<Unit>,
    pending: Vec<Entity<'f>>,
    /// The functions that stay so far, each with its tokens that need the device.
    kept: BTreeMap<Unit, (Entity<'f>, Vec<Tok>)>,
    /// Those of them that have gained a token.
    unsettled: BTreeSet<Unit>,
    pub index: Index<'f>,
    pub handles: Handles<'f>,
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
    pub(super) fn is_optional_part(&self, loc: Loc<'f>, owner: &Entity<'f>) -> bool {
        let outline = &self.facts.file(loc.source.file).outline;
        let [own, owners] = [loc, owner.loc()].map(|loc| outline.branch_at(loc.place().offset));
        own != owners && self.sema.space_of(owner) == Space::Host && self.host().may_skip(loc.source.file, own)
    }

    /// The function whose body holds a token, if the host may want to keep it.
    fn host_function_around(&self, loc: Loc<'f>) -> Option<Entity<'f>> {
        loc.declaration().filter(|owner| {
            owner.kind() == DeclKind::Function
                && owner.decl.has_body()
                && loc.code().inside(owner.decl.body).contains(&loc.at)
                && self.sema.space_of(owner) != Space::Device
        })
    }

    fn token_of(&self, file: FileId, rejected: Rejected) -> Option<Loc<'f>> {
        let source = self.facts.source(file);
        match rejected {
            Rejected::Include(_) | Rejected::BareQualifier(_) => None,
            Rejected::Qualifier(index) => Some(source.at(source.code.masked[index].before)),
            Rejected::Token(at) => Some(source.at(at)),
        }
    }

    /// What can go whole for something that the host rejects. `None` in a function that the host must keep.
    pub fn unit_of(&self, file: FileId, rejected: Rejected) -> Option<Unit> {
        if let Rejected::Include(directive) = rejected {
            return Some(Unit::Include(file, directive));
        }
        let loc = self.token_of(file, rejected)?;
        let entity = self.declaration_to_hide(loc)?;
        (self.sema.space_at(loc) != Space::Both && !self.is_optional_part(loc, &entity)).then(|| unit(&entity))
    }

    /// Where the guards for something that the host rejects begin.
    pub fn seed_of(&self, file: FileId, found: &Rejection) -> Option<Unit> {
        let loc = self.token_of(file, found.what).filter(|_| !found.is_bare);
        if let Some(fallback) = loc.and_then(|loc| self.standard_fallback(loc)) {
            return Some(Unit::Fallback(fallback.place, fallback.header));
        }
        match loc.and_then(|loc| self.host_function_around(loc)) {
            Some(function) => Some(Unit::Inside(file, function.decl.index)),
            None => self.unit_of(file, found.what),
        }
    }
}

impl<'a, 'f> Spreader<'a, 'f> {
    pub fn run(device: &'a Device<'a, 'f>, host: &'f Host) -> Spread {
        let files: Vec<FileId> = host.files().filter(|&id| !host.doubtful.contains(id)).collect();
        let index = Index::new(device.facts, &files);
        let (dependents, obstacles, hidden, pending, kept, unsettled, handles) = Default::default();
        let mut spreader =
            Self { device, host, dependents, obstacles, hidden, pending, kept, unsettled, index, handles };
        let (mut seeds, mut includes) = (Vec::new(), Vec::new());
        for file in files {
            let rejections = if spreader.is_source(file) { Arc::from([]) } else { device.rejections(file) };
            for found in rejections.iter().filter(|found| found.is_certain || device.is_logged(file, found.span)) {
                let Some(seed) = device.seed_of(file, found) else { continue };
                seeds.push((Place { file, offset: found.span.start }, seed));
                match (seed, device.token_of(file, found.what)) {
                    (Unit::Declaration(file, index), _) => spreader.hide(None, device.facts.entity(file, index)),
                    (Unit::Inside(file, index), Some(loc)) => {
                        spreader.keep(None, device.facts.entity(file, index), loc)
                    }
                    (Unit::Include(file, directive), _) => includes.push((file, directive)),
                    _ => {}
                }
            }
        }
        spreader.follow_includes(&includes);
        spreader.follow_logged_includes(&includes);
        spreader.settle();
        while let Some(entity) = spreader.pending.pop() {
            spreader.follow(&entity);
            spreader.settle();
        }
        spreader.finish(seeds)
    }

    /// Plans the edits of each unit. One that cannot be written is an obstacle too.
    fn finish(mut self, seeds: Vec<(Place, Unit)>) -> Spread {
        let reached = self.dependents.values().flatten().chain(seeds.iter().map(|(_, seed)| seed));
        let mut steps = FxHashMap::default();
        for unit in reached.copied().collect::<BTreeSet<Unit>>() {
            let step = match (self.obstacles.remove(&unit), self.kept.get(&unit)) {
                (Some(obstacle), _) => Err(obstacle),
                (None, Some((function, needs))) => self.guard_inside(unit, *function, needs),
                (None, None) => self.device.edits_for(unit).map(Fix::new),
            };
            steps.insert(unit, step);
        }
        Spread::new(seeds, self.dependents, steps)
    }

    /// A token in the body of a function needs the device.
    fn keep(&mut self, cause: Option<Unit>, function: Entity<'f>, loc: Loc<'f>) {
        let inside = Unit::Inside(function.source.file, function.decl.index);
        self.depend(cause, inside);
        if self.is_gone(&function) {
            // The function may go for a cause that is blocked, or in another fix.
            if let Some(whole) = self.device.declaration_to_hide(loc) {
                self.kept.remove(&inside);
                self.hide(Some(inside), whole);
            }
            return;
        }
        self.kept.entry(inside).or_insert((function, Vec::new())).1.push(loc.at);
        self.unsettled.insert(inside);
    }

    /// Hides the functions that have lost their last path without the device.
    fn settle(&mut self) {
        while let Some(inside) = self.unsettled.pop_first() {
            let Some((function, needs)) = self.kept.get(&inside) else { continue };
            let whole = self.device.declaration_to_hide(function.source.at(needs[0]));
            if let Some(whole) = whole.filter(|_| self.must_go(*function, needs)) {
                self.kept.remove(&inside);
                self.hide(Some(inside), whole);
            }
        }
    }

    fn depend(&mut self, cause: Option<Unit>, dependent: Unit) {
        let Some(known) = cause.map(|cause| self.dependents.entry(cause).or_default()) else { return };
        if known.last() != Some(&dependent) {
            known.push(dependent);
        }
    }

    fn block(&mut self, unit: Unit, why: impl FnOnce(&Self) -> Blocked) {
        if !self.obstacles.contains_key(&unit) {
            self.obstacles.insert(unit, why(self));
        }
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
        self.depend(cause, unit(&entity));
        if !self.hidden.insert(unit(&entity)) {
            return;
        }
        self.pending.push(entity);
        let members = entity.code().members(Some(&entity.decl)).map(|&member| entity.with(member));
        let is_shared = |member: &Entity<'f>| {
            member.kind() == DeclKind::Function && self.device.sema.space_of(member) == Space::Both
        };
        if let Some(shared) = members.filter(|member| self.is_read(member.loc())).find(is_shared) {
            let name = self.device.facts.mention(shared.loc());
            let why = format!("a class would be hidden whose member {name} the host is meant to have");
            self.obstacles.insert(unit(&entity), Blocked(why));
        }
    }

    /// A use of something that goes.
    pub fn take_use(&mut self, cause: Unit, loc: Loc<'f>) {
        let device = self.device;
        if let Some(fallback) = device.sema.outward(loc).skip(1).find_map(|call| device.standard_fallback(call)) {
            let cause = Some(cause).filter(|_| !device.passes_over(&fallback));
            return self.depend(cause, Unit::Fallback(fallback.place, fallback.header));
        }
        // A token of an expansion stands where the macro is called.
        let loc = device.sema.outward(loc).find(|outer| outer.source.is_file()).unwrap_or(loc);
        let Some(user) = device.declaration_to_hide(loc) else { return };
        let (is_shared, is_optional) = (device.sema.space_at(loc) == Space::Both, device.is_optional_part(loc, &user));
        let function = device.host_function_around(loc);
        if unit(&user) == cause
            || is_shared && !self.is_source(loc.source.file) && self.waits_for_instantiation(loc)
            || is_optional && !device.may_host_get_option(loc.place())
        {
            return;
        }
        match function {
            _ if self.is_source(loc.source.file) => self.block(cause, |it| it.needed_by_host(loc)),
            Some(function) => self.keep(Some(cause), function, loc),
            None if is_optional => self.block(cause, |it| it.needed_by_host(loc)),
            None if is_shared => self.block(cause, |it| it.needs_host_branch(unit(&user), loc)),
            None => self.hide(Some(cause), user),
        }
    }

    fn needed_by_host(&self, loc: Loc<'f>) -> Blocked {
        Blocked(format!(
            "host code uses {}, which would be hidden; split the header (split-device-header), or compile that file as CUDA (rename-to-cu)",
            self.device.facts.mention(loc)
        ))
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

    /// A library that fails in the log takes its names from all the files that got them by that include.
    fn follow_logged_includes(&mut self, includes: &[(FileId, usize)]) {
        let (device, facts) = (self.device, self.device.facts);
        for &(file, line) in includes {
            let Some(namespace) = device.failed_library(file, line) else { continue };
            for loc in self.mentions(namespace) {
                if facts.included(loc.source.file).contains(file) && device.loses_library_name(loc) {
                    self.take_use(Unit::Include(file, line), loc);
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
