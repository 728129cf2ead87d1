//! Decides which declarations leave a header, and which leave only their bodies.

use std::collections::BTreeMap;

use super::uses::{audience, uses};
use crate::change::Blocked;
use crate::families::device::Device;
use crate::families::device::rejections::Rejected;
use crate::libraries::DEVICE_WORDS;
use crate::parse::{Decl, DeclKind, Kind, Tok, Traits};
use crate::project::{Answer, Entity, FileId, FileSet, Language, Loc, Place, Role};
use crate::sema::{Space, signature};
use crate::text::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// Also the device code that the host accepts and does not use, so that the interface is plain.
    AllDeviceCode,
    OnlyRejected,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// A declaration stays.
    Body,
    Whole,
}

pub struct Move<'f> {
    pub entity: Entity<'f>,
    pub part: Part,
    pub uses: Vec<Loc<'f>>,
}

pub struct Plan<'a, 'f> {
    pub device: &'a Device<'a, 'f>,
    pub header: FileId,
    pub audience: FileSet,
    /// By their numbers, which is the order of the file.
    pub moves: BTreeMap<u32, Move<'f>>,
    /// The includes that the host rejects.
    pub includes: Vec<usize>,
    /// Tokens that cannot stay.
    pending: Vec<Tok>,
}

/// The `{`, or the `:` or `try` before it.
pub fn body_start(function: &Entity) -> Tok {
    let (code, decl) = (function.code(), &function.decl);
    let start = if code.kind(decl.initializer) == Kind::Colon { decl.initializer } else { decl.body };
    start - Tok::from(code.kind_before(start, 1) == Kind::Try)
}

fn outermost<'f>(entity: Entity<'f>) -> Entity<'f> {
    let around = std::iter::successors(Some(entity), |it| it.parent().filter(|it| it.kind() != DeclKind::Namespace));
    around.last().unwrap_or(entity)
}

impl<'a, 'f> Plan<'a, 'f> {
    pub fn new(
        device: &'a Device<'a, 'f>,
        header: FileId,
        confirmed: Option<Span>,
        scope: Scope,
    ) -> Result<Self, Blocked> {
        let (audience, source) = (audience(device, header), device.facts.source(header));
        let mut plan =
            Self { device, header, audience, moves: BTreeMap::new(), includes: Vec::new(), pending: Vec::new() };
        let rejections = device.rejections(header);
        let rejected = rejections.iter().filter(|it| it.is_certain || Some(it.span) == confirmed);
        for rejection in rejected.filter(|it| device.unit_of(header, it.what).is_some()) {
            match rejection.what {
                Rejected::Include(directive) => plan.includes.push(directive),
                Rejected::Qualifier(index) => plan.pending.push(source.code.masked[index].before),
                Rejected::Token(at) => plan.pending.push(at),
                Rejected::BareQualifier(_) => {}
            }
        }
        for entity in plan.declarations().filter(|_| scope == Scope::AllDeviceCode) {
            plan.pending.extend(plan.device_part(&entity));
        }
        plan.settle()?;
        Ok(plan)
    }

    pub fn declarations(&self) -> impl Iterator<Item = Entity<'f>> + use<'f> {
        let source = self.device.facts.source(self.header);
        source.code.decls.iter().map(move |&decl| Entity { source, decl })
    }

    /// Where the part of a declaration starts that has no place in a plain interface.
    fn device_part(&self, entity: &Entity<'f>) -> Option<Tok> {
        let device = self.device;
        if !self.is_on_host(entity.loc()) || entity.decl.is(Traits::FRIEND) {
            return None;
        }
        let is_for_device = match entity.kind() {
            DeclKind::Function | DeclKind::Variable => device.sema.space_of(entity) == Space::Device,
            DeclKind::Class => {
                let members = entity.code().members(Some(&entity.decl)).filter(|it| it.kind == DeclKind::Function);
                let spaces: Vec<Space> = members.map(|&it| device.sema.space_of(&entity.with(it))).collect();
                !spaces.is_empty() && spaces.iter().all(|&space| space == Space::Device)
            }
            _ => false,
        };
        match entity.outer_class() {
            _ if !is_for_device => None,
            Some(_) => self.can_part(entity).then_some(entity.decl.body),
            None if entity.decl.is_qualified(entity.code()) => Some(entity.decl.name),
            None => (!self.is_interface(entity)).then_some(entity.decl.first),
        }
    }

    /// Whether host code that is going to stay names it.
    fn is_interface(&self, entity: &Entity<'f>) -> bool {
        uses(self.device, entity, &self.audience).into_iter().filter(|&loc| self.is_on_host(loc)).any(|loc| {
            let is_in_signature = |user: Entity<'f>| {
                self.device.sema.space_of(&user) != Space::Device
                    && (user.kind() != DeclKind::Function || !user.decl.has_body() || loc.at < user.decl.body)
            };
            loc.source.file != self.header
                || entity.kind() == DeclKind::Class && loc.declaration().is_some_and(is_in_signature)
        })
    }

    fn is_on_host(&self, loc: Loc<'f>) -> bool {
        self.is_read_by_host(loc.place())
    }

    /// Whether the function can be declared here and defined elsewhere.
    pub fn can_part(&self, function: &Entity<'f>) -> bool {
        let (device, code, decl) = (self.device, function.code(), &function.decl);
        if function.kind() != DeclKind::Function || !decl.has_body() || !decl.is_named() {
            return false;
        }
        let is_deduced =
            function.deduces_result() || code.inside(decl.parameters).any(|at| code.kind(at) == Kind::Auto);
        let is_in_unnamed_class =
            std::iter::successors(function.outer_class(), Entity::outer_class).any(|it| !it.decl.is_named());
        // The device header can hold a template, if its class can be named there.
        let can_follow_class = || {
            let is_nameable = |class: Entity<'f>| {
                class
                    .decl
                    .heads(code)
                    .all(|head| !code.inside(head).is_empty() && code.template_parameters(head).all(|it| it.is_named()))
            };
            device.sema.space_of(function) == Space::Device
                && function.outer_class().is_some()
                && std::iter::successors(function.outer_class(), Entity::outer_class).all(is_nameable)
        };
        !(is_deduced
            || is_in_unnamed_class
            || decl.is(Traits::FRIEND)
            || (decl.is_template(code) || device.sema.is_templated(function)) && !can_follow_class()
            || function.has_keyword(Kind::Constexpr)
            || function.is_in_unnamed_namespace())
    }

    /// Also moves the body of a function that the host accepts.
    pub fn add(&mut self, function: &Entity<'f>) -> Result<(), Blocked> {
        self.pending.push(function.decl.body);
        self.settle()
    }

    /// The move that takes a token of the header away.
    pub fn holding(&self, at: Tok) -> Option<&Move<'f>> {
        let around = std::iter::successors(self.device.facts.source(self.header).at(at).declaration(), Entity::parent);
        around.filter_map(|entity| self.moves.get(&entity.decl.index)).last()
    }

    fn settle(&mut self) -> Result<(), Blocked> {
        let device = self.device;
        while let Some(at) = self.pending.pop() {
            let loc = device.facts.source(self.header).at(at);
            if self.holding(at).is_some_and(|held| held.part == Part::Whole) {
                continue;
            }
            let Some(owner) = loc.declaration().filter(|owner| owner.kind() != DeclKind::Namespace) else {
                return Err(Blocked(format!("{} is in no declaration that could move", device.facts.mention(loc))));
            };
            let space = device.sema.space_of(&owner);
            if space == Space::Both && owner.kind() == DeclKind::Function {
                return Err(Blocked(format!(
                    "{} is meant for the host too, and uses {}, which would move; give it a host branch with `#ifdef {}`, or guard the header (guard-device-code)",
                    device.facts.mention(owner.loc()),
                    device.facts.mention(loc),
                    DEVICE_WORDS.device_pass
                )));
            }
            let keeps_declaration = self.can_part(&owner)
                && at >= body_start(&owner)
                && (space == Space::Host || owner.outer_class().is_some() || self.is_addressed(&owner));
            if keeps_declaration {
                self.move_body(owner)?;
            } else {
                self.move_whole(outermost(owner), owner)?;
            }
        }
        let inner: Vec<u32> = (self.moves.iter())
            .filter(|(index, it)| {
                self.holding(it.entity.loc().at).is_some_and(|outer| outer.entity.decl.index != **index)
            })
            .map(|(index, _)| *index)
            .collect();
        self.moves.retain(|index, _| !inner.contains(index));
        Ok(())
    }

    /// Host code can hand a kernel to the runtime, for which a prototype is enough.
    fn is_addressed(&self, function: &Entity<'f>) -> bool {
        let mut outside = uses(self.device, function, &self.audience);
        outside.retain(|&loc| loc.source.file != self.header && self.is_on_host(loc));
        self.device.sema.is_kernel(function)
            && !outside.is_empty()
            && outside.iter().all(|loc| loc.after() != Kind::LaunchOpen)
    }

    fn move_body(&mut self, function: Entity<'f>) -> Result<(), Blocked> {
        let device = self.device;
        if self.moves.contains_key(&function.decl.index) {
            return Ok(());
        }
        let is_for_cxx = || {
            let offset = function.loc().place().offset;
            let outline = &device.facts.file(self.header).outline;
            !outline.is_unconditional(outline.branch_at(offset))
        };
        if device.sema.languages_reading(self.header).contains(&Language::C)
            && !device.sema.has_c_linkage(&function)
            && !is_for_cxx()
        {
            let name = device.facts.mention(function.loc());
            return Err(Blocked(format!("a C source reads {name}; declare it `extern \"C\"` first")));
        }
        if function.outer_class().is_none() && !device.sema.static_words(&function).is_empty() {
            let mut named = device.facts.occurrences(function.name()).filter_map(Loc::declared);
            let is_rival = |other: &Entity<'f>| {
                other.source.file != self.header
                    && other.namespace() == function.namespace()
                    && signature(other) == signature(&function)
                    // One in another header may be about to lose its `static` too.
 && (device.sema.is_defined_once(other) || other.decl.has_body() && device.facts.file(other.source.file).role == Role::Header)
            };
            if let Some(rival) = named.find(is_rival) {
                let (own, rival) = (device.facts.mention(function.loc()), device.facts.describe(rival.loc().place()));
                return Err(Blocked(format!("{own} would no longer be static, and {rival} defines that name too")));
            }
        }

        self.moves.insert(function.decl.index, Move { entity: function, part: Part::Body, uses: Vec::new() });
        Ok(())
    }

    fn move_whole(&mut self, entity: Entity<'f>, cause: Entity<'f>) -> Result<(), Blocked> {
        let (device, code) = (self.device, entity.code());
        if entity.kind() == DeclKind::MacroCall {
            return Err(Blocked(format!(
                "what the macro {} declares is not known",
                device.facts.mention(entity.loc())
            )));
        }
        let is_joined = |other: &&Decl| other.end == entity.decl.end;
        let joined: Vec<Entity> =
            code.members(code.parent(&entity.decl)).filter(is_joined).map(|&it| entity.with(it)).collect();
        let found: Vec<Loc> = joined.iter().flat_map(|it| uses(device, it, &self.audience)).collect();
        let is_member = entity.kind() == DeclKind::Function && device.sema.class_of(&entity).is_some();
        for &loc in &found {
            let redeclared = loc.declared();
            if loc.source.file == self.header {
                // A member's declaration, and a friend's, stay in their class.
                let stays = redeclared.is_some_and(|other| other.outer_class().is_some())
                    || is_member && device.sema.space_of(&entity) == Space::Device;
                if !stays {
                    self.pending.push(loc.at);
                }
            } else if self.is_on_host(loc) && redeclared.is_none_or(|other| other.decl.has_body()) {
                return Err(self.needed_by_host(loc, &entity, &cause));
            }
        }
        // Each declarator finds the move, and the first one writes it.
        for (position, entity) in joined.into_iter().enumerate() {
            let uses = if position == 0 { found.clone() } else { Vec::new() };
            self.moves.insert(entity.decl.index, Move { entity, part: Part::Whole, uses });
        }
        Ok(())
    }

    fn needed_by_host(&self, loc: Loc<'f>, entity: &Entity<'f>, cause: &Entity<'f>) -> Blocked {
        let device = self.device;
        let why = match entity.kind() {
            _ if entity != cause => format!("a class that cannot be parted from {}", device.facts.mention(cause.loc())),
            _ if device.sema.is_kernel(entity) => "a kernel".to_owned(),
            _ if entity.is_template() => "a template, whose body must stay in a header".to_owned(),
            DeclKind::Function => "a function whose declaration cannot stand alone".to_owned(),
            _ => "device code".to_owned(),
        };
        let (used, defined) = (device.facts.mention(loc), device.facts.describe(entity.loc().place()));
        Blocked(format!("host code uses {used}, which is {why} ({defined}); compile that file as CUDA (rename-to-cu)"))
    }

    /// Whether a host compiler may read a place, so that an include there needs a guard.
    pub fn is_read_by_host(&self, place: Place) -> bool {
        self.device.is_host_reached(place) == Answer::Yes
    }
}
