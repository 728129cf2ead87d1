//! `// cxxmend: ignore[NAME]` and `// cxxmend: ignore-file`.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::facts::File;
use crate::text;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)(?://+|/\*+)[ \t]*cxxmend:[ \t]*ignore(-file)?\b(?:\[([^\]\n]*)\])?").expect("the regex is valid")
});

pub struct Suppressions<'a>(Vec<Suppression<'a>>);

struct Suppression<'a> {
    /// `None` is the whole file.
    line: Option<usize>,
    /// `None` is every codemod.
    names: Option<&'a [u8]>,
}

impl<'a> Suppressions<'a> {
    pub fn of(file: &'a File) -> Self {
        let bytes = &file.bytes[..];
        if !bytes.contains_str("cxxmend:") {
            return Self(Vec::new());
        }
        let found = COMMENT.captures_iter(bytes).map(|comment| {
            let start = comment.get_match().start();
            // A comment on a line of its own speaks of the next one.
            let line = file.line(start) + usize::from(text::starts_line(bytes, start));
            Suppression {
                line: comment.get(1).is_none().then_some(line),
                names: comment.get(2).map(|names| names.as_bytes()),
            }
        });
        Self(found.collect())
    }

    pub fn silence(&self, line: usize, codemod: &str) -> bool {
        self.0.iter().any(|suppression| {
            suppression.line.is_none_or(|own| own == line)
                && suppression
                    .names
                    .is_none_or(|names| names.split_str(",").any(|name| name.trim() == codemod.as_bytes()))
        })
    }
}
