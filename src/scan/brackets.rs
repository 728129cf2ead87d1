//! Pairs round, square and curly brackets and launch chevrons, also where the arms of an `#if` each open or close one.

use super::directives::{Directive, DirectiveKind};
use super::token::{Kind, Token};
use super::{MAX_DEPTH, Refusal};

/// Turns the `>>>` that ends a launch into one token.
pub(super) fn join_launches(tokens: &mut Vec<Token>) {
    let Some(first) = tokens.iter().position(|token| token.kind == Kind::LaunchOpen) else { return };
    let (mut read, mut kept, mut open) = (first, first, 0_usize);
    while let Some(mut token) = tokens.get(read).copied() {
        if open > 0
            && let [a, b, c, call, ..] = &tokens[read..]
            && [a.kind, b.kind, c.kind, call.kind] == [Kind::Greater, Kind::Greater, Kind::Greater, Kind::LParen]
        {
            token = Token::new(Kind::LaunchClose, a.span().start, c.span().end);
            open -= 1;
            read += 2;
        }
        open += usize::from(token.kind == Kind::LaunchOpen);
        tokens[kept] = token;
        kept += 1;
        read += 1;
    }
    tokens.truncate(kept);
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

pub(super) fn pair(tokens: &mut [Token], conditionals: &[(&Directive, bool)]) -> Result<(), Refusal> {
    let mut matcher = Matcher::default();
    let mut pending = conditionals.iter().peekable();
    for index in 0..tokens.len() {
        let kind = tokens[index].kind;
        if !kind.opens() && !kind.closes() {
            continue;
        }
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
