//! What one fix does, as a diff for people. It is made from the fix's splices, so a long file costs nothing extra.

use similar::{Algorithm, DiffTag};

use super::diff_line::DiffLine;
use super::style::{self, paint};
use crate::change::{Fix, Round};
use crate::project::{File, FileId, Project, Splice, spliced};
use crate::text::{self, Lines, Span};

/// How much of a line is shown on either side of a change.
const REACH: usize = 240;

pub struct Preview {
    rows: Vec<Row>,
    /// The parts of the first file that it shows.
    regions: Vec<Span>,
}

enum Row {
    Heading(String),
    Gap,
    Line(usize, DiffLine),
}

impl Preview {
    /// Changes in `home` come first and have no heading. `context` is a number of lines.
    pub fn new(project: &Project, fix: &Fix, home: FileId, context: usize) -> Self {
        let mut revision = Round::of(fix).revision(project);
        revision.spliced.sort_by_key(|(id, _)| *id != home);
        let mut preview = Self { rows: Vec::new(), regions: Vec::new() };
        for (id, splices) in revision.spliced.iter().filter(|(_, splices)| !splices.is_empty()) {
            if *id != home {
                preview.rows.push(Row::Heading(project.file(*id).name()));
            }
            let regions = preview.add_file(project.file(*id), splices, context);
            preview.regions.extend(regions.into_iter().filter(|_| *id == home));
        }
        for (id, to) in &revision.renamed {
            preview.rows.push(Row::Heading(format!("{} becomes {}", project.file(*id).name(), to.display())));
        }
        for (path, bytes) in &revision.created {
            preview.rows.push(Row::Heading(format!("{} (new)", path.display())));
            preview.add_hunk(b"", bytes, 1, 1);
        }
        preview
    }

    /// No change, but a place and its surroundings.
    pub fn of_site(file: &File, span: Span, context: usize) -> Self {
        let region = surroundings(&file.bytes, Span::at(span.start), context);
        let (code, line) = (region.of(&file.bytes), file.line(region.start));
        let mut preview = Self { rows: Vec::new(), regions: vec![region] };
        preview.add_hunk(code, code, line, line);
        preview
    }

    /// Whether an offset of the first file is in view.
    pub fn shows(&self, offset: usize) -> bool {
        self.regions.iter().any(|region| region.contains(offset))
    }

    /// The number of digits that its margin needs.
    pub fn margin(&self) -> usize {
        let numbers =
            self.rows.iter().filter_map(|row| if let Row::Line(number, _) = row { Some(*number) } else { None });
        numbers.max().unwrap_or(0).to_string().len()
    }

    /// Its first `limit` rows. A line that is longer than `width` goes on in the next.
    pub fn render(&self, margin: usize, limit: usize, width: usize) -> String {
        let mut shown = String::new();
        for row in self.rows.iter().take(limit) {
            shown += &match row {
                Row::Heading(name) => {
                    format!("{:margin$}{} {}\n", "", paint(style::MARGIN, ":::"), paint(style::STRONG, name))
                }
                Row::Gap => paint(style::MARGIN, "...") + "\n",
                Row::Line(number, line) => line.render(*number, margin, width),
            };
        }
        if self.rows.len() > limit {
            let rest = text::count(self.rows.len() - limit, "more line");
            shown += &format!("{} and {rest}\n", paint(style::MARGIN, "..."));
        }
        shown
    }

    fn add_file(&mut self, file: &File, splices: &[Splice], context: usize) -> Vec<Span> {
        let (mut rest, mut shift, mut regions) = (splices, 0, Vec::new());
        while let Some(first) = rest.first() {
            let mut region = surroundings(&file.bytes, first.span, context);
            let mut taken = 1;
            for next in rest[1..].iter().map(|splice| surroundings(&file.bytes, splice.span, context)) {
                if next.start > region.end {
                    break;
                }
                (region.end, taken) = (next.end.max(region.end), taken + 1);
            }
            let local = |splice: &Splice| Splice {
                span: Span::new(splice.span.start - region.start, splice.span.end - region.start),
                text: splice.text.clone(),
            };
            let old = region.of(&file.bytes);
            let new = spliced(old, &rest[..taken].iter().map(local).collect::<Vec<_>>());
            if rest.len() < splices.len() {
                self.rows.push(Row::Gap);
            }
            let line = file.line(region.start);
            shift += self.add_hunk(old, &new, line, line.saturating_add_signed(shift));
            rest = &rest[taken..];
            regions.push(region);
        }
        regions
    }

    /// Gives the number of lines that the hunk gains.
    fn add_hunk(&mut self, old: &[u8], new: &[u8], old_line: usize, new_line: usize) -> isize {
        let (old, new) = (lines(old), lines(new));
        for op in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
            let (removed, added) = (&old[op.old_range()], &new[op.new_range()]);
            let mut put = |sign: char, first: usize, lines: &[&[u8]], others: &[&[u8]]| {
                for (index, line) in lines.iter().enumerate() {
                    self.rows.push(Row::Line(first + index, DiffLine::new(sign, line, others, index)));
                }
            };
            if op.tag() == DiffTag::Equal {
                put('|', new_line + op.new_range().start, added, &[]);
            } else {
                put('-', old_line + op.old_range().start, removed, added);
                put('+', new_line + op.new_range().start, added, removed);
            }
        }
        new.len().cast_signed() - old.len().cast_signed()
    }
}

/// The lines that a span touches, and `context` more on each side.
fn surroundings(bytes: &[u8], span: Span, context: usize) -> Span {
    let near = Span::new(span.start.saturating_sub(REACH * (context + 1)), span.end + REACH * (context + 1));
    let window = &bytes[near.start..near.end.min(bytes.len())];
    let mut start = text::line_start(window, span.start - near.start);
    let mut end = text::next_line(window, span.end - near.start);
    for _ in 0..context {
        start = text::previous_line(window, start).map_or(start, |line| line.start);
        end = text::next_line(window, end);
    }
    Span::new(near.start + start, near.start + end)
}

fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    let table = Lines::new(bytes);
    let spans = (1..).map_while(|number| table.span(bytes, number)).filter(|span| !span.is_empty());
    spans.map(|span| &bytes[span.start..text::line_end(bytes, span.start)]).collect()
}
