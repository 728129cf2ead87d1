//! Refuses a fix that unbalances `#if` or brackets, or makes code that parsed stop parsing.
//!
//! Only the text around a fix is read, so the cost does not grow with the file.

use std::sync::Arc;

use bstr::ByteSlice;

use crate::change::{Blocked, EditKind, Fix};
use crate::parse::{Code, Directive, DirectiveKind, Kind, Outline, Tok, is_macro_case, skip_trivia, words};
use crate::project::{Facts, FileId, Splice, spliced};
use crate::syntax::{self, Ending};
use crate::text::{self, Span};

/// How many tokens on either side of a fix are searched for the ends of its statement.
const REACH: Tok = 400;
/// Edits with more bytes than this between them are not parsed together.
const MAX_GAP: usize = 4096;

pub fn check(facts: &Facts, fix: &Fix) -> Result<(), Blocked> {
    // Layout writes whole directives around whole constructs, so the text beside them cannot be parsed alone.
    let has_guards =
        fix.edits.iter().any(|edit| matches!(edit.kind, EditKind::Wrap { .. } | EditKind::WrapItem { .. }));
    let mut replaced: Vec<(FileId, Span, &[u8])> = (fix.edits.iter())
        .filter(|edit| facts.file(edit.file).role.is_code())
        .filter_map(|edit| match &edit.kind {
            EditKind::Replace { span, text } => Some((edit.file, *span, &text[..])),
            _ => None,
        })
        .collect();
    replaced.sort_by_key(|(file, span, _)| (*file, *span));
    replaced.dedup();
    for edits in replaced.chunk_by(|a, b| a.0 == b.0) {
        let (file, first) = (edits[0].0, edits[0].1);
        let splices: Vec<Splice> = edits.iter().map(|&(_, span, text)| Splice { span, text: text.to_vec() }).collect();
        if let Some(fault) = fault(facts, file, &splices, has_guards) {
            return Err(Blocked(format!("it would {fault} at {}", facts.file(file).place(first.start))));
        }
    }
    Ok(())
}

fn fault(facts: &Facts, file: FileId, splices: &[Splice], has_guards: bool) -> Option<&'static str> {
    let bytes = &facts.file(file).bytes[..];
    if splices.windows(2).any(|pair| pair[0].span.end > pair[1].span.start) {
        return Some("change the same text twice");
    }
    if splices.iter().any(|splice| spoils_include(facts, file, splice)) {
        return Some("leave an #include without a header");
    }
    let has_directive = |splice: &Splice| {
        directives(bytes, splice.span, &splice.text)
            .chain(directives(bytes, splice.span, splice.span.of(bytes)))
            .count()
            > 0
    };
    let has_directives = splices.iter().any(has_directive);
    if let Some(fault) = has_directives.then(|| directive_fault(facts, file, splices)).flatten() {
        return Some(fault);
    }
    let is_in_include = |splice: &Splice| {
        let outline = &facts.file(file).outline;
        outline
            .directive_at(splice.span.start)
            .is_some_and(|index| outline.directives[index].kind == DirectiveKind::Include)
    };
    if splices.iter().all(|splice| keeps_shape(bytes, splice) || is_in_include(splice)) {
        return None;
    }
    let old = splices.iter().map(|splice| splice.span.of(bytes));
    // Each arm of an `#if` may open the same bracket.
    let has_arms = |splice: &Splice| {
        [&splice.text[..], splice.span.of(bytes)]
            .iter()
            .any(|text| directives(bytes, splice.span, text).any(|keyword| keyword.starts_with(b"el")))
    };
    if !splices.iter().any(has_arms)
        && brackets_left_open(old) != brackets_left_open(splices.iter().map(|splice| &splice.text[..]))
    {
        return Some("unbalance the brackets");
    }
    (!has_guards && !has_directives && stops_parsing(facts, file, splices) == Some(true))
        .then_some("add a syntax error")
}

fn spoils_include(facts: &Facts, file: FileId, splice: &Splice) -> bool {
    let (bytes, outline) = (&facts.file(file).bytes[..], &facts.file(file).outline);
    let line = outline.directive_at(splice.span.start).map(|index| &outline.directives[index]);
    line.filter(|line| line.include(bytes).is_some() && line.span.covers(splice.span)).is_some_and(|line| {
        let new =
            [&bytes[line.span.start..splice.span.start], &splice.text, &bytes[splice.span.end..line.span.end]].concat();
        let lacks_header = |line: &Directive| {
            line.kind == DirectiveKind::Include
                && line.include(&new).is_none_or(|it| it.header.is_empty())
                && line.name(&new).is_empty()
        };
        Outline::scan(&new).is_ok_and(|outline| outline.directives.iter().any(lacks_header))
    })
}

/// The keywords of the directives that `text` has when it stands at `span`.
fn directives<'t>(bytes: &[u8], span: Span, text: &'t [u8]) -> impl Iterator<Item = &'t [u8]> {
    let starts_inside_line = !text::starts_line(bytes, span.start);
    text::split_lines(text).skip(usize::from(starts_inside_line)).filter_map(|line| {
        let rest = line.trim_start().strip_prefix(b"#")?.trim_start();
        Some(&rest[..rest.iter().take_while(|byte| byte.is_ascii_lowercase()).count()])
    })
}

fn directive_fault(facts: &Facts, file: FileId, splices: &[Splice]) -> Option<&'static str> {
    const UNBALANCED: Option<&str> = Some("unbalance #if and #endif");
    let (bytes, outline) = (&facts.file(file).bytes[..], &facts.file(file).outline);
    let step = |keyword: &[u8]| i64::from(keyword.starts_with(b"if")) - i64::from(keyword == b"endif");
    let mut gained = 0;
    for splice in splices {
        let around = outline.enclosing(outline.branch_at(splice.span.start.saturating_sub(1)));
        let mut depth = gained + around.count() as i64;
        for keyword in directives(bytes, splice.span, &splice.text) {
            if depth <= 0 && (keyword == b"endif" || keyword.starts_with(b"el")) {
                return UNBALANCED;
            }
            depth += step(keyword);
            gained += step(keyword);
        }
        gained -= directives(bytes, splice.span, splice.span.of(bytes)).map(step).sum::<i64>();
        let last_line = text::split_lines(&splice.text).skip(1).last().map(ByteSlice::trim_start);
        let rest = skip_trivia(bytes, splice.span.end);
        if last_line.is_some_and(|line| line.starts_with(b"#")) && rest < text::line_end(bytes, rest) {
            return Some("put code on the line of a directive");
        }
    }
    UNBALANCED.filter(|_| gained != 0)
}

/// Whether the kinds of the tokens stay. The grammar misreads many correct uses of `typename`, `template` and
/// `this->`, so they do not count.
fn keeps_shape(bytes: &[u8], splice: &Splice) -> bool {
    let shape = |text: &[u8]| {
        // The last word goes missing if the text leaves a comment or a literal open.
        let text = [text, b" ;"].concat();
        let mut kinds: Vec<Kind> = Vec::new();
        for word in words(&text, Span::new(0, text.len())) {
            match word.kind {
                Kind::Typename | Kind::Template => {}
                Kind::Arrow if kinds.last() == Some(&Kind::This) => drop(kinds.pop()),
                kind => kinds.push(kind),
            }
        }
        kinds
    };
    shape(splice.span.of(bytes)) == shape(&splice.text)
}

fn brackets_left_open<'t>(texts: impl Iterator<Item = &'t [u8]>) -> [i64; 3] {
    let mut open = [0; 3];
    for word in texts.flat_map(|text| words(text, Span::new(0, text.len()))) {
        match word.kind {
            Kind::LParen => open[0] += 1,
            Kind::RParen => open[0] -= 1,
            Kind::LBracket => open[1] += 1,
            Kind::RBracket => open[1] -= 1,
            Kind::LBrace => open[2] += 1,
            Kind::RBrace => open[2] -= 1,
            _ => {}
        }
    }
    open
}

/// `None` if the statement around the splices cannot be found, or did not parse before.
fn stops_parsing(facts: &Facts, file: FileId, splices: &[Splice]) -> Option<bool> {
    let changed = Span::new(splices.first()?.span.start, splices.last()?.span.end);
    if splices.windows(2).any(|pair| pair[1].span.start - pair[0].span.end > MAX_GAP) {
        return None;
    }
    let (bytes, outline) = (&facts.file(file).bytes, &facts.file(file).outline);
    let directive = outline.directive_at(changed.start.saturating_sub(1));
    let source = directive.map_or(Some(facts.source(file)), |index| facts.macro_body(file, index))?;
    let (statement, closer) = statement_around(&source.code, changed)?;
    let local = |splice: &Splice| Splice {
        span: Span::new(splice.span.start - statement.start, splice.span.end - statement.start),
        text: splice.text.clone(),
    };
    let old = [statement.of(bytes), closer].concat();
    let new = spliced(&old, &splices.iter().map(local).collect::<Vec<_>>());
    let scan = |text: &[u8]| {
        let text = Arc::new(text.to_vec());
        Code::of_file(&text, &Outline::scan(&text).ok()?, facts.project.shapes(), file.index()).ok()
    };
    let (old_code, new_code) = (scan(&old)?, scan(&new)?);
    // A macro that the old text lacks may stand for anything, an attribute included.
    let is_kept = |at: Tok| {
        let is_new_macro = is_macro_case(new_code.text(at)) && !old.contains_str(new_code.text(at));
        !(new_code.kind(at) == Kind::Ident && is_new_macro && new_code.kind(at + 1) != Kind::Semi)
    };
    let without_keywords = |at: Tok| !matches!(new_code.kind(at), Kind::Typename | Kind::Template);
    for ending in [Ending::AsWritten, Ending::Semicolon] {
        let views: [&dyn Fn(Tok) -> bool; 3] = [&|_| true, &is_kept, &without_keywords];
        if views.into_iter().any(|shown| syntax::parses(&new_code, shown, ending)) {
            return Some(false);
        }
        if syntax::parses(&old_code, &|_| true, ending) {
            return Some(true);
        }
    }
    None
}

/// The statement or declaration that holds a span, and what must follow it if its block is cut off.
fn statement_around(code: &Code, span: Span) -> Option<(Span, &'static [u8])> {
    let tokens = code.tokens_in(span);
    let (mut start, mut end) = (tokens.start, tokens.end);
    loop {
        let starts_statement = code.kind(start).is_name() || code.kind(start).is_keyword();
        start = match code.kind(start - 1) {
            Kind::End | Kind::Semi | Kind::LBrace | Kind::Else => break,
            Kind::RBrace if starts_statement => break,
            kind if kind.closes() => code.partner(start - 1)?,
            _ => start - 1,
        };
        (tokens.start - start <= REACH).then_some(())?;
    }
    let mut closer: &[u8] = b"";
    let ends_already = !tokens.is_empty() && code.kind(end - 1) == Kind::Semi;
    while !ends_already && !matches!(code.kind(end), Kind::End | Kind::RBrace) {
        let (kind, next) = (code.kind(end), code.skip_brackets(end));
        if kind == Kind::LBrace && !matches!(code.kind(next), Kind::Semi | Kind::Comma | Kind::RParen | Kind::Dot) {
            (end, closer) = (end + 1, b"}");
            break;
        }
        end = next;
        (end - tokens.end <= REACH).then_some(())?;
        if kind == Kind::Semi {
            break;
        }
    }
    let found = if start < end { code.span_of(start..end) } else { span };
    Some((Span::new(found.start.min(span.start), found.end.max(span.end)), closer))
}
