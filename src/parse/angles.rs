//! Pairs each `<` that could open a template argument list with its `>`. Whether it does is a question of name lookup.

use super::MAX_DEPTH;
use super::code::Tok;
use super::skim::MIN_BODY_BYTES;
use super::token::{Kind, Token};
use crate::text::Span;

/// How many `<` of one statement are found to be comparisons after all.
const MAX_COMPARISONS: usize = 8;

/// `marks` are the brackets, angles and semicolons.
pub(super) fn pair(tokens: &mut [Token], marks: &[Tok]) {
    // The angles of each open bracket, innermost last, and where each bracket's own begin.
    let mut angles: Vec<u32> = Vec::new();
    let mut levels: Vec<(usize, u32)> = Vec::new();
    let (mut base, mut open) = (0, Vec::new());
    for index in marks.iter().map(|&at| at as usize) {
        let token = tokens[index];
        match token.kind {
            Kind::Less if may_open(tokens, index) => angles.push(index as u32),
            Kind::Greater if angles.len() > base && tokens[index - 1].kind != Kind::Operator => {
                angles.push(index as u32)
            }
            Kind::Semi => settle(tokens, &mut angles, base, &mut open),
            kind if kind.opens() && token.partner() != 0 => {
                if kind == Kind::LBrace && is_block(tokens, index) {
                    settle(tokens, &mut angles, base, &mut open);
                }
                levels.push((base, token.partner()));
                base = angles.len();
            }
            kind if kind.closes() => {
                while let Some((outer, _)) = levels.pop_if(|(_, close)| *close as usize <= index) {
                    settle(tokens, &mut angles, base, &mut open);
                    base = outer;
                }
            }
            _ => {}
        }
    }
    settle(tokens, &mut angles, 0, &mut open);
}

/// Whether a brace holds too much for a template argument. Where a skim may have left out its tokens, its bytes tell.
fn is_block(tokens: &[Token], open: usize) -> bool {
    let close = tokens[open].partner() as usize;
    let is_long = || Span::new(tokens[open].span().start, tokens[close].span().start).range().len() >= MIN_BODY_BYTES;
    match tokens[open - 1].kind {
        Kind::Ident => false,
        Kind::RParen | Kind::Const | Kind::Noexcept | Kind::Assign => close > open + 8 || is_long(),
        _ => close > open + 8,
    }
}

fn may_open(tokens: &[Token], less: usize) -> bool {
    let kind = |back: usize| less.checked_sub(back).map_or(Kind::End, |at| tokens[at].kind);
    match kind(1) {
        Kind::Ident | Kind::Macro | Kind::Template | Kind::Cast => true,
        Kind::RBracket if matches!(tokens.get(less + 1).map(|next| next.kind), Some(Kind::Typename | Kind::Class)) => {
            true
        }
        Kind::RParen | Kind::RBracket => {
            let before_open = (tokens[less - 1].partner() as usize).checked_sub(1).map(|at| tokens[at].kind);
            let follows_captures =
                kind(1) == Kind::RBracket && (kind(2) == Kind::LBracket || before_open.is_some_and(starts_operand));
            follows_captures || kind(3) == Kind::Operator
        }
        Kind::Operator => false,
        _ => kind(2) == Kind::Operator,
    }
}

/// Whether a `[` after this token can be no subscript.
fn starts_operand(before: Kind) -> bool {
    use Kind::*;
    matches!(before, Assign | Return | LParen | LBrace | RBrace | Comma | Semi | Colon | Question | Punct | AmpAmp)
}

/// Pairs the angles of one statement or bracket, and forgets them.
#[inline]
fn settle(tokens: &mut [Token], angles: &mut Vec<u32>, base: usize, open: &mut Vec<u32>) {
    if angles.len() > base + 1 {
        link(tokens, &angles[base..], open);
        if !open.is_empty() {
            relink(tokens, angles.split_off(base), open);
        }
    }
    angles.truncate(base);
}

/// In `Fits<N < 4>` one `<` is left over, and it must be the comparison.
fn relink(tokens: &mut [Token], mut run: Vec<u32>, unpaired: &mut Vec<u32>) {
    for _ in 0..MAX_COMPARISONS {
        let Some(comparison) = stolen_by(tokens, &run, unpaired) else { break };
        run.iter().for_each(|&angle| tokens[angle as usize].set_partner(0));
        run.retain(|&angle| angle != comparison);
        link(tokens, &run, unpaired);
    }
}

/// Leaves the openers that stay unpaired in `open`.
fn link(tokens: &mut [Token], run: &[u32], open: &mut Vec<u32>) {
    open.clear();
    for &angle in run {
        if tokens[angle as usize].kind == Kind::Less {
            open.push(angle);
        } else if let Some(less) = open.pop().filter(|_| open.len() < MAX_DEPTH) {
            tokens[less as usize].set_partner(angle);
            tokens[angle as usize].set_partner(less);
        }
    }
}

/// A paired `<` that looks more like a comparison than an unpaired one before it.
fn stolen_by(tokens: &[Token], run: &[u32], unpaired: &[u32]) -> Option<u32> {
    let victim = unpaired.iter().copied().max_by_key(|&less| (certainty(tokens, less), std::cmp::Reverse(less)))?;
    run.iter()
        .copied()
        .filter(|&angle| {
            angle > victim && tokens[angle as usize].kind == Kind::Less && unpaired.binary_search(&angle).is_err()
        })
        .min_by_key(|&less| certainty(tokens, less))
        .filter(|&less| certainty(tokens, less) < certainty(tokens, victim))
}

/// How surely a `<` opens a list. Spacing only breaks a tie that the tokens leave.
fn certainty(tokens: &[Token], less: u32) -> u8 {
    let less = less as usize;
    let kind = |at: usize| tokens.get(at).map_or(Kind::End, |token| token.kind);
    let announced = matches!(kind(less - 1), Kind::Template | Kind::Cast)
        || matches!(kind(less.wrapping_sub(2)), Kind::Template | Kind::Typename | Kind::Class | Kind::Access)
        || matches!(kind(less + 1), Kind::Typename | Kind::Const | Kind::Greater)
        || kind(less + 1) == Kind::Builtin && kind(less + 2) != Kind::LParen;
    let tight = tokens[less - 1].span().end == tokens[less].span().start;
    2 * u8::from(announced) + u8::from(tight)
}
