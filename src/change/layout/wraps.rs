//! Puts spans under guards: neighbours share one, comments go with their code, and a shared line is split.

use bstr::ByteSlice;

use super::lines::sorted_once;
use super::style::Margin;
use super::{Rank, Writer};
use crate::change::edit::{Guard, Line};
use crate::parse::{skip_trivia, words};
use crate::text::{self, Span};

/// How far up the head of a constructor is sought.
const MAX_HEAD_LINES: usize = 32;

pub struct Wrap<'a> {
    pub span: Span,
    pub guard: &'a Guard,
    pub otherwise: Vec<&'a Line>,
    /// Where the first item starts, if it wraps items of a list.
    pub item: Option<usize>,
}

impl<'a> Wrap<'a> {
    pub fn new(span: Span, guard: &'a Guard, otherwise: &'a [Line]) -> Self {
        Self { span, guard, otherwise: otherwise.iter().collect(), item: None }
    }
}

/// Where the code starts, if an earlier guard stands at `at`. A directive does not show how far the code is indented.
fn past_directives(source: &[u8], mut at: usize) -> usize {
    while source.get(at) == Some(&b'#') {
        at = text::skip_blanks(source, text::next_line(source, at));
    }
    at
}

impl Writer<'_> {
    pub(super) fn wraps(&mut self, mut wraps: Vec<Wrap>) {
        wraps.sort_by_key(|wrap| (wrap.span.start, std::cmp::Reverse(wrap.span.end)));
        let mut merged: Vec<Wrap> = Vec::new();
        for wrap in wraps {
            match merged.last_mut() {
                Some(last) if last.span == wrap.span => last.otherwise.extend(wrap.otherwise),
                // An include that has joined its neighbour still takes the lines of each fix that wraps it.
                Some(last)
                    if last.span.end == wrap.span.end
                        && self.text[wrap.span.start] == b'#'
                        && self.text[last.span.start] == b'#' =>
                {
                    last.otherwise.extend(wrap.otherwise)
                }
                Some(last) if last.span.covers(wrap.span) => {}
                Some(last) if last.guard == wrap.guard && self.are_neighbours(last, &wrap) => {
                    last.span.end = wrap.span.end;
                    last.otherwise.extend(wrap.otherwise);
                }
                _ => merged.push(wrap),
            }
        }
        let mut merged = merged.into_iter().peekable();
        while let Some(wrap) = merged.next() {
            self.wrap(wrap, merged.peek().map(|next| next.span.start));
        }
    }

    fn are_neighbours(&self, first: &Wrap, second: &Wrap) -> bool {
        let is_directive = |wrap: &Wrap| self.text[wrap.span.start] == b'#';
        let between = Span::new(first.span.end, second.span.start);
        let are_alike = is_directive(first) == is_directive(second) && first.item.is_none() && second.item.is_none();
        // What stands in for a branch without braces must not seem to stand in for the statement after it.
        let margin = |wrap: &Wrap| {
            text::starts_line(self.text, wrap.span.start).then(|| text::indentation(self.text, wrap.span.start))
        };
        let is_level = margin(first).is_some() && margin(first) == margin(second);
        let is_open = first.otherwise.is_empty() || is_directive(first) || is_level;
        first.span.overlaps(second.span) || are_alike && is_open && words(self.text, between).is_empty()
    }

    fn wrap(&mut self, wrap: Wrap, next_wrap: Option<usize>) {
        let source = self.text;
        let Span { start, end } = wrap.span;
        let line_break = text::line_break_near(source, start);
        let margin = self.style.margin_at(start);
        let is_include = source[start] == b'#' && !source[start..end].contains_str("endif");
        let step = if is_include { self.style.step().clone() } else { Margin::default() };
        let first_item = wrap.item.unwrap_or(start);
        // A comma that moves down before a member initialiser stands under the colon.
        let follows_colon =
            source[text::skip_blanks(source, text::line_start(source, start))] == b':' && source[start] == b',';
        let is_under_colon = follows_colon && text::starts_line(source, first_item);
        let base = text::indentation(source, if is_under_colon { start } else { past_directives(source, first_item) });
        // What follows other code on its line moves to a line of its own, one level in if it is inside that code.
        let is_inside = wrap.item.is_some() && !self.starts_item_line(start, first_item)
            || !is_under_colon && self.is_inside_its_line(start);
        let indent =
            if is_include { &[][..] } else { &[base, if is_inside { self.style.unit() } else { b"" }].concat() };

        let opening = margin.directive(self.style.opening(wrap.guard));
        if text::starts_line(source, start) {
            let first = if is_include { start } else { self.style.file.comments_above(start) };
            let at = text::line_start(source, first);
            self.whole_lines(Rank::Opening, at, vec![opening]);
        } else {
            let blanks = Span::new(text::skip_blanks_back(source, start), start);
            self.put(Rank::Opening, blanks, [line_break, &opening, line_break, indent].concat());
        }
        let gap = Span::new(start + 1, first_item);
        if first_item > start && gap.of(source).trim().is_empty() && gap.of(source) != b" " {
            self.put(Rank::Text, gap, b" ".to_vec());
        }
        if is_include {
            self.indent_directives(wrap.span, &step);
        }

        let mut closing = Vec::new();
        if !wrap.otherwise.is_empty() {
            closing.push(margin.directive("else"));
            let lines = if is_include { sorted_once(wrap.otherwise) } else { wrap.otherwise };
            closing.extend(lines.into_iter().map(|line| self.spell(line, &margin.plus(&step), indent)));
        }
        closing.push(margin.directive(self.style.closing(wrap.guard)));
        let rest = skip_trivia(source, end);
        if rest == text::line_end(source, rest) {
            return self.whole_lines(Rank::Closing, text::next_line(source, rest), closing);
        }
        let next = text::skip_blanks(source, end);
        let continued = match source[next] {
            b'}' if wrap.item.is_none() => base,
            b'{' => self.indentation_of_head(start),
            _ => indent,
        };
        let mut lines = [line_break, &closing.join(line_break)].concat();
        // The next guard brings its own line break.
        if next_wrap != Some(next) {
            lines.extend([line_break, continued].concat());
        }
        self.put(Rank::Closing, Span::new(end, next), lines);
    }

    /// Whether the item has its line to itself at the start, but for a comma or colon.
    fn starts_item_line(&self, start: usize, item: usize) -> bool {
        text::starts_line(self.text, start) || text::starts_line(self.text, item)
    }

    /// Whether code before it on its line leaves a brace open, or is the head of the statement that it belongs to.
    fn is_inside_its_line(&self, start: usize) -> bool {
        let before = words(self.text, Span::new(text::line_start(self.text, start), start));
        let open = before.iter().map(|word| i32::from(word.kind.opens()) - i32::from(word.kind.closes())).sum::<i32>();
        open > 0 || before.last().is_some_and(|last| !matches!(&*last.text, b";" | b"}"))
    }

    /// The indentation of the nearest line, from this one up, that starts with neither an initialiser nor its punctuation.
    fn indentation_of_head(&self, offset: usize) -> &[u8] {
        let own = Span::new(text::line_start(self.text, offset), offset);
        let lines =
            std::iter::successors(Some(own), |line| text::previous_line(self.text, line.start)).take(MAX_HEAD_LINES);
        let least = lines.take_while(|line| {
            line.end == offset || !matches!(line.of(self.text).trim_end(), [] | [.., b';' | b'{' | b'}'])
        });
        let indents = least
            .filter(|line| !line.of(self.text).starts_with(b"#"))
            .map(|line| text::indentation(self.text, line.start));
        indents.min_by_key(|indent| indent.len()).unwrap_or_default()
    }

    fn indent_directives(&mut self, span: Span, step: &Margin) {
        let [before, after] = step.parts();
        let mut at = span.start;
        while at < span.end {
            if self.text[at] == b'#' {
                for (offset, blanks) in
                    [(at, before), (at + 1, after)].into_iter().filter(|(_, blanks)| !blanks.is_empty())
                {
                    self.put(Rank::Text, Span::at(offset), blanks.to_vec());
                }
            }
            at = text::skip_blanks(self.text, text::next_line(self.text, at));
        }
    }
}
