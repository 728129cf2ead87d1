//! Which comments belong to a piece of code, and which to the file.

use bstr::ByteSlice;

use super::file::File;
use crate::parse::skip_trivia;
use crate::text::{self, Span};

pub fn is_legal_notice(comment: &[u8]) -> bool {
    let lower = comment.to_ascii_lowercase();
    ["copyright", "license", "licence"].iter().any(|word| lower.contains_str(word))
}

impl File {
    /// Where the comment lines directly above some code start; the code's own offset if there are none.
    pub fn comments_above(&self, offset: usize) -> usize {
        let source = &self.bytes[..];
        let mut start = offset;
        while let Some(line) = text::previous_line(source, start).filter(|_| text::starts_line(source, start)) {
            let content = line.of(source).trim();
            // `///<` belongs to what is before it, and `@{` to a group.
            let is_for_others =
                content.get(3) == Some(&b'<') || content.contains_str("@{") || content.contains_str("@}");
            let opener = match content {
                _ if is_for_others => None,
                [b'/', b'/', ..] => Some(text::skip_blanks(source, line.start)),
                [.., b'*', b'/'] => source[..line.end].rfind("/*").filter(|&open| {
                    text::starts_line(source, open)
                        && skip_trivia(source, open) >= text::skip_blanks_back(source, line.end)
                }),
                _ => None,
            };
            match opener.filter(|&above| self.outline.directive_at(above).is_none()) {
                Some(above) => start = above,
                None => break,
            }
        }
        // A comment at the very top is the file's.
        if text::line_start(source, start) == text::content_start(source) { offset } else { start }
    }

    /// The span with a comment that ends its line.
    pub fn with_trailing_comment(&self, span: Span) -> Span {
        let end = text::line_end(&self.bytes, span.end);
        let is_trailed = skip_trivia(&self.bytes, span.end) == end;
        if is_trailed { Span::new(span.start, text::skip_blanks_back(&self.bytes, end).max(span.end)) } else { span }
    }

    /// The lines of the copyright notice that opens the file.
    pub fn legal_notice(&self) -> Option<&[u8]> {
        let bytes = &self.bytes[..];
        let (start, mut end) = (text::content_start(bytes), text::content_start(bytes));
        while bytes[end..].starts_with(b"//") || bytes[end..].starts_with(b"/*") {
            end = text::next_line(bytes, skip_trivia(bytes, end));
        }
        Some(&bytes[start..end]).filter(|comment| is_legal_notice(comment))
    }
}
