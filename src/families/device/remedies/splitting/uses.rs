//! Where the files that see a header use one of its declarations.

use rustc_hash::FxHashSet;

use crate::families::device::Device;
use crate::parse::{DeclKind, Kind};
use crate::project::{Answer, Entity, FileId, FileSet, Loc};
use crate::sema::Space;

/// The files that are compiled together with a header.
pub fn audience(device: &Device, header: FileId) -> FileSet {
    let includers = device.facts.graph().includers([header], |_| true);
    let mut all = device.facts.graph().closure(includers.iter(), |_| true).iter().collect::<Vec<_>>();
    all.retain(|&file| includers.contains(file) || !device.facts.included(header).contains(file));
    all.into_iter().collect()
}

/// Whether it is used without being named: an operator, a constructor, a using-directive.
pub fn is_nameless(entity: &Entity) -> bool {
    entity.kind() == DeclKind::UsingNamespace || entity.decl.name != 0 && !entity.loc().kind().is_name()
}

/// Its uses and its other declarations. A macro that spells its name counts where it is called.
pub fn uses<'f>(device: &Device<'_, 'f>, entity: &Entity<'f>, audience: &FileSet) -> Vec<Loc<'f>> {
    let code = entity.code();
    let enumerators = code.members(Some(&entity.decl)).filter(|member| member.kind == DeclKind::Enumerator);
    let mut found: Vec<Loc> = enumerators.flat_map(|&it| uses(device, &entity.with(it), audience)).collect();
    if entity.decl.name == 0 || is_nameless(entity) || entity.kind() == DeclKind::Other {
        return found;
    }
    let declarations = device.sema.declarations_of(entity);
    let seen = |name: &[u8]| device.facts.occurrences(name).filter(|loc| audience.contains(loc.source.file));
    let is_outside = |loc: &Loc| loc.source.id != entity.source.id || !entity.decl.tokens().contains(&loc.at);
    found.extend(seen(entity.name()).filter(is_outside).filter(|&loc| means(device, loc, entity, &declarations)));
    let (mut pending, mut macros) = (vec![entity.name()], FxHashSet::default());
    while let Some(word) = pending.pop() {
        for definition in device.facts.macros_spelling(word).into_iter().filter(|it| audience.contains(it.file)) {
            let name =
                device.facts.define(definition).map(|define| device.facts.file(definition.file).spelling(define.name));
            for name in name.into_iter().filter(|&name| macros.insert(name)) {
                found.extend(seen(name).filter(is_outside));
                pending.push(name);
            }
        }
    }
    found
}

fn means<'f>(device: &Device<'_, 'f>, loc: Loc<'f>, entity: &Entity<'f>, declarations: &[Entity<'f>]) -> bool {
    if let Some(other) = loc.declared() {
        let is_instance = other.kind() == DeclKind::Other
            || other.decl.specialized(other.code()).is_some()
            || other.is_template() && !other.decl.is_template(other.code());
        let is_same_scope = other.namespace() == entity.namespace() || other.decl.is_qualified(other.code());
        return declarations.contains(&other) || is_instance && is_same_scope && entity.decl.is_template(entity.code());
    }
    if device.sema.is_declaration_of(loc) {
        return false;
    }
    if matches!(entity.kind(), DeclKind::NamespaceAlias | DeclKind::Using) {
        return loc.selector().is_some_and(|it| it.kind() == Kind::Scope)
            && device.is_host_reached(loc.place()) == Answer::No
            || loc.selector().is_none() && device.sema.lookup(loc).entities.contains(entity);
    }
    let found = device.sema.guessing().name(loc).binding.entities;
    let is_on_host = loc.declaration().is_none_or(|user| device.sema.space_of(&user) == Space::Host);
    let is_launch = loc.to(loc.template_arguments().map_or(loc.at, |it| it.end)).after() == Kind::LaunchOpen;
    let is_device_function = entity.kind() == DeclKind::Function && device.sema.space_of(entity) == Space::Device;
    match device.sema.refers_to(loc, declarations) {
        Answer::Yes => true,
        // Argument-dependent lookup finds what plain lookup does not.
        Answer::No => found.is_empty() && loc.selector().is_none() && (is_launch || is_device_function && !is_on_host),
        // Of several overloads, host code calls one that it can have.
        _ if is_device_function && is_on_host && !is_launch => {
            !found.is_empty() && found.iter().all(|overload| device.sema.space_of(overload) == Space::Device)
        }
        _ => true,
    }
}
