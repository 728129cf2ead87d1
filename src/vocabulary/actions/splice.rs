//! The actions that only add, change or remove text.

use bstr::ByteSlice;

use super::{Action, Key};
use crate::change::{Edit, Fix};
use crate::facts::{Origin, Site};
use crate::scan::is_name_byte;
use crate::text::{self, Span};

pub const REPLACE: Action = Action {
    name: "replace",
    keys: &[Key::text("text")],
    run: |_, site, arguments| Ok(put(site, site.span, arguments.bytes("text"))),
};

pub const BEFORE: Action = Action {
    name: "before",
    keys: &[Key::text("text")],
    run: |_, site, arguments| Ok(put(site, Span::at(site.span.start), arguments.bytes("text"))),
};

pub const AFTER: Action = Action {
    name: "after",
    keys: &[Key::text("text")],
    run: |_, site, arguments| Ok(put(site, Span::at(site.span.end), arguments.bytes("text"))),
};

pub const DELETE: Action =
    Action { name: "delete", keys: &[], run: |_, site, _| Ok(put(site, with_its_space(site), b"")) };

/// New lines get the file's line break, and in a macro its continuation.
pub(super) fn put(site: &Site, span: Span, new: &[u8]) -> Fix {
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
pub(super) fn with_its_space(site: &Site) -> Span {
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
