//! `rewrite`: replaces code by code, with the brackets that it needs, its comments, and no more change than needed.

use bstr::ByteSlice;
use similar::{Algorithm, DiffOp};

use super::{braces, fitting, names, splice};
use crate::change::{Blocked, Fix};
use crate::parse::{Kind, is_name_byte, skip_trivia, words};
use crate::project::{Site, SiteKind};
use crate::rule::template::Captures;
use crate::rule::vocabulary::Context;
use crate::text::{self, Span};

pub fn rewrite<'f>(
    context: &Context<'_, 'f>,
    site: &Site<'f>,
    new: &[u8],
    captures: &Captures<'_, 'f>,
) -> Result<Fix, Blocked> {
    if site.kind != SiteKind::Tokens {
        return replace(context, site, new);
    }
    fitting::check_attributes(context, site, new)?;
    let braces = braces::Braces::needed_by(context, site, new);
    let doubt = braces::escape_from_macro(site, new)
        .or_else(|| fitting::changed_effects(context, site, new, captures))
        .or_else(|| names::recursion(context, site, new))
        .or_else(|| names::collision(context, site, new, captures, braces.is_some()))
        .or_else(|| fitting::type_in_alias(site, new));
    let fix = match braces {
        Some(braces) => braces.around(replace(context, site, &braces.content(new))?),
        None => replace(context, site, &fitting::parenthesized(context, site, new))?,
    };
    Ok(Fix { doubt, ..fix })
}

/// Changes only the tokens that differ.
fn replace(context: &Context, site: &Site, new: &[u8]) -> Result<Fix, Blocked> {
    let bytes = &site.code().bytes[..];
    let (old_pieces, new_pieces) = (pieces(bytes, site.span), pieces(new, Span::new(0, new.len())));
    let same = |(a, b): &(&Span, &Span)| a.of(bytes) == b.of(new);
    let head = old_pieces.iter().zip(&new_pieces).take_while(same).count();
    let tail = old_pieces[head..].iter().rev().zip(new_pieces[head..].iter().rev()).take_while(same).count();
    if head == old_pieces.len() && head == new_pieces.len() {
        return Ok(Fix::default());
    }
    let between = |pieces: &[Span], whole: Span| {
        let start = head.checked_sub(1).map_or(whole.start, |last| pieces[last].end);
        Span::new(start, pieces.get(pieces.len() - tail).map_or(whole.end, |next| next.start))
    };
    let (mut old, mut middle) = (between(&old_pieces, site.span), between(&new_pieces, Span::new(0, new.len())));
    let (old_own, new_own) = (&old_pieces[head..old_pieces.len() - tail], &new_pieces[head..new_pieces.len() - tail]);
    // The author's line breaks at either end of the change stay.
    let breaks = |start: usize, end: usize| bytes[start..end].find_byteset("\r\n").is_some();
    if let (Some(first), Some(last), Some(new_first), Some(new_last)) =
        (old_own.first(), old_own.last(), new_own.first(), new_own.last())
    {
        if breaks(old.start, first.start) {
            (old.start, middle.start) = (first.start, new_first.start);
        }
        if breaks(last.end, old.end) {
            (old.end, middle.end) = (last.end, new_last.end);
        }
    }
    let replacement = &with_old_line_breaks((bytes, old_own), (new, new_own), middle)[..];
    if let Some(hidden) = hidden_in(context, site, old).find(|hidden| !replacement.contains_str(hidden.of(bytes))) {
        let (lost, place) = (text::lossy(hidden.of(bytes)), context.facts.file(site.file()).place(hidden.start));
        return Err(Blocked(format!("it would drop or displace `{lost}` at {place}")));
    }
    if new.is_empty() && !old_own.iter().any(|piece| is_comment(piece.of(bytes))) {
        return Ok(splice::put(site, splice::with_its_space(site), b""));
    }
    let mut result = Vec::new();
    let lost = old_own
        .iter()
        .map(|piece| piece.of(bytes))
        .filter(|piece| is_comment(piece) && !replacement.contains_str(piece));
    for comment in lost {
        result.extend(comment);
        let indented = [b"\n", text::indentation(bytes, old.start)].concat();
        result.extend(if comment.starts_with(b"//") { &indented[..] } else { b" " });
    }
    // A line comment would break the new code in two, so it goes on a line of its own before the match.
    if result.contains(&b'\n') && text::starts_line(bytes, site.span.start) && old.start > site.span.start {
        result.extend(&bytes[site.span.start..old.start]);
        old.start = site.span.start;
    }
    result.extend(replacement);
    if result.first().is_some_and(|&first| old.start > 0 && would_join(bytes[old.start - 1], first)) {
        result.insert(0, b' ');
    }
    let last = result.last().or(bytes[..old.start].last());
    if last.zip(bytes.get(old.end)).is_some_and(|(&last, &next)| would_join(last, next)) {
        result.push(b' ');
    }
    Ok(splice::put(site, old, &result))
}

/// The `middle` of the new text, broken into lines wherever the old text was between the same two pieces.
fn with_old_line_breaks(old: (&[u8], &[Span]), new: (&[u8], &[Span]), middle: Span) -> Vec<u8> {
    let [old_words, new_words] =
        [old, new].map(|(text, pieces)| pieces.iter().map(|it| it.of(text)).collect::<Vec<_>>());
    let gap = |pieces: &[Span], index: usize| Span::new(pieces[index].end, pieces[index + 1].start);
    let is_broken = |gap: &[u8]| gap.find_byteset("\r\n").is_some();
    let (mut result, mut done) = (Vec::new(), middle.start);
    // A directive ends at the first line break.
    let has_directive = new_words.contains(&&b"#"[..]);
    for op in similar::capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
        let DiffOp::Equal { old_index, new_index, len } = op else { continue };
        for step in 1..len {
            let (old_gap, new_gap) = (gap(old.1, old_index + step - 1).of(old.0), gap(new.1, new_index + step - 1));
            if !has_directive && is_broken(old_gap) && !is_broken(new_gap.of(new.0)) {
                result.extend([&new.0[done..new_gap.start], old_gap].concat());
                done = new_gap.end;
            }
        }
    }
    result.extend(&new.0[done..middle.end]);
    result
}

/// Whether two tokens that end and start so would read as one.
pub fn would_join(last: u8, first: u8) -> bool {
    is_name_byte(last) && is_name_byte(first) || last == first && b"+-&|/".contains(&last) || [last, first] == *b"/*"
}

/// The tokens and the comments of a span.
fn pieces(bytes: &[u8], span: Span) -> Vec<Span> {
    let mut pieces = Vec::new();
    let mut at = span.start;
    let tokens = words(bytes, span).into_iter().filter(|word| word.kind != Kind::End).map(|word| word.span);
    for token in tokens.chain([Span::at(span.end)]) {
        let gap = &bytes[at..token.start];
        // A run of comments is one piece, without the line break that may end it.
        if let Some(slash) = gap.find_byte(b'/') {
            let mut end = at + slash;
            while end < token.start && bytes[end..token.start].contains(&b'/') {
                end = skip_trivia(&bytes[..token.start], end).max(end + 1);
            }
            pieces.push(Span::new(at + slash, text::skip_blanks_back(bytes, end)));
        }
        if !token.is_empty() {
            pieces.push(token);
        }
        at = token.end;
    }
    pieces
}

fn is_comment(piece: &[u8]) -> bool {
    piece.starts_with(b"//") || piece.starts_with(b"/*")
}

/// The directives and masked words in a span. The query did not see them, so the new text can have them only by a capture.
fn hidden_in<'a>(context: &'a Context, site: &'a Site, span: Span) -> impl Iterator<Item = Span> {
    let outline = &context.facts.file(site.file()).outline;
    let range = outline.count_until(site.span.start)..outline.count_until(site.span.end - 1);
    let directives = outline.directives.get(range).unwrap_or_default().iter().map(|directive| directive.span);
    let inner = site.tokens.start + 1..site.tokens.end.max(site.tokens.start + 1);
    let masked = site.code().masked_before(inner).iter().map(|masked| masked.span());
    directives.chain(masked).filter(move |hidden| hidden.overlaps(span))
}
