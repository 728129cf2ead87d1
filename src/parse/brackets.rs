//! Pairs round, square and curly brackets and launch chevrons, also where the arms of an `#if` each open or close one.

use rustc_hash::FxHashMap;

use super::code::Tok;
use super::directives::Directive;
use super::token::{Kind, Token};
use super::{MAX_DEPTH, Refusal};
use crate::text::Span;

/// Turns a `>>>` at the end of the tokens into one, and says whether there was any.
pub(super) fn close_launch(tokens: &mut Vec<Token>) -> bool {
    let Some(last) = tokens.last_chunk::<3>().filter(|last| last.iter().all(|token| token.kind == Kind::Greater))
    else {
        return false;
    };
    let joined = Token::new(Kind::LaunchClose, Span::new(last[0].span().start, last[2].span().end));
    tokens.splice(tokens.len() - 3.., [joined]);
    true
}

/// A directive of an `#if` group.
pub(super) struct Conditional<'a> {
    pub directive: &'a Directive,
    /// The brackets of the arm that it ends pair with none outside that arm.
    pub ends_lone_arm: bool,
}

struct Group {
    /// The position of its `#if` among the conditionals.
    opener: usize,
    at_start: Vec<u32>,
    after_first_arm: Option<Vec<u32>>,
}

/// An `#if` without a second arm that opens more brackets than it closes, or fewer.
struct Lopsided {
    opener: usize,
    endif: usize,
    surplus: isize,
}

#[derive(Default)]
struct Matcher {
    open: Vec<u32>,
    groups: Vec<Group>,
    /// A bracket that a later arm leaves open, and the one of the first arm that it stands for.
    twins: Vec<(u32, u32)>,
    lopsided: Vec<Lopsided>,
    has_stray_closer: bool,
}

/// An arm that leaves a brace open is taken to be compiled, as another under the same test usually closes it. If the
/// brackets do not come out even that way, and no such other arm exists, it is one that nobody compiles.
pub(super) fn pair(
    text: &[u8],
    tokens: &mut [Token],
    brackets: &[Tok],
    conditionals: &mut [Conditional],
) -> Result<(), Refusal> {
    let first = pair_once(tokens, brackets, conditionals)?;
    if first.open.is_empty() && !first.has_stray_closer {
        return Ok(());
    }
    let test = |arm: &Lopsided| conditionals[arm.opener].directive.operand(text).of(text).trim_ascii();
    let mut surplus: FxHashMap<&[u8], isize> = FxHashMap::default();
    for arm in &first.lopsided {
        *surplus.entry(test(arm)).or_default() += arm.surplus;
    }
    let unmatched: Vec<usize> =
        first.lopsided.iter().filter(|arm| surplus[test(arm)] != 0).map(|arm| arm.endif).collect();
    if !unmatched.is_empty() {
        unmatched.into_iter().for_each(|endif| conditionals[endif].ends_lone_arm = true);
        brackets.iter().for_each(|&at| tokens[at as usize].set_partner(0));
        pair_once(tokens, brackets, conditionals)?;
    }
    Ok(())
}

fn pair_once(tokens: &mut [Token], brackets: &[Tok], conditionals: &[Conditional]) -> Result<Matcher, Refusal> {
    let mut matcher = Matcher::default();
    let mut pending = conditionals.iter().enumerate().peekable();
    for index in brackets.iter().map(|&at| at as usize) {
        let kind = tokens[index].kind;
        let offset = tokens[index].span().start;
        while let Some((position, line)) = pending.next_if(|(_, line)| line.directive.span.start < offset) {
            matcher.follow(position, line);
        }
        if kind.closes() {
            matcher.close(tokens, index);
        } else if matcher.open.len() < MAX_DEPTH {
            matcher.open.push(index as u32);
        } else {
            return Err(Refusal::DeepBrackets);
        }
    }
    pending.for_each(|(position, line)| matcher.follow(position, line));
    for &(twin, original) in matcher.twins.iter().rev() {
        let partner = tokens[original as usize].partner();
        tokens[twin as usize].set_partner(if partner > twin { partner } else { 0 });
    }
    Ok(matcher)
}

impl Matcher {
    fn follow(&mut self, position: usize, line: &Conditional) {
        let kind = line.directive.kind;
        if kind.opens_group() {
            return self.groups.push(Group { opener: position, at_start: self.open.clone(), after_first_arm: None });
        }
        let Some(mut group) = self.groups.pop() else { return };
        let ended = std::mem::replace(&mut self.open, group.at_start.clone());
        let surplus = ended.len() as isize - group.at_start.len() as isize;
        if surplus != 0 && group.after_first_arm.is_none() && !kind.continues_group() {
            self.lopsided.push(Lopsided { opener: group.opener, endif: position, surplus });
        }
        match &group.after_first_arm {
            _ if line.ends_lone_arm => {}
            Some(first) => self.twins.extend(ended.into_iter().zip(first.iter().copied()).filter(|(a, b)| a > b)),
            None => group.after_first_arm = Some(ended),
        }
        if kind.continues_group() {
            self.groups.push(group);
        } else if let Some(first) = group.after_first_arm {
            self.open = first;
        }
    }

    fn close(&mut self, tokens: &mut [Token], close: usize) {
        let opener = match tokens[close].kind {
            Kind::RParen => Kind::LParen,
            Kind::RBracket => Kind::LBracket,
            Kind::LaunchClose => Kind::LaunchOpen,
            _ => Kind::LBrace,
        };
        // A stray closer gives way to an open brace, and a brace closes whatever was left open inside it.
        let found = self.open.iter().rposition(|&open| [opener, Kind::LBrace].contains(&tokens[open as usize].kind));
        if let Some(depth) = found.filter(|&depth| tokens[self.open[depth] as usize].kind == opener) {
            let open = self.open[depth];
            self.open.truncate(depth);
            tokens[open as usize].set_partner(close as u32);
            tokens[close].set_partner(open);
        } else {
            self.has_stray_closer = true;
        }
    }
}
