//! Turns bytes into tokens.

use std::borrow::Cow;

use super::token::{Kind, Token};
use super::trivia::{comment_end, is_raw_prefix, quoted_end, raw_string_end, splice_end};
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

pub(super) fn name_end(text: &[u8], mut at: usize) -> usize {
    while at < text.len() && is_name_byte(text[at]) {
        at += 1;
    }
    at
}

/// A token of a directive or of a macro's expansion, with its spelling.
#[derive(Clone, Debug)]
pub struct Word<'a> {
    pub kind: Kind,
    pub text: Cow<'a, [u8]>,
    pub span: Span,
}

pub fn words(text: &[u8], span: Span) -> Vec<Word<'_>> {
    let mut tokens = Vec::new();
    lex(text, span, &mut tokens);
    tokens.iter().map(|&token| Word { kind: token.kind, text: spelling(text, token), span: token.span() }).collect()
}

pub(super) fn spelling(text: &[u8], token: Token) -> Cow<'_, [u8]> {
    let span = token.span();
    if token.is_split() { Cow::Owned(without_splices(text, span)) } else { Cow::Borrowed(span.of(text)) }
}

pub fn without_splices(text: &[u8], span: Span) -> Vec<u8> {
    unspliced(&text[..span.end], span.start).map(|at| text[at]).collect()
}

/// The offsets from `at` on that belong to no backslash-newline.
fn unspliced(text: &[u8], mut at: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        while let Some(end) = splice_end(text, at) {
            at = end;
        }
        at += 1;
        (at <= text.len()).then_some(at - 1)
    })
}

/// Appends the tokens of `span`. A `#` is a token like any other: the caller leaves directives out.
pub(super) fn lex(text: &[u8], span: Span, tokens: &mut Vec<Token>) {
    let text = &text[..span.end];
    let mut at = span.start;
    while at < text.len() {
        let byte = text[at];
        if byte <= b' ' {
            at += 1;
            continue;
        }
        if matches!(byte, b'/' | b'\\')
            && let Some(end) = comment_end(text, at).or_else(|| splice_end(text, at))
        {
            at = end;
            continue;
        }
        let (kind, end) = token_at(text, at);
        let mut token = Token::new(kind, at, end);
        if splice_end(text, end).is_some() {
            token = across_splices(text, token);
        }
        if token.kind == Kind::LaunchOpen && tokens.last().is_some_and(|last| last.kind == Kind::Operator) {
            token = Token::new(Kind::Punct, at, at + 2);
        }
        at = token.span().end;
        tokens.push(token);
    }
}

/// Reads a token again with the splices after it removed, in case it goes on in the next line.
#[cold]
fn across_splices(text: &[u8], token: Token) -> Token {
    let span = token.span();
    let offsets: Vec<usize> = unspliced(text, span.start).take(span.end - span.start + 256).collect();
    let joined: Vec<u8> = offsets.iter().map(|&at| text[at]).collect();
    match token_at(&joined, 0) {
        (kind, length) if offsets[length - 1] >= span.end => {
            Token::new(kind, span.start, offsets[length - 1] + 1).split()
        }
        _ => token,
    }
}

#[inline(always)]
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
            prefixed.unwrap_or_else(|| (Kind::of_word(word), end))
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

fn punctuator(rest: &[u8]) -> (Kind, usize) {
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
