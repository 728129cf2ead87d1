//! Where a name that new code calls or declares meets one of the code around it.

use bstr::ByteSlice;

use crate::parse::{Body, Code, DeclKind, Kind, Tok, Toks, precedence};
use crate::project::{Origin, Site};
use crate::rule::model::MATCH;
use crate::rule::template::Captures;
use crate::rule::vocabulary::Context;
use crate::text;

/// Says so if the match is in the very function or macro that the new code calls, and the old code did not.
pub fn recursion<'f>(context: &Context<'_, 'f>, site: &Site<'f>, new: &[u8]) -> Option<String> {
    let function = context.sema.declaration(site.first()).filter(|_| context.sema.is_in_body(site.first()));
    let name = match site.source.origin {
        Origin::MacroBody(directive) => {
            let file = context.facts.file(site.file());
            file.subject(&file.outline.directives[directive])
        }
        _ => function?.name(),
    };
    let calls_it = |code: &Code, mut tokens: Toks| {
        tokens.any(|at| {
            let is_on_self = !code.kind(at - 1).selects() || code.kind_before(at, 2) == Kind::This;
            let fits = || function.is_none_or(|function| function.takes(code.items(code.inside(at + 1)).count()));
            code.text(at) == name && code.kind(at + 1) == Kind::LParen && is_on_self && fits()
        })
    };
    if !new.contains_str(name) || site.first().selector().is_some() {
        return None;
    }
    let scanned = precedence::scan(new);
    (calls_it(&scanned, scanned.all()) && !calls_it(site.code(), site.tokens.clone()))
        .then(|| format!("`{}` would call itself", text::lossy(name)))
}

/// Says so if new statements declare a variable that the old ones did not, and the block around them cannot take it.
pub fn collision<'f>(
    context: &Context<'_, 'f>,
    site: &Site<'f>,
    new: &[u8],
    captures: &Captures<'_, 'f>,
    gets_braces: bool,
) -> Option<String> {
    if !new.contains(&b';') || !context.sema.is_in_body(site.first()) {
        return None;
    }
    let (code, body, scanned) = (site.code(), context.sema.body_at(site.first()), precedence::scan(new));
    let (number, block) =
        body.around(site.tokens.start).find(|(_, it)| it.is_sequence() && it.tokens.start < site.tokens.start)?;
    let spells = |mut tokens: Toks, name: &[u8]| tokens.any(|at| code.text(at) == name && !code.kind(at - 1).selects());
    let is_captured = |at: &Tok| captures.iter().any(|(name, hole)| *name != MATCH && hole.tokens.contains(at));
    let own_words: Vec<Tok> = site.tokens.clone().filter(|at| code.kind(*at).is_name() && !is_captured(at)).collect();
    // Another match in the block would declare it too.
    let has_twin = !own_words.is_empty()
        && body.children(number).filter(|other| !site.tokens.contains(&other.tokens.start)).any(|other| {
            code.kind(other.tokens.end - 1) == Kind::Semi
                && !code.kind(other.tokens.start).is_keyword()
                && own_words.iter().all(|&own| other.tokens.clone().any(|at| code.text(at) == code.text(own)))
        });
    let has_later_case = body.children(number).any(|other| {
        other.tokens.start >= site.tokens.end && matches!(code.kind(other.tokens.start), Kind::Case | Kind::Default)
    });
    let is_old = |name: &[u8]| site.tokens.clone().any(|at| code.text(at) == name && body.declares(name, at));
    let declared = Body::read_all(&scanned).locals.into_iter().filter(|local| local.decl.kind == DeclKind::Variable);
    let outermost =
        declared.filter(|local| local.scope.end >= scanned.all().end).map(|local| scanned.text(local.decl.name));
    outermost.filter(|name| !is_old(name)).find_map(|name| {
        let why = match gets_braces {
            true if spells(site.tokens.clone(), name) => "is a name that the match uses",
            true => return None,
            false if spells(block.tokens.clone(), name) => "is a name that its block uses",
            false if has_twin => "may be declared twice in its block",
            false if has_later_case => "would be declared before another `case`",
            false => return None,
        };
        Some(format!("`{}` {why}", text::lossy(name)))
    })
}
