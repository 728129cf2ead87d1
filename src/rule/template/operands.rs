//! Puts captured code into other code, so that it still holds together there.

use super::{Captures, Part, Template};
use crate::parse::{Kind, Precedence, is_macro_case, is_name_byte, precedence};
use crate::project::Site;
use crate::rule::edits::{has_bare_comma, would_join};
use crate::rule::vocabulary::Context;
use crate::text::Span;

/// The place of a capture in code.
pub(super) struct Slot {
    /// How tightly what stands there must hold together.
    level: Precedence,
    /// The name before the parentheses around it, unless it is a list.
    callee: Option<Vec<u8>>,
}

impl Template {
    /// Makes it put a capture in parentheses where it would be torn apart, drop the comma beside a capture that is
    /// absent, and indent its later lines like the match. `objects` may be reached through `->` in the source.
    pub fn into_code(mut self, objects: &[String]) -> Self {
        let (mut sample, mut places) = (Vec::new(), Vec::new());
        for part in &self.parts {
            match part {
                Part::Text(text) => sample.extend(text.bytes()),
                Part::Entry(_) => sample.push(b'x'),
                Part::Capture(name, _) => {
                    places.push((Span::new(sample.len(), sample.len() + 1), name.starts_with("$$$")));
                    sample.push(b'x');
                }
            }
        }
        let code = precedence::scan(&sample);
        let slot = |(place, is_list): (Span, bool)| {
            let tokens = code.tokens_in(place);
            // Within a longer name, a string or a comment it is no operand.
            if code.span_of(tokens.clone()) != place {
                return Slot { level: 0, callee: None };
            }
            let open = code.groups_around(tokens.start, 1).find(|&open| code.kind(open) == Kind::LParen);
            let callee =
                open.filter(|open| !is_list && code.kind(open - 1).is_name()).map(|open| code.text(open - 1).to_vec());
            Slot { level: precedence::required(&code, tokens), callee }
        };
        self.slots = Some(places.into_iter().map(slot).collect());
        Self { objects: objects.to_vec(), ..self }
    }
}

impl Slot {
    pub fn push(&self, filled: &mut Vec<u8>, context: &Context, site: &Site, text: &[u8]) {
        let code = precedence::scan(text);
        let own = if site.tokens.len() == 1 && context.facts.is_macro_parameter(site.first()) {
            precedence::ASSIGNMENT
        } else {
            // The commas of a captured list separate its items, wherever it goes.
            precedence::level(&code, code.all()).max(precedence::ASSIGNMENT)
        };
        // `~Box` is no negation there.
        let is_declarator =
            site.first().declaration().is_some_and(|it| site.source.is_file() && site.tokens.contains(&it.decl.name));
        let is_macro = |callee: &Vec<u8>| is_macro_case(callee) || !context.facts.definitions(callee).is_empty();
        let would_split = self.callee.as_ref().is_some_and(is_macro)
            && has_bare_comma(text)
            && code.find(code.all(), Kind::Comma).is_none();
        if own < self.level && !is_declarator || would_split {
            return filled.extend([b"(", text, b")"].concat());
        }
        if filled.last().zip(text.first()).is_some_and(|(&last, &first)| !is_name_byte(last) && would_join(last, first))
        {
            filled.push(b' ');
        }
        filled.extend(text);
    }
}

pub(super) fn is_before_arrow(site: &Site) -> bool {
    site.code().kind(site.tokens.end) == Kind::Arrow
}

/// The text of a hole without another hole inside it, as the type in `typedef void (*F)(int)` has the name.
pub(super) fn own_text(name: &str, site: &Site, captures: &Captures) -> Vec<u8> {
    let is_inside = |(other, inner): &&(&str, Site)| {
        [name, other].iter().all(|hole| hole.starts_with('$') && !hole.starts_with("$$$"))
            && inner.source.id == site.source.id
            && site.span.start < inner.span.start
            && inner.span.end < site.span.end
    };
    let Some((_, inner)) = captures.iter().find(is_inside) else { return site.text().to_vec() };
    let (code, at) = (site.code(), inner.tokens.start);
    let is_bracketed = [code.kind(at - 1), code.kind(at + 1)] == [Kind::LParen, Kind::RParen];
    let cut = if is_bracketed { code.span_of(at - 1..at + 2) } else { inner.span };
    [code.bytes[site.span.start..cut.start].trim_ascii_end(), &code.bytes[cut.end..site.span.end]].concat()
}
