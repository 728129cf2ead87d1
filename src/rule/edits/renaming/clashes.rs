//! Where a new name would collide with another, hide it, or be hidden by it.

use super::target::Target;
use crate::parse::DeclKind;
use crate::project::{Entity, Loc, enclosing_namespaces, joined_path};
use crate::sema::Sema;
use crate::text;

/// `meant` are the mentions that get the name.
pub fn with_name<'f>(sema: &Sema<'f>, target: &Target<'f>, meant: &[Loc<'f>], new: &[u8]) -> Vec<String> {
    let (facts, shown) = (sema.facts, text::lossy(new));
    let macros = facts.definitions(new).iter().map(|&found| facts.place_of(found));
    let mut clashes: Vec<String> =
        macros.map(|place| format!("`{shown}` is a macro at {}", facts.describe(place))).collect();
    for other in facts.occurrences(new) {
        match sema.declaration(other).and(other.named_declaration()).filter(|it| it.kind() != DeclKind::MacroCall) {
            Some(declared) if is_beside(sema, target, &declared) => {
                clashes.push(format!("{} is declared already", facts.mention(other)));
            }
            None if would_be_captured(sema, target, other) => {
                clashes.push(format!("{} would mean what is renamed", facts.mention(other)));
            }
            _ => {}
        }
    }
    let hidden = meant.iter().filter(|loc| would_be_hidden(sema, target, **loc, new));
    clashes.extend(hidden.map(|loc| format!("another `{shown}` would hide {}", facts.mention(*loc))));
    clashes
}

/// Whether lookup would find something else first, or as well, for an unqualified use with the new name.
fn would_be_hidden<'f>(sema: &Sema<'f>, target: &Target<'f>, loc: Loc<'f>, new: &[u8]) -> bool {
    if loc.selector().is_some() || sema.is_declaration_of(loc) || sema.is_initialised_member(loc) {
        return false;
    }
    // Only types and namespaces count before `::`.
    let counts = |other: &Entity| {
        !loc.is_qualifier()
            || other.decl.is_type()
            || matches!(other.kind(), DeclKind::Using | DeclKind::NamespaceAlias)
    };
    let local = sema.body_at(loc).local(new, loc.at).map(|local| loc.with(local.decl));
    let around = std::iter::successors(sema.declaration(loc), Entity::parent);
    let heads = around.flat_map(|outer| outer.decl.heads(loc.code()).collect::<Vec<_>>());
    let parameters = heads.flat_map(|head| loc.code().template_parameters(head)).map(|parameter| loc.with(parameter));
    let nearer = sema.classes_around(loc).into_iter().take_while(|class| !target.is_member_of(sema, class));
    let members = nearer.flat_map(|class| sema.ancestors(&class)).flat_map(|it| sema.declared_members(&it, new));
    if local.into_iter().chain(parameters).chain(members).any(|other| other.name() == new && counts(&other)) {
        return true;
    }
    let namespace = &sema.scopes(loc).namespace;
    let is_searched = |path: &[u8]| {
        let mut inner = enclosing_namespaces(namespace).take_while(|inner| homes(target).all(|home| home != *inner));
        inner.any(|inner| inner == path) || sema.is_brought_in(loc, namespace, path)
    };
    let has_namespace = |path: &[u8]| is_searched(path) && sema.facts.is_namespace(&joined_path(path, new));
    target.classes.is_empty()
        && (sema
            .visible(new, loc.source.file, |other| !other.is_out_of_line() && is_searched(other.namespace()))
            .iter()
            .any(counts)
            || enclosing_namespaces(namespace).any(has_namespace))
}

/// In the same namespace, in the same class, or in a base or a subclass.
fn is_beside<'f>(sema: &Sema<'f>, target: &Target<'f>, other: &Entity<'f>) -> bool {
    match sema.class_of(other) {
        Some(class) => {
            target.classes.iter().any(|own| sema.derives_from(own, &class) || sema.derives_from(&class, own))
        }
        None => {
            let full = sema.qualified_name(other);
            let is_seen = |own: &Entity| sema.facts.may_see(own.source.file, other.source.file);
            homes(target).any(|home| joined_path(home, other.name()) == full) && target.declarations.iter().any(is_seen)
        }
    }
}

/// The namespaces that the target is declared in.
fn homes<'t>(target: &'t Target) -> impl Iterator<Item = &'t [u8]> {
    let outside_classes = target.names.iter().filter(|_| target.classes.is_empty());
    outside_classes.filter_map(|full| Some(full.rsplit_once("::")?.0.trim_start_matches("::").as_bytes()))
}

/// An unqualified use of the new name that finds something further out today.
fn would_be_captured<'f>(sema: &Sema<'f>, target: &Target<'f>, other: Loc<'f>) -> bool {
    if other.selector().is_some() || sema.is_declaration_of(other) || !sema.lookup_inside(other).is_empty() {
        return false;
    }
    let namespace = &sema.scopes(other).namespace;
    let in_class = || sema.classes_around(other).iter().any(|class| target.is_member_of(sema, class));
    let in_namespace = || {
        homes(target).any(|home| enclosing_namespaces(namespace).any(|path| path == home))
            && (!target.is_namespace() || other.is_qualifier())
            && target.declarations.iter().any(|it| sema.facts.included(other.source.file).contains(it.source.file))
    };
    in_class() || in_namespace()
}
