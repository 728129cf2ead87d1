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
        let mut all: Vec<Suppression> = found.collect();
        all.sort_by_key(|suppression| suppression.line);
        Self(all)
    }

    pub fn silence(&self, line: usize, codemod: &str) -> bool {
        let on = |line: Option<usize>| {
            let rest = &self.0[self.0.partition_point(|suppression| suppression.line < line)..];
            rest.iter().take_while(move |suppression| suppression.line == line)
        };
        let names_it = |names: &[u8]| names.split_str(",").any(|name| name.trim() == codemod.as_bytes());
        on(None).chain(on(Some(line))).any(|suppression| suppression.names.is_none_or(names_it))
    }
}
