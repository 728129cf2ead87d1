//! Where the files that see a header use one of its declarations.

use crate::families::device::Device;
use crate::parse::{DeclKind, Kind};
use crate::project::{Answer, Entity, FileId, FileSet, Loc};
use crate::sema::{Space, specialises};

const FEW_INCLUDERS: usize = 16;

/// The files that are compiled together with a header.
pub fn audience(device: &Device, header: FileId) -> FileSet {
    let (facts, mut all) = (device.facts, FileSet::default());
    let includers = facts.graph().includers([header], |_| true);
    match includers.len() {
        // What each of them includes is kept, so a source with many headers is gone through only once.
        ..=FEW_INCLUDERS => includers.iter().for_each(|file| all.add_all(facts.included(file))),
        _ => all = facts.graph().closure(includers.iter(), |_| true),
    }
    all.remove_all(facts.included(header));
    all.add_all(&includers);
    all
}

/// Whether it is used without being named: an operator, a constructor, a using-directive.
pub fn is_nameless(entity: &Entity) -> bool {
    entity.kind() == DeclKind::UsingNamespace || entity.decl.is_named() && !entity.loc().kind().is_name()
}

/// Its uses and its other declarations. A macro that spells its name counts where it is called.
pub fn uses<'f>(device: &Device<'_, 'f>, entity: &Entity<'f>, audience: &FileSet) -> Vec<Loc<'f>> {
    let code = entity.code();
    let enumerators = code.members(Some(&entity.decl)).filter(|member| member.kind == DeclKind::Enumerator);
    let mut found: Vec<Loc> = enumerators.flat_map(|&it| uses(device, &entity.with(it), audience)).collect();
    if !entity.decl.is_named() || is_nameless(entity) || entity.kind() == DeclKind::Other {
        return found;
    }
    let declarations = device.sema.declarations_of(entity);
    let seen = |name: &[u8]| device.facts.occurrences(name).filter(|loc| audience.contains(loc.source.file)).collect();
    let is_outside = |loc: &Loc| loc.source.id != entity.source.id || !entity.decl.tokens().contains(&loc.at);
    let mentions = device.sema.mentions_of(entity.name(), seen).into_iter();
    let meant = mentions.filter(|&loc| !loc.source.is_file() || means(device, loc, entity, &declarations));
    found.extend(
        meant.filter_map(|loc| device.sema.outward(loc).find(|outer| outer.source.is_file())).filter(is_outside),
    );
    found
}

fn means<'f>(device: &Device<'_, 'f>, loc: Loc<'f>, entity: &Entity<'f>, declarations: &[Entity<'f>]) -> bool {
    if let Some(other) = loc.declared() {
        let is_instantiated = other.kind() == DeclKind::Other && entity.decl.is_template(entity.code());
        return declarations.contains(&other) || is_instantiated || specialises(&other, entity);
    }
    if device.sema.is_declaration_of(loc) {
        return false;
    }
    if matches!(entity.kind(), DeclKind::NamespaceAlias | DeclKind::Using) {
        return device.sema.refers_to(loc, &[*entity]).is_yes();
    }
    let found = device.sema.referents(loc);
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
