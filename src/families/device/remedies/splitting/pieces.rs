//! The text of one declaration that moves: its extent, its prototype and its definition out of line.

use bstr::ByteSlice;

use super::plan::body_start;
use crate::change::Blocked;
use crate::families::device::Device;
use crate::parse::{Decl, Kind};
use crate::project::{Entity, Splice, spliced};
use crate::rule::extent;
use crate::text::{self, Span};

/// The declaration with its attributes.
pub fn span_to_move<'f>(device: &Device<'_, 'f>, entity: &Entity<'f>) -> Result<Span, Blocked> {
    let (file, tokens) = (device.facts.file(entity.source.file), entity.whole_declaration());
    let span = extent(device.sema, entity.loc(), tokens)?;
    let branch = |offset: usize| file.outline.branch_at(offset);
    let head = Span::new(span.start, entity.code().span(entity.decl.body).start);
    let is_divided = branch(span.start) != branch(span.end - 1)
        || file.outline.directives.iter().any(|line| line.kind.is_conditional() && head.contains(line.span.start));
    if is_divided {
        return Err(Blocked(format!("an #if divides {}", device.facts.mention(entity.loc()))));
    }
    Ok(span)
}

pub fn removal(bytes: &[u8], word: Span) -> Splice {
    let mut end = text::skip_blanks(bytes, word.end);
    if text::starts_line(bytes, word.start) && text::break_length(bytes, end) > 0 {
        end = text::skip_blanks(bytes, text::next_line(bytes, end));
    }
    Splice { span: Span::new(word.start, end), text: Vec::new() }
}

pub fn insertion(at: usize, text: &[u8]) -> Splice {
    Splice { span: Span::at(at), text: text.to_vec() }
}

/// Takes away what would tie a function to each source that reads it.
pub fn made_external<'f>(device: &Device<'_, 'f>, function: &Entity<'f>) -> Vec<Splice> {
    let mut words = device.sema.inline_words(function);
    words.extend(device.sema.static_words(function).into_iter().filter(|_| function.outer_class().is_none()));
    words.sort();
    words.dedup();
    words.into_iter().map(|word| removal(&function.code().bytes, word)).collect()
}

/// Takes the default arguments away.
pub fn without_defaults(function: &Entity) -> Vec<Splice> {
    let code = function.code();
    let of_template = function.decl.heads(code).flat_map(|head| code.template_parameters(head));
    let defaults = of_template
        .chain(code.parameters(function.decl.parameters))
        .filter(|it| code.kind(it.initializer) == Kind::Assign);
    let span = |it: Decl| {
        Span::new(text::skip_blanks_back(&code.bytes, code.span(it.initializer).start), code.span(it.end - 1).end)
    };
    defaults.map(|it| Splice { span: span(it), text: Vec::new() }).collect()
}

/// Ends the declaration where its body starts.
pub fn without_body(function: &Entity, span: Span) -> Splice {
    let (code, start) = (function.code(), body_start(function));
    let attribute = code.masked_before(start..start + 1).last().map(|masked| masked.span().end);
    Splice { span: Span::new(attribute.unwrap_or(code.span(start - 1).end), span.end), text: b";".to_vec() }
}

/// Makes a function of a header `inline`, if it is not.
pub fn made_inline<'f>(device: &Device<'_, 'f>, function: &Entity<'f>) -> Option<Splice> {
    let (code, at) = (function.code(), function.decl.specifiers);
    let at = if code.kind(at + 1) == Kind::String { at + 2 } else { at };
    device.sema.inline_words(function).is_empty().then(|| insertion(code.span(at).start, b"inline "))
}

/// The text of a span after the splices. Parameters that were aligned with their bracket still are.
pub fn rewritten(entity: &Entity, span: Span, mut splices: Vec<Splice>) -> Vec<u8> {
    let (code, bytes) = (entity.code(), &entity.code().bytes[..]);
    if entity.decl.has_parameters() {
        let (open, list) = (code.span(entity.decl.parameters).end, code.inside(entity.decl.parameters));
        let line = Span::new(text::line_start(bytes, open), open);
        let before = splices.iter().filter(|splice| line.covers(splice.span) && !splice.text.contains(&b'\n'));
        let column = before.fold(line.range().len(), |column, it| column + it.text.len() - it.span.range().len());
        for start in code.items(list).map(|item| code.span(item.start).start).filter(|&start| start > open) {
            let margin = Span::new(text::line_start(bytes, start), start);
            if margin.range().len() == line.range().len() && margin.of(bytes).iter().all(|&byte| byte == b' ') {
                splices.push(Splice { span: margin, text: vec![b' '; column] });
            }
        }
    }
    splices.sort_by_key(|splice| splice.span);
    splices.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    splices.retain(|splice| span.covers(splice.span));
    for splice in &mut splices {
        splice.span = Span::new(splice.span.start - span.start, splice.span.end - span.start);
    }
    spliced(span.of(bytes), &splices)
}

/// Gives text that stood at one margin another. A raw string must keep its blanks.
pub fn shifted(piece: &[u8], from: &[u8], to: &[u8]) -> Vec<u8> {
    let mut result = to.to_vec();
    for (index, line) in piece.lines_with_terminator().enumerate() {
        match line
            .strip_prefix(from)
            .filter(|_| index > 0 && !line.trim_ascii().is_empty() && !piece.contains_str("R\""))
        {
            Some(rest) => result.extend([to, rest].concat()),
            None => result.extend(line),
        }
    }
    result
}
