//! The places where a variable is copied.

use crate::parse::{DeclKind, Kind};
use crate::project::{Entity, Loc};
use crate::rule::Context;

/// Whether a variable that is known to have a type is copied here: passed by value, assigned, or returned as a field.
pub fn is_copied_as<'f>(context: &Context<'_, 'f>, name: Loc<'f>, wanted: &[u8]) -> bool {
    let (sema, code) = (context.sema, name.code());
    let starts = matches!(name.before(), Kind::LParen | Kind::Comma | Kind::Assign | Kind::Return);
    if !starts || !ends_operand(name) || sema.is_declaration_of(name) {
        return false;
    }
    let has_type = |it: &Entity<'f>| sema.has_type(&sema.guessing().entity_type(it), wanted).is_yes();
    let Some(variable) = sema.referents(name).into_iter().next().filter(|it| !it.decl.is_type() && has_type(it)) else {
        return false;
    };
    match name.before() {
        Kind::Return => !variable.decl.is_local() && name.declaration().is_some_and(|it| !is_reference(&it)),
        Kind::Assign => code.kind_before(name.at, 3) != Kind::Amp,
        _ => receivers(context, name).iter().any(|it| !is_reference(it) && has_type(it)),
    }
}

pub fn ends_operand(name: Loc) -> bool {
    matches!(name.after(), Kind::RParen | Kind::Comma | Kind::Semi)
}

/// A function counts if it returns one.
fn is_reference(entity: &Entity) -> bool {
    let declarator = entity.decl.type_name().end..entity.decl.name.max(entity.decl.type_name().end);
    let tokens = if entity.decl.is_named() { declarator } else { declarator.start..entity.decl.declarator_end };
    tokens.into_iter().any(|at| matches!(entity.code().kind(at), Kind::Amp | Kind::AmpAmp))
}

/// The parameters that may take an argument, or the variable that it initialises.
fn receivers<'f>(context: &Context<'_, 'f>, argument: Loc<'f>) -> Vec<Entity<'f>> {
    let (sema, code) = (context.sema, argument.code());
    let Some(open) = argument.groups_around().next().map(|open| argument.to(open)) else { return Vec::new() };
    let position = code.items(code.inside(open.at)).position(|item| item.contains(&argument.at)).unwrap_or_default();
    let parameter =
        |callee: &Entity<'f>| callee.code().parameters(callee.decl.parameters).nth(position).map(|it| callee.with(it));
    let initialised =
        sema.referents(open.to(open.at - 1)).into_iter().next().filter(|it| it.kind() == DeclKind::Variable);
    sema.overloads_for(sema.callees(open), open).iter().filter_map(parameter).chain(initialised).collect()
}
