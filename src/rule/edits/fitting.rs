//! What new code needs so that the expression around it still means the same.

use crate::change::Blocked;
use crate::parse::{Code, Kind, Precedence, Toks, is_macro_case, precedence, words};
use crate::project::{Loc, Origin, Place, Site};
use crate::rule::model::MATCH;
use crate::rule::template::Captures;
use crate::rule::vocabulary::Context;
use crate::text::{self, Span};

pub fn parenthesized<'f>(context: &Context<'_, 'f>, site: &Site<'f>, new: &[u8]) -> Vec<u8> {
    let (code, tokens) = (site.code(), site.tokens.clone());
    let required = match site.source.origin {
        Origin::MacroBody(_) => precedence::required_in_macro(code, tokens.clone()),
        _ => precedence::required(code, tokens.clone()),
    };
    let required = required.max(required_by_macros(context, site));
    let scanned = precedence::scan(new);
    // What was there was right, so nothing as tight as that needs them, whatever the neighbours seem to be.
    let is_too_loose = precedence::level(&scanned, scanned.all()) < required.min(precedence::level(code, tokens));
    let would_split = has_bare_comma(new) && !has_bare_comma(site.text()) && is_macro_argument(site.first());
    let is_template_argument = site.first().groups_around().next().is_some_and(|open| code.kind(open) == Kind::Less);
    let would_close = is_template_argument && scanned.find(scanned.all(), Kind::Greater).is_some();
    if is_too_loose || would_close || would_split && scanned.find(scanned.all(), Kind::Comma).is_none() {
        [b"(", new, b")"].concat()
    } else {
        new.to_vec()
    }
}

/// Whether the preprocessor, which knows no angles and no braces, would take the text for several arguments.
pub fn has_bare_comma(text: &[u8]) -> bool {
    let mut depth = 0;
    words(text, Span::new(0, text.len())).iter().any(|word| {
        depth += i32::from(word.kind == Kind::LParen) - i32::from(word.kind == Kind::RParen);
        word.kind == Kind::Comma && depth == 0
    })
}

fn is_macro_argument(loc: Loc) -> bool {
    let callee = loc.groups_around().find(|&open| loc.code().kind(open) == Kind::LParen).map(|open| loc.to(open - 1));
    callee.is_some_and(|callee| callee.is_macro() || callee.kind().is_name() && is_macro_case(callee.text()))
}

/// What the operators beside an argument need, once a macro that does not bracket it is expanded.
fn required_by_macros<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Precedence {
    let Some((call, expansion)) =
        site.first().macros_around().last().and_then(|call| Some((call, context.facts.expansion(call)?)))
    else {
        return 0;
    };
    let copies = |at| expansion.copies_of(Place { file: site.file(), offset: site.code().span(at).start });
    let required = |(first, last): (Loc, Loc)| {
        let (code, tokens) = (&expansion.code, first.at..last.at + 1);
        let is_at_edge = tokens.start == 1 || tokens.end == code.all().end;
        let outside = if is_at_edge { precedence::required(call.code(), call.macro_call()) } else { 0 };
        precedence::required(code, tokens).max(outside)
    };
    copies(site.tokens.start).zip(copies(site.tokens.end - 1)).map(required).max().unwrap_or(0)
}

/// An attribute may stand before `typedef`, but not before `using`.
pub fn check_attributes(context: &Context, site: &Site, new: &[u8]) -> Result<(), Blocked> {
    let (code, first) = (site.code(), site.tokens.start);
    let starts_alias = words(new, Span::new(0, new.len())).first().is_some_and(|word| word.kind == Kind::Using);
    if !starts_alias || code.kind(first) == Kind::Using {
        return Ok(());
    }
    let masked =
        code.masked_before(first..first + 1).iter().rfind(|masked| !masked.is_brace).map(|masked| masked.span());
    let attribute = masked.or((code.kind(first - 1) == Kind::Ident).then(|| code.span(first - 1)));
    attribute.map_or(Ok(()), |span| {
        let place = context.facts.file(site.file()).place(span.start);
        Err(Blocked(format!("`{}` at {place} cannot stand before `using`", text::lossy(span.of(&code.bytes)))))
    })
}

/// `typedef struct { } name;` gives the class a name for linkage, which `using` does not.
pub fn type_in_alias(site: &Site, new: &[u8]) -> Option<String> {
    let code = site.code();
    let defines_type =
        code.kind(site.tokens.start) == Kind::Typedef && code.find(site.tokens.clone(), Kind::LBrace).is_some();
    let is_alias = || words(new, Span::new(0, new.len())).first().is_some_and(|word| word.kind == Kind::Using);
    (defines_type && is_alias()).then(|| "the alias would define a type, and give it no name for linkage".to_owned())
}

/// Says so if the new code repeats a capture that may have a side effect, or drops one that surely has.
pub fn changed_effects<'f>(
    context: &Context<'_, 'f>,
    site: &Site<'f>,
    new: &[u8],
    captures: &Captures<'_, 'f>,
) -> Option<String> {
    let scanned = precedence::scan(new);
    let holes = captures
        .iter()
        .filter(|(name, hole)| *name != MATCH && hole.source.id == site.source.id && site.span.covers(hole.span));
    holes.into_iter().find_map(|(_, hole)| {
        let (before, after) = (times(hole, site.code(), site.tokens.clone()), times(hole, &scanned, scanned.all()));
        let is_change = |at| matches!(hole.code().kind(at), Kind::Step | Kind::CompoundAssign | Kind::Assign);
        let what = if after > before && context.sema.side_effect_in(hole.first(), hole.tokens.clone()).is_some() {
            "may have a side effect, and would be evaluated twice"
        } else if after == 0
            && hole.tokens.clone().any(is_change)
            && context.sema.is_in_body(hole.first())
            && hole.code().find(hole.tokens.clone(), Kind::Semi).is_none()
        {
            "has a side effect, and would be dropped"
        } else {
            return None;
        };
        Some(format!("`{}` {what}", text::lossy(&hole.code().spell(hole.tokens.clone()))))
    })
}

/// How often some tokens spell a capture.
fn times(capture: &Site, code: &Code, tokens: Toks) -> usize {
    let spelled = || capture.tokens.clone().map(|at| capture.code().text(at));
    let is_at = |&start: &u32| (start..tokens.end).take(capture.tokens.len()).map(|at| code.text(at)).eq(spelled());
    tokens.clone().filter(is_at).count()
}
