//! Between offsets in bytes and the protocol's lines and UTF-16 columns.

use bstr::ByteSlice;

use super::protocol::{Position, Range};
use crate::text::{self, Lines, Span};

pub struct Positions<'a> {
    bytes: &'a [u8],
    lines: Lines,
    /// Where the editor's text starts.
    start: usize,
}

impl<'a> Positions<'a> {
    /// For a text that the editor has sent. If that has a byte order mark, the editor counts it.
    pub fn in_sent(bytes: &'a [u8]) -> Self {
        Self { bytes, lines: Lines::new(bytes), start: 0 }
    }

    /// For a file that the editor has yet to open, which drops its byte order mark.
    pub fn on_disk(bytes: &'a [u8]) -> Self {
        Self { start: text::content_start(bytes), ..Self::in_sent(bytes) }
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    pub fn span(&self, range: Range) -> Span {
        Span::new(self.offset(range.start), self.offset(range.end))
    }

    fn line_start(&self, line: usize) -> Option<usize> {
        if line == 0 { Some(self.start) } else { Some(self.lines.span(self.bytes, line.checked_add(1)?)?.start) }
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.lines.number(offset) - 1;
        let before = Span::new(self.line_start(line).unwrap_or(offset), offset).of(self.bytes);
        Position { line, character: before.chars().map(char::len_utf16).sum() }
    }

    /// A position beyond its line or the text means the end of that, and one inside a character its start.
    fn offset(&self, position: Position) -> usize {
        let Some(start) = self.line_start(position.line) else { return self.bytes.len() };
        let end = text::line_end(self.bytes, start);
        let mut units = 0;
        for (at, _, character) in self.bytes[start..end].char_indices() {
            units += character.len_utf16();
            if units > position.character {
                return start + at;
            }
        }
        end
    }
}
