//! Tree-sitter queries, with results in terms of the source.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::{QueryCursor, QueryCursorOptions, QueryPredicateArg, StreamingIterator};

use super::{Node, OverBudget, Slice};

const SEARCH_BUDGET: usize = 200_000;

pub struct Query {
    inner: tree_sitter::Query,
    /// Whether it has a `(masked)` pattern, and so needs a view with the masked words.
    pub wants_masked: bool,
}

#[derive(Debug)]
pub struct QueryError {
    pub offset: usize,
    pub message: String,
}

#[derive(Clone, Debug)]
pub enum Argument {
    Capture(usize),
    Text(String),
}

#[derive(Clone, Debug)]
pub struct Capture {
    pub index: usize,
    pub node: Node,
}

#[derive(Clone, Debug)]
pub struct Match {
    pub pattern: usize,
    pub captures: Vec<Capture>,
}

static MASKED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\(masked\)").expect("the regex is valid"));

impl Query {
    /// Takes some milliseconds.
    pub fn new(source: &str) -> Result<Self, QueryError> {
        let text = MASKED.replace_all(source, "(comment)");
        match tree_sitter::Query::new(&tree_sitter_cpp::LANGUAGE.into(), &text) {
            Ok(inner) => Ok(Self { inner, wants_masked: MASKED.is_match(source) }),
            Err(error) => Err(QueryError { offset: error.offset, message: error.message }),
        }
    }

    pub fn capture_names(&self) -> &[&str] {
        self.inner.capture_names()
    }

    pub fn pattern_count(&self) -> usize {
        self.inner.pattern_count()
    }

    /// The predicates of a pattern that tree-sitter does not evaluate itself.
    pub fn predicates(&self, pattern: usize) -> impl Iterator<Item = (&str, Vec<Argument>)> {
        self.inner.general_predicates(pattern).iter().map(|predicate| {
            let arguments = predicate.args.iter().map(|argument| match argument {
                QueryPredicateArg::Capture(index) => Argument::Capture(*index as usize),
                QueryPredicateArg::String(text) => Argument::Text(text.to_string()),
            });
            (&*predicate.operator, arguments.collect())
        })
    }

    /// The matches in a slice of `source`, and whether the slice has parse errors.
    pub fn search(&self, slice: &Slice, source: &[u8]) -> Result<(Vec<Match>, bool), OverBudget> {
        let tree = slice.parse()?;
        let text = |node: tree_sitter::Node| slice.locate(node).map(|node| node.span.of(source)).into_iter();
        let mut spent = 0;
        let mut count = |_: &tree_sitter::QueryCursorState| {
            spent += 1;
            if spent > SEARCH_BUDGET { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let mut found = Vec::new();
        let mut cursor = QueryCursor::new();
        let options = QueryCursorOptions::new().progress_callback(&mut count);
        let mut matches = cursor.matches_with_options(&self.inner, tree.root_node(), text, options);
        while let Some(next) = matches.next() {
            let located = next.captures().iter().filter_map(|capture| {
                Some(Capture { index: capture.index as usize, node: slice.locate(capture.node)? })
            });
            found.push(Match { pattern: next.pattern_index, captures: located.collect() });
        }
        drop(matches);
        if spent > SEARCH_BUDGET { Err(OverBudget) } else { Ok((found, tree.root_node().has_error())) }
    }
}
