//! Unqualified lookup, and lookup in namespaces.

use super::Sema;
use super::scopes::{Frame, Scopes};
use crate::parse::{DeclKind, Kind};
use crate::project::{Entity, FileId, Loc, Origin, Source, Symbol, enclosing_namespaces, joined_path};

const MANY_NAMESAKES: usize = 64;

/// What lookup finds.
#[derive(Clone, Debug, Default)]
pub struct Binding<'f> {
    /// Overloads, specialisations, and the versions of several `#if` arms.
    pub entities: Vec<Entity<'f>>,
    pub namespace: Option<Vec<u8>>,
    /// The enclosing class in which it was found.
    pub class: Option<Entity<'f>>,
    /// It was found in a class whose template arguments are given elsewhere, so its own parameters say nothing.
    pub is_instantiated: bool,
}

impl<'f> Binding<'f> {
    pub fn of(entities: Vec<Entity<'f>>) -> Self {
        Self { entities, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.entities.is_empty() && self.namespace.is_none()
    }
}

fn is_in_default_of(parameter: &Entity, loc: Loc) -> bool {
    parameter.source.id == loc.source.id && (parameter.decl.name + 1..parameter.decl.end).contains(&loc.at)
}

fn is_out_of_line(entity: &Entity) -> bool {
    entity.kind() != DeclKind::Using && entity.decl.is_qualified(entity.code())
}

impl<'f> Sema<'f> {
    /// What the name at `loc` means there, taken as unqualified. Dependent bases are not searched.
    pub fn lookup(&self, loc: Loc<'f>) -> Binding<'f> {
        let scopes = self.scopes(loc);
        let inner = self.lookup_in(&scopes, loc);
        if !inner.is_empty() {
            return inner;
        }
        let is_global =
            |found: &Binding| found.namespace.is_some() || found.entities.iter().any(|entity| self.fits(entity, loc));
        let mut around = enclosing_namespaces(&scopes.namespace);
        if let Some(found) =
            around.find_map(|path| Some(self.written_in(path, loc.text(), loc.source.file)).filter(is_global))
        {
            return found;
        }
        let used = self.through_directives(loc, &scopes.namespace);
        if !used.is_empty() {
            return used;
        }
        let is_in_scope = |made: &&Entity<'f>| {
            enclosing_namespaces(&scopes.namespace).any(|path| path == made.namespace())
                || self.is_brought_in(loc, &scopes.namespace, made.namespace())
        };
        let made = self.made_globals(loc.text(), loc.source.file);
        let made = made.entities.iter().filter(|made| self.fits(made, loc) && !is_out_of_line(made));
        Binding::of(made.filter(is_in_scope).copied().collect())
    }

    /// Before `::`, only types and namespaces count. After the last name of a macro, that may follow the call.
    fn fits(&self, entity: &Entity, loc: Loc) -> bool {
        let next = match loc.source.origin {
            Origin::Expansion { call, .. } if loc.after() == Kind::End => {
                let call = self.facts.loc(call);
                call.code().kind(call.macro_call().end)
            }
            _ => loc.after(),
        };
        next != Kind::Scope
            || entity.decl.is_type()
            || matches!(entity.kind(), DeclKind::Using | DeclKind::NamespaceAlias)
    }

    /// The same without namespaces, whose members never depend on a template parameter.
    pub fn lookup_inside(&self, loc: Loc<'f>) -> Binding<'f> {
        self.lookup_in(&self.scopes(loc), loc)
    }

    fn lookup_in(&self, scopes: &Scopes<'f>, loc: Loc<'f>) -> Binding<'f> {
        let name = loc.text();
        for frame in &scopes.frames {
            let mut found = match frame {
                Frame::Locals { source, decl } => self.in_body(loc, source, decl.as_ref()),
                Frame::Parameters(all) => match all.iter().find(|(spelled, _)| *spelled == name) {
                    // A parameter is not in scope in its own default.
                    Some((_, parameter)) if !is_in_default_of(parameter, loc) => Binding::of(vec![*parameter]),
                    _ => continue,
                },
                Frame::Class { class, is_instance, .. } => {
                    let mut found = self.own_member(class, name);
                    if *is_instance && found.is_empty() {
                        found.entities = self.likely_members(&[*class], name);
                    }
                    found.is_instantiated |= is_instance;
                    found.entities.retain(|member| found.is_instantiated || self.is_declared_for(member, loc));
                    Binding { class: Some(*class), ..found }
                }
            };
            found.entities.retain(|entity| self.fits(entity, loc));
            if !found.is_empty() {
                return found;
            }
        }
        Binding::default()
    }

    fn position_in(&self, loc: Loc<'f>, source: &Source) -> Option<Loc<'f>> {
        self.outward(loc).find(|outer| outer.source.id == source.id)
    }

    /// A local, or what a local class inherits.
    fn in_body(&self, loc: Loc<'f>, source: &'f Source, decl: Option<&Entity<'f>>) -> Binding<'f> {
        let Some(here) = self.position_in(loc, source) else { return Binding::default() };
        let (body, name) = (self.body(source, decl), loc.text());
        let written = body.local(name, here.at).map(|local| self.as_constrained(here.with(local.decl)));
        for class in body.classes.iter().rev().filter(|class| class.has_initializer()) {
            let is_nearer = written.is_none_or(|local| local.decl.name < class.first);
            if is_nearer && source.code.inside(class.body).contains(&here.at) {
                let inherited = self.own_member(&here.with(*class), name);
                if !inherited.is_empty() {
                    return inherited;
                }
            }
        }
        Binding::of(written.or_else(|| self.made_local(here, name, &body, decl)).into_iter().collect())
    }

    /// A later member is in scope only in bodies, initialisers and default arguments.
    fn is_declared_for(&self, member: &Entity<'f>, loc: Loc<'f>) -> bool {
        let Some(here) = self.position_in(loc, member.source) else { return true };
        let declared = if member.kind() == DeclKind::Class { member.decl.name } else { member.decl.declarator_end };
        here.at >= declared
            || here.declaration().is_some_and(|user| match user.kind() {
                DeclKind::Function => here.at > user.decl.name,
                DeclKind::Variable | DeclKind::Other => !member.decl.is_type(),
                kind => kind == DeclKind::MacroCall,
            })
    }

    /// What a namespace declares, as far as `file` can see it. Headers are often not self-contained, so any may count.
    pub fn in_namespace(&self, path: &[u8], name: &'f [u8], file: FileId) -> Binding<'f> {
        let written = self.written_in(path, name, file);
        if !written.is_empty() {
            return written;
        }
        let made = self.made_globals(name, file);
        Binding::of(
            made.entities.iter().filter(|made| made.namespace() == path && !is_out_of_line(made)).copied().collect(),
        )
    }

    /// The same without what macros declare.
    fn written_in(&self, path: &[u8], name: &'f [u8], file: FileId) -> Binding<'f> {
        let inner = joined_path(path, name);
        self.caches.namespace_members.get((inner.clone(), file), || {
            let entities = self.visible(name, file, |found| found.namespace() == path && !found.is_out_of_line());
            Binding { namespace: self.facts.is_namespace(&inner).then_some(inner), ..Binding::of(entities) }
        })
    }

    /// The declarations of a name in namespaces that are `wanted`, as far as a file can see them.
    pub fn visible(&self, name: &[u8], file: FileId, mut wanted: impl FnMut(&Symbol<'f>) -> bool) -> Vec<Entity<'f>> {
        // It gives the same as the rest, without going through all namesakes.
        let is_common = self.facts.count_globals(name) > MANY_NAMESAKES;
        for unit in is_common.then(|| self.facts.near_units(file)).into_iter().flatten() {
            let mut near = self.facts.global_symbols_among(name, unit);
            near.retain(&mut wanted);
            if near.iter().any(|symbol| !symbol.is_forward()) {
                return self.facts.entities(near, name).collect();
            }
        }
        let mut found: Vec<Symbol> = self.facts.global_symbols(name).filter(wanted).collect();
        self.facts.keep_visible(file, &mut found, |symbol| !symbol.is_forward(), |symbol| symbol.file);
        self.facts.entities(found, name).collect()
    }
}
