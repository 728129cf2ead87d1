//! Turns the requests of one round into text. The indentation and placing of guards have their one home here.

mod lines;
mod lists;
mod style;
mod wraps;

use style::Style;
use wraps::Wrap;

use super::edit::{Edit, EditKind, Frame, Line};
use crate::project::{File, FileId, Project, Splice};
use crate::text::{self, Span};

/// Of the splices at one offset, what ends there comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Closing,
    Lines,
    Opening,
    Text,
}

struct Writer<'a> {
    text: &'a [u8],
    style: Style<'a>,
    splices: Vec<(Rank, Splice)>,
}

/// In order and without overlaps.
pub fn splices(project: &Project, id: FileId, edits: &[Edit]) -> Vec<Splice> {
    let file = project.file(id);
    let mut writer = Writer { text: &file.bytes, style: Style::new(file), splices: Vec::new() };
    let mut wraps = Vec::new();
    let mut blocks: Vec<(usize, &Frame, Vec<&Line>)> = Vec::new();
    for edit in edits {
        match &edit.kind {
            EditKind::Replace { span, text } => writer.put(Rank::Text, *span, text.clone()),
            EditKind::Wrap { span, guard, otherwise } => wraps.push(Wrap::new(*span, guard, otherwise)),
            EditKind::Lines { at, frame, lines } => {
                match blocks.iter_mut().find(|block| (block.0, block.1) == (*at, frame)) {
                    Some(block) => block.2.extend(lines),
                    None => blocks.push((*at, frame, lines.iter().collect())),
                }
            }
            _ => {}
        }
    }
    wraps.extend(lists::wraps(file, edits));
    for (at, frame, lines) in blocks {
        writer.framed(at, frame, lines);
    }
    writer.wraps(wraps);
    writer.splices.sort_by_key(|(rank, splice)| (splice.span.start, !splice.span.is_empty(), *rank));
    let mut done = 0;
    let trimmed = writer.splices.into_iter().map(|(_, mut splice)| {
        // Two guards may both claim the blanks between them.
        splice.span = Span::new(splice.span.start.max(done), splice.span.end);
        done = splice.span.end;
        splice
    });
    trimmed.collect()
}

impl Writer<'_> {
    fn put(&mut self, rank: Rank, span: Span, text: Vec<u8>) {
        self.splices.push((rank, Splice { span, text }));
    }

    /// Inserts at the start of a line, or after an unterminated last one, which stays so.
    fn whole_lines(&mut self, rank: Rank, at: usize, lines: Vec<Vec<u8>>) {
        let line_break = text::line_break_near(self.text, at);
        let is_after_last = !text::starts_line(self.text, at);
        let with_break = |line: &Vec<u8>| if is_after_last { [line_break, line] } else { [line, line_break] }.concat();
        self.put(rank, Span::at(at), lines.iter().flat_map(with_break).collect());
    }
}

/// One level of a file's indentation.
pub fn indentation_unit(file: &File) -> Vec<u8> {
    Style::new(file).unit().to_vec()
}
