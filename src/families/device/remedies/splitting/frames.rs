//! Puts moved text back into its namespaces and conditions, and closes the gaps that it leaves.

use crate::families::device::Device;
use crate::parse::{DeclKind, DirectiveKind, skip_trivia};
use crate::project::{FileId, Place};
use crate::text::{self, Span};

/// A namespace, a linkage block or an arm of an `#if`.
#[derive(Clone, PartialEq)]
pub struct Enclosure {
    start: usize,
    /// The lines that open it; for a later arm, those of the earlier ones too.
    pub opening: Vec<Span>,
    closing: Vec<u8>,
    is_condition: bool,
}

/// What surrounds an offset between two declarations, the outermost first.
pub fn around(device: &Device, id: FileId, offset: usize) -> Vec<Enclosure> {
    let (file, code) = (device.facts.file(id), &device.facts.source(id).code);
    let (bytes, outline) = (&file.bytes[..], &file.outline);
    let with_comment = |span: Span| file.with_trailing_comment(span).of(bytes).to_vec();
    let mut frames = Vec::new();
    for decl in code.decls.iter().filter(|decl| decl.kind == DeclKind::Namespace) {
        if code.span_of(decl.tokens()).contains(offset) {
            let opening = code.span_of(decl.first..decl.body + 1);
            let is_plain = device.facts.entity(id, decl.index).is_linkage_block() || code.partner(decl.body).is_none();
            let closing = if is_plain { b"}".to_vec() } else { with_comment(code.span(code.skip(decl.body) - 1)) };
            frames.push(Enclosure { start: opening.start, opening: vec![opening], closing, is_condition: false });
        }
    }
    let mut open: Vec<Span> = Vec::new();
    for masked in code.masked.iter().filter(|masked| masked.is_brace) {
        let place = Place { file: id, offset: masked.span().start };
        if device.facts.spelled_out(vec![masked.name().of(bytes)], place).contains(&&b"{"[..]) {
            open.push(masked.span());
        } else if let Some(opening) = open.pop().filter(|it| it.start < offset && offset < place.offset) {
            let closing = with_comment(masked.span());
            frames.push(Enclosure { start: opening.start, opening: vec![opening], closing, is_condition: false });
        }
    }
    for branch in outline.enclosing(outline.branch_at(offset)).filter(|&it| !outline.branches[it].include_guard) {
        let arms = outline.group(branch).into_iter().filter(|&arm| arm <= branch);
        let opening: Vec<Span> = arms.map(|arm| outline.directives[outline.branches[arm].opener].span).collect();
        let start = opening.first().map_or(0, |line| line.start);
        frames.push(Enclosure { start, opening, closing: b"#endif".to_vec(), is_condition: true });
    }
    frames.sort_by_key(|frame| frame.start);
    frames
}

/// Pieces in their frames, with a blank line between any two. It ends in a line break unless it is empty.
pub fn framed(bytes: &[u8], pieces: &[(Vec<Enclosure>, Vec<u8>)]) -> Vec<u8> {
    // Each line, with whether a blank one may come before it and after it.
    let mut lines: Vec<(Vec<u8>, [bool; 2])> = Vec::new();
    let mut open: &[Enclosure] = &[];
    let end = (Vec::new(), Vec::new());
    for (frames, piece) in pieces.iter().chain([&end]) {
        let kept = open.iter().zip(frames).take_while(|(a, b)| a == b).count();
        let next_arm = open.get(kept).zip(frames.get(kept)).filter(|(a, b)| a.start == b.start);
        let closed = &open[kept + usize::from(next_arm.is_some())..];
        let mut is_nested = false;
        for frame in closed.iter().rev() {
            lines.push((frame.closing.clone(), [!is_nested && !frame.is_condition, true]));
            is_nested = !frame.is_condition;
        }
        for (index, frame) in frames[kept..].iter().enumerate() {
            let written = next_arm.filter(|_| index == 0).map_or(0, |(earlier, _)| earlier.opening.len());
            let blanks = [written == 0 && (index == 0 || frame.is_condition), !frame.is_condition];
            lines.extend(frame.opening[written..].iter().map(|line| (line.of(bytes).to_vec(), blanks)));
        }
        let is_include = piece.starts_with(b"#") && text::line_end(piece, 0) == piece.len();
        let follows_include = is_include && lines.last().is_some_and(|(line, _)| line.starts_with(b"#"));
        if !piece.is_empty() {
            lines.push((piece.clone(), [!follows_include, true]));
        }
        open = frames;
    }
    let line_break = text::line_break_near(bytes, 0);
    let (mut result, mut allows_blank) = (Vec::new(), false);
    for (line, [before, after]) in lines {
        result.extend([if allows_blank && before { line_break } else { b"" }, &line, line_break].concat());
        allows_blank = after;
    }
    result
}

fn opens_class(line: &[u8]) -> bool {
    line.ends_with(b":") || line.ends_with(b"{") && !line.starts_with(b"namespace") && !line.starts_with(b"extern")
}

/// What to delete for these spans: their lines, the `#if` groups that they empty, and the blank lines left over.
pub fn gaps(device: &Device, id: FileId, spans: Vec<Span>) -> Vec<Span> {
    let (file, code) = (device.facts.file(id), &device.facts.source(id).code);
    let (bytes, outline) = (&file.bytes[..], &file.outline);
    let is_blank = |start: usize, end: usize| Span::new(start, end).of(bytes).trim_ascii().is_empty();
    let lines = |span: Span| match text::starts_line(bytes, span.start)
        && is_blank(span.end, text::line_end(bytes, span.end))
    {
        true => Span::new(text::line_start(bytes, span.start), text::next_line(bytes, span.end)),
        false => span,
    };
    // Each frame that need not stay when it is empty, with its own lines. Code elsewhere may name a namespace.
    let mut shells: Vec<Vec<Span>> = Vec::new();
    for (index, _) in outline.branches.iter().enumerate().filter(|(_, it)| it.previous.is_none() && !it.include_guard) {
        let arms = outline.group(index).into_iter().map(|arm| &outline.branches[arm]);
        let parts = arms.flat_map(|arm| [Some(arm.opener), arm.closer]).flatten().map(|it| &outline.directives[it]);
        let parts: Vec<_> = parts.collect();
        if parts.last().is_some_and(|last| last.kind == DirectiveKind::Endif) {
            shells.push(parts.iter().map(|line| line.span).collect());
        }
    }
    for decl in code.decls.iter().filter(|it| it.kind == DeclKind::Namespace && !it.is_named()) {
        let Some(close) = code.partner(decl.body).map(|close| code.span(close)) else { continue };
        let end = skip_trivia(bytes, close.end);
        shells.push(vec![code.span_of(decl.first..decl.body + 1), Span::new(close.start, end)]);
    }
    shells.sort_by_key(|parts| std::cmp::Reverse(parts[0].start));
    let mut spans = spans;
    for parts in shells {
        let whole = Span::new(parts[0].start, parts[parts.len() - 1].end);
        let mut inside: Vec<Span> = spans.iter().copied().filter(|span| whole.covers(*span)).collect();
        let has_lost = !inside.is_empty();
        inside.extend(parts);
        inside.sort();
        if has_lost && inside.windows(2).all(|pair| is_blank(pair[0].end, pair[1].start)) {
            spans.retain(|span| !whole.covers(*span));
            spans.push(whole);
        }
    }
    spans.sort();
    let mut gaps: Vec<Span> = Vec::new();
    for span in spans.into_iter().map(lines) {
        match gaps.last_mut().filter(|last| is_blank(last.end, span.start)) {
            Some(last) => last.end = span.end,
            None => gaps.push(span),
        }
    }
    for gap in gaps.iter_mut().filter(|gap| text::starts_line(bytes, gap.start) && text::starts_line(bytes, gap.end)) {
        let above = text::previous_line(bytes, gap.start);
        let blank_above = above.filter(|line| is_blank(line.start, line.end));
        let below = Span::new(gap.end, text::next_line(bytes, gap.end)).of(bytes).trim_ascii();
        match blank_above {
            Some(line) if below.is_empty() || below == b"};" => gap.start = line.start,
            None if below.is_empty() && above.is_none_or(|line| opens_class(line.of(bytes))) => {
                gap.end = text::next_line(bytes, gap.end);
            }
            _ => {}
        }
    }
    gaps
}
