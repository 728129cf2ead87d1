//! Takes attributes, CUDA qualifiers and the macros that stand for them out of the token stream.

use super::code::Tok;
use super::lexer::Joined;
use super::shapes::{Shape, Shapes, is_macro_case};
use super::token::{Kind, Token};
use crate::text::Span;

/// A longer attribute stays among the tokens.
const MAX_ATTRIBUTE: usize = 4096;

/// A word that is hidden from the skeleton and the parser, with its arguments.
#[derive(Clone, Copy, Debug)]
pub struct Masked {
    start: u32,
    name_end: u32,
    end: u32,
    /// The token that follows it.
    pub before: Tok,
    /// It opens or closes namespaces, so it is no part of the next declaration.
    pub is_brace: bool,
}

impl Masked {
    pub fn span(&self) -> Span {
        Span::new(self.start as usize, self.end as usize)
    }

    pub fn name(&self) -> Span {
        Span::new(self.start as usize, self.name_end as usize)
    }
}

/// Returns the masked words, and the remaining tokens that name a macro of the project.
pub(super) fn mask(
    text: &[u8],
    joined: &Joined,
    tokens: &mut Vec<Token>,
    shapes: &Shapes,
    file: usize,
) -> (Vec<Masked>, Vec<Tok>) {
    let (mut masked, mut calls) = (Vec::new(), Vec::new());
    // The tokens before `settled` have been moved up to end at `kept`.
    let (mut settled, mut kept) = (0, 0);
    let mut from = 1;
    while from < tokens.len() {
        // The quick test reads tokens as they are written, and could miss the name of a macro that is split.
        let at = from + if joined.is_empty() { harmless(text, &tokens[from..], shapes) } else { 0 };
        let (name, position) = (tokens[at].span(), (kept + at - settled) as Tok);
        from = at + 1;
        match verdict(joined.spelling(text, name), &tokens[at..], shapes, file) {
            None => {}
            Some(Verdict::Keyword(kind)) => tokens[at].kind = kind,
            Some(Verdict::Call(kind)) => {
                tokens[at].kind = kind;
                calls.push(position);
            }
            Some(Verdict::Hidden { length, is_brace }) => {
                from = at + length;
                let [start, name_end, end] =
                    [name.start, name.end, tokens[from - 1].span().end].map(|offset| offset as u32);
                masked.push(Masked { start, name_end, end, before: position, is_brace });
                tokens.copy_within(settled..at, kept);
                (settled, kept) = (from, position as usize);
            }
        }
    }
    tokens.drain(kept..settled);
    (masked, calls)
}

/// How many of the tokens, short of the last, surely get no verdict. The tests do not short-circuit, to spare branches.
fn harmless(text: &[u8], tokens: &[Token], shapes: &Shapes) -> usize {
    let is_suspect = |[token, next]: &[Token; 2]| {
        shapes.may_have(token.span().of(text))
            | (token.kind == Kind::Ident) & never_follows_a_name(next.kind)
            | (token.kind == Kind::LBracket) & (next.kind == Kind::LBracket)
    };
    tokens.array_windows().position(is_suspect).unwrap_or(tokens.len() - 1)
}

enum Verdict {
    Keyword(Kind),
    /// A macro that stays, as a token of this kind.
    Call(Kind),
    Hidden {
        length: usize,
        is_brace: bool,
    },
}

/// What becomes of the first of the tokens, which spells `name`.
fn verdict(name: &[u8], tokens: &[Token], shapes: &Shapes, file: usize) -> Option<Verdict> {
    let next = tokens.get(1).map_or(Kind::End, |next| next.kind);
    let hidden = |length: usize| Verdict::Hidden { length, is_brace: false };
    match (tokens[0].kind, next) {
        (Kind::LBracket, Kind::LBracket) => {
            return group_length(tokens).filter(|&length| group_length(&tokens[1..]) == Some(length - 2)).map(hidden);
        }
        (Kind::Ident, _) => {}
        _ => return None,
    }
    let Some(learned) = shapes.get(name, file) else {
        return (never_follows_a_name(next) && is_macro_case(name)).then(|| hidden(1));
    };
    Some(match learned.shape {
        _ if learned.takes_arguments && next != Kind::LParen => return None,
        Shape::Fragment => Verdict::Call(Kind::Ident),
        Shape::Declarations => Verdict::Call(Kind::Macro),
        Shape::Keyword(kind) => Verdict::Keyword(kind),
        Shape::Attribute | Shape::Opens(_) | Shape::Closes(_) => Verdict::Hidden {
            length: if learned.takes_arguments { 1 + group_length(&tokens[1..])? } else { 1 },
            is_brace: learned.shape != Shape::Attribute,
        },
    })
}

/// A name before one of these can only be a macro, from a header outside the project.
#[inline]
fn never_follows_a_name(next: Kind) -> bool {
    static TABLE: [bool; 256] = {
        use Kind::*;
        let mut rest: &[Kind] =
            &[Builtin, Auto, Static, Inline, Constexpr, Explicit, Virtual, For, While, Template, Extern];
        let mut table = [false; 256];
        while let [kind, later @ ..] = rest {
            (table[*kind as usize], rest) = (true, later);
        }
        table
    };
    TABLE[next as usize]
}

/// How many tokens the bracket that they start with takes.
fn group_length(tokens: &[Token]) -> Option<usize> {
    let opener = tokens[0].kind;
    let closer = if opener == Kind::LParen { Kind::RParen } else { Kind::RBracket };
    let mut depth = 0;
    let last = tokens.iter().take(MAX_ATTRIBUTE).position(|token| {
        depth += i32::from(token.kind == opener) - i32::from(token.kind == closer);
        depth == 0
    })?;
    Some(last + 1)
}
