//! Finds the bodies of functions and long initialisers without lexing them, for a reader that wants only the declarations.

use super::directives::Outline;
use super::lexer::is_name_byte;
use super::trivia::{comment_end, quoted_end};
use crate::text::{Span, position_of_any};

/// A shorter block may be a template argument, as in `Fits<decltype(x){}>`, and is not worth leaving out.
pub(super) const MIN_BODY_BYTES: usize = 64;

/// The insides of the outermost braces that follow `=` or what may end a function's head, where
/// no `#if` arm leaves a brace open or closes another's.
pub(super) fn likely_bodies(text: &[u8], outline: &Outline, code: &[Span]) -> Vec<Span> {
    let mut bodies: Vec<Span> = Vec::new();
    // Each brace with its branch.
    let mut open: Vec<(usize, Option<usize>)> = Vec::new();
    for &span in code {
        let branch = outline.branch_at(span.start.saturating_sub(1));
        if open.last().and_then(|(_, arm)| *arm).is_some_and(|arm| outline.enclosing(branch).all(|own| own != arm)) {
            open.clear();
        }
        let is_read = for_each_brace(text, span, |at| match (text[at], open.last().copied()) {
            (b'{', _) => open.push((at, branch)),
            (_, Some((brace, arm))) if arm == branch => {
                open.pop();
                if at - brace >= MIN_BODY_BYTES && ends_head(&text[..brace]) {
                    bodies.truncate(bodies.partition_point(|inner| inner.start < brace));
                    bodies.push(Span::new(brace + 1, at));
                }
            }
            _ => open.clear(),
        });
        if !is_read {
            open.clear();
        }
    }
    bodies
}

/// False if it stopped at a quote that only a lexer can read, as in `1'000` or a raw string.
fn for_each_brace(text: &[u8], span: Span, mut take: impl FnMut(usize)) -> bool {
    let (text, mut at) = (&text[..span.end], span.start);
    while let Some(distance) = position_of_any(&text[at..], *b"{}/\"'") {
        at += distance;
        at = match text[at] {
            b'{' | b'}' => {
                take(at);
                at + 1
            }
            b'/' => comment_end(text, at).unwrap_or(at + 1),
            _ => match quoted_end(text, at).filter(|_| at == 0 || !is_name_byte(text[at - 1])) {
                Some(end) => end,
                None => return false,
            },
        };
    }
    true
}

fn ends_head(before: &[u8]) -> bool {
    let before = before.trim_ascii_end();
    [&b")"[..], b" const", b" noexcept", b" override", b"="].iter().any(|end| before.ends_with(end))
}

/// The spans without the holes. Both are in order.
pub(super) fn without(spans: &[Span], mut holes: &[Span]) -> Vec<Span> {
    let mut kept = Vec::new();
    for span in spans {
        let mut from = span.start;
        while let Some(hole) = holes.first().filter(|hole| hole.start <= span.end) {
            if from < hole.start {
                kept.push(Span::new(from, hole.start));
            }
            from = hole.end;
            if hole.end > span.end {
                break;
            }
            holes = &holes[1..];
        }
        if from < span.end {
            kept.push(Span::new(from, span.end));
        }
    }
    kept
}
