//! Code with holes, such as `f($X, $$$REST)`, and the search for it in a tree.

use std::sync::Arc;

use bstr::ByteSlice;

use super::OverBudget;
use super::query::{Capture, Match, Parsed};
use super::slice::{Node, Slice};
use crate::parse::{Code, Kind, Shapes, words};
use crate::text::{self, Span};

const MATCH_BUDGET: usize = 20_000_000;
/// Matching recurses once for each token of the pattern.
const MAX_TOKENS: usize = 500;

pub struct Pattern {
    root: Part,
    /// `match`, then the holes with their dollar signs.
    pub names: Vec<String>,
    /// The tokens that every match has.
    pub literals: Vec<Vec<u8>>,
    /// It has no braces and no semicolons, so that no match is larger than a statement.
    pub is_small: bool,
}

enum Part {
    Token(Vec<u8>),
    /// One node. The number is that of its name, if it has one.
    One(Option<usize>),
    /// Any number of siblings.
    Many(Option<usize>),
    Node(String, Vec<Part>),
}

/// Whether a word of a pattern or a replacement is a hole.
pub fn is_hole(word: &[u8]) -> bool {
    let name = word.strip_prefix(b"$$$").or_else(|| word.strip_prefix(b"$").filter(|name| !name.is_empty()));
    name.is_some_and(|name| !name.contains(&b'$'))
}

/// A node of a tree that stands for some of the source.
#[derive(Clone)]
struct Located<'t> {
    node: tree_sitter::Node<'t>,
    place: Node,
}

impl<'t> Located<'t> {
    fn children(&self, slice: &Slice) -> Vec<Self> {
        let mut cursor = self.node.walk();
        let children = self.node.children(&mut cursor).filter(|node| !node.is_missing());
        children.filter_map(|node| Some(Self { node, place: slice.locate(node)? })).collect()
    }

    /// Past the nodes that only wrap one other, since which there are depends on the context.
    fn core(&self, slice: &Slice) -> Self {
        let mut core = self.clone();
        while !core.is_token()
            && let [only] = &core.children(slice)[..]
        {
            core = only.clone();
        }
        core
    }

    fn is_token(&self) -> bool {
        self.place.tokens.len() == 1 || self.node.child_count() == 0
    }

    /// The grammar names a template-id after what it expects there, and takes `T $NAME($X)` for a function.
    fn kind(&self) -> &'t str {
        match self.node.kind() {
            "template_type" | "template_method" => "template_function",
            "init_declarator" => "function_declarator",
            "parameter_list" => "argument_list",
            kind => kind,
        }
    }
}

impl Pattern {
    /// Fails with the cause.
    pub fn new(text: &str) -> Result<Self, String> {
        let mut cause = "it is not C++".to_owned();
        for text in [with_statement_holes(text), text.to_owned()] {
            let bytes = Arc::new(text.into_bytes());
            let code = Code::of_fragment(&bytes, Span::new(0, bytes.len()), &Shapes::default(), 0);
            let has = |kinds: &[Kind]| code.all().any(|at| kinds.contains(&code.kind(at)));
            if code.all().len() > MAX_TOKENS {
                return Err(format!("it has more than {MAX_TOKENS} tokens"));
            }
            if has(&[Kind::Hash, Kind::Paste]) || !code.masked.is_empty() {
                return Err("a pattern cannot hold directives or attributes; a codemod's query can".to_owned());
            }
            for frame in [("{ ", ";}"), ("struct S { ", ";};"), ("using T = ", ";"), ("", ";")] {
                let slice = Slice::with_implied_ends(&code, OPTIONAL_END, frame);
                let Some(tree) = slice.parse().ok().filter(|tree| !tree.root_node().has_error()) else { continue };
                let Some(place) = slice.locate(tree.root_node()) else { return Err("it is empty".to_owned()) };
                let root = Located { node: tree.root_node(), place }.core(&slice);
                if root.node.start_byte() < frame.0.len() || root.node.parent().is_none() && !root.is_token() {
                    "it must be one expression, type, statement or declaration".clone_into(&mut cause);
                    continue;
                }
                let mut names = vec!["match".to_owned()];
                let root = Part::of(&root, &slice, &bytes, &mut names);
                if matches!(root, Part::One(_) | Part::Many(_)) {
                    return Err("it would match everything; give it some code".to_owned());
                }
                let is_literal =
                    |&at: &_| !is_hole(code.text(at)) && code.text(at) != OPTIONAL_END && code.kind(at) != Kind::Comma;
                let literals = code.all().filter(is_literal).map(|at| code.text(at).to_vec()).collect();
                return Ok(Self { root, names, literals, is_small: !has(&[Kind::LBrace, Kind::Semi]) });
            }
        }
        Err(cause)
    }

    pub fn search(&self, Parsed { tree, slice, .. }: &Parsed, source: &[u8]) -> Result<Vec<Match>, OverBudget> {
        let mut matcher = Matcher { slice, source, bound: Vec::new(), spent: 0 };
        let mut found = Vec::new();
        for (node, _) in super::dump::preorder(tree).filter(|(node, _)| !node.has_error()) {
            let Some(mut place) = slice.locate(node) else { continue };
            let candidate = Located { node, place: place.clone() };
            let end = match &self.root {
                Part::Token(token) => {
                    (place.tokens.len() == 1 && matcher.spells(&place, token)).then_some(place.clone())
                }
                Part::Node(kind, parts) if *kind == candidate.kind() => {
                    let mut children = candidate.children(slice);
                    // A pattern may leave out the semicolon of a statement or a declaration.
                    if !matches!(parts.last(), Some(Part::Token(last)) if last == b";") {
                        children.pop_if(|last| last.node.kind() == ";");
                    }
                    matcher.bound.clear();
                    children.last().filter(|_| matcher.siblings(parts, &children, 0)).map(|last| last.place.clone())
                }
                _ => None,
            };
            if matcher.spent > MATCH_BUDGET {
                return Err(OverBudget);
            }
            let Some(end) = end else { continue };
            (place.span.end, place.tokens.end) = (end.span.end, end.tokens.end);
            let whole = place.span;
            let mut captures = vec![Capture { index: 0, node: place }];
            for (index, node) in matcher.bound.drain(..) {
                captures.extend(node.map(|node| Capture { index, node: with_comments(node, whole, source, slice) }));
            }
            found.push(Match { captures });
        }
        Ok(found)
    }
}

/// Stands for a semicolon that only the grammar needs.
const OPTIONAL_END: &[u8] = b"$$end$$";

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

impl Part {
    fn of(node: &Located, slice: &Slice, text: &[u8], names: &mut Vec<String>) -> Self {
        let node = node.core(slice);
        if !node.is_token() {
            let parts = node.children(slice).into_iter().map(|child| Part::of(&child, slice, text, names));
            return Part::Node(node.kind().to_owned(), parts.collect());
        }
        let word = node.place.span.of(text);
        if !is_hole(word) {
            return Part::Token(word.to_vec());
        }
        let name = text::lossy(word);
        let index = (!matches!(name.trim_start_matches('$'), "" | "_")).then(|| {
            names.iter().position(|known| *known == name).unwrap_or_else(|| {
                names.push(name);
                names.len() - 1
            })
        });
        if word.starts_with(b"$$$") { Part::Many(index) } else { Part::One(index) }
    }
}

struct Matcher<'a> {
    slice: &'a Slice,
    source: &'a [u8],
    /// `None` is an empty list.
    bound: Vec<(usize, Option<Node>)>,
    spent: usize,
}

impl Matcher<'_> {
    fn spells(&self, place: &Node, token: &[u8]) -> bool {
        place.span.of(self.source) == token
    }

    /// Whether the parts match the nodes from `at` to their end. On failure nothing more is bound than before.
    fn siblings(&mut self, parts: &[Part], nodes: &[Located], at: usize) -> bool {
        self.spent += 1;
        let is_comma = |part: &Part| matches!(part, Part::Token(token) if token == b",");
        let mark = self.bound.len();
        let attempt = |matcher: &mut Self, steps: &dyn Fn(&mut Self) -> bool| {
            matcher.bound.truncate(mark);
            matcher.spent <= MATCH_BUDGET && steps(matcher)
        };
        let matches = match parts {
            [] => at == nodes.len(),
            // An empty list takes one of the commas beside it along.
            [comma, Part::Many(name), rest @ ..] | [Part::Many(name), comma, rest @ ..]
                if is_comma(comma) && attempt(self, &|it| it.bind(*name, &[]) && it.siblings(rest, nodes, at)) =>
            {
                true
            }
            [Part::Many(name), rest @ ..] => (at..=nodes.len())
                .any(|end| attempt(self, &|it| it.siblings(rest, nodes, end) && it.bind(*name, &nodes[at..end]))),
            [part, rest @ ..] => attempt(self, &|it| {
                nodes.get(at).is_some_and(|node| it.part(part, node)) && it.siblings(rest, nodes, at + 1)
            }),
        };
        if !matches {
            self.bound.truncate(mark);
        }
        matches
    }

    fn part(&mut self, part: &Part, node: &Located) -> bool {
        match part {
            Part::Token(token) => self.spells(&node.place, token),
            Part::One(name) | Part::Many(name) => node.node.is_named() && self.bind(*name, std::slice::from_ref(node)),
            Part::Node(kind, parts) => {
                let node = node.core(self.slice);
                if *kind != node.kind() {
                    return false;
                }
                self.siblings(parts, &node.children(self.slice), 0)
            }
        }
    }

    /// A name that is used twice must stand for the same tokens both times.
    fn bind(&mut self, name: Option<usize>, nodes: &[Located]) -> bool {
        let Some(name) = name else { return true };
        let place = nodes.first().zip(nodes.last()).map(|(first, last)| Node {
            span: Span::new(first.place.span.start, last.place.span.end),
            tokens: first.place.tokens.start..last.place.tokens.end,
            masked: None,
        });
        let Some((_, earlier)) = self.bound.iter().find(|(bound, _)| *bound == name) else {
            self.bound.push((name, place));
            return true;
        };
        let spelling = |place: &Option<Node>| {
            let span = place.as_ref().map_or(Span::default(), |place| place.span);
            words(self.source, span).into_iter().map(|word| word.text)
        };
        spelling(earlier).eq(spelling(&place))
    }
}

/// An item of a list or a block owns the comments between it and the delimiters around it, if those are in the match.
fn with_comments(mut node: Node, whole: Span, source: &[u8], slice: &Slice) -> Node {
    let only_comments =
        |gap: Span| whole.covers(gap) && gap.of(source).contains(&b'/') && words(source, gap).is_empty();
    let (before, after) = slice.neighbours(node.span);
    if let Some(before) = before.filter(|before| matches!(before.of(source), b"(" | b"," | b"{" | b"<<<" | b"[")) {
        let gap = Span::new(before.end, node.span.start);
        node.span.start -= if only_comments(gap) { gap.of(source).trim_ascii_start().len() } else { 0 };
    }
    if let Some(after) = after.filter(|after| matches!(after.of(source), b")" | b"," | b"}" | b">>>" | b"]")) {
        let gap = Span::new(node.span.end, after.start);
        let trimmed = gap.of(source).trim_ascii_end();
        // The line break that ends a `//` comment must go wherever the comment goes.
        let kept = if trimmed.ends_with(b"*/") && !trimmed.contains_str("//") { trimmed } else { gap.of(source) };
        node.span.end += if only_comments(gap) { kept.len() } else { 0 };
    }
    node
}
