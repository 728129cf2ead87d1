//! Code with holes, such as `f($X, $$$REST)`.

mod located;
mod matcher;

use std::sync::{Arc, LazyLock};

use located::Located;
use regex::Regex;

use super::slice::Slice;
use crate::parse::{Code, Kind, Shapes, words};
use crate::text::{self, Span};

/// Matching recurses once for each token of the pattern.
const MAX_TOKENS: usize = 500;
/// Stands for a semicolon that only the grammar needs.
const OPTIONAL_END: &[u8] = b"$$end$$";
/// A pattern is parsed as the first of these that it can be: statements, members, a type, or declarations.
const FRAMES: [(&str, &str); 4] = [("{ ", ";}"), ("struct S { ", ";};"), ("using T = ", ";"), ("", ";")];

// Classes of all Unicode take milliseconds to compile, in every run.
static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^(?-u:\s*#\s*include\s*)("[^"]+"|<[^>]+>|\$(?-u:\w+))(?-u:\s*)$"#).expect("the regex is valid")
});
static ANY_LOOP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\bfor\s*\(\s*(\$\$\$\w*)\s*\)").expect("the regex is valid"));

pub struct Pattern {
    root: Root,
    /// `match`, then the holes with their dollar signs.
    pub names: Vec<String>,
    /// The tokens that every match has, in runs that no hole interrupts.
    pub runs: Vec<Vec<Vec<u8>>>,
    /// It has no braces and no semicolons, so that no match is larger than a statement.
    pub is_small: bool,
}

enum Root {
    One(Part),
    /// Statements or members that follow each other.
    Sequence(Vec<Part>),
    /// A function up to its parameters, with a body after them or without.
    Head(Vec<Part>),
    /// The operand of an `#include`.
    Include(Part),
}

/// The number in a hole is that of its name, if it has one.
enum Part {
    Token(Vec<u8>),
    /// `.` or `->`.
    Selector,
    /// One node.
    One(Option<usize>),
    /// The type of a declaration, with its `const`.
    Type(Option<usize>),
    /// All that follows `typedef`: the type without the name, and the name.
    Aliased(Option<usize>, Option<usize>),
    /// Any number of siblings.
    Many(Option<usize>),
    Node(String, Vec<Part>),
    /// The siblings after a match.
    Rest,
}

/// Whether a word of a pattern or a replacement is a hole.
pub fn is_hole(word: &[u8]) -> bool {
    let name = word.strip_prefix(b"$$$").or_else(|| word.strip_prefix(b"$").filter(|name| !name.is_empty()));
    name.is_some_and(|name| !name.contains(&b'$'))
}

impl Pattern {
    /// A `.` after one of the holes in `objects` matches `->` too. Fails with the cause.
    pub fn new(text: &str, objects: &[String]) -> Result<Self, String> {
        if let Some(found) = INCLUDE.captures(text) {
            return Ok(Self::of_include(found[1].as_bytes()));
        }
        let text = ANY_LOOP.replace_all(text, "for ($$$$end$$$$ $$$$end$$$$ ${1})");
        let mut cause = "it is not C++";
        for text in [with_statement_holes(&text), text.to_string()] {
            let bytes = Arc::new(text.into_bytes());
            let code = Code::of_fragment(&bytes, Span::new(0, bytes.len()), &Shapes::default(), 0);
            let has = |kinds: &[Kind]| code.all().any(|at| kinds.contains(&code.kind(at)));
            if code.all().len() > MAX_TOKENS {
                return Err(format!("it has more than {MAX_TOKENS} tokens"));
            }
            if has(&[Kind::Hash, Kind::Paste]) || !code.masked.is_empty() {
                return Err("a pattern can be one #include, but cannot hold directives or attributes".to_owned());
            }
            for frame in FRAMES {
                let slice = Slice::with_implied_ends(&code, OPTIONAL_END, frame);
                let Some(tree) = slice.parse().ok().filter(|tree| !tree.root_node().has_error()) else { continue };
                let node = Located::of(tree.root_node(), &slice).ok_or("it is empty")?.core(&slice);
                let mut builder = Builder { slice: &slice, code: &code, objects, names: vec!["match".to_owned()] };
                let is_frame =
                    node.node.start_byte() < frame.0.len() || node.node.parent().is_none() && !node.is_token();
                let root = if is_frame { builder.sequence(&node) } else { Some(builder.root(&node)) };
                let Some(root) = root else {
                    cause = "it must be one expression, type or declaration, or whole statements";
                    continue;
                };
                let runs = builder.runs();
                if runs.is_empty() {
                    return Err("it would match everything; give it some code".to_owned());
                }
                return Ok(Self { root, names: builder.names, runs, is_small: !has(&[Kind::LBrace, Kind::Semi]) });
            }
        }
        Err(cause.to_owned())
    }

    fn of_include(operand: &[u8]) -> Self {
        let mut names = vec!["match".to_owned()];
        let (part, literal) = match is_hole(operand) {
            true => (Part::One(number_of(operand, &mut names)), b"include".to_vec()),
            false => (Part::Token(operand.to_vec()), operand.to_vec()),
        };
        Self { root: Root::Include(part), names, runs: vec![vec![literal]], is_small: false }
    }

    pub fn is_include(&self) -> bool {
        matches!(self.root, Root::Include(_))
    }

    pub fn is_namespace(&self) -> bool {
        matches!(&self.root, Root::One(Part::Node(kind, _)) if kind == "namespace_definition")
    }
}

/// Marks the end of each hole that is in the place of statements or members.
fn with_statement_holes(text: &str) -> String {
    let all = words(text.as_bytes(), Span::new(0, text.len()));
    let mut marked = text.as_bytes().to_vec();
    for (index, word) in all.iter().enumerate().rev().filter(|(_, word)| is_hole(&word.text)) {
        let before = index.checked_sub(1).map_or(Kind::End, |previous| all[previous].kind);
        let after = all.get(index + 1).map_or(Kind::End, |next| next.kind);
        let may_start =
            matches!(before, Kind::LBrace | Kind::RBrace | Kind::Semi | Kind::RParen | Kind::Else | Kind::Do)
                || index > 0 && all[index - 1].text.starts_with(b"$$$");
        let is_whole = matches!(after, Kind::RBrace | Kind::Else | Kind::While)
            || word.text.starts_with(b"$$$") && after != Kind::Semi;
        if may_start && is_whole {
            marked.splice(word.span.end..word.span.end, [b" ", OPTIONAL_END, b" "].concat());
        }
    }
    text::lossy(&marked)
}

/// The position of a hole among the names; `None` if it has no name.
fn number_of(hole: &[u8], names: &mut Vec<String>) -> Option<usize> {
    let name = text::lossy(hole);
    if matches!(name.trim_start_matches('$'), "" | "_") {
        return None;
    }
    names.iter().position(|known| *known == name).or_else(|| {
        names.push(name);
        Some(names.len() - 1)
    })
}

/// Turns the tree of a pattern into parts.
struct Builder<'a> {
    slice: &'a Slice,
    code: &'a Code,
    objects: &'a [String],
    names: Vec<String>,
}

impl Builder<'_> {
    fn root(&mut self, node: &Located) -> Root {
        let flat = node.flattened(self.slice);
        let is_head = node.kind() == "declaration"
            && self.code.find(self.code.all(), Kind::Semi).is_none()
            && flat.windows(2).any(|pair| pair[1].kind() == "argument_list" && !is_hole(self.text(&pair[0])));
        if is_head { Root::Head(self.open_ended(&flat)) } else { Root::One(self.part(node)) }
    }

    fn sequence(&mut self, frame: &Located) -> Option<Root> {
        let last = self.code.all().end - 1;
        let is_whole =
            matches!(self.code.kind(last), Kind::Semi | Kind::RBrace) || self.code.text(last) == OPTIONAL_END;
        is_whole.then(|| Root::Sequence(self.open_ended(&frame.children(self.slice))))
    }

    fn open_ended(&mut self, nodes: &[Located]) -> Vec<Part> {
        nodes.iter().map(|node| self.part(node)).chain([Part::Rest]).collect()
    }

    fn text(&self, node: &Located) -> &[u8] {
        node.place.span.of(&self.code.bytes)
    }

    fn part(&mut self, node: &Located) -> Part {
        let node = node.core(self.slice);
        if !node.is_token() {
            return Part::Node(node.kind().to_owned(), self.parts_of(&node));
        }
        let word = node.place.span.of(&self.code.bytes);
        match word {
            b"." if self.follows_object(node.place.tokens.start) => Part::Selector,
            _ if !is_hole(word) => Part::Token(word.to_vec()),
            _ if word.starts_with(b"$$$") => Part::Many(number_of(word, &mut self.names)),
            _ => Part::One(number_of(word, &mut self.names)),
        }
    }

    fn parts_of(&mut self, node: &Located) -> Vec<Part> {
        let declares = matches!(node.kind(), "declaration" | "parameter_declaration" | "type_definition");
        let type_node = node.node.child_by_field_name("type").filter(|_| declares);
        let mut parts = Vec::new();
        for child in node.children(self.slice) {
            parts.push(match self.part(&child) {
                Part::One(name) if Some(child.node) == type_node => Part::Type(name),
                part => part,
            });
        }
        if node.kind() == "type_definition"
            && let [_, Part::Type(aliased), Part::One(name)] | [_, Part::Type(aliased), Part::One(name), _] = parts[..]
        {
            parts.splice(1..3, [Part::Aliased(aliased, name)]);
        }
        parts
    }

    fn follows_object(&self, dot: u32) -> bool {
        self.code.kind(dot) == Kind::Dot && self.objects.iter().any(|hole| hole.as_bytes() == self.code.text(dot - 1))
    }

    fn runs(&self) -> Vec<Vec<Vec<u8>>> {
        let is_literal = |&at: &u32| {
            let word = self.code.text(at);
            !is_hole(word) && word != OPTIONAL_END && word != b"," && !self.follows_object(at)
        };
        let tokens: Vec<u32> = self.code.all().collect();
        let runs = tokens.split(|at| !is_literal(at)).filter(|run| !run.is_empty());
        runs.map(|run| run.iter().map(|&at| self.code.text(at).to_vec()).collect()).collect()
    }
}
