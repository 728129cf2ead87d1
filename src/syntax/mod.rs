//! Parses chosen declarations with tree-sitter-cpp and runs queries on them. No other module sees a tree.

mod query;
mod slice;

pub use query::{Argument, Capture, Match, Query, QueryError};
pub use slice::{Choice, Node, Slice, View};

/// A declaration that took more than its counted budget to parse or to search.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the declaration is past the limit of what one parse may cost")]
pub struct OverBudget;
