//! Adds a definition of a few lines to a file, between its includes and the code that needs it.

use bstr::ByteSlice;

use crate::change::{Blocked, Edit, Frame, Line};
use crate::parse::DirectiveKind;
use crate::project::{Place, is_fragment};
use crate::sema::Sema;
use crate::text;

use super::including::{after_preamble, outside_braces};

/// The edits after which `definition` comes before a place. It is parted from what is above it by a blank line.
pub fn define(sema: &Sema, place: Place, definition: &[u8]) -> Result<Vec<Edit>, Blocked> {
    let homes = if is_fragment(sema.facts.file(place.file)) { outside_braces(sema, place, 0) } else { vec![place] };
    let edit = |home: Place| {
        let (file, at) = (sema.facts.file(home.file), below_includes(sema, home));
        let line_break = text::line_break_near(&file.bytes, at);
        let lines = bstr::join(line_break, definition.trim_ascii().lines());
        let is_first = at == text::content_start(&file.bytes);
        let block = if is_first { [&lines, line_break] } else { [line_break, &lines] }.concat();
        Edit::lines(home.file, at, Frame::default(), vec![Line::Copied(block)])
    };
    match homes.is_empty() {
        true => Err(Blocked(format!("no definition can come before {}", sema.facts.describe(place)))),
        false => Ok(homes.into_iter().map(edit).collect()),
    }
}

/// The start of a line at file scope that is read whenever a place is, after the includes that come before that place.
pub fn below_includes(sema: &Sema, place: Place) -> usize {
    let (file, code) = (sema.facts.file(place.file), &sema.facts.source(place.file).code);
    let outline = &file.outline;
    let around: Vec<usize> = outline.enclosing(outline.branch_at(place.offset)).collect();
    let is_around = |branch: Option<usize>| branch.is_none_or(|branch| around.contains(&branch));
    // A macro may be defined above the includes that its body needs.
    let is_in_directive = outline.directive_at(place.offset).is_some();
    let end = if is_in_directive { code.next_word(0).max(place.offset) } else { place.offset };
    let ends = outline.live().filter(|(_, line)| line.kind == DirectiveKind::Include).filter_map(|(_, line)| {
        let outermost = outline.enclosing(line.branch).take_while(|arm| !around.contains(arm)).last();
        let Some(outermost) = outermost else { return Some(line.span.end) };
        let last_arm = *outline.group(outermost).last()?;
        Some(outline.directives[outline.branches[last_arm].closer?].span.end)
    });
    let last = ends.filter(|&offset| offset < end && code.is_at_file_scope(offset)).max();
    last.map_or_else(|| after_preamble(sema, place, is_around), |offset| text::next_line(&file.bytes, offset))
}
