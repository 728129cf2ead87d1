//! The names by which code gets an object of a class: its own, and those of aliases, fields, derived classes and
//! functions that hold it, at any remove.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::spread::Spreader;
use crate::parse::{DeclKind, Kind};
use crate::project::{Entity, Loc, LocKey};
use crate::sema::{Dependence, Space};

#[derive(Clone, Copy)]
pub struct Handle<'f> {
    pub name: Loc<'f>,
    pub is_on_device: bool,
}

/// The name of the class that declares something, or nothing. All specialisations of a class share it.
type Owner<'f> = &'f [u8];

/// The mentions of one name, by the owner of what they mean. `None` has those whose meaning is not known.
type Meanings<'f> = FxHashMap<Option<Owner<'f>>, Vec<Handle<'f>>>;

#[derive(Default)]
pub struct Handles<'f> {
    by_class: FxHashMap<LocKey, Rc<[Handle<'f>]>>,
    by_name: FxHashMap<&'f [u8], Rc<Meanings<'f>>>,
}

impl<'f> Spreader<'_, 'f> {
    /// `class` is a parameter if its type is from outside, and so known only by its name.
    pub fn handles(&mut self, class: &Entity<'f>) -> Rc<[Handle<'f>]> {
        if let Some(known) = self.handles.by_class.get(&class.key()) {
            return known.clone();
        }
        let found: Rc<[Handle]> = self.find_handles(class).into();
        self.handles.by_class.insert(class.key(), found.clone());
        found
    }

    fn find_handles(&mut self, class: &Entity<'f>) -> Vec<Handle<'f>> {
        let is_outside = class.kind() == DeclKind::Parameter;
        let first = match is_outside {
            true => (class.code().text(class.decl.type_name().start), None),
            false => (class.name(), Some(self.owner(class))),
        };
        let (mut pending, mut seen) = (vec![first], FxHashSet::from_iter([first]));
        let mut found = Vec::new();
        while let Some((name, owner)) = pending.pop() {
            for handle in self.meanings(name).get(&owner).into_iter().flatten() {
                let Some(holder) = handle.name.declaration() else { continue };
                let carries = match holder.kind() {
                    DeclKind::Function | DeclKind::Variable => handle.name.at < holder.decl.name,
                    kind => matches!(kind, DeclKind::Alias | DeclKind::Class),
                };
                if carries && holder.loc().kind() == Kind::Ident {
                    pending.extend(Some((holder.name(), Some(self.owner(&holder)))).filter(|&next| seen.insert(next)));
                }
                found.push(*handle);
            }
            pending.extend(Some((name, None)).filter(|&unknown| seen.insert(unknown)));
        }
        if !is_outside {
            let own = class.decl.tokens().map(|at| class.source.at(at));
            let own = own.filter(|loc| matches!(loc.kind(), Kind::This | Kind::Operator) && self.is_read(*loc));
            found.extend(own.map(|name| self.handle(name)));
        }
        found
    }

    fn handle(&self, name: Loc<'f>) -> Handle<'f> {
        Handle { name, is_on_device: self.device.sema.space_at(name) == Space::Device }
    }

    fn owner(&self, entity: &Entity<'f>) -> Owner<'f> {
        // A constructor stands for its class.
        let sema = self.device.sema;
        let class = sema.class_of(entity);
        let class = if sema.is_constructor(entity) { class.and_then(|class| sema.class_of(&class)) } else { class };
        class.map_or(b"", |class| class.name())
    }

    fn meanings(&mut self, name: &'f [u8]) -> Rc<Meanings<'f>> {
        if let Some(known) = self.handles.by_name.get(name) {
            return known.clone();
        }
        let (sema, mut meanings) = (self.device.sema, Meanings::default());
        for loc in self.mentions(name).into_iter().filter(|loc| loc.source.is_file()) {
            let mut meant = loc.declared().map_or_else(|| sema.referents(loc), |declared| vec![declared]);
            // Only an instance gives a dependent name a meaning, and whoever makes that instance has a handle too.
            if meant.is_empty() && sema.strictly().name(loc).scope != Dependence::Yes && !sema.is_declaration_of(loc) {
                meanings.entry(None).or_default().push(self.handle(loc));
            }
            meant.retain(|entity| !entity.decl.is_local());
            for owner in meant.iter().map(|entity| self.owner(entity)).collect::<FxHashSet<_>>() {
                meanings.entry(Some(owner)).or_default().push(self.handle(loc));
            }
        }
        self.handles.by_name.entry(name).or_insert(Rc::new(meanings)).clone()
    }
}
