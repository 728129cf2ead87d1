//! Writes the comments that silence a finding.

use bstr::ByteSlice;

use crate::change::Finding;
use crate::error::{Error, Result};
use crate::parse::words;
use crate::project::File;
use crate::text::{self, Span};

/// The file's text with a comment for each line of the finding.
pub fn silenced(file: &File, finding: &Finding) -> Result<Vec<u8>> {
    let spans = finding.also.iter().chain([&finding.span]);
    let mut lines: Vec<usize> = spans.map(|span| text::line_start(&file.bytes, span.start)).collect();
    lines.sort_unstable();
    lines.dedup();
    let mut result = file.bytes.to_vec();
    for line in lines.into_iter().rev() {
        let (at, comment) = comment(&file.bytes, line, &format!("cxxmend: ignore[{}]", finding.id.problem));
        result.splice(at..at, comment);
    }
    if tokens(&result) != tokens(&file.bytes) {
        return Err(Error::new(format!("{}: a comment there would change the code", file.place(finding.span.start))));
    }
    Ok(result)
}

/// Above the line, where no formatter moves it; but a macro must not end there, nor another comment lose its line.
fn comment(bytes: &[u8], line: usize, words: &str) -> (usize, Vec<u8>) {
    let above = text::previous_line(bytes, line).map_or(&[][..], |above| above.of(bytes));
    if !above.ends_with(b"\\") && !above.contains_str("cxxmend:") {
        let parts = [text::indentation(bytes, line), b"// ", words.as_bytes(), text::line_break_near(bytes, line)];
        return (line, parts.concat());
    }
    let end = text::line_end(bytes, line);
    if bytes[line..end].ends_with(b"\\") {
        (text::skip_blanks_back(bytes, end - 1), format!(" /* {words} */").into())
    } else {
        (end, format!("  // {words}").into())
    }
}

fn tokens(bytes: &[u8]) -> Vec<Vec<u8>> {
    words(bytes, Span::new(0, bytes.len())).into_iter().map(|word| word.text.into_owned()).collect()
}
