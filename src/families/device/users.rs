//! The code that names something which is hidden from the host.

use rustc_hash::FxHashMap;

use super::spread::{Spreader, Unit, unit};
use crate::libraries::{is_device_builtin, standard};
use crate::parse::{Decl, DeclKind, Kind, Traits};
use crate::project::{Answer, Entity, Facts, FileId, Loc};
use crate::sema::{Dependence, Space, is_special, specialises};

/// Where each name stands in the files that the host reads.
pub struct Index<'f>(FxHashMap<&'f [u8], Vec<Loc<'f>>>);

impl<'f> Index<'f> {
    pub(super) fn new(facts: &'f Facts<'f>, files: &[FileId]) -> Self {
        let mut tokens: FxHashMap<&[u8], Vec<Loc>> = FxHashMap::default();
        for source in files.iter().map(|&id| facts.source(id)) {
            for loc in source.code.all().map(|at| source.at(at)).filter(|loc| loc.kind().is_name()) {
                tokens.entry(loc.text()).or_default().push(loc);
            }
        }
        Self(tokens)
    }

    fn written(&self, name: &[u8]) -> &[Loc<'f>] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}

impl<'f> Spreader<'_, 'f> {
    /// The tokens that spell a name for the host, in files and in what macro calls expand to.
    pub fn mentions(&self, name: &'f [u8]) -> Vec<Loc<'f>> {
        let mut found = self.device.sema.mentions_of(name, |word| self.index.written(word).to_vec());
        found.retain(|&loc| self.is_read(loc));
        found
    }

    /// Hides what cannot stay without a declaration.
    pub fn follow(&mut self, entity: &Entity<'f>) {
        let (code, cause) = (entity.code(), unit(entity));
        let shares_end = |other: &&Decl| other.end == entity.decl.end;
        let (before, after) = code.decls.split_at(entity.decl.index as usize);
        let is_inside = |other: &&Decl| other.first >= entity.decl.first && other.first < entity.decl.end;
        let near = before.iter().rev().take_while(is_inside).chain(after.iter().skip(1).take_while(is_inside));
        for &other in near.filter(|other| shares_end(other) || other.kind == DeclKind::Enumerator) {
            self.hide(Some(cause), entity.with(other));
        }
        match entity.kind() {
            DeclKind::MacroCall => self.follow_expansion(entity),
            DeclKind::UsingNamespace => self.follow_directive(entity),
            DeclKind::Other => {}
            _ if !entity.decl.is_named() => {}
            DeclKind::Function if self.is_unnamed_in_use(entity) => self.follow_unnamed(entity),
            _ => self.follow_name(cause, entity),
        }
        if entity.kind() == DeclKind::Function && matches!(entity.name(), b"begin" | b"end") {
            self.follow_unnamed(entity);
        }
        let is_device_function =
            entity.kind() == DeclKind::Function && self.device.sema.space_of(entity) == Space::Device;
        if is_device_function && self.is_open_to_templates(entity) {
            self.follow_into_templates(entity);
        }
    }

    /// What a macro declares is in no index, so its names are those that mean nothing else.
    fn follow_expansion(&mut self, call: &Entity<'f>) {
        let device = self.device;
        let Some(expansion) = device.facts.expansion(call.loc()) else { return };
        let declared = expansion.code.members(None).filter(|decl| expansion.code.kind(decl.name) == Kind::Ident);
        for decl in declared
            .filter(|decl| !decl.is_qualified(&expansion.code) && !decl.type_name().is_empty() || decl.is_type())
        {
            let is_member = call.outer_class().is_some();
            for loc in self.mentions(expansion.code.text(decl.name)) {
                let found = device.sema.referents(loc);
                let is_free = loc.selector().is_none_or(|selector| selector.kind() == Kind::Scope) && !is_member;
                let is_use = found.iter().any(|one| one.source.id == expansion.id)
                    || found.is_empty() && is_free && device.facts.included(loc.source.file).contains(call.source.file);
                if is_use && !device.sema.is_declaration_of(loc) {
                    self.take_use(unit(call), loc);
                }
            }
        }
    }

    /// Which names came through `using namespace` is not known: any in device code that nothing else declares.
    fn follow_directive(&mut self, directive: &Entity<'f>) {
        let (device, source) = (self.device, directive.source);
        for loc in (directive.decl.end..source.code.all().end).map(|at| source.at(at)) {
            let is_unexplained = loc.kind() == Kind::Ident
                && loc.selector().is_none()
                && !loc.is_macro()
                && self.is_read(loc)
                && !is_device_builtin(loc.text())
                && loc.text() != b"std"
                && !standard::is_last_part(loc.text())
                && !device.sema.is_declaration_of(loc)
                && device.sema.lookup(loc).is_empty();
            if is_unexplained && device.sema.space_at(loc) == Space::Device {
                self.take_use(unit(directive), loc);
            }
        }
    }

    fn follow_name(&mut self, cause: Unit, entity: &Entity<'f>) {
        let device = self.device;
        let mentions = self.mentions(entity.name());
        let declared_at = |loc: Loc<'f>| loc.declared().filter(|_| loc.source.is_file());
        let named: Vec<Entity> = mentions.iter().filter_map(|&loc| declared_at(loc)).collect();
        if self.leaves_its_template(entity, &named) {
            return;
        }
        let declarations = device.sema.same_as(entity, named.into_iter());
        let is_announced = declarations.iter().any(|other| {
            other != entity && !other.decl.has_body() && !other.decl.is(Traits::FRIEND) && !self.is_gone(other)
        });
        for loc in mentions.into_iter().filter(|loc| loc.key() != entity.key()) {
            let is_use = match declared_at(loc) {
                Some(other) if other.kind() == DeclKind::Class && !other.decl.has_body() => specialises(&other, entity),
                Some(other) if specialises(&other, entity) => true,
                Some(other) => {
                    let is_same = declarations.contains(&other) && is_special(&other) == is_special(entity);
                    is_same && (other.decl.has_body() || other.decl.is_qualified(other.code()))
                }
                None if is_announced && self.needs_only_declaration(loc, entity) => false,
                None => self.means(loc, entity, &declarations),
            };
            if is_use {
                self.take_use(cause, loc);
            }
        }
        // Code that holds only a pointer to the class may still reach its members.
        if is_announced && entity.kind() == DeclKind::Class {
            let members = entity.code().members(Some(&entity.decl)).map(|&member| entity.with(member));
            for member in members.filter(|member| member.loc().kind() == Kind::Ident && member.decl.is_named()) {
                for loc in self.mentions(member.name()).into_iter().filter(|loc| loc.selector().is_some()) {
                    if self.means(loc, &member, &[member]) {
                        self.take_use(cause, loc);
                    }
                }
            }
        }
    }

    /// Calls of a device function's specialisation compile against its template just as well.
    fn leaves_its_template(&self, entity: &Entity<'f>, named: &[Entity<'f>]) -> bool {
        entity.kind() == DeclKind::Function
            && self.device.sema.space_of(entity) == Space::Device
            && named.iter().any(|primary| specialises(entity, primary) && primary.decl.has_body())
    }

    /// A pointer needs no definition of its class, and host code finds a kernel in the object that nvcc makes.
    fn needs_only_declaration(&self, loc: Loc<'f>, entity: &Entity<'f>) -> bool {
        let device = self.device;
        match entity.kind() {
            DeclKind::Class => {
                loc.to(loc.template_arguments().map_or(loc.at, |list| list.end)).after().is_indirection()
                    && device.sema.space_at(loc) != Space::Device
                    && !device.sema.is_in_body(loc)
            }
            _ => {
                device.sema.space_of(entity) == Space::Device
                    && device.sema.space_at(loc) == Space::Host
                    && !entity.decl.is(Traits::STATIC)
            }
        }
    }

    pub fn means(&self, loc: Loc<'f>, entity: &Entity<'f>, declarations: &[Entity<'f>]) -> bool {
        let device = self.device;
        let is_declared = device.sema.is_declaration_of(loc) && !loc.is_qualifier();
        if is_declared || device.facts.is_dropped(&|place| self.host.reads(device.facts, place), loc) {
            return false;
        }
        if matches!(entity.kind(), DeclKind::NamespaceAlias | DeclKind::Using) {
            return device.sema.refers_to(loc, &[*entity]).is_yes();
        }
        let found = device.sema.referents(loc);
        match device.sema.refers_to(loc, declarations) {
            _ if found.is_empty() => self.may_call(loc, entity),
            Answer::No => false,
            Answer::Yes => true,
            // Of several overloads, host code means one that it can have.
            _ => device.sema.space_at(loc) == Space::Device || self.loses_every_overload(loc, found),
        }
    }

    /// An overload that stays is no help if the caller does not include it, or if it takes other arguments.
    fn loses_every_overload(&self, call: Loc<'f>, mut overloads: Vec<Entity<'f>>) -> bool {
        let included = self.device.facts.included(call.source.file);
        let is_in_reach = |overload: &Entity<'f>| included.contains(overload.source.file);
        if overloads.iter().any(is_in_reach) {
            overloads.retain(is_in_reach);
        }
        if let Some(open) = call.call_arguments().filter(|_| overloads.iter().all(|it| it.kind() == DeclKind::Function))
        {
            let fitting = self.device.sema.overloads_for(overloads.clone(), open);
            overloads = if fitting.is_empty() { overloads } else { fitting };
        }
        overloads.iter().all(|overload| self.is_gone(overload))
    }

    /// Whether a call on an object of unknown class may be one of this member, as no other class has its name.
    fn may_call(&self, loc: Loc<'f>, member: &Entity<'f>) -> bool {
        let device = self.device;
        let (Some(class), Some(selector)) = (device.sema.class_of(member), loc.selector()) else { return false };
        let is_rival = |other: Entity<'f>| other.parent() != Some(class) && !self.is_gone(&other);
        if member.kind() != DeclKind::Function || loc.call_arguments().is_none() {
            return false;
        }
        let is_plausible = if device.sema.space_of(member) == Space::Host {
            let object = device.sema.guessing().operand(loc.source, selector.at);
            let is_named_by_host = self.index.written(class.name()).iter().any(|name| self.is_source(name.source.file));
            object.classes.is_empty() && !object.is_outside() && is_named_by_host
        } else {
            selector.kind() != Kind::Scope && device.sema.space_at(loc) == Space::Device && !self.is_dependent(loc)
        };
        is_plausible && !device.facts.members_named(loc.text()).any(is_rival)
    }

    fn is_dependent(&self, member: Loc<'f>) -> bool {
        member.selector().is_some() && self.device.sema.strictly().name(member).scope == Dependence::Yes
    }

    /// Whether a template that stays may call a member on one of its arguments.
    fn is_open_to_templates(&self, member: &Entity<'f>) -> bool {
        let may_call =
            |&loc: &Loc<'f>| self.is_dependent(loc) && loc.declaration().is_some_and(|user| !self.is_gone(&user));
        self.is_unnamed_in_use(member) || self.index.written(member.name()).iter().any(may_call)
    }
}
