//! Where comments, literals and line splices end. The directive scan and the lexer must agree on it.

use memchr::{memchr, memmem};

use crate::text::{self, break_length, is_blank, is_line_break, position_of_any};

/// The standard's limit.
const MAX_RAW_DELIMITER: usize = 16;

/// The end of the backslash-newline at `at`, if there is one. Compilers allow blanks between the two.
pub fn splice_end(text: &[u8], at: usize) -> Option<usize> {
    if text.get(at) != Some(&b'\\') {
        return None;
    }
    let after = text::skip_blanks(text, at + 1);
    Some(break_length(text, after)).filter(|&length| length > 0).map(|length| after + length)
}

pub fn skip_splices(text: &[u8], mut at: usize) -> usize {
    while let Some(end) = splice_end(text, at) {
        at = end;
    }
    at
}

/// Whether the backslash at `at` is the second half of a Shift-JIS character.
fn ends_wide_character(text: &[u8], from: usize, at: usize) -> bool {
    at > from && matches!(text[at - 1], 0x81..=0x9f | 0xe0..=0xfc) && std::str::from_utf8(&text[from..at]).is_err()
}

/// The end of the comment that starts at `at`, if one does.
pub fn comment_end(text: &[u8], at: usize) -> Option<usize> {
    match text.get(at..)? {
        [b'/', b'*', ..] => {
            let mut from = at + 3;
            while let Some(slash) = text.get(from..).and_then(|rest| memchr(b'/', rest)) {
                from += slash + 1;
                if text[from - 2] == b'*' {
                    return Some(from);
                }
            }
            Some(text.len())
        }
        [b'/', b'/', ..] => {
            let mut from = at;
            loop {
                let end = text::line_end(text, from);
                let last = text::skip_blanks_back(text, end) - 1;
                if end == text.len() || last < from || text[last] != b'\\' || ends_wide_character(text, from, last) {
                    return Some(end);
                }
                from = end + break_length(text, end);
            }
        }
        _ => None,
    }
}

/// The end of the string or character literal whose quote is at `at`; `None` if its line ends first.
pub fn quoted_end(text: &[u8], at: usize) -> Option<usize> {
    let scan = |shift_jis: bool| {
        let mut next = at + 1;
        loop {
            next += position_of_any(text.get(next..)?, [text[at], b'\\', b'\n', b'\r'])?;
            next = match text[next] {
                b'\\' if shift_jis && text[next - 1] > 0x80 => next + 1,
                b'\\' => splice_end(text, next).unwrap_or(next + 2),
                byte => return (!is_line_break(byte)).then_some(next + 1),
            };
        }
    };
    scan(false).or_else(|| scan(true))
}

pub fn is_raw_prefix(word: &[u8]) -> bool {
    matches!(word, b"R" | b"LR" | b"uR" | b"UR" | b"u8R")
}

/// The end of the raw string whose opening quote is at `at`.
pub fn raw_string_end(text: &[u8], at: usize) -> Option<usize> {
    let length = text[at + 1..].iter().take(MAX_RAW_DELIMITER + 1).position(|&byte| byte == b'(')?;
    let closer = [b")", &text[at + 1..at + 1 + length], b"\""].concat();
    Some(memmem::find(&text[at..], &closer).map_or(text.len(), |found| at + found + closer.len()))
}

/// Skips blanks, comments and splices, but stays on the logical line.
pub fn skip_trivia(text: &[u8], mut at: usize) -> usize {
    while let Some(&byte) = text.get(at) {
        at = match byte {
            _ if is_blank(byte) => at + 1,
            _ => match comment_end(text, at).or_else(|| splice_end(text, at)) {
                Some(end) => end,
                None => break,
            },
        };
    }
    at
}
