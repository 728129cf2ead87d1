//! Expands one macro call, and remembers where each token of the result was written.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Definition;
use crate::parse::{Kind, words};
use crate::project::facts::Facts;
use crate::project::file::FileId;
use crate::project::source::{Place, Spellings};
use crate::text::Span;

/// Tokens that one call may produce, counting those of every intermediate step.
const BUDGET: usize = 6_000;
const MAX_NESTING: usize = 48;

#[derive(Clone)]
struct Token<'p> {
    kind: Kind,
    text: Cow<'p, [u8]>,
    place: Option<Place>,
    /// It was met inside its own macro, so it is never expanded.
    spent: bool,
}

enum Pending<'p> {
    Token(Token<'p>),
    EndOfMacro,
}

struct Expander<'a, 'p> {
    facts: &'a Facts<'p>,
    call: Place,
    /// The definitions that have been chosen so far among several, which later choices must agree with.
    taken: Vec<Definition>,
    active: Vec<Definition>,
    budget: usize,
    known: FxHashMap<Cow<'p, [u8]>, Option<Rc<Macro<'p>>>>,
}

struct Macro<'p> {
    definition: Definition,
    /// `None` for an object-like macro.
    parameters: Option<Vec<&'p [u8]>>,
    is_variadic: bool,
    body: Vec<Token<'p>>,
}

/// The text, and for each token that was written somewhere, its offset and that place. `None` if it is too large.
pub(super) fn expand(
    facts: &Facts,
    call: Place,
    span: Span,
    chosen: Option<Definition>,
) -> Option<(Vec<u8>, Spellings)> {
    let taken = chosen.into_iter().collect();
    let mut expander = Expander { facts, call, taken, active: Vec::new(), budget: BUDGET, known: FxHashMap::default() };
    let tokens = expander.rescan(expander.lex(call.file, span), 0)?;
    if tokens.first().is_some_and(|first| first.place == Some(call)) {
        return None;
    }
    let (mut text, mut spellings) = (Vec::new(), Vec::new());
    let mut adjacent = None;
    for token in tokens {
        if adjacent.is_none() || token.place != adjacent {
            text.push(b' ');
        }
        spellings.extend(token.place.map(|place| (text.len(), place)));
        text.extend(&*token.text);
        adjacent = token.place.map(|place| Place { offset: place.offset + token.text.len(), ..place });
    }
    Some((text, spellings))
}

impl<'p> Expander<'_, 'p> {
    fn lex(&self, file: FileId, span: Span) -> Vec<Token<'p>> {
        let source = self.facts.file(file);
        // The arguments of a call may have directives between them.
        let inside = &source.outline.directives[source.outline.count_until(span.start)..];
        let inside = &inside[..inside.partition_point(|directive| directive.span.start < span.end)];
        (words(&source.bytes, span).into_iter())
            .filter(|word| !inside.iter().any(|directive| directive.span.contains(word.span.start)))
            .map(|word| {
                let place = Some(Place { file, offset: word.span.start });
                Token { kind: word.kind, text: word.text, place, spent: false }
            })
            .collect()
    }

    fn named(&mut self, token: &Token<'p>) -> Option<Rc<Macro<'p>>> {
        if token.kind != Kind::Ident
            || token.spent
            || !self.facts.project.shapes().expands(&token.text, self.call.file.index())
        {
            return None;
        }
        if !self.known.contains_key(&token.text) {
            let found = self.read(&token.text).map(Rc::new);
            self.known.insert(token.text.clone(), found);
        }
        self.known[&token.text].clone()
    }

    fn read(&mut self, name: &[u8]) -> Option<Macro<'p>> {
        let definition = self.facts.expanded_definition(name, self.call, &self.taken)?;
        if self.facts.definitions(name).len() > 1 {
            self.taken.push(definition);
        }
        let define = self.facts.define(definition)?;
        let mut names = self.facts.macro_parameters(definition);
        let is_variadic = names.pop_if(|last| *last == b"...").is_some();
        if is_variadic {
            names.push(&b"__VA_ARGS__"[..]);
        }
        let body = self.lex(definition.file, define.body);
        Some(Macro { definition, parameters: define.parameters.map(|_| names), is_variadic, body })
    }

    fn rescan(&mut self, tokens: Vec<Token<'p>>, nesting: usize) -> Option<Vec<Token<'p>>> {
        let mut pending: Vec<Pending> = tokens.into_iter().rev().map(Pending::Token).collect();
        let mut done = Vec::new();
        while let Some(mut token) = self.next(&mut pending) {
            let Some(found) = self.named(&token) else {
                done.push(token);
                continue;
            };
            token.spent = self.active.contains(&found.definition);
            let is_called = pending.iter().rev().find_map(|next| match next {
                Pending::Token(next) => Some(next.kind == Kind::LParen),
                Pending::EndOfMacro => None,
            });
            if token.spent || found.parameters.is_some() && is_called != Some(true) {
                done.push(token);
                continue;
            }
            let names = found.parameters.as_deref().unwrap_or_default();
            let most = if found.is_variadic { names.len() } else { usize::MAX };
            let arguments = if found.parameters.is_some() { self.arguments(&mut pending, most)? } else { Vec::new() };
            let body = self.substitute(&found.body, names, &arguments, nesting)?;
            self.active.push(found.definition);
            pending.push(Pending::EndOfMacro);
            pending.extend(body.into_iter().rev().map(Pending::Token));
        }
        Some(done)
    }

    fn next(&mut self, pending: &mut Vec<Pending<'p>>) -> Option<Token<'p>> {
        loop {
            match pending.pop()? {
                Pending::Token(token) => return Some(token),
                Pending::EndOfMacro => self.active.pop(),
            };
        }
    }

    fn arguments(&mut self, pending: &mut Vec<Pending<'p>>, most: usize) -> Option<Vec<Vec<Token<'p>>>> {
        self.next(pending)?;
        let mut arguments = vec![Vec::new()];
        let mut depth = 0;
        loop {
            let token = self.next(pending)?;
            match token.kind {
                Kind::RParen if depth == 0 => return Some(arguments),
                Kind::Comma if depth == 0 && arguments.len() < most => arguments.push(Vec::new()),
                kind => {
                    depth += i32::from(kind == Kind::LParen) - i32::from(kind == Kind::RParen);
                    arguments.last_mut()?.push(token);
                }
            }
        }
    }

    fn substitute(
        &mut self,
        body: &[Token<'p>],
        names: &[&[u8]],
        arguments: &[Vec<Token<'p>>],
        nesting: usize,
    ) -> Option<Vec<Token<'p>>> {
        let kind = |at: usize| body.get(at).map(|token| token.kind);
        let mut result: Vec<Token> = Vec::new();
        let mut left_is_empty = true;
        for (at, token) in body.iter().enumerate() {
            let (before, after) = (kind(at.wrapping_sub(1)), kind(at + 1));
            let position = names.iter().position(|name| **name == *token.text);
            let argument = position.map(|position| arguments.get(position).cloned().unwrap_or_default());
            let mut part = match argument {
                _ if matches!(token.kind, Kind::Paste | Kind::Hash) => continue,
                None if before != Some(Kind::Paste) => {
                    self.budget = self.budget.checked_sub(1)?;
                    result.push(token.clone());
                    left_is_empty = false;
                    continue;
                }
                None => vec![token.clone()],
                Some(_) if before == Some(Kind::Hash) => vec![made(b"\"\"".to_vec())],
                Some(argument) if before == Some(Kind::Paste) || after == Some(Kind::Paste) => argument,
                Some(_) if nesting > MAX_NESTING => return None,
                Some(argument) => self.rescan(argument, nesting + 1)?,
            };
            self.budget = self.budget.checked_sub(part.len() + 1)?;
            let pastes = before == Some(Kind::Paste) && !left_is_empty;
            left_is_empty = part.is_empty() && !pastes;
            if pastes && let Some(left) = result.pop() {
                match part.first_mut() {
                    // `, ## __VA_ARGS__` only drops the comma before nothing.
                    None if left.kind == Kind::Comma => {}
                    Some(right) if left.kind != Kind::Comma => {
                        self.budget = self.budget.checked_sub(left.text.len() / 16 + right.text.len() / 16)?;
                        *right = made([&*left.text, &*right.text].concat());
                    }
                    _ => result.push(left),
                }
            }
            result.append(&mut part);
        }
        Some(result)
    }
}

fn made<'p>(text: Vec<u8>) -> Token<'p> {
    let kind = words(&text, Span::new(0, text.len())).first().map_or(Kind::Punct, |word| word.kind);
    Token { kind, text: Cow::Owned(text), place: None, spent: false }
}
