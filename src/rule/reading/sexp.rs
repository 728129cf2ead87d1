//! Reads the notation of tree-sitter queries. Predicates may nest in it, which tree-sitter itself does not allow.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::Span;

const MAX_DEPTH: usize = 128;

/// A comment, a string, a bracket or quantifier, a capture, or a word.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#";.*|"(?:[^"\\\n]|\\.)*"|[()\[\]*+?]|@[[:word:][:^ascii:].$-]+|#[[:word:]-]+[?!]?|[[:word:]/!$-]+(?:\s*:)?|\S"#)
        .expect("the regex is valid")
});

/// An offset in the text, and what is wrong there.
pub type Mistake = (usize, String);

pub(super) struct Item {
    pub syntax: Syntax,
    /// With its field, its quantifier and its captures.
    pub span: Span,
    pub is_optional: bool,
    pub captures: Vec<String>,
}

pub(super) enum Syntax {
    List(Vec<Item>),
    Alternatives(Vec<Item>),
    Text(String),
    /// The kind of a node, the name of a predicate, or a capture among the arguments of one.
    Symbol(String),
}

impl Item {
    /// The symbol that a list starts with, and the rest of the list.
    pub fn head(&self) -> Option<(&str, &[Item])> {
        let Syntax::List(items) = &self.syntax else { return None };
        match items.split_first()? {
            (Item { syntax: Syntax::Symbol(symbol), .. }, rest) => Some((symbol, rest)),
            _ => None,
        }
    }

    pub fn is_predicate(&self) -> bool {
        self.head().is_some_and(|(symbol, _)| symbol.starts_with('#'))
    }

    pub fn children(&self) -> &[Item] {
        match &self.syntax {
            Syntax::List(items) | Syntax::Alternatives(items) => items,
            Syntax::Text(_) | Syntax::Symbol(_) => &[],
        }
    }
}

pub(super) fn read_items(text: &str) -> Result<Vec<Item>, Mistake> {
    let tokens = TOKEN.find_iter(text).filter(|token| !token.as_str().starts_with(';'));
    let mut reader = ItemReader { text, rest: tokens.map(|token| Span::new(token.start(), token.end())).collect() };
    reader.rest.reverse();
    let mut items = Vec::new();
    while !reader.rest.is_empty() {
        items.push(reader.item(false, 0)?);
    }
    Ok(items)
}

struct ItemReader<'t> {
    text: &'t str,
    /// The tokens that are left, the next one last.
    rest: Vec<Span>,
}

impl<'t> ItemReader<'t> {
    fn take_if(&mut self, wanted: impl Fn(&str) -> bool) -> Option<Span> {
        self.rest.pop_if(|next| wanted(&self.text[next.range()]))
    }

    fn item(&mut self, is_argument: bool, depth: usize) -> Result<Item, Mistake> {
        let field = self.take_if(|word| word.len() > 1 && word.ends_with(':'));
        let Some(first) = self.rest.pop() else {
            return Err((
                self.text.trim_end().len(),
                "syntax error: the query ends too early; is a `)` missing?".to_owned(),
            ));
        };
        let mut end = first.end;
        let syntax = match &self.text[first.range()] {
            _ if depth > MAX_DEPTH => {
                return Err((first.start, format!("the query nests deeper than {MAX_DEPTH} levels")));
            }
            opener @ ("(" | "[") => {
                let mut items: Vec<Item> = Vec::new();
                let is_predicate = self.rest.last().is_some_and(|next| self.text[next.range()].starts_with('#'));
                end = loop {
                    match self.take_if(|word| word == if opener == "(" { ")" } else { "]" }) {
                        Some(closer) => break closer.end,
                        None => items.push(self.item(is_predicate, depth + 1)?),
                    }
                };
                if opener == "(" { Syntax::List(items) } else { Syntax::Alternatives(items) }
            }
            ")" | "]" | "\"" | "*" | "+" | "?" => {
                let line = self.text[first.start..].lines().next().unwrap_or_default();
                return Err((first.start, format!("syntax error at `{}`", line.trim())));
            }
            word if word.starts_with('"') => Syntax::Text(unescaped(&word[1..word.len() - 1])),
            word => Syntax::Symbol(word.to_owned()),
        };
        let takes_suffixes = !is_argument || matches!(syntax, Syntax::List(_) | Syntax::Alternatives(_));
        let mut item = Item {
            syntax,
            span: Span::new(field.unwrap_or(first).start, end),
            is_optional: false,
            captures: Vec::new(),
        };
        while takes_suffixes && let Some(suffix) = self.take_if(|word| word.starts_with(['@', '*', '+', '?'])) {
            let word = &self.text[suffix.range()];
            item.captures.extend(word.strip_prefix('@').map(str::to_owned));
            item.is_optional |= matches!(word, "*" | "?");
            item.span.end = suffix.end;
        }
        Ok(item)
    }
}

/// As in tree-sitter, a backslash before any other character stands for nothing.
fn unescaped(text: &str) -> String {
    let (mut result, mut letters) = (String::new(), text.chars());
    while let Some(letter) = letters.next() {
        result.push(match (letter == '\\').then(|| letters.next()).flatten() {
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some('0') => '\0',
            escaped => escaped.unwrap_or(letter),
        });
    }
    result
}
