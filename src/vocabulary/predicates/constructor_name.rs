//! `#constructor-name?`: the name by which a declaration declares a constructor or a destructor.

use super::Predicate;
use crate::scan::{Code, Decl, DeclKind, Kind, Tok, Traits};

pub const PREDICATE: Predicate = Predicate {
    name: "constructor-name",
    arguments: 0..=0,
    expands: false,
    test: |_, site, _| {
        let declared = site.name().and_then(|name| Some((of(site.code(), &name.declaration()?.decl)?, name.at)));
        declared.is_some_and(|(declared, name)| declared == name).into()
    },
};

/// The token of the class's name, if the declaration is of a constructor or a destructor.
pub fn of(code: &Code, decl: &Decl) -> Option<Tok> {
    if decl.kind != DeclKind::Function || decl.name == 0 || decl.is(Traits::STATIC) {
        return None;
    }
    let is_destructor = code.kind(decl.name) == Kind::Tilde;
    let name = decl.name + Tok::from(is_destructor);
    // After `template <>`, arguments on the name are those of a constructor template, and say which one is meant.
    let specializes = decl.heads(code).last().is_some_and(|head| code.inside(head).is_empty());
    let (class, class_is_named_alike) = if decl.is_qualified(code) {
        let class = code.part_before(decl.name - 1)?;
        (class, code.spell(class..decl.name - 1) == code.spell(name..decl.parameters))
    } else {
        let class = code.parent(decl).filter(|parent| parent.kind == DeclKind::Class && !decl.is(Traits::FRIEND))?;
        (class.name, false)
    };
    let is_template_id = specializes && !is_destructor && !class_is_named_alike && code.kind(name + 1) == Kind::Less;
    (class != 0 && code.text(class) == code.text(name) && !is_template_id).then_some(name)
}
