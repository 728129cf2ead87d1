//! Takes a fix out of a text that has been edited since.

use std::ops::Range;

use bstr::ByteSlice;
use similar::{Algorithm, DiffTag};

use crate::text;

/// Some lines of the fixed text, and those that stand in their place in another.
struct Hunk {
    fixed: Range<usize>,
    other: Range<usize>,
}

/// `current` without what made `fixed` of `original`. `None` if a later edit overlaps the fix.
pub(super) fn without_fix(original: &[u8], fixed: &[u8], current: &[u8]) -> Option<Vec<u8>> {
    let [original_lines, fixed_lines, current_lines] = [original, fixed, current].map(lines);
    let edits = hunks(&fixed_lines, &current_lines);
    let mut result = current[..text::content_start(current)].to_vec();
    // An editor or git may have given the whole file other line endings.
    let ending = text::line_break_near(current, 0);
    let is_converted = ending != text::line_break_near(fixed, 0);
    let mut done = 0;
    for reversal in hunks(&fixed_lines, &original_lines) {
        let restored = &original_lines[reversal.other.clone()];
        if let Some(edit) = edits.iter().find(|edit| overlap(&edit.fixed, &reversal.fixed)) {
            let is_undone = edit.fixed == reversal.fixed && bare(&current_lines[edit.other.clone()]) == bare(restored);
            if is_undone {
                continue;
            }
            return None;
        }
        let last_edit = edits.iter().rfind(|edit| edit.fixed.end <= reversal.fixed.start);
        let start =
            last_edit.map_or(reversal.fixed.start, |edit| edit.other.end + reversal.fixed.start - edit.fixed.end);
        for line in current_lines.get(done..start)? {
            push_line(&mut result, line, ending);
        }
        for line in restored {
            if is_converted && line.ends_with(b"\n") {
                push_line(&mut result, &[without_ending(line), ending].concat(), ending);
            } else {
                push_line(&mut result, line, ending);
            }
        }
        done = start + reversal.fixed.len();
    }
    for line in current_lines.get(done..)? {
        push_line(&mut result, line, ending);
    }
    Some(result)
}

/// Two insertions at one place overlap, because their order is unknown.
fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a == b || a.start < b.end && b.start < a.end
}

fn hunks(fixed: &[&[u8]], other: &[&[u8]]) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    for op in similar::capture_diff_slices(Algorithm::Myers, &bare(fixed), &bare(other)) {
        if op.tag() != DiffTag::Equal {
            hunks.push(Hunk { fixed: op.old_range(), other: op.new_range() });
        }
    }
    hunks
}

fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes[text::content_start(bytes)..].lines_with_terminator().collect()
}

fn bare<'t>(lines: &[&'t [u8]]) -> Vec<&'t [u8]> {
    lines.iter().map(|line| without_ending(line)).collect()
}

fn without_ending(line: &[u8]) -> &[u8] {
    line.lines().next().unwrap_or_default()
}

/// The line before may have been the last of its text, and have no ending.
fn push_line(result: &mut Vec<u8>, line: &[u8], ending: &[u8]) {
    if result.len() > text::content_start(result) && !result.ends_with(b"\n") {
        result.extend(ending);
    }
    result.extend(line);
}
