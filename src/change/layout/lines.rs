//! Spells new lines, and the directives and blank lines around them.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::style::Margin;
use super::{Rank, Writer};
use crate::change::edit::{Condition, Frame, Line};
use crate::text;

/// Each line once, includes first and sorted.
pub fn sorted_once(mut lines: Vec<&Line>) -> Vec<&Line> {
    let mut seen = FxHashSet::default();
    lines.retain(|line| seen.insert(*line));
    lines.sort_by_key(|line| match line {
        Line::Include(operand) => (false, operand.trim_with(|c| matches!(c, '<' | '>' | '"'))),
        _ => (true, &b""[..]),
    });
    lines
}

impl Writer<'_> {
    pub(super) fn spell(&self, line: &Line, margin: &Margin, indent: &[u8]) -> Vec<u8> {
        match line {
            Line::Include(operand) => margin.directive([self.style.include_keyword(), operand].concat()),
            Line::Directive(rest) => margin.directive(rest),
            Line::Code(code) => [indent, &code.replace("\t", self.style.unit())].concat(),
            Line::Copied(text) => text.clone(),
        }
    }

    pub(super) fn framed(&mut self, at: usize, frame: &Frame, lines: Vec<&Line>) {
        let (style, outline) = (&self.style, &self.style.file.outline);
        let margin = match frame.condition {
            Condition::Otherwise => style.margin_at(text::skip_blanks(self.text, at)),
            _ => style.margin_among(at),
        };
        let (mut opening, mut closing, mut inner) = (Vec::new(), Vec::new(), margin.plus(style.step()));
        match &frame.condition {
            Condition::Same => inner = margin.clone(),
            Condition::Otherwise => opening.push(margin.directive("else")),
            Condition::New(guard, otherwise) => {
                opening.push(margin.directive(style.opening(guard)));
                if !otherwise.is_empty() {
                    closing.push(margin.directive("else"));
                }
                closing.extend(otherwise.iter().map(|line| self.spell(line, &inner, b"")));
                closing.push(margin.directive(style.closing(guard)));
            }
            Condition::Repeated(branches) => {
                inner = margin.clone();
                for &branch in branches {
                    for arm in outline.group(branch).into_iter().take_while(|&arm| arm <= branch) {
                        let opener = &outline.directives[outline.branches[arm].opener];
                        opening.push(inner.directive(&self.text[opener.keyword.start..opener.span.end]));
                    }
                    closing.insert(0, inner.directive("endif"));
                    inner = inner.plus(style.step());
                }
            }
        }
        let spelled = sorted_once(lines).into_iter().map(|line| self.spell(line, &inner, b""));
        let [before, after] = [frame.blank_before, frame.blank_after].map(|is_blank| is_blank.then(Vec::new));
        let all = before.into_iter().chain(opening).chain(spelled).chain(closing).chain(after);
        self.whole_lines(Rank::Lines, at, all.collect());
    }
}
