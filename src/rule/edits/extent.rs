//! The text that goes with some tokens when they are guarded or moved.

use crate::change::Blocked;
use crate::libraries::DEVICE_WORDS;
use crate::parse::{DirectiveKind, Toks};
use crate::project::{File, Loc};
use crate::sema::Sema;
use crate::text::{self, Span};

/// The tokens with the attributes before them, grown over the directives that they need to be balanced.
pub fn extent<'f>(sema: &Sema<'f>, from: Loc<'f>, tokens: Toks) -> Result<Span, Blocked> {
    let (file, code) = (sema.facts.file(from.source.file), from.code());
    if let Some(call) = macro_without_directives(sema, from.to(tokens.start)) {
        return Err(Blocked(format!("no #if may stand among the arguments of the macro {}", sema.facts.mention(call))));
    }
    let mut span = code.span_of(tokens.clone());
    let attributes =
        code.masked_before(tokens.start..tokens.start + 1).iter().rev().take_while(|masked| !masked.is_brace);
    // A macro on a line far above is no attribute of this declaration.
    for masked in attributes {
        let between = Span::new(masked.span().end, span.start).of(&file.bytes);
        let is_apart =
            between.split(|&byte| byte == b'\n').skip(1).filter(|line| line.trim_ascii().is_empty()).count() > 1;
        if is_apart && !between.contains(&b'#') {
            break;
        }
        span.start = masked.span().start;
    }
    span.start = with_pragmas_above(file, span.start);
    let room = Span::new(code.span(tokens.start - 1).end, code.span(tokens.end).start);
    let grown = balanced(file, span).filter(|grown| room.covers(*grown));
    grown.ok_or_else(|| Blocked(format!("an #if divides the code at {}", file.place(span.start))))
}

/// A macro that has the token among its arguments, and no directive there yet. The standard leaves one undefined.
fn macro_without_directives<'f>(sema: &Sema<'f>, loc: Loc<'f>) -> Option<Loc<'f>> {
    let outline = &sema.facts.file(loc.source.file).outline;
    let is_around = |call: &Loc<'f>| {
        let span = loc.code().span_of(call.macro_call());
        call.source.id == loc.source.id && outline.count_until(span.start) == outline.count_until(span.end - 1)
    };
    loc.macros_around().chain(sema.outside_macros_around(loc)).find(is_around)
}

/// `#pragma unroll` belongs to what follows it.
fn with_pragmas_above(file: &File, mut start: usize) -> usize {
    while let Some(pragma) = file.outline.directives[..file.outline.count_until(start.saturating_sub(1))].last() {
        let is_attached = text::skip_blanks(&file.bytes, text::next_line(&file.bytes, pragma.span.end)) == start;
        let name = file.subject(pragma);
        let applies_to_next = DEVICE_WORDS.attached_pragmas.iter().any(|attached| attached.as_bytes() == name);
        if pragma.kind != DirectiveKind::Pragma || !is_attached || !applies_to_next {
            break;
        }
        start = pragma.span.start;
    }
    start
}

/// The span with the whole of each `#if` group that it starts or ends in, or of which it holds two arms.
fn balanced(file: &File, mut span: Span) -> Option<Span> {
    let outline = &file.outline;
    let branch_before = |offset: usize| outline.branch_at(offset.saturating_sub(1)).filter(|_| offset > 0);
    let [starts, ends] =
        [span.start, span.end].map(|offset| outline.enclosing(branch_before(offset)).collect::<Vec<_>>());
    for &branch in starts
        .iter()
        .filter(|branch| !ends.contains(branch))
        .chain(ends.iter().filter(|branch| !starts.contains(branch)))
    {
        let group = outline.group(branch);
        span.start = span.start.min(outline.directives[outline.branches[group[0]].opener].span.start);
        span.end = span.end.max(outline.directives[outline.branches[*group.last()?].closer?].span.end);
    }
    Some(span)
}
