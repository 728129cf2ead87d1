//! Tells the include files of Fortran, which share the suffix `.h` and the preprocessor, from those of C.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::directives::Outline;
use super::trivia::skip_trivia;
use crate::text;

/// A comment in free or fixed form, or the start of a statement that an include file may have.
static FIRST_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let statements = "subroutine|function|interface|module|use|implicit|include|integer|real|logical|character|complex|\
                      double +(precision|complex)|parameter|common|external|dimension|save|data|call|type|private|public";
    Regex::new(&format!(r"(?i-u)^(\s*!|[c*]([\s*=-]|$)|\s*({statements})\b)")).expect("the regex is valid")
});

/// The first line of code reads as Fortran, and no line ends as a declaration of C does.
pub fn is_fortran(text: &[u8], outline: &Outline) -> bool {
    let ends_as_c = |line: &[u8]| {
        let is_comment = matches!(line, [b'c' | b'C' | b'*', b' ', ..]) || line.contains(&b'!');
        !is_comment && !line.trim_ascii_start().starts_with(b"#") && line.iter().any(|byte| b";{".contains(byte))
    };
    first_line_of_code(text, outline).is_some_and(|line| FIRST_LINE.is_match(line))
        && !text::split_lines(text).any(ends_as_c)
}

fn first_line_of_code<'t>(text: &'t [u8], outline: &Outline) -> Option<&'t [u8]> {
    let mut at = text::content_start(text);
    loop {
        at = skip_trivia(text, at);
        at = match outline.directive_at(at) {
            Some(index) => outline.directives[index].span.end,
            None if text::is_line_break(*text.get(at)?) => at + 1,
            None => return Some(&text[text::line_start(text, at)..text::line_end(text, at)]),
        };
    }
}
