//! Parses chosen declarations with tree-sitter-cpp and runs queries on them. No other module sees a tree.

pub mod dump;
mod pattern;
mod query;
mod slice;

pub use dump::dump;
pub use pattern::{Pattern, is_hole};
pub use query::{Match, Parsed, Query};
pub use slice::{Choice, Slice, View};

use crate::parse::{Code, Tok, Toks};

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

/// Whether the grammar has a kind of node with this name.
pub fn is_node_kind(name: &str) -> bool {
    tree_sitter::Language::from(tree_sitter_cpp::LANGUAGE).id_for_node_kind(name, true) != 0
}

/// Whether some tokens, parsed on their own, are one node of this kind.
pub fn is_node(code: &Code, tokens: Toks, kind: &str) -> Result<bool, OverBudget> {
    let slice = Slice::of_statements(code, tokens.clone(), View::default());
    let tree = slice.parse()?;
    let mut alike = dump::preorder(&tree).filter(|(node, _)| node.kind() == kind && node.start_byte() > 0);
    Ok(alike.any(|(node, _)| slice.locate(node).is_some_and(|place| place.tokens == tokens && !node.has_error())))
}
