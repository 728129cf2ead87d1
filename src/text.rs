//! Spans, lines and indentation over bytes that are never assumed to be UTF-8.

use std::ops::Range;

use bstr::ByteSlice;
use wide::u8x16;

pub const BOM: &[u8] = b"\xEF\xBB\xBF";

/// A half-open range of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end: end.max(start) }
    }

    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn of(self, text: &[u8]) -> &[u8] {
        &text[self.range()]
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn contains(self, offset: usize) -> bool {
        self.range().contains(&offset)
    }

    pub fn covers(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn overlaps(self, other: Span) -> bool {
        self.start < other.end && other.start < self.end
    }
}

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0x0b | 0x0c)
}

pub fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Where the text starts, after any byte order mark.
pub fn content_start(text: &[u8]) -> usize {
    if text.starts_with(BOM) { BOM.len() } else { 0 }
}

pub fn line_start(text: &[u8], offset: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text[..offset]).map_or(content_start(text).min(offset), |at| at + 1)
}

/// The end of the line, before its line break.
pub fn line_end(text: &[u8], offset: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text[offset..]).map_or(text.len(), |at| offset + at)
}

/// The length of the line break at `offset`; 0 if there is none.
pub fn break_length(text: &[u8], offset: usize) -> usize {
    match text.get(offset..) {
        Some([b'\r', b'\n', ..]) => 2,
        Some([b'\r' | b'\n', ..]) => 1,
        _ => 0,
    }
}

pub fn next_line(text: &[u8], offset: usize) -> usize {
    let end = line_end(text, offset);
    end + break_length(text, end)
}

/// The line before the one that holds `offset`, without its line break.
pub fn previous_line(text: &[u8], offset: usize) -> Option<Span> {
    let start = line_start(text, offset);
    if start <= content_start(text) {
        return None;
    }
    let end = start - if text[..start].ends_with(b"\r\n") { 2 } else { 1 };
    Some(Span::new(line_start(text, end), end))
}

pub fn skip_blanks(text: &[u8], offset: usize) -> usize {
    offset + text[offset..].iter().take_while(|&&byte| is_blank(byte)).count()
}

pub fn skip_blanks_back(text: &[u8], offset: usize) -> usize {
    offset - text[..offset].iter().rev().take_while(|&&byte| is_blank(byte)).count()
}

/// Whether only blanks precede `offset` on its line.
pub fn starts_line(text: &[u8], offset: usize) -> bool {
    let start = skip_blanks_back(text, offset);
    start <= content_start(text) || is_line_break(text[start - 1])
}

pub fn indentation(text: &[u8], offset: usize) -> &[u8] {
    let start = line_start(text, offset);
    let blanks = &text[start..skip_blanks(text, start)];
    // A form feed ends a page, and indents nothing.
    &blanks[blanks.rfind_byteset(b"\x0b\x0c").map_or(0, |at| at + 1)..]
}

/// The line break that ends the line at `offset`, or the one before it on an unterminated last line.
pub fn line_break_near(text: &[u8], offset: usize) -> &'static [u8] {
    let mut at = line_end(text, offset);
    if at == text.len() {
        at = previous_line(text, offset).map_or(at, |line| line.end);
    }
    match &text[at..] {
        [b'\r', b'\n', ..] => b"\r\n",
        [b'\r', ..] => b"\r",
        _ => b"\n",
    }
}

/// The lines without their breaks, of whichever kind. After a final break comes an empty one.
pub fn split_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let next = |&start: &usize| (line_end(text, start) < text.len()).then(|| next_line(text, start));
    std::iter::successors(Some(0), next).map(|start| &text[start..line_end(text, start)])
}

/// Translates offsets to lines and columns, both counted from 1.
#[derive(Debug)]
pub struct Lines {
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(text: &[u8]) -> Self {
        let breaks = memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| break_length(text, at) == 1);
        Self { starts: std::iter::once(content_start(text)).chain(breaks.map(|at| at + 1)).collect() }
    }

    pub fn number(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset).max(1)
    }

    /// Counts characters; each invalid byte sequence is one.
    pub fn column(&self, text: &[u8], offset: usize) -> usize {
        Span::new(self.starts[self.number(offset) - 1], offset).of(text).chars().count() + 1
    }

    /// The line with its line break.
    pub fn span(&self, text: &[u8], number: usize) -> Option<Span> {
        let start = *self.starts.get(number.checked_sub(1)?)?;
        Some(Span::new(start, self.starts.get(number).copied().unwrap_or(text.len())))
    }
}

/// The first of the bytes that is one of a few, for more than `memchr` takes.
#[inline]
pub fn position_of_any<const COUNT: usize>(bytes: &[u8], wanted: [u8; COUNT]) -> Option<usize> {
    let (chunks, rest) = bytes.as_chunks::<16>();
    let in_chunks = chunks.iter().enumerate().find_map(|(index, chunk)| {
        let equal = wanted.map(|byte| u8x16::from_array(*chunk).simd_eq(u8x16::splat(byte)));
        let found = equal.into_iter().reduce(|all, one| all | one)?.to_bitmask();
        (found != 0).then(|| 16 * index + found.trailing_zeros() as usize)
    });
    in_chunks.or_else(|| Some(16 * chunks.len() + rest.iter().position(|byte| wanted.contains(byte))?))
}

pub fn lossy(bytes: &[u8]) -> String {
    bytes.to_str_lossy().into_owned()
}

/// Text that cannot steer a terminal: control and direction characters become visible stand-ins.
pub fn printable(text: &str) -> String {
    let stand_in = |c: char| match c {
        '\t' => c,
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(stand_in).collect()
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    let plural = if noun.ends_with('x') { "es" } else { "s" };
    format!("{number} {noun}{}", if number == 1 { "" } else { plural })
}

/// "; did you mean `x`?" if one of the known words is close to the given one, else nothing.
pub fn did_you_mean<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    known
        .into_iter()
        .map(|word| (strsim::jaro_winkler(given, word), word))
        .filter(|(likeness, word)| *likeness > 0.8 || word.split('-').any(|part| part == given))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, word)| format!("; did you mean `{word}`?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_break_ends_a_line() {
        let text = b"\xEF\xBB\xBFa\r\nb\rc\nd\xE9e";
        let lines = Lines::new(text);
        let places = [3, 6, 8, 12].map(|at| (lines.number(at), lines.column(text, at)));
        assert_eq!(places, [(1, 1), (2, 1), (3, 1), (4, 3)]);
        assert_eq!([3, 6, 12].map(|at| line_break_near(text, at)), [&b"\r\n"[..], b"\r", b"\n"]);
    }
}
