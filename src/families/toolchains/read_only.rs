//! Assignments to a read-only field. Older compilers pass them in a template that nothing instantiates.

use crate::change::{Blocked, Edit, Fix};
use crate::parse::{DeclKind, Kind, StatementKind, Tok, Traits};
use crate::project::{Entity, Loc, Site};
use crate::rule::Context;
use crate::text::Span;

pub fn is_assigned(name: Loc) -> bool {
    matches!(name.after(), Kind::Assign | Kind::CompoundAssign)
}

pub fn is_const_field_assigned<'f>(context: &Context<'_, 'f>, name: Loc<'f>) -> bool {
    assigned_field(context, name).is_some_and(|field| is_const(&field))
}

pub fn is_assigned_in_const<'f>(context: &Context<'_, 'f>, name: Loc<'f>) -> bool {
    name.declaration().and_then(|method| trailing_const(&method)).is_some()
        && assigned_field(context, name).is_some_and(|field| !is_const(&field))
}

/// The field that a statement of a template's method assigns to. It is a number or a pointer, since a class may have an
/// assignment that is `const`.
fn assigned_field<'f>(context: &Context<'_, 'f>, name: Loc<'f>) -> Option<Entity<'f>> {
    let (sema, code) = (context.sema, name.code());
    let through_this = name.before() == Kind::Arrow && code.kind_before(name.at, 2) == Kind::This;
    let before = code.kind_before(name.at, if through_this { 3 } else { 1 });
    if !is_assigned(name) || !matches!(before, Kind::Semi | Kind::LBrace | Kind::RBrace) || !sema.is_in_body(name) {
        return None;
    }
    let method = name.declaration().filter(|it| it.kind() == DeclKind::Function && sema.is_templated(it))?;
    let [field] = sema.referents(name)[..] else { return None };
    let is_own = field.kind() == DeclKind::Variable
        && !field.decl.is(Traits::STATIC)
        && field.outer_class().is_some_and(|class| Some(class) == sema.class_of(&method));
    let in_closure = sema.body_at(name).around(name.at).any(|(_, it)| it.kind == StatementKind::Closure);
    let given = sema.guessing().entity_type(&field);
    let is_scalar = !given.is_guess && (given.is_number() || given.is_pointer());
    let mut spellings = given.aliases.iter().filter_map(|alias| alias.declared()).chain([field]);
    // A macro may stand for `mutable`.
    let may_be_mutable = !field.code().masked_before(field.decl.first..field.decl.name).is_empty();
    (is_own && !in_closure && is_scalar && !may_be_mutable && !spellings.any(|it| lifts_const(&it))).then_some(field)
}

/// A reference and a `mutable` field can be assigned to in a `const` method.
fn lifts_const(declaration: &Entity) -> bool {
    let (code, decl) = (declaration.code(), &declaration.decl);
    (decl.first..decl.declarator_end)
        .any(|at| matches!(code.kind(at), Kind::Amp | Kind::AmpAmp) || code.text(at) == b"mutable")
}

fn is_const(field: &Entity) -> bool {
    field.loc().before() == Kind::Const || field.decl.is(Traits::CONSTANT) && !field.decl.is(Traits::POINTER)
}

/// The `const` after a method's parameters.
fn trailing_const(method: &Entity) -> Option<Tok> {
    let code = method.code();
    method.decl.has_parameters().then(|| code.skip(method.decl.parameters)).filter(|&at| code.kind(at) == Kind::Const)
}

fn function_around<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Result<Entity<'f>, Blocked> {
    let function = site.first().declaration().filter(|it| it.kind() == DeclKind::Function && it.decl.has_body());
    function
        .filter(|_| site.source.is_file())
        .ok_or_else(|| Blocked(format!("{} is in no function", context.facts.mention_site(site))))
}

/// Leaves only the declaration of a method that is defined in its class.
pub fn delete_body<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    let (function, code) = (function_around(context, site)?, site.code());
    let blocked = |why: &str| Err(Blocked(format!("{} {why}", context.facts.mention(function.loc()))));
    let body = function.decl.body;
    let span = Span::new(code.span(body - 1).end, code.span(code.skip(body) - 1).end);
    let outline = &context.facts.file(site.file()).outline;
    if function.outer_class().is_none() || function.decl.has_initializer() {
        return blocked("is no plain method that is defined in its class");
    } else if outline.count_until(span.start) != outline.count_until(span.end) {
        return blocked("has a directive in its body");
    }
    let has_semicolon = code.kind(code.skip(body)) == Kind::Semi;
    Ok(Fix::new(vec![Edit::replace(site.file(), span, if has_semicolon { "" } else { ";" })]))
}

/// Takes the `const` from each declaration of a method.
pub fn delete_const<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    let (sema, method) = (context.sema, function_around(context, site)?);
    let namesakes = sema.class_of(&method).map(|class| sema.declared_members(&class, method.name()).to_vec());
    let declarations = sema.declarations_of(&method);
    let is_in_the_way =
        |it: &&Entity| trailing_const(it).is_none() || it.decl.is(Traits::VIRTUAL) || !it.source.is_file();
    if let Some(other) = declarations.iter().chain(namesakes.iter().flatten()).find(is_in_the_way) {
        let other = context.facts.mention(other.loc());
        return Err(Blocked(format!("{other} is virtual, is made by a macro or has no `const`")));
    }
    let edit = |it: &Entity| {
        let (code, word) = (it.code(), trailing_const(it)?);
        Some(Edit::replace(it.source.file, Span::new(code.span(word - 1).end, code.span(word).end), ""))
    };
    Ok(Fix::new(declarations.iter().filter_map(edit).collect()))
}
