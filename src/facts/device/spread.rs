//! What must be hidden from the host together with what it rejects, and the host code that forbids it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::host::Host;
use super::rejections::Rejected;
use super::space::Space;
use crate::facts::names::Dependence;
use crate::facts::{Analysis, Answer, Entity, FileId, FileSet, Loc, Place, Role};
use crate::scan::{DeclKind, Kind, Tok, Traits};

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
    analysis: &'a Analysis<'f>,
    host: &'f Host,
    spread: Spread,
    hidden: FxHashSet<Unit>,
    pending: Vec<Entity<'f>>,
    /// Every name in the code that the host reads.
    index: FxHashMap<&'f [u8], Vec<(FileId, Tok)>>,
}

fn unit(entity: &Entity) -> Unit {
    Unit::Declaration(entity.source.file, entity.decl.index)
}

impl<'f> Analysis<'f> {
    /// The declaration that goes for a token: a member alone, unless the layout of its class would change.
    fn declaration_to_hide(&self, loc: Loc<'f>) -> Option<Entity<'f>> {
        let mut entity = loc.declaration().filter(|entity| entity.kind() != DeclKind::Namespace)?;
        while let Some(parent) = entity.parent().filter(|parent| parent.kind() != DeclKind::Namespace) {
            let (code, decl) = (entity.code(), &entity.decl);
            let overrides = || {
                (code.skip(decl.parameters)..decl.declarator_end)
                    .take(4)
                    .any(|at| matches!(code.text(at), b"override" | b"final"))
            };
            let shapes_class = match entity.kind() {
                DeclKind::Function => decl.is(Traits::VIRTUAL) || overrides(),
                DeclKind::Variable => !decl.is(Traits::STATIC),
                DeclKind::Class => decl.name == 0 || code.kind(code.skip(decl.body)) != Kind::Semi && decl.body != 0,
                kind => kind == DeclKind::Enumerator,
            };
            if !shapes_class {
                break;
            }
            entity = parent;
        }
        Some(entity)
    }

    /// What must go for something that the host rejects. `None` in a function for both sides, which never goes.
    pub fn unit_of(&self, file: FileId, rejected: Rejected) -> Option<Unit> {
        let source = self.source(file);
        let at = match rejected {
            Rejected::Include(directive) => return Some(Unit::Include(file, directive)),
            Rejected::BareQualifier(_) => return None,
            Rejected::Qualifier(index) => source.code.masked[index].before,
            Rejected::Token(at) => at,
        };
        let is_shared = source.at(at).declaration().is_some_and(|owner| self.space_of(&owner) == Space::Both);
        self.declaration_to_hide(source.at(at)).filter(|_| !is_shared).map(|entity| unit(&entity))
    }
}

impl<'a, 'f> Spreader<'a, 'f> {
    pub fn run(analysis: &'a Analysis<'f>, host: &'f Host) -> Spread {
        let mut spreader = Self {
            analysis,
            host,
            spread: Spread::default(),
            hidden: FxHashSet::default(),
            pending: Vec::new(),
            index: FxHashMap::default(),
        };
        let files: Vec<FileId> = analysis
            .project
            .files()
            .map(|(id, _)| id)
            .filter(|&id| host.reaches(id) && !host.doubtful.contains(id))
            .collect();
        for &file in &files {
            let source = analysis.source(file);
            for loc in source.code.all().map(|at| source.at(at)).filter(|loc| loc.kind().is_name()) {
                spreader.index.entry(loc.text()).or_default().push((file, loc.at));
            }
        }
        let mut includes = Vec::new();
        for &file in files.iter().filter(|&&file| !spreader.is_source(file)).collect::<Vec<_>>() {
            let rejections = analysis.rejections(file);
            for seed in rejections
                .iter()
                .filter(|found| found.is_certain)
                .filter_map(|found| analysis.unit_of(file, found.what))
            {
                match seed {
                    Unit::Declaration(file, index) => spreader.hide(None, analysis.entity(file, index)),
                    Unit::Include(file, directive) => includes.push((file, directive)),
                }
            }
        }
        spreader.follow_includes(&files, &includes);
        while let Some(entity) = spreader.pending.pop() {
            spreader.follow(&entity);
        }
        spreader.spread
    }

    fn is_source(&self, file: FileId) -> bool {
        matches!(self.analysis.file(file).role, Role::Source(_)) && self.analysis.graph().to(file).is_empty()
    }

    fn is_read(&self, loc: Loc) -> bool {
        self.host.reads(self.analysis, loc.place())
    }

    fn is_gone(&self, entity: &Entity<'f>) -> bool {
        std::iter::successors(Some(*entity), Entity::parent).any(|outer| self.hidden.contains(&unit(&outer)))
            || !self.is_read(entity.loc())
    }

    fn hide(&mut self, cause: Option<Unit>, entity: Entity<'f>) {
        if let Some(cause) = cause {
            self.spread.dependents.entry(cause).or_default().push(unit(&entity));
        }
        if !self.hidden.insert(unit(&entity)) {
            return;
        }
        self.pending.push(entity);
        let members = entity.code().members(Some(&entity.decl)).map(|&member| entity.with(member));
        let is_shared =
            |member: &Entity<'f>| member.kind() == DeclKind::Function && self.analysis.space_of(member) == Space::Both;
        if let Some(shared) = members.filter(|member| self.is_read(member.loc())).find(is_shared) {
            self.spread.obstacles.insert(unit(&entity), Obstacle::Promised(shared.loc().place()));
        }
    }

    /// A use of something that goes.
    fn take_use(&mut self, cause: Unit, loc: Loc<'f>) {
        let analysis = self.analysis;
        let Some(user) = analysis.declaration_to_hide(loc) else { return };
        let is_shared = loc.declaration().is_some_and(|owner| analysis.space_of(&owner) == Space::Both);
        if self.is_source(loc.source.file) {
            self.spread.obstacles.entry(cause).or_insert(Obstacle::HostCode(loc.place()));
        } else if !is_shared {
            self.hide(Some(cause), user);
        } else if !self.waits_for_instantiation(loc) {
            self.spread.obstacles.entry(cause).or_insert(Obstacle::SharedFunction(loc.place()));
        }
    }

    fn waits_for_instantiation(&self, loc: Loc<'f>) -> bool {
        let resolver = self.analysis.strictly();
        let has_dependent_arguments = loc.selector().is_none()
            && loc.after() == Kind::LParen
            && resolver.expression(loc.source, loc.code().inside(loc.at + 1)).dependent == Dependence::Yes;
        has_dependent_arguments || resolver.name(loc).scope == Dependence::Yes
    }

    fn follow(&mut self, entity: &Entity<'f>) {
        let (analysis, code, cause) = (self.analysis, entity.code(), unit(entity));
        if entity.kind() == DeclKind::UsingNamespace {
            // Which names came from it is not known.
            let later = code.decls.iter().filter(|decl| decl.first > entity.decl.first).map(|&decl| entity.with(decl));
            let on_device =
                later.filter(|other| self.is_read(other.loc()) && analysis.space_of(other) == Space::Device);
            return on_device.collect::<Vec<_>>().into_iter().for_each(|other| self.hide(Some(cause), other));
        }
        let is_sibling = |other: &&crate::scan::Decl| other.end == entity.decl.end && other.index != entity.decl.index;
        let siblings = code.members(code.parent(&entity.decl)).filter(is_sibling);
        let enumerators = code.members(Some(&entity.decl)).filter(|member| member.kind == DeclKind::Enumerator);
        siblings.chain(enumerators).for_each(|&other| self.hide(Some(cause), entity.with(other)));
        if !entity.loc().kind().is_name()
            || entity.decl.name == 0
            || matches!(entity.kind(), DeclKind::MacroCall | DeclKind::Other)
        {
            return;
        }
        let uses: Vec<Loc> = self
            .index
            .get(entity.name())
            .into_iter()
            .flatten()
            .map(|&(file, at)| analysis.source(file).at(at))
            .collect();
        let named = uses.iter().filter_map(|loc| loc.declaration().filter(|other| other.decl.name == loc.at));
        let declarations = analysis.same_as(entity, named);
        let is_constructor = analysis.is_constructor(entity);
        for loc in uses.into_iter().filter(|loc| loc.key() != entity.key()) {
            let declared =
                loc.declaration().filter(|other| other.decl.name == loc.at && other.kind() != DeclKind::Using);
            let is_use = match declared {
                _ if !self.is_read(loc) => false,
                Some(other) if declarations.contains(&other) => {
                    other.decl.body != 0 || other.decl.is_qualified(other.code())
                }
                // A specialisation goes with its template.
                Some(other) => {
                    let is_special = other.decl.specialized(other.code()).is_some()
                        || other.is_template() && !other.decl.is_template(other.code());
                    let is_primary = entity.decl.is_template(code) && entity.decl.specialized(code).is_none();
                    is_special
                        && is_primary
                        && other.namespace() == entity.namespace()
                        && other.parent()
                            == entity.parent().filter(|_| other.source.id == entity.source.id).or(other.parent())
                }
                None if is_constructor => self.constructs(loc, entity),
                None => self.means(loc, entity, &declarations),
            };
            if is_use {
                self.take_use(cause, loc);
            }
        }
    }

    /// Device code that initialises an object of the constructor's class.
    fn constructs(&self, name: Loc<'f>, constructor: &Entity<'f>) -> bool {
        let analysis = self.analysis;
        let after = name.to(name.template_arguments().map_or(name.at, |arguments| arguments.end) + 1);
        let is_initialised = matches!(after.kind(), Kind::LParen | Kind::LBrace | Kind::Ident);
        is_initialised
            && name.declaration().is_some_and(|user| {
                user.kind() == DeclKind::Function
                    && name.at > user.decl.name
                    && analysis.space_of(&user) == Space::Device
            })
            && analysis.class_of(constructor).is_some_and(|class| analysis.refers_to(name, &[class]).is_yes())
    }

    fn means(&self, loc: Loc<'f>, entity: &Entity<'f>, declarations: &[Entity<'f>]) -> bool {
        let analysis = self.analysis;
        if analysis.is_declaration_of(loc) || analysis.is_dropped(&|place| self.host.reads(analysis, place), loc) {
            return false;
        }
        if matches!(entity.kind(), DeclKind::NamespaceAlias | DeclKind::Using) {
            return loc.selector().is_none() && analysis.lookup(loc).entities.contains(entity);
        }
        let found = analysis.guessing().name(loc).binding.entities;
        match analysis.refers_to(loc, declarations) {
            _ if found.is_empty() => false,
            Answer::No => false,
            Answer::Yes => true,
            // Of several overloads, host code means one that it can have.
            _ => {
                found.iter().all(|overload| self.is_gone(overload))
                    || loc.declaration().is_some_and(|user| analysis.space_of(&user) == Space::Device)
            }
        }
    }

    /// A header of the project that is no longer included takes its declarations away from those who relied on it.
    fn follow_includes(&mut self, files: &[FileId], includes: &[(FileId, usize)]) {
        let (analysis, graph) = (self.analysis, self.analysis.graph());
        let cut: Vec<&(FileId, usize)> =
            includes.iter().filter(|(file, directive)| graph.targets(*file, *directive).next().is_some()).collect();
        let affected = graph.includers(cut.iter().map(|(file, _)| *file), |edge| self.host.follows(analysis, edge));
        for &file in files.iter().filter(|&&file| affected.contains(file)) {
            let kept: FileSet = graph.closure([file], |edge| {
                self.host.follows(analysis, edge) && !includes.contains(&(edge.from, edge.directive))
            });
            let source = analysis.source(file);
            for loc in source
                .code
                .all()
                .map(|at| source.at(at))
                .filter(|loc| loc.kind() == Kind::Ident && self.is_read(*loc))
                .collect::<Vec<_>>()
            {
                let binding = analysis.guessing().name(loc).binding;
                let is_lost = |entity: &Entity| {
                    !kept.contains(entity.source.file) && analysis.included(file).contains(entity.source.file)
                };
                if let Some(first) = binding.entities.first().filter(|_| {
                    binding.class.is_none() && !binding.is_instantiated && binding.entities.iter().all(is_lost)
                }) {
                    let brought = |(from, directive): &&&(FileId, usize)| {
                        kept.contains(*from)
                            && graph
                                .targets(*from, *directive)
                                .any(|target| analysis.included(target).contains(first.source.file))
                    };
                    for &&(from, directive) in cut.iter().filter(brought) {
                        self.take_use(Unit::Include(from, directive), loc);
                    }
                }
            }
        }
    }
}
