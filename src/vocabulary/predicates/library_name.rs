//! `#library-name?`: the name is one of the standard library or of Thrust, and not the project's own.

use bstr::ByteSlice;

use super::Predicate;
use crate::facts::{Answer, FileId, Loc, Origin};
use crate::scan::{Body, Code, Decl, DeclKind, Kind, Traits, words};
use crate::vocabulary::{Context, library};

pub const PREDICATE: Predicate = Predicate {
    name: "library-name",
    arguments: 0..=0,
    expands: false,
    test: |context, site, _| site.name().map_or(Answer::No, |name| test(context, name)),
};

fn test(context: &Context, name: Loc) -> Answer {
    let Some(full) = library::full_name(context, name) else { return Answer::No };
    let (code, start) = (name.code(), name.code().name_start(name.at));
    let is_bare = start == name.at;
    if is_declarator(name) || is_bare && is_local(context, name) {
        return Answer::No;
    }
    let included = context.included_at(name.place());
    let namespace = full.rsplit_once_str("::").map(|(namespace, _)| namespace);
    let is_relative = is_bare || namespace.is_none();
    let sees_members = is_bare && is_in_class(name);
    let hides = |theirs: &Code, decl: &Decl| {
        let is_member = theirs.parent(decl).is_some_and(|parent| match parent.kind {
            DeclKind::Class => true,
            DeclKind::Enum => parent.is(Traits::SCOPED),
            _ => false,
        });
        let path = &*theirs.namespaces[usize::from(decl.namespace)];
        match decl.kind {
            DeclKind::UsingNamespace | DeclKind::MacroCall => false,
            // `using std::size_t;` needs the header, and is reported where it stands.
            DeclKind::Using => is_relative && (!is_member || sees_members),
            _ if is_member || decl.is_qualified(theirs) => sees_members,
            _ if decl.specialized(theirs).is_some() => false,
            _ => is_bare || path == namespace.unwrap_or_default(),
        }
    };
    let declares = |file: FileId| {
        let theirs: &Code = &context.source(file).code;
        let named = theirs.decls.iter().filter(|decl| decl.name != 0 && theirs.text(decl.name) == name.text());
        named.into_iter().any(|decl| hides(theirs, decl)) || defines(context, file, code.text(start))
    };
    let key = (name.source.file, code.spell(start..name.at + 1), sees_members, included.files().count());
    if *context.library_names.own.borrow_mut().entry(key).or_insert_with(|| included.files().any(declares)) {
        Answer::No
    } else if is_bare && included.has_unread {
        Answer::Unknown
    } else {
        Answer::Yes
    }
}

/// A declaration's own name, but not that of a using-declaration or a specialisation, which must have been declared.
fn is_declarator(name: Loc) -> bool {
    name.declaration().is_some_and(|entity| {
        let needs_earlier = matches!(entity.kind(), DeclKind::Using | DeclKind::UsingNamespace | DeclKind::MacroCall);
        entity.decl.name == name.at && !needs_earlier && name.after() != Kind::Less
    })
}

/// A variable or a parameter of the function, template or macro around it.
fn is_local(context: &Context, name: Loc) -> bool {
    let code = name.code();
    if let Origin::MacroBody(index) = name.source.origin {
        let file = context.file(name.source.file);
        let parameters = file.outline.directives[index].define(&file.bytes).and_then(|define| define.parameters);
        return parameters.is_some_and(|list| words(&file.bytes, list).iter().any(|word| *word.text == *name.text()))
            || Body::read_all(code).local(name.text(), name.at).is_some();
    }
    let Some(decl) = code.decl_at(name.at) else { return false };
    let mut bodies = context.library_names.bodies.borrow_mut();
    let body = bodies.entry((name.source.id, decl.index)).or_insert_with(|| Body::read(code, decl));
    let is_named = |other: &Decl| other.name != 0 && code.text(other.name) == name.text();
    let around = std::iter::successors(Some(decl), |decl| code.parent(decl));
    around.flat_map(|decl| decl.heads(code)).flat_map(|head| code.template_parameters(head)).any(|it| is_named(&it))
        || body.locals.iter().any(|local| {
            is_named(&local.decl)
                && (local.decl.name == name.at && local.decl.kind != DeclKind::Using || local.scope.contains(&name.at))
        })
}

fn is_in_class(name: Loc) -> bool {
    let code = name.code();
    let mut around = std::iter::successors(code.decl_at(name.at), |decl| code.parent(decl));
    !name.source.is_file() || around.any(|decl| decl.kind == DeclKind::Class || decl.is_qualified(code))
}

fn defines(context: &Context, file: FileId, name: &[u8]) -> bool {
    let file = context.file(file);
    let mut macros = file.outline.live().filter_map(|(_, directive)| directive.define(&file.bytes));
    macros.any(|define| define.name.of(&file.bytes) == name)
}
