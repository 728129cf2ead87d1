//! `// cxxmend: ignore[NAME]` and `// cxxmend: ignore-file`.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::codemod::Codemod;
use crate::parse::words;
use crate::project::File;
use crate::text::{self, Span, did_you_mean};

/// It also matches mistakes, so that they can be pointed out. An unclosed list is one.
static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?-u)(?://+|/\*+)[ \t]*cxxmend:[ \t]*ignore(?<file>-file)?(?:[ \t]*\[(?<names>[^\]\r\n]*)(?<end>\])?)?",
    )
    .expect("the regex is valid")
});

const MALFORMED: &str = "this comment silences nothing; write `cxxmend: ignore[NAME]` or `cxxmend: ignore-file`";

#[derive(Default)]
pub struct Suppressions<'c> {
    /// In the order of their lines.
    all: Vec<Suppression<'c>>,
    /// A sentence for each comment or name that silences nothing.
    pub mistakes: Vec<String>,
}

struct Suppression<'c> {
    /// `None` is the whole file.
    line: Option<usize>,
    /// `None` is every problem.
    problems: Option<Vec<&'c str>>,
}

impl<'c> Suppressions<'c> {
    /// `codemods` includes those that do not run: what a comment means does not depend on the command line.
    pub fn of(file: &File, codemods: &'c [Codemod]) -> Self {
        let (bytes, mut found) = (&file.bytes[..], Self::default());
        let Some(last) = memchr::memmem::rfind(bytes, b"cxxmend:") else { return found };
        let tokens = words(bytes, Span::new(0, text::line_end(bytes, last)));
        for comment in COMMENT.captures_iter(bytes) {
            let (start, rest) = (comment.get_match().start(), &bytes[comment.get_match().end()..]);
            let next_token = tokens.get(tokens.partition_point(|token| token.span.end <= start));
            if next_token.is_some_and(|literal| literal.span.contains(start)) {
                continue;
            }
            let mut complain = |cause: &str| found.mistakes.push(format!("{}: {cause}", file.place(start)));
            let ends = rest.starts_with(b"*/") || rest.first().is_none_or(u8::is_ascii_whitespace);
            if !ends || comment.name("names").is_some() && comment.name("end").is_none() {
                complain(MALFORMED);
                continue;
            }
            let problems = comment.name("names").map(|names| problems_named(names.as_bytes(), codemods, complain));
            // A comment on a line of its own speaks of the next one.
            let line = file.line(start) + usize::from(text::starts_line(bytes, start));
            found.all.push(Suppression { line: comment.name("file").is_none().then_some(line), problems });
        }
        found.all.sort_by_key(|suppression| suppression.line);
        found
    }

    pub fn silence(&self, line: usize, problem: &str) -> bool {
        let on = |line: Option<usize>| {
            let rest = &self.all[self.all.partition_point(|suppression| suppression.line < line)..];
            rest.iter().take_while(move |suppression| suppression.line == line)
        };
        let mut near = on(None).chain(on(Some(line)));
        near.any(|suppression| suppression.problems.as_ref().is_none_or(|problems| problems.contains(&problem)))
    }
}

/// The name of a codemod stands for its problem.
fn problems_named<'c>(list: &[u8], codemods: &'c [Codemod], mut complain: impl FnMut(&str)) -> Vec<&'c str> {
    let names_of = |codemod: &'c Codemod| [codemod.name.as_str(), codemod.problem.as_str()];
    let mut problems = Vec::new();
    for name in list.split_str(",").map(|name| text::lossy(name.trim())) {
        let named = codemods.iter().find(|codemod| codemod.name == name);
        match named.or_else(|| codemods.iter().find(|codemod| codemod.problem == name)) {
            Some(codemod) => problems.push(codemod.problem.as_str()),
            None => {
                let hint = did_you_mean(&name, codemods.iter().flat_map(names_of));
                complain(&format!("the comment names the unknown codemod `{name}`{hint}"));
            }
        }
    }
    problems
}
