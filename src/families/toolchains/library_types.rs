//! The shapes in which code uses types that the standard library has lost.

use crate::change::{Blocked, Edit, Fix};
use crate::parse::{DeclKind, Kind, Toks};
use crate::project::{Entity, Loc, Site};
use crate::rule::{Context, put};
use crate::text::{self, Span};

/// The types that libc++ has no `char_traits` for, with their other names.
const ODD_CHARACTERS: [(&str, &[&str]); 6] = [
    ("unsigned char", &["uint8_t", "u_char"]),
    ("signed char", &["int8_t"]),
    ("unsigned short", &["uint16_t", "unsigned short int"]),
    ("unsigned int", &["uint32_t", "unsigned"]),
    ("int", &["int32_t"]),
    ("std::byte", &["byte"]),
];

/// The only template argument of a name, if it is such a type and the project has no traits of its own for it.
pub fn odd_character<'f>(context: &Context<'_, 'f>, name: Loc<'f>) -> Option<&'static str> {
    let character = |name: Loc<'f>| {
        let arguments = name.template_arguments().filter(|it| name.code().items(it.clone()).count() == 1)?;
        let given = context.sema.guessing().type_of(name.source, arguments);
        let spelled = text::lossy(
            given.name().filter(|_| !given.is_guess && given.layers.is_empty() && given.classes.is_empty())?,
        );
        ODD_CHARACTERS.iter().find(|(own, others)| *own == spelled || others.contains(&&*spelled)).map(|(own, _)| *own)
    };
    let own = character(name)?;
    let is_specialisation = |other: &Loc<'f>| {
        other.declaration().is_some_and(|it| it.kind() == DeclKind::Class && it.decl.name == other.at)
    };
    let mut specialised = context.facts.occurrences(b"char_traits").filter(is_specialisation);
    let is_seen = |other: Loc<'f>| context.facts.included(name.source.file).contains(other.source.file);
    (!specialised.any(|other| character(other) == Some(own) && is_seen(other))).then_some(own)
}

/// Replaces the last part of a type's name by a text that ends in `*` or `&`, where that means the same.
pub fn replace_type(context: &Context, site: &Site, new: &[u8]) -> Result<Fix, Blocked> {
    let (name, code) = (site.first(), site.code());
    let before = name.name_start() - 1;
    let before = before - u32::from(code.kind(before) == Kind::Typename);
    let declares_more = name.after() == Kind::Ident
        && code
            .top_level(name.at..code.all().end)
            .map(|at| code.kind(at))
            .find(|kind| matches!(kind, Kind::Semi | Kind::Comma | Kind::RParen | Kind::LBrace))
            == Some(Kind::Comma)
        && !matches!(code.kind(before), Kind::LParen | Kind::Comma);
    if code.kind(before) == Kind::Const
        || declares_more
        || matches!(name.after(), Kind::LParen | Kind::LBrace | Kind::Scope)
    {
        return Err(Blocked(format!("{} cannot be spelled `{}` here", context.facts.mention(name), text::lossy(new))));
    }
    Ok(put(site, site.span, new))
}

/// Makes `<F, A, B>` of the `<F(A, B)>` after a name.
pub fn split_signature(context: &Context, site: &Site) -> Result<Fix, Blocked> {
    let code = site.code();
    let open = signature(site.first())
        .ok_or_else(|| Blocked(format!("{} has no `<F(...)>`", context.facts.mention_site(site))))?;
    let (inside, close) = (code.inside(open), code.skip(open) - 1);
    let parts = match inside.is_empty() || code.spell(inside.clone()) == b"void" {
        true => vec![(Span::new(code.span(open - 1).end, code.span(close).end), "")],
        false => vec![
            (Span::new(code.span(open - 1).end, code.span(inside.start).start), ", "),
            (Span::new(code.span(close - 1).end, code.span(close).end), ""),
        ],
    };
    Ok(Fix::new(parts.into_iter().map(|(span, new)| Edit::replace(site.file(), span, new)).collect()))
}

/// The parenthesis of a function type that is a name's template argument.
pub fn signature(name: Loc) -> Option<u32> {
    let (code, arguments): (_, Toks) = (name.code(), name.template_arguments()?);
    code.partner(arguments.end - 1).filter(|&open| {
        code.kind(open) == Kind::LParen && open > arguments.start && code.kind(open - 1) != Kind::Decltype
    })
}

/// Removes the `::member` after a name and its template arguments.
pub fn delete_selected(context: &Context, site: &Site, member: &[u8]) -> Result<Fix, Blocked> {
    let (name, code) = (site.first(), site.code());
    let scope = name.template_arguments().map_or(name.at + 1, |arguments| arguments.end + 1);
    if code.kind(scope) != Kind::Scope || code.text(scope + 1) != member {
        return Err(Blocked(format!("{} is not followed by `::{}`", context.facts.mention(name), text::lossy(member))));
    }
    Ok(Fix::new(vec![Edit::replace(site.file(), Span::new(code.span(scope - 1).end, code.span(scope + 1).end), "")]))
}

/// What stands before the `::` of a name.
pub fn qualifier(name: Loc) -> Option<Vec<u8>> {
    let scope = name.selector().filter(|it| it.kind() == Kind::Scope && it.at > name.name_start())?;
    Some(name.code().spell(name.name_start()..scope.at))
}

/// The type that a variable is declared with.
pub fn declared_type<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Option<Vec<u8>> {
    let name = site.name().filter(|_| site.tokens.len() == 1 || site.first().kind() == Kind::This)?;
    let variable = context.sema.referents(name).into_iter().next()?;
    let spelled = variable.code().spell(variable.decl.type_name());
    (spelled != b"auto" && !spelled.is_empty()).then_some(spelled)
}

/// Whether a variable that is known to have a type is copied here: passed by value, assigned, or returned as a field.
pub fn is_copied_as<'f>(context: &Context<'_, 'f>, name: Loc<'f>, wanted: &[u8]) -> bool {
    let (sema, code) = (context.sema, name.code());
    let starts = matches!(name.before(), Kind::LParen | Kind::Comma | Kind::Assign | Kind::Return);
    if !starts || !matches!(name.after(), Kind::RParen | Kind::Comma | Kind::Semi) || sema.is_declaration_of(name) {
        return false;
    }
    let Some(variable) = sema.referents(name).into_iter().next() else { return false };
    if variable.decl.is_type() || !sema.has_type(&sema.guessing().entity_type(&variable), wanted).is_yes() {
        return false;
    }
    let is_reference = |it: &Entity| it.decl.indirections(it.code()).any(|at| it.code().kind(at) != Kind::Star);
    match name.before() {
        Kind::Return => !variable.decl.is_local() && name.declaration().is_some_and(|it| !is_reference(&it)),
        Kind::Assign => code.kind_before(name.at, 3) != Kind::Amp,
        _ => name.groups_around().next().is_some_and(|open| {
            let position = code.items(code.inside(open)).position(|item| item.contains(&name.at)).unwrap_or_default();
            let parameter = |callee: &Entity<'f>| {
                callee.code().parameters(callee.decl.parameters).nth(position).map(|it| callee.with(it))
            };
            let callees = sema.overloads_for(sema.callees(name.to(open)), name.to(open));
            let parameters: Vec<Entity> = callees.iter().filter_map(parameter).collect();
            let is_taken =
                |it: &Entity<'f>| !is_reference(it) && sema.has_type(&sema.guessing().entity_type(it), wanted).is_yes();
            let initialised =
                sema.referents(name.to(open - 1)).into_iter().next().filter(|it| it.kind() == DeclKind::Variable);
            parameters.iter().chain(&initialised).any(is_taken)
        }),
    }
}

/// Replaces the `<...>` after a name by a text in which `%1` to `%9` stand for its arguments.
pub fn template_arguments(context: &Context, site: &Site, shape: &[u8]) -> Result<Fix, Blocked> {
    let (name, code) = (site.first(), site.code());
    let lacking = || Blocked(format!("{} lacks a template argument", context.facts.mention(name)));
    let list = name.template_arguments().ok_or_else(lacking)?;
    let arguments: Vec<Toks> = code.items(list.clone()).collect();
    let mut parts = shape.split(|&byte| byte == b'%');
    let mut new = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        let (digit, rest) = part.split_first().ok_or_else(lacking)?;
        let argument = arguments.get(usize::from(digit.wrapping_sub(b'1'))).ok_or_else(lacking)?;
        new.extend([code.span_of(argument.clone()).of(&code.bytes), rest].concat());
    }
    let old = code.span_of(list.start - 1..list.end + 1);
    Ok(if old.of(&code.bytes) == new { Fix::default() } else { put(site, old, &new) })
}
