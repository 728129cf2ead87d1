//! Decides which commas go with the guarded items of a list, so that it is right in both builds.

use std::collections::BTreeMap;

use super::wraps::Wrap;
use crate::change::edit::{Edit, EditKind, Guard, List};
use crate::project::File;
use crate::text::{self, Span};

pub fn wraps<'a>(file: &File, edits: &'a [Edit]) -> Vec<Wrap<'a>> {
    let mut lists: BTreeMap<&List, BTreeMap<usize, &Guard>> = BTreeMap::new();
    for edit in edits {
        if let EditKind::WrapItem { list, index, guard } = &edit.kind {
            lists.entry(list).or_default().insert(*index, guard);
        }
    }
    let mut wraps = Vec::new();
    for (list, dropped) in lists {
        let in_order: Vec<(usize, &Guard)> = dropped.iter().map(|(index, guard)| (*index, *guard)).collect();
        for run in in_order.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1) {
            let ((first, guard), (last, _)) = (run[0], run[run.len() - 1]);
            let items = Span::new(list.items[first].start, list.items[last].end);
            let is_beside = |offset: &usize| file.outline.branch_at(*offset) == file.outline.branch_at(items.start);
            let stays = |index: usize| !dropped.contains_key(&index) && is_beside(&list.items[index].start);
            let before = first.checked_sub(1).and_then(|previous| list.commas.get(previous)).copied().filter(is_beside);
            // The comma between an item and one that every build has.
            let leads = |comma: usize| {
                (0..first).any(stays)
                    && (text::starts_line(&file.bytes, comma) || !(last + 1..list.items.len()).any(stays))
            };
            let span = match (before, list.commas.get(last).copied().filter(is_beside)) {
                (Some(comma), _) if leads(comma) => Span::new(comma, items.end),
                (_, Some(comma)) => Span::new(items.start, comma + 1),
                _ if first > 0 && dropped.contains_key(&(first - 1)) => items,
                (comma, None) => {
                    Span::new(comma.or(list.colon.filter(|_| first == 0)).unwrap_or(items.start), items.end)
                }
            };
            wraps.push(Wrap { item: Some(items.start), ..Wrap::new(span, guard, &[]) });
        }
    }
    wraps
}
