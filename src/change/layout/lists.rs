//! Decides which commas go with the guarded items of a list, so that it is right in both builds.

use std::collections::{BTreeMap, BTreeSet};

use super::wraps::Wrap;
use crate::change::{Edit, EditKind, Guard, List};
use crate::text::{self, Span};

pub fn wraps<'a>(source: &[u8], edits: &'a [Edit]) -> Vec<Wrap<'a>> {
    let mut lists: BTreeMap<(&List, &Guard), BTreeSet<usize>> = BTreeMap::new();
    for edit in edits {
        if let EditKind::WrapItem { list, index, guard } = &edit.kind {
            lists.entry((list, guard)).or_default().insert(*index);
        }
    }
    let mut wraps = Vec::new();
    for ((list, guard), dropped) in lists {
        let indices: Vec<usize> = dropped.into_iter().collect();
        for run in indices.chunk_by(|a, b| a + 1 == *b) {
            let (first, last) = (run[0], run[run.len() - 1]);
            let items = Span::new(list.items[first].start, list.items[last].end);
            let before = first.checked_sub(1).and_then(|previous| list.commas.get(previous)).copied();
            let span = match (before, list.commas.get(last)) {
                (Some(comma), _) if text::starts_line(source, comma) => Span::new(comma, items.end),
                (_, Some(comma)) => Span::new(items.start, comma + 1),
                (comma, None) => Span::new(comma.or(list.colon).unwrap_or(items.start), items.end),
            };
            wraps.push(Wrap { item: Some(items.start), ..Wrap::new(span, guard, &[]) });
        }
    }
    wraps
}
