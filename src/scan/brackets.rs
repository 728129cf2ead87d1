//! Pairs round, square and curly brackets and launch chevrons, also where the arms of an `#if` each open or close one.

use super::code::Tok;
use super::directives::{Directive, DirectiveKind};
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

struct Group {
    at_start: Vec<u32>,
    after_first_arm: Option<Vec<u32>>,
}

#[derive(Default)]
struct Matcher {
    open: Vec<u32>,
    groups: Vec<Group>,
    /// A bracket that a later arm leaves open, and the one of the first arm that it stands for.
    twins: Vec<(u32, u32)>,
}

pub(super) fn pair(tokens: &mut [Token], brackets: &[Tok], conditionals: &[(&Directive, bool)]) -> Result<(), Refusal> {
    let mut matcher = Matcher::default();
    let mut pending = conditionals.iter().peekable();
    for index in brackets.iter().map(|&at| at as usize) {
        let kind = tokens[index].kind;
        let offset = tokens[index].span().start;
        while let Some((directive, ends_dead_arm)) = pending.next_if(|(directive, _)| directive.span.start < offset) {
            matcher.follow(directive.kind, *ends_dead_arm);
        }
        if kind.closes() {
            matcher.close(tokens, index);
        } else if matcher.open.len() < MAX_DEPTH {
            matcher.open.push(index as u32);
        } else {
            return Err(Refusal::DeepBrackets);
        }
    }
    for &(twin, original) in matcher.twins.iter().rev() {
        let partner = tokens[original as usize].partner();
        tokens[twin as usize].set_partner(if partner > twin { partner } else { 0 });
    }
    Ok(())
}

impl Matcher {
    fn follow(&mut self, directive: DirectiveKind, ends_dead_arm: bool) {
        if directive.opens_group() {
            return self.groups.push(Group { at_start: self.open.clone(), after_first_arm: None });
        }
        let Some(mut group) = self.groups.pop() else { return };
        let ended = std::mem::replace(&mut self.open, group.at_start.clone());
        match &group.after_first_arm {
            _ if ends_dead_arm => {}
            Some(first) => self.twins.extend(ended.into_iter().zip(first.iter().copied()).filter(|(a, b)| a > b)),
            None => group.after_first_arm = Some(ended),
        }
        if directive.continues_group() {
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
        }
    }
}
