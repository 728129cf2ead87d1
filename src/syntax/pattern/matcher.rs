//! Searches a tree for a pattern.

use bstr::ByteSlice;

use super::located::Located;
use super::{Part, Pattern, Root};
use crate::parse::{Kind, words};
use crate::syntax::OverBudget;
use crate::syntax::dump::preorder;
use crate::syntax::query::{Capture, Match, Parsed};
use crate::syntax::slice::{Node, Slice};
use crate::text::Span;

const MATCH_BUDGET: usize = 20_000_000;
/// A type, with `const` and `volatile`.
const MAX_TYPE_NODES: usize = 3;

impl Pattern {
    pub fn search(&self, Parsed { tree, slice, .. }: &Parsed, source: &[u8]) -> Result<Vec<Match>, OverBudget> {
        let mut matcher = Matcher { slice, source, bound: Vec::new(), end: 0, spent: 0, found: Vec::new() };
        for candidate in preorder(tree).filter_map(|(node, _)| Located::of(node, slice)) {
            match &self.root {
                Root::Sequence(parts) => matcher.sequences(parts, &candidate),
                Root::Head(parts) => matcher.head(parts, &candidate),
                // The body of a namespace is long, and an error in it does no harm.
                _ if candidate.node.has_error() && !self.is_namespace() => {}
                Root::One(part) => matcher.one(part, &candidate),
                Root::Include(operand) => matcher.include(operand, &candidate),
            }
            if matcher.spent > MATCH_BUDGET {
                return Err(OverBudget);
            }
        }
        Ok(matcher.found)
    }
}

struct Matcher<'a> {
    slice: &'a Slice,
    source: &'a [u8],
    /// `None` is an empty list.
    bound: Vec<(usize, Option<Node>)>,
    /// The position of the sibling at which `Part::Rest` began.
    end: usize,
    spent: usize,
    found: Vec<Match>,
}

impl Matcher<'_> {
    fn one(&mut self, part: &Part, candidate: &Located) {
        match part {
            Part::Token(token) if self.spells(candidate, token) && candidate.is_whole_token(self.slice) => {
                self.record(std::slice::from_ref(candidate));
            }
            Part::Node(kind, parts) if kind == candidate.kind() => {
                let mut children = candidate.children(self.slice);
                // A pattern may leave out the semicolon of a statement or a declaration.
                if !matches!(parts.last(), Some(Part::Token(last)) if last == b";") {
                    children.pop_if(|last| last.node.kind() == ";");
                }
                if self.children(parts, candidate, &children) {
                    self.record(&children);
                }
            }
            _ => {}
        }
    }

    fn include(&mut self, operand: &Part, candidate: &Located) {
        if candidate.kind() == "preproc_include"
            && let [_, path] = &candidate.children(self.slice)[..]
            && self.part(operand, path)
        {
            self.record(std::slice::from_ref(candidate));
        }
    }

    fn sequences(&mut self, parts: &[Part], block: &Located) {
        if matches!(block.kind(), "compound_statement" | "case_statement" | "field_declaration_list") {
            let children = block.children(self.slice);
            for start in (0..children.len()).filter(|&start| children[start].node.is_named()) {
                self.prefix(parts, &children[start..]);
            }
        }
    }

    fn head(&mut self, parts: &[Part], candidate: &Located) {
        if matches!(candidate.kind(), "declaration" | "function_definition") {
            let flat = candidate.flattened(self.slice);
            let is_specifier = |node: &&Located| {
                matches!(node.kind(), "storage_class_specifier" | "virtual") || self.spells(node, b"constexpr")
            };
            let specifiers = flat.iter().take_while(is_specifier).count();
            (0..=specifiers).any(|start| self.prefix(parts, &flat[start..]));
        }
    }

    /// Records a match of the first few nodes, and says whether there is one.
    fn prefix(&mut self, parts: &[Part], nodes: &[Located]) -> bool {
        let matches = self.siblings(parts, nodes, 0) && nodes[..self.end].iter().all(|node| !node.node.has_error());
        if matches {
            self.record(&nodes[..self.end]);
        }
        self.bound.clear();
        matches
    }

    fn record(&mut self, nodes: &[Located]) {
        let Some(whole) = joined(nodes) else { return };
        let holes = std::mem::take(&mut self.bound).into_iter().filter_map(|(index, node)| {
            Some(Capture { index, node: with_comments(node?, whole.span, self.source, self.slice) })
        });
        let captures = std::iter::once(Capture { index: 0, node: whole.clone() }).chain(holes).collect();
        self.found.push(Match { captures });
    }

    fn spells(&self, node: &Located, token: &[u8]) -> bool {
        node.place.span.of(self.source) == token
    }

    fn children(&mut self, parts: &[Part], parent: &Located, children: &[Located]) -> bool {
        if self.siblings(parts, children, 0) {
            return true;
        }
        // The grammar gives the initial value of a field no declarator of its own.
        let [first @ .., Part::Node(kind, declarator)] = without_semicolon(parts) else { return false };
        let children =
            &children[..children.len() - usize::from(children.last().is_some_and(|last| last.kind() == ";"))];
        parent.node.kind() == "field_declaration"
            && kind == "function_declarator"
            && (1..children.len()).any(|middle| {
                let mark = self.bound.len();
                let matches =
                    self.siblings(first, &children[..middle], 0) && self.siblings(declarator, children, middle);
                self.bound.truncate(if matches { usize::MAX } else { mark });
                matches
            })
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
            [Part::Rest] => {
                self.end = at;
                true
            }
            // An empty list takes one of the commas beside it along.
            [comma, Part::Many(name), rest @ ..] | [Part::Many(name), comma, rest @ ..]
                if is_comma(comma) && attempt(self, &|it| it.bind(*name, None) && it.siblings(rest, nodes, at)) =>
            {
                true
            }
            [Part::Many(name), rest @ ..] => (at..=nodes.len()).any(|end| {
                attempt(self, &|it| it.siblings(rest, nodes, end) && it.bind(*name, joined(&nodes[at..end])))
            }),
            [Part::Type(name), rest @ ..] => (at + 1..=nodes.len().min(at + MAX_TYPE_NODES)).any(|end| {
                is_one_type(&nodes[at..end])
                    && attempt(self, &|it| it.bind(*name, joined(&nodes[at..end])) && it.siblings(rest, nodes, end))
            }),
            [Part::Aliased(aliased, name), rest @ ..] => {
                let end = nodes.len().saturating_sub(rest.len()).max(at);
                attempt(self, &|it| it.alias(*aliased, *name, &nodes[at..end]) && it.siblings(rest, nodes, end))
            }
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
            Part::Token(token) => self.spells(node, token),
            Part::Selector => self.spells(node, b".") || self.spells(node, b"->"),
            Part::One(name) | Part::Type(name) | Part::Many(name) => {
                node.node.is_named() && self.bind(*name, Some(node.place.clone()))
            }
            Part::Node(kind, parts) => {
                let node = node.core(self.slice);
                kind == node.kind() && self.children(parts, &node, &node.children(self.slice))
            }
            Part::Aliased(..) | Part::Rest => false,
        }
    }

    /// In `void (*F)(int)` the type has the name inside it. A replacement cuts that out.
    fn alias(&mut self, aliased: Option<usize>, name: Option<usize>, nodes: &[Located]) -> bool {
        let Some((declarator, _)) = nodes.split_last().filter(|(_, specifiers)| is_one_type(specifiers)) else {
            return false;
        };
        let Some((mut whole, declared)) = joined(nodes).zip(declarator.declared_name(self.slice)) else { return false };
        if let Some(before) =
            self.slice.neighbours(declared.place.span).0.filter(|_| declared.place.span.end == whole.span.end)
        {
            (whole.span.end, whole.tokens.end) = (before.end, declared.place.tokens.start);
        }
        self.bind(aliased, Some(whole)) && self.bind(name, Some(declared.place))
    }

    /// A name that is used twice must stand for the same tokens both times.
    fn bind(&mut self, name: Option<usize>, place: Option<Node>) -> bool {
        let Some(name) = name else { return true };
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

fn without_semicolon(parts: &[Part]) -> &[Part] {
    match parts {
        [rest @ .., Part::Token(last)] if last == b";" => rest,
        _ => parts,
    }
}

fn is_one_type(nodes: &[Located]) -> bool {
    nodes.iter().all(|node| node.node.is_named())
        && nodes.iter().filter(|node| node.kind() != "type_qualifier").count() == 1
}

fn joined(nodes: &[Located]) -> Option<Node> {
    let (first, last) = (&nodes.first()?.place, &nodes.last()?.place);
    Some(Node {
        span: Span::new(first.span.start, last.span.end),
        tokens: first.tokens.start..last.tokens.end,
        masked: None,
    })
}

/// An item of a list or a block owns the comments between it and the delimiters around it, if those are in the match.
fn with_comments(mut node: Node, whole: Span, source: &[u8], slice: &Slice) -> Node {
    let only_comments =
        |gap: Span| whole.covers(gap) && gap.of(source).contains(&b'/') && words(source, gap).is_empty();
    let (before, after) = slice.neighbours(node.span);
    // All that a block holds owns the directives at its ends, with the line breaks that they need.
    if let Some((open, close)) =
        before.zip(after).filter(|(open, close)| [open.of(source), close.of(source)] == [b"{", b"}"])
    {
        let inside = Span::new(open.end, close.start);
        let ends = [Span::new(inside.start, node.span.start), Span::new(node.span.end, inside.end)];
        if whole.covers(inside) && ends.iter().any(|gap| words(source, *gap).iter().any(|word| word.kind == Kind::Hash))
        {
            return Node { span: inside, ..node };
        }
    }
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
