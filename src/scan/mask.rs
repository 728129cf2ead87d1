//! Takes attributes, CUDA qualifiers and the macros that stand for them out of the token stream.

use super::code::Tok;
use super::lexer::spelling;
use super::shapes::{Shape, Shapes, is_macro_case};
use super::token::{Kind, Token};
use crate::text::Span;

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
pub(super) fn mask(text: &[u8], tokens: &mut Vec<Token>, shapes: &Shapes, file: usize) -> (Vec<Masked>, Vec<Tok>) {
    let (mut masked, mut calls) = (Vec::new(), Vec::new());
    let (mut read, mut kept) = (0, 0);
    while let Some(mut token) = tokens.get(read).copied() {
        let next = tokens.get(read + 1).map_or(Kind::End, |next| next.kind);
        let mut hidden = None;
        let mut is_brace = false;
        if token.kind == Kind::Ident {
            let name = spelling(text, token);
            match shapes.get(&name, file) {
                Some(learned) if learned.takes_arguments && next != Kind::LParen => {}
                Some(learned) => match learned.shape {
                    Shape::Fragment => calls.push(kept as Tok),
                    Shape::Declarations => {
                        calls.push(kept as Tok);
                        token.kind = Kind::Macro;
                    }
                    Shape::Keyword(kind) => token.kind = kind,
                    Shape::Attribute | Shape::Opens(_) | Shape::Closes(_) => {
                        is_brace = learned.shape != Shape::Attribute;
                        hidden = if learned.takes_arguments { group_last(tokens, read + 1) } else { Some(read) };
                    }
                },
                None if never_follows_a_name(next) && is_macro_case(&name) => hidden = Some(read),
                None => {}
            }
        } else if token.kind == Kind::LBracket && next == Kind::LBracket {
            hidden = group_last(tokens, read).filter(|&last| group_last(tokens, read + 1) == Some(last - 1));
        }
        if let Some(last) = hidden {
            let (name, end) = (token.span(), tokens[last].span().end as u32);
            masked.push(Masked {
                start: name.start as u32,
                name_end: name.end as u32,
                end,
                before: kept as Tok,
                is_brace,
            });
            read = last + 1;
        } else {
            tokens[kept] = token;
            kept += 1;
            read += 1;
        }
    }
    tokens.truncate(kept);
    (masked, calls)
}

/// A name before one of these can only be a macro, from a header outside the project.
fn never_follows_a_name(next: Kind) -> bool {
    use Kind::*;
    matches!(next, Builtin | Auto | Static | Inline | Constexpr | Explicit | Virtual | For | While | Template | Extern)
}

fn group_last(tokens: &[Token], open: usize) -> Option<usize> {
    let opener = tokens[open].kind;
    let closer = if opener == Kind::LParen { Kind::RParen } else { Kind::RBracket };
    let mut depth = 0;
    let length = tokens[open..].iter().take(4096).position(|token| {
        depth += i32::from(token.kind == opener) - i32::from(token.kind == closer);
        depth == 0
    })?;
    Some(open + length)
}
