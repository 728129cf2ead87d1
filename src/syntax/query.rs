//! Tree-sitter queries, with results in terms of the source.

use std::cell::RefCell;
use std::ops::ControlFlow;

use tree_sitter::{QueryCursor, QueryCursorOptions, QueryErrorKind, StreamingIterator, Tree};

use super::OverBudget;
use super::slice::{Node, Slice};
use crate::text::did_you_mean;

/// Progress callbacks for one search of one tree.
const SEARCH_BUDGET: usize = 200_000;

pub struct Query(tree_sitter::Query);

#[derive(Debug)]
pub struct QueryError {
    pub line: usize,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Capture {
    pub index: usize,
    pub node: Node,
}

#[derive(Clone, Debug)]
pub struct Match {
    pub captures: Vec<Capture>,
}

/// The matches of each pattern of a query.
type Searched = Result<Vec<Vec<Match>>, OverBudget>;

/// A slice with its tree.
pub struct Parsed {
    pub(super) slice: Slice,
    pub(super) tree: Tree,
    /// One pass finds the matches of all patterns of a query, so they are kept, by its address.
    searched: RefCell<Vec<(*const Query, Searched)>>,
}

impl Query {
    /// Takes some tens of milliseconds, however few patterns it has.
    pub fn new(text: &str) -> Result<Self, QueryError> {
        tree_sitter::Query::new(&tree_sitter_cpp::LANGUAGE.into(), text)
            .map(Self)
            .map_err(|error| explain(&error, text))
    }

    pub fn capture_name(&self, index: usize) -> &str {
        self.0.capture_names()[index]
    }
}

impl Parsed {
    pub fn new(slice: Slice) -> Result<Self, OverBudget> {
        Ok(Self { tree: slice.parse()?, slice, searched: RefCell::default() })
    }

    pub fn has_error(&self) -> bool {
        self.tree.root_node().has_error()
    }

    /// The matches of one pattern. `source` is the text that the slice was made from.
    pub fn matches(&self, query: &Query, pattern: usize, source: &[u8]) -> Result<Vec<Match>, OverBudget> {
        let mut searched = self.searched.borrow_mut();
        let position = searched.iter().position(|(known, _)| std::ptr::eq(*known, query)).unwrap_or_else(|| {
            searched.push((query, self.search(&query.0, source)));
            searched.len() - 1
        });
        searched[position].1.as_ref().map(|all| all.get(pattern).cloned().unwrap_or_default()).map_err(|cause| *cause)
    }

    fn search(&self, query: &tree_sitter::Query, source: &[u8]) -> Searched {
        let text = |node: tree_sitter::Node| self.slice.locate(node).map(|node| node.span.of(source)).into_iter();
        let mut left = SEARCH_BUDGET;
        let mut count = |_: &tree_sitter::QueryCursorState| {
            left = left.saturating_sub(1);
            if left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let mut found = vec![Vec::new(); query.pattern_count()];
        let mut cursor = QueryCursor::new();
        let options = QueryCursorOptions::new().progress_callback(&mut count);
        let mut matches = cursor.matches_with_options(query, self.tree.root_node(), text, options);
        while let Some(next) = matches.next() {
            let locate = |capture: &tree_sitter::QueryCapture| {
                Some(Capture { index: capture.index as usize, node: self.slice.locate(capture.node)? })
            };
            found[next.pattern_index].push(Match { captures: next.captures().iter().filter_map(locate).collect() });
        }
        drop(matches);
        if left == 0 { Err(OverBudget) } else { Ok(found) }
    }
}

fn explain(error: &tree_sitter::QueryError, text: &str) -> QueryError {
    let language = tree_sitter::Language::from(tree_sitter_cpp::LANGUAGE);
    let name = error.message.trim_matches('"');
    let rest = text.get(error.offset..).unwrap_or_default().lines().next().unwrap_or_default().trim();
    let line = error.row + 1;
    let message = match error.kind {
        QueryErrorKind::NodeType => {
            let is_token = text[..error.offset.min(text.len())].ends_with('"');
            let ids = (0..=u16::MAX).take(language.node_kind_count());
            let ids =
                ids.filter(|&id| language.node_kind_is_visible(id) && language.node_kind_is_named(id) != is_token);
            let kinds = ids.filter_map(|id| language.node_kind_for_id(id)).chain(["masked", "name"]);
            format!("unknown {} `{name}`{}", if is_token { "token" } else { "node" }, did_you_mean(name, kinds))
        }
        QueryErrorKind::Field => {
            let fields = (1..=u16::MAX).take(language.field_count()).filter_map(|id| language.field_name_for_id(id));
            format!("unknown field `{name}`{}", did_you_mean(name, fields))
        }
        QueryErrorKind::Structure => {
            format!("the grammar has no such node at `{rest}`; `cxxmend tree FILE:LINE` shows what it has")
        }
        QueryErrorKind::Syntax => format!("syntax error at `{rest}`"),
        _ => error.message.clone(),
    };
    QueryError { line, message }
}
