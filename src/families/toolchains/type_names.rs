//! Reads and edits the parts of a type's name: its qualifier, its template arguments and the member after it.

use crate::change::{Blocked, Edit, Fix};
use crate::parse::{Kind, Toks};
use crate::project::{Loc, Site};
use crate::rule::{Context, put};
use crate::text::{self, Span};

/// Replaces the last part of a type's name by a text that ends in `*` or `&`, where that means the same.
pub fn replace_type(context: &Context, site: &Site, new: &[u8]) -> Result<Fix, Blocked> {
    let (name, code) = (site.first(), site.code());
    let before = name.name_start() - 1;
    let before = before - u32::from(code.kind(before) == Kind::Typename);
    // In `pointer a, b;` a `*` would be for `a` alone.
    let mut rest = code.top_level(name.at..code.all().end).map(|at| code.kind(at));
    let end = rest.find(|kind| matches!(kind, Kind::Semi | Kind::Comma | Kind::RParen | Kind::LBrace));
    let is_parameter = matches!(code.kind(before), Kind::LParen | Kind::Comma);
    let declares_more = name.after() == Kind::Ident && end == Some(Kind::Comma) && !is_parameter;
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
    let (code, arguments) = (name.code(), name.template_arguments()?);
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

/// Replaces the `<...>` after a name by a text in which `%1` to `%9` stand for its arguments.
pub fn template_arguments(context: &Context, site: &Site, shape: &[u8]) -> Result<Fix, Blocked> {
    let (name, code) = (site.first(), site.code());
    if code.kind_before(name.name_start(), 1) == Kind::Using {
        return Ok(Fix::default());
    }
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

/// Whether a macro of the project makes one of some qualified names of its argument, as `STD(name)` does.
pub fn is_qualified_by_macro<'f>(context: &Context<'_, 'f>, name: Loc<'f>, wanted: &[String]) -> bool {
    let Some(expansion) = name.macros_around().last().and_then(|call| context.facts.expansion(call)) else {
        return false;
    };
    let is_wanted = |copy: Loc<'f>| copy.before() == Kind::Scope && context.sema.resolves_to(copy, wanted).is_yes();
    name.selector().is_none() && expansion.copies_of(name.place()).any(is_wanted)
}
