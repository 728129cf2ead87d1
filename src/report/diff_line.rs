//! One line of a diff for people, with its changed words marked.

use anstyle::Style;
use console::measure_text_width;
use similar::{Algorithm, DiffTag};

use super::style::{self, paint};
use crate::text::{self, printable};

/// How many lines on either side of its own position are tried as a line's counterpart.
const NEIGHBOURS: usize = 4;
/// Longer lines are not compared word by word.
const MAX_MARKED_BYTES: usize = 1000;

pub struct DiffLine {
    /// `+`, `-`, or `|` for one that stays.
    sign: char,
    stretches: Vec<(Style, String)>,
}

impl DiffLine {
    /// `others` are the lines on the other side of the change, and `index` is this one's position on its own.
    pub fn new(sign: char, line: &[u8], others: &[&[u8]], index: usize) -> Self {
        let style = if sign == '|' { style::PLAIN } else { sign_style(sign) };
        let stretch = |style: Style, bytes: &[u8]| (style, printable(&text::lossy(bytes).replace('\t', "    ")));
        let near = others.iter().enumerate().skip(index.saturating_sub(NEIGHBOURS)).take(2 * NEIGHBOURS + 1);
        let counterpart = near.max_by_key(|(position, other)| (shared_ends(line, other), *position == index));
        let marked =
            counterpart.filter(|(_, other)| line.len().max(other.len()) <= MAX_MARKED_BYTES).and_then(|(_, other)| {
                let (own, theirs) = (words(line), words(other));
                let ops = similar::capture_diff_slices(Algorithm::Myers, &own, &theirs);
                let stretches = ops.iter().filter(|op| !op.old_range().is_empty()).map(|op| {
                    stretch(
                        if op.tag() == DiffTag::Equal { style } else { style.invert() },
                        &own[op.old_range()].concat(),
                    )
                });
                (similar::diff_ratio(&ops, own.len(), theirs.len()) >= 0.5).then(|| stretches.collect())
            });
        Self { sign, stretches: marked.unwrap_or_else(|| vec![stretch(style, line)]) }
    }

    pub fn render(&self, number: usize, margin: usize, width: usize) -> String {
        let sign = paint(sign_style(self.sign), &self.sign.to_string());
        let mut shown = format!("{} {sign} ", paint(style::MARGIN, &format!("{number:margin$}")));
        let whole: String = self.stretches.iter().map(|(_, text)| text.as_str()).collect();
        let mut breaks = breaks(&whole, width.saturating_sub(margin + 3)).into_iter().peekable();
        let mut done = 0;
        for (style, text) in &self.stretches {
            let end = done + text.len();
            while let Some(at) = breaks.next_if(|at| *at < end) {
                shown += &format!("{}\n{:margin$} {sign} ", paint(*style, &whole[done..at]), "");
                done = at;
            }
            shown += &paint(*style, &whole[done..end]);
            done = end;
        }
        shown + "\n"
    }
}

/// Where a line has to be broken to fit: after a space if there is one in its second half.
fn breaks(line: &str, width: usize) -> Vec<usize> {
    let (mut breaks, mut column, mut after_space) = (Vec::new(), 0, None);
    for (at, c) in line.char_indices().filter(|_| line.len() > width) {
        let own = measure_text_width(c.encode_utf8(&mut [0; 4]));
        if column + own > width && column > 0 {
            let (chosen, passed) = after_space.take().unwrap_or((at, column));
            breaks.push(chosen);
            column -= passed;
        }
        column += own;
        if c == ' ' && column > width / 2 {
            after_space = Some((at + 1, column));
        }
    }
    breaks
}

fn sign_style(sign: char) -> Style {
    match sign {
        '+' => style::ADDED,
        '-' => style::REMOVED,
        _ => style::MARGIN,
    }
}

fn shared_ends(a: &[u8], b: &[u8]) -> usize {
    let same = |(a, b): &(&u8, &u8)| a == b;
    a.iter().zip(b).take_while(same).count() + a.iter().rev().zip(b.iter().rev()).take_while(same).count()
}

fn words(line: &[u8]) -> Vec<&[u8]> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    line.chunk_by(|a, b| in_word(a) && in_word(b)).collect()
}
