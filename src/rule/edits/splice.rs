//! The actions that only add, change or remove text.

use bstr::ByteSlice;

use crate::change::{Blocked, Edit, Fix};
use crate::parse::{Kind, is_name_byte};
use crate::project::{Loc, Origin, Site};
use crate::rule::vocabulary::Context;
use crate::text::{self, Span};

/// Inserts before the whole qualified name that a site is a part of.
pub fn before_qualified(site: &Site, new: &[u8]) -> Fix {
    let at = site.code().span(site.first().name_start()).start;
    let touches_word = at > 0 && is_name_byte(site.code().bytes[at - 1]);
    put(site, Span::at(at), &[if touches_word { b" " } else { &b""[..] }, new].concat())
}

/// Replaces a name with its qualifiers. Its template arguments stay.
pub fn replace_name(site: &Site, new: &[u8]) -> Fix {
    let (code, name) = (site.code(), site.name().unwrap_or(site.first()));
    let start = code.span(name.name_start()).start;
    let is_used = code.kind_before(name.name_start(), 1) == Kind::Using && name.after() == Kind::Semi;
    // A using-declaration cannot have such a name, and its users get the new name in full.
    if is_used && (new.contains(&b'<') || !new.contains_str("::")) && code.kind(name.at - 1) == Kind::Scope {
        let tokens = name.name_start() - 1..name.at + 2;
        return put(site, with_its_space(&Site { span: code.span_of(tokens.clone()), tokens, ..site.clone() }), b"");
    }
    // In C++98, `<:` is a digraph.
    let gap: &[u8] = if new.starts_with(b"::") && code.bytes[..start].ends_with(b"<") { b" " } else { b"" };
    put(site, Span::new(start, code.span(name.at).end), &[gap, new].concat())
}

pub fn delete_preceding(context: &Context, site: &Site, wanted: &[u8]) -> Result<Fix, Blocked> {
    let word = Site::token(site.source.at(site.tokens.start.saturating_sub(1)));
    if word.first().text() != wanted {
        let (name, found, wanted) = (context.facts.mention_site(site), text::lossy(word.text()), text::lossy(wanted));
        return Err(Blocked(format!("{name} has `{found}` before it, not `{wanted}`")));
    }
    Ok(put(site, with_its_space(&word), b""))
}

/// Removes the `<...>` after a name.
pub fn delete_template_arguments(context: &Context, site: &Site) -> Result<Fix, Blocked> {
    let blocked = |why: &str| Err(Blocked(format!("{} {why}", context.facts.mention_site(site))));
    let Some(arguments) = site.name().and_then(Loc::template_arguments) else {
        return blocked("has no template arguments");
    };
    let span = Span::new(site.code().span(arguments.start - 2).end, site.code().span(arguments.end).end);
    let outline = &context.facts.file(site.file()).outline;
    if outline.count_until(span.start) != outline.count_until(span.end - 1) {
        return blocked("has a directive among its template arguments");
    }
    Ok(Fix::new(vec![Edit::replace(site.file(), span, "")]))
}

/// New lines get the file's line break, and in a macro its continuation.
pub fn put(site: &Site, span: Span, new: &[u8]) -> Fix {
    let bytes = &site.code().bytes;
    let mut text = Vec::new();
    for line in new.lines_with_terminator() {
        let content = line.trim_end_with(|c| c == '\n' || c == '\r');
        text.extend(content);
        if content.len() < line.len() {
            if matches!(site.source.origin, Origin::MacroBody(_)) && !content.ends_with(b"\\") {
                text.extend(b" \\");
            }
            text.extend(text::line_break_near(bytes, span.start));
        }
    }
    Fix::new(vec![Edit::replace(site.file(), span, text)])
}

/// The span with the blanks that would be left over, and with its line if nothing else is on it.
pub fn with_its_space(site: &Site) -> Span {
    let (bytes, span) = (&site.code().bytes, site.span);
    let (before, after) = (text::skip_blanks_back(bytes, span.start), text::skip_blanks(bytes, span.end));
    let ends_line = after == text::line_end(bytes, after);
    let is_word = |at: usize| bytes.get(at).is_some_and(|&byte| is_name_byte(byte));
    match (text::starts_line(bytes, span.start), ends_line) {
        (true, true) if site.source.is_file() => Span::new(before, text::next_line(bytes, after)),
        (false, true) => Span::new(before, after),
        _ if is_word(span.start.wrapping_sub(1)) && is_word(after) => span,
        _ => Span::new(span.start, after),
    }
}
