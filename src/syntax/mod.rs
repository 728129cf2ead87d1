//! Parses chosen declarations with tree-sitter-cpp and runs queries on them. No other module sees a tree.

pub mod dump;
mod pattern;
mod query;
mod slice;

pub use dump::dump;
pub use pattern::{Pattern, is_hole};
pub use query::{Match, Parsed, Query};
pub use slice::{Choice, Slice, View};

use crate::parse::{Code, Tok};

/// A declaration that took more than its counted budget to parse or to search.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the declaration is past the limit of what one parse may cost")]
pub struct OverBudget;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    AsWritten,
    /// With one added, as an expression needs.
    Semicolon,
}

/// Whether the tokens that are `shown` parse as statements, as members or as declarations.
pub fn parses(code: &Code, shown: &dyn Fn(Tok) -> bool, ending: Ending) -> bool {
    let semicolon = if ending == Ending::Semicolon { ";" } else { "" };
    [("{ ", "}"), ("struct S { ", "};"), ("", "")].into_iter().any(|(before, after)| {
        let slice = Slice::framed(code, code.all(), shown, (before, &format!("{semicolon}{after}")));
        slice.parse().is_ok_and(|tree| !tree.root_node().has_error())
    })
}
