//! Turns bytes into tokens.

use std::borrow::Cow;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::token::Kind;
use super::trivia::{comment_end, is_raw_prefix, quoted_end, raw_string_end, skip_splices, splice_end};
use super::window::Window;
use super::{keywords, window};
use crate::text::{self, Span};

const NAME_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || matches!(byte as u8, b'_' | b'$' | 0x80..);
        byte += 1;
    }
    table
};

pub fn is_name_byte(byte: u8) -> bool {
    NAME_BYTES[usize::from(byte)]
}

/// Every run of the bytes of a name, also in comments and strings.
pub fn names_in(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| !is_name_byte(byte)).filter(|word| !word.is_empty())
}

pub fn name_hash(name: &[u8]) -> u64 {
    FxBuildHasher.hash_one(name)
}

pub(super) fn name_end(text: &[u8], mut at: usize) -> usize {
    while at < text.len() && is_name_byte(text[at]) {
        at += 1;
    }
    at
}

/// The same for a name that backslash-newlines may split.
pub(super) fn spliced_name_end(text: &[u8], at: usize) -> usize {
    let mut end = name_end(text, at);
    while let next = skip_splices(text, end)
        && name_end(text, next) > next
    {
        end = name_end(text, next);
    }
    end
}

/// A token of a directive or of a macro's expansion, with its spelling.
#[derive(Clone, Debug)]
pub struct Word<'a> {
    pub kind: Kind,
    pub text: Cow<'a, [u8]>,
    pub span: Span,
}

pub fn words(text: &[u8], span: Span) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    lex(text, span, |Lexeme { kind, span, is_split }| {
        let text = if is_split { Cow::Owned(without_splices(text, span)) } else { Cow::Borrowed(span.of(text)) };
        words.push(Word { kind, text, span });
    });
    words
}

pub fn without_splices(text: &[u8], span: Span) -> Vec<u8> {
    unspliced(&text[..span.end], span.start).map(|at| text[at]).collect()
}

/// Whether a backslash-newline lies inside a name, so that a search of the text would miss it.
pub fn has_split_name(text: &[u8]) -> bool {
    let is_in_name = |at: usize| text.get(at).copied().is_some_and(is_name_byte);
    memchr::memchr_iter(b'\\', text).any(|at| {
        is_in_name(at.wrapping_sub(1))
            && splice_end(text, at).is_some()
            && unspliced(text, at).next().is_some_and(is_in_name)
    })
}

/// The spellings of the tokens that a backslash-newline splits, by their offsets.
#[derive(Debug, Default)]
pub(super) struct Joined(Vec<(usize, Box<[u8]>)>);

impl Joined {
    /// In the order of the text.
    pub fn add(&mut self, text: &[u8], token: Span) {
        self.0.push((token.start, without_splices(text, token).into()));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn spelling<'a>(&'a self, text: &'a [u8], token: Span) -> &'a [u8] {
        let found = self.0.binary_search_by_key(&token.start, |(offset, _)| *offset);
        found.map_or_else(|_| token.of(text), |index| &self.0[index].1)
    }
}

/// The offsets from `at` on that belong to no backslash-newline.
fn unspliced(text: &[u8], mut at: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        at = skip_splices(text, at) + 1;
        (at <= text.len()).then_some(at - 1)
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lexeme {
    pub kind: Kind,
    pub span: Span,
    /// A backslash-newline lies inside it.
    pub is_split: bool,
}

/// Gives the tokens of `span` to `take`. A `#` is a token like any other: the caller leaves directives out.
pub(super) fn lex(text: &[u8], span: Span, mut take: impl FnMut(Lexeme)) {
    let text = &text[..span.end];
    let (mut at, mut last) = (span.start, Kind::End);
    while at < text.len() {
        let mut padded = [b' '; window::READ];
        let bytes = text[at..].first_chunk().unwrap_or_else(|| {
            padded[..text.len() - at].copy_from_slice(&text[at..]);
            &padded
        });
        let (base, mut window) = (at, Window::new(bytes));
        let mut end = base;
        at = loop {
            let Some(offset) = window.next_start() else { break end.max(base + window::WIDTH) };
            let start = base + offset;
            let Some((kind, length)) = window.take_plain(offset) else {
                let (found, end) = carefully(text, start, last);
                if let Some(lexeme) = found {
                    last = lexeme.kind;
                    take(lexeme);
                }
                break end;
            };
            (last, end) = (kind, start + length);
            take(Lexeme { kind, span: Span { start, end }, is_split: false });
        };
    }
}

/// The token at `at`, or none for a comment or a splice, and its end.
#[inline(never)]
fn carefully(text: &[u8], at: usize, last: Kind) -> (Option<Lexeme>, usize) {
    if let Some(end) = comment_end(text, at).or_else(|| splice_end(text, at)) {
        return (None, end);
    }
    let (kind, end) = token_at(text, at);
    let mut lexeme = Lexeme { kind, span: Span::new(at, end), is_split: false };
    if splice_end(text, end).is_some() {
        lexeme = across_splices(text, lexeme.span).unwrap_or(lexeme);
    }
    if lexeme.kind == Kind::LaunchOpen && last == Kind::Operator {
        lexeme = Lexeme { kind: Kind::Punct, span: Span::new(at, at + 2), is_split: false };
    }
    (Some(lexeme), lexeme.span.end)
}

/// Reads a token again with the splices after it removed, in case it goes on for up to 256 bytes in the next lines.
#[cold]
fn across_splices(text: &[u8], span: Span) -> Option<Lexeme> {
    let offsets: Vec<usize> = unspliced(text, span.start).take(span.end - span.start + 256).collect();
    let joined: Vec<u8> = offsets.iter().map(|&at| text[at]).collect();
    let (kind, length) = token_at(&joined, 0);
    let end = offsets[length - 1] + 1;
    (end > span.end).then(|| Lexeme { kind, span: Span::new(span.start, end), is_split: true })
}

fn token_at(text: &[u8], at: usize) -> (Kind, usize) {
    match text[at] {
        b'0'..=b'9' => (Kind::Number, number_end(text, at)),
        b'.' if text.get(at + 1).is_some_and(u8::is_ascii_digit) => (Kind::Number, number_end(text, at)),
        b'"' | b'\'' => literal(text, at).unwrap_or((Kind::Punct, at + 1)),
        byte if is_name_byte(byte) => {
            let end = name_end(text, at + 1);
            let word = &text[at..end];
            let prefixed = match text.get(end) {
                Some(b'"') if is_raw_prefix(word) => raw_string_end(text, end).map(|end| (Kind::String, end)),
                Some(b'"' | b'\'') if matches!(word, b"L" | b"u" | b"U" | b"u8") => literal(text, end),
                _ => None,
            };
            prefixed.unwrap_or_else(|| (keywords::kind_of(word), end))
        }
        _ => {
            let (kind, length) = punctuator(&text[at..]);
            (kind, at + length)
        }
    }
}

fn literal(text: &[u8], quote: usize) -> Option<(Kind, usize)> {
    if text[quote] == b'\'' {
        return quoted_end(text, quote).map(|end| (Kind::Char, end));
    }
    let end = quoted_end(text, quote).unwrap_or_else(|| text::line_end(text, quote));
    let has_suffix = matches!(&text[end..], [b'_' | b'a'..=b'z', ..]) && name_end(text, end) - end <= 2;
    Some((Kind::String, if has_suffix { name_end(text, end) } else { end }))
}

fn number_end(text: &[u8], mut at: usize) -> usize {
    loop {
        at += match text[at..] {
            [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => 2,
            [b'\'', next, ..] if next.is_ascii_alphanumeric() => 2,
            [byte, ..] if byte == b'.' || is_name_byte(byte) => 1,
            _ => return at,
        };
    }
}

pub(super) const fn punctuator(rest: &[u8]) -> (Kind, usize) {
    match rest {
        [b'(', ..] => (Kind::LParen, 1),
        [b')', ..] => (Kind::RParen, 1),
        [b',', ..] => (Kind::Comma, 1),
        [b';', ..] => (Kind::Semi, 1),
        [b'[', ..] => (Kind::LBracket, 1),
        [b']', ..] => (Kind::RBracket, 1),
        [b'{', ..] => (Kind::LBrace, 1),
        [b'}', ..] => (Kind::RBrace, 1),
        [b':', b':', ..] => (Kind::Scope, 2),
        [b':', ..] => (Kind::Colon, 1),
        [b'<', b'<', b'<', ..] => (Kind::LaunchOpen, 3),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (Kind::CompoundAssign, 3),
        [b'<', b'=', b'>', ..] | [b'-', b'>', b'*', ..] => (Kind::Punct, 3),
        [b'<' | b'>' | b'=' | b'!', b'=', ..] | [b'<', b'<', ..] | [b'|', b'|', ..] | [b'.', b'*', ..] => {
            (Kind::Punct, 2)
        }
        [b'<', ..] => (Kind::Less, 1),
        [b'>', ..] => (Kind::Greater, 1),
        [b'.', b'.', b'.', ..] => (Kind::Ellipsis, 3),
        [b'.', ..] => (Kind::Dot, 1),
        [b'-', b'>', ..] => (Kind::Arrow, 2),
        [b'+', b'+', ..] | [b'-', b'-', ..] => (Kind::Step, 2),
        [b'&', b'&', ..] => (Kind::AmpAmp, 2),
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..] => (Kind::CompoundAssign, 2),
        [b'&', ..] => (Kind::Amp, 1),
        [b'*', ..] => (Kind::Star, 1),
        [b'=', ..] => (Kind::Assign, 1),
        [b'?', ..] => (Kind::Question, 1),
        [b'~', ..] => (Kind::Tilde, 1),
        [b'#', b'#', ..] => (Kind::Paste, 2),
        [b'#', ..] => (Kind::Hash, 1),
        _ => (Kind::Punct, 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spell(text: &[u8]) -> String {
        let spelled: Vec<String> = words(text, Span::new(0, text.len())).iter().map(|w| text::lossy(&w.text)).collect();
        spelled.join(" ")
    }

    #[test]
    fn the_window_gives_the_tokens_that_reading_each_with_care_gives() {
        let long = "x".repeat(70);
        let pieces =
            "a R u8 int operator reinterpret_cast reinterpret_casts 1 1e 0x é < > = - + . : & | * / # ( ' \" \\ ! %";
        let pieces: Vec<&str> = pieces.split(' ').chain([" ", "    ", "\n", "\r\n", "\\\n", "\x7f", &long]).collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..4000 {
            let text: String = (0..random.usize(..150)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let (text, mut found, mut expected) = (text.as_bytes(), Vec::new(), Vec::<Lexeme>::new());
            lex(text, Span::new(0, text.len()), |lexeme| found.push(lexeme));
            let mut at = 0;
            while let Some(blanks) = text[at..].iter().position(|&byte| byte > b' ') {
                let (lexeme, end) = carefully(text, at + blanks, expected.last().map_or(Kind::End, |last| last.kind));
                expected.extend(lexeme);
                at = end;
            }
            assert_eq!(found, expected, "{:?}", text::lossy(text));
        }
    }

    #[test]
    fn literals_and_comments_hide_what_they_hold() {
        assert_eq!(spell(b"a/*b*/'\"' 1'000 R\"x()\")x\" // c \\\n d\re"), "a '\"' 1'000 R\"x()\")x\" e");
    }

    #[test]
    fn a_splice_does_not_end_a_token() {
        assert_eq!(spell(b"a-\\\n>ge\\\r\nt \\\n x"), "a -> get x");
    }

    #[test]
    fn a_shift_jis_character_does_not_continue_a_comment() {
        assert_eq!(spell(b"// \x95\x5c\nint"), "int");
    }
}
