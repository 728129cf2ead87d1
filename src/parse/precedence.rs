//! Whether an expression needs parentheses where it is put.

use std::sync::Arc;

use super::code::{Code, Tok, Toks};
use super::shapes::Shapes;
use super::token::Kind;
use crate::text::Span;

/// How tightly an expression holds together. Higher is tighter.
pub type Precedence = u8;

const ANY: Precedence = 0;
const COMMA: Precedence = 1;
pub const ASSIGNMENT: Precedence = 2;
const UNARY: Precedence = 15;
const POSTFIX: Precedence = 16;

/// Text as tokens, with no macro known.
pub fn scan(text: &[u8]) -> Code {
    Code::of_fragment(&Arc::new(text.to_vec()), Span::new(0, text.len()), &Shapes::default(), 0)
}

/// That of the loosest operator outside brackets. What is no expression never needs parentheses.
pub fn level(code: &Code, tokens: Toks) -> Precedence {
    let first = code.kind(tokens.start);
    let starts_expression = !first.is_keyword()
        || matches!(first, Kind::Cast | Kind::Sizeof | Kind::New | Kind::Delete | Kind::Throw | Kind::This)
        || matches!(first, Kind::Literal | Kind::Noexcept | Kind::Builtin | Kind::Decltype | Kind::Typename);
    let (mut lowest, mut at) = (POSTFIX, tokens.start);
    while at < tokens.end {
        let follows_operand = at > tokens.start && ends_operand(code, at - 1);
        let is_declaration = follows_operand && code.kind(at) == Kind::Ident && code.kind(at - 1) != Kind::RParen;
        if !starts_expression || code.kind(at) == Kind::Semi || is_declaration && code.kind(at - 1) != Kind::String {
            return POSTFIX;
        }
        let is_last = at + 1 == tokens.end;
        lowest = lowest.min(match code.kind(at) {
            Kind::Throw => ASSIGNMENT,
            Kind::New | Kind::Delete => UNARY,
            Kind::Sizeof if code.kind(at + 1) != Kind::LParen => UNARY,
            Kind::LParen if !follows_operand && code.skip(at) < tokens.end && may_be_cast(code, at) => UNARY,
            _ if is_last || opens_arguments(code, at) => POSTFIX,
            _ if follows_operand => binary(code, at).unwrap_or(POSTFIX),
            _ if is_prefix(code, at) => UNARY,
            _ => POSTFIX,
        });
        at = if opens_arguments(code, at) { code.skip(at) } else { code.skip_brackets(at) };
        at += Tok::from(is_shift(code, at - 1));
    }
    lowest
}

/// What an expression in the place of these tokens must have.
pub fn required(code: &Code, tokens: Toks) -> Precedence {
    let (before, after) = (tokens.start.saturating_sub(1), tokens.end);
    let operator = before - Tok::from(is_shift(code, before.saturating_sub(1)));
    let from_left = match code.kind(before) {
        Kind::Comma | Kind::Colon | Kind::Throw | Kind::LaunchOpen => ASSIGNMENT,
        Kind::LParen if ends_operand(code, before - 1) => ASSIGNMENT,
        Kind::RParen if code.partner(before).is_some_and(|open| !is_head(code, open)) => UNARY,
        Kind::Sizeof | Kind::Delete => UNARY,
        Kind::Less if opens_arguments(code, before) => ANY,
        Kind::Question => ANY,
        _ if operator > 1 && ends_operand(code, operator - 1) => match binary(code, operator) {
            Some(ASSIGNMENT) => ASSIGNMENT,
            Some(level) => level + 1,
            None => ANY,
        },
        _ if is_prefix(code, before) => UNARY,
        _ => ANY,
    };
    let from_right = match code.kind(after) {
        Kind::Dot | Kind::Arrow | Kind::LParen | Kind::LBracket | Kind::Step | Kind::LaunchOpen => POSTFIX,
        Kind::Comma => ASSIGNMENT,
        Kind::Greater if code.partner(after).is_some_and(|open| opens_arguments(code, open)) => ANY,
        _ => binary(code, after).map_or(ANY, |level| level + Precedence::from(level == ASSIGNMENT)),
    };
    from_left.max(from_right)
}

/// The body of a macro is pasted between operators that are not known.
pub fn required_in_macro(code: &Code, tokens: Toks) -> Precedence {
    if tokens == code.all() { UNARY } else { required(code, tokens) }
}

fn binary(code: &Code, at: Tok) -> Option<Precedence> {
    Some(match code.text(at) {
        b"," => COMMA,
        b"?" => ASSIGNMENT,
        _ if matches!(code.kind(at), Kind::Assign | Kind::CompoundAssign) => ASSIGNMENT,
        b"||" | b"or" => 3,
        b"&&" | b"and" => 4,
        b"|" | b"bitor" => 5,
        b"^" | b"xor" => 6,
        b"&" | b"bitand" => 7,
        b"==" | b"!=" | b"not_eq" => 8,
        b">" if is_shift(code, at) => 11,
        b"<" | b">" | b"<=" | b">=" => 9,
        b"<=>" => 10,
        b"<<" => 11,
        b"+" | b"-" => 12,
        b"*" | b"/" | b"%" => 13,
        b".*" | b"->*" => 14,
        _ => return None,
    })
}

fn is_prefix(code: &Code, at: Tok) -> bool {
    matches!(code.text(at), b"+" | b"-" | b"*" | b"&" | b"!" | b"~" | b"++" | b"--" | b"not" | b"co_await")
}

/// The first half of `>>`.
fn is_shift(code: &Code, at: Tok) -> bool {
    let is_operator =
        |at: Tok| code.kind(at) == Kind::Greater && !code.partner(at).is_some_and(|open| opens_arguments(code, open));
    is_operator(at) && is_operator(at + 1) && code.span(at).end == code.span(at + 1).start
}

/// In `a < b && c > d` the angles pair up too, but an operand follows them.
fn opens_arguments(code: &Code, at: Tok) -> bool {
    code.kind(at) == Kind::Less && code.partner(at).is_some() && {
        let next = code.kind(code.skip(at));
        let has_logic = code.has_logic(code.inside(at));
        let is_closed = matches!(next, Kind::Scope | Kind::End | Kind::LBrace);
        !next.is_literal() && next != Kind::Ident && (is_closed || !has_logic)
    }
}

fn ends_operand(code: &Code, at: Tok) -> bool {
    match code.kind(at) {
        Kind::Greater => code.partner(at).is_some_and(|open| opens_arguments(code, open)),
        Kind::RParen => code.partner(at).is_none_or(|open| !code.is_cast_at(open) && !code.is_statement_head(open)),
        Kind::Step => code.kind(at - 1).is_name() || code.kind(at - 1).closes(),
        kind => kind.may_end_operand() || kind == Kind::LaunchClose,
    }
}

/// The parentheses of `if (...)` or of a macro that acts like it.
fn is_head(code: &Code, open: Tok) -> bool {
    code.is_statement_head(open) || code.kind(open - 1).is_name()
}

fn may_be_cast(code: &Code, open: Tok) -> bool {
    let next = code.kind(code.skip(open));
    code.is_cast_at(open) || next.is_name() || next.is_literal() || next.is_keyword() || next == Kind::LParen
}
