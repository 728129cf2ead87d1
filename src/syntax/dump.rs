//! Shows a slice's tree in the notation of queries.

use tree_sitter::Tree;

use super::OverBudget;
use super::slice::Slice;
use crate::text::{self, Lines, Span};

/// Indentation stops growing here, or a deep tree would take quadratic space.
const MAX_INDENT: usize = 60;

/// Where a node is in its tree.
pub(super) struct Position {
    depth: usize,
    field: Option<std::num::NonZeroU16>,
}

/// Each node before its children.
pub(super) fn preorder(tree: &Tree) -> impl Iterator<Item = (tree_sitter::Node<'_>, Position)> {
    let mut cursor = tree.walk();
    let mut depth = Some(0);
    std::iter::from_fn(move || {
        let current = (cursor.node(), Position { depth: depth?, field: cursor.field_id() });
        if cursor.goto_first_child() {
            depth = depth.map(|depth| depth + 1);
        } else {
            while depth.is_some() && !cursor.goto_next_sibling() {
                depth = depth.filter(|_| cursor.goto_parent()).map(|depth| depth - 1);
            }
        }
        Some(current)
    })
}

/// The nodes that overlap `focus`, one to a line, each with its place and a leaf with its text.
pub fn dump(slice: &Slice, source: &[u8], lines: &Lines, focus: Span) -> Result<String, OverBudget> {
    let tree = slice.parse()?;
    let language = tree.language();
    // The code of each line, and its comment.
    let mut rows: Vec<(String, String)> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let close = |rows: &mut Vec<(String, String)>, open: &mut Vec<usize>, depth: usize| {
        while open.pop_if(|outer| *outer >= depth).is_some() {
            rows.last_mut().into_iter().for_each(|(code, _)| code.push(')'));
        }
    };
    for (node, Position { depth, field }) in preorder(&tree).skip(1) {
        let Some(place) = slice.locate(node).filter(|place| place.span.overlaps(focus)) else { continue };
        if !node.is_named() && field.is_none() {
            continue;
        }
        close(&mut rows, &mut open, depth);
        let field = field.and_then(|id| language.field_name_for_id(id.get()));
        let mut code =
            "  ".repeat(open.len().min(MAX_INDENT)) + &field.map_or_else(String::new, |name| format!("{name}: "));
        if node.is_named() {
            code += &format!("({}", if place.masked.is_some() { "masked" } else { node.kind() });
            open.push(depth);
        } else {
            code += &format!("{:?}", node.kind());
        }
        let start = place.span.start;
        let mut comment = format!("{}:{}", lines.number(start), lines.column(source, start));
        if node.is_named() && node.named_child_count() == 0 {
            let first_line = Span::new(start, place.span.end.min(text::line_end(source, start)));
            comment += &format!(" {}", text::lossy(first_line.of(source)));
        }
        rows.push((code, comment));
    }
    close(&mut rows, &mut open, 0);
    let width = rows.iter().map(|(code, _)| code.len()).max().unwrap_or(0).min(72);
    Ok(rows.iter().map(|(code, comment)| text::printable(&format!("{code:width$}  ; {comment}")) + "\n").collect())
}
