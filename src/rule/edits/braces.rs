//! Braces around statements that take the place of one, where a branch or a loop has none.

use std::sync::Arc;

use bstr::ByteSlice;

use super::splice::put;
use crate::change::{Fix, indentation_unit};
use crate::parse::{Body, Code, Kind, StatementKind, Tok, precedence, skip_trivia};
use crate::project::{Origin, Site};
use crate::rule::vocabulary::Context;
use crate::text::{self, Span};

pub struct Braces<'a, 'f> {
    site: &'a Site<'f>,
    opening: (Span, Vec<u8>),
    closing: (Span, Vec<u8>),
    /// What each later line of the new code is indented by.
    deeper: Vec<u8>,
}

/// What new code is, as statements.
struct Shape {
    statements: usize,
    /// It ends in an `if` without an `else`.
    takes_else: bool,
}

impl Shape {
    fn of(new: &[u8], lacks_semicolon: bool) -> Self {
        let code = precedence::scan(&[new, if lacks_semicolon { b"\n;" } else { b"" }].concat());
        let body = Body::read_all(&code);
        let mut ending: Vec<_> = body.around(code.all().end - 1).collect();
        ending.reverse();
        let mut unbraced = ending.into_iter().take_while(|(_, statement)| !statement.is_sequence());
        let takes_else = unbraced.any(|(index, statement)| {
            code.kind(statement.tokens.start) == Kind::If
                && body.children(index).all(|branch| code.kind(branch.tokens.start - 1) != Kind::Else)
        });
        let outermost = body.statements.iter().filter(|it| it.parent.is_none() && it.kind != StatementKind::Label);
        Self { statements: outermost.count(), takes_else }
    }
}

/// The end of the statement that a site is, with the semicolon that it may have left out.
fn statement_end(site: &Site) -> Option<Tok> {
    let (code, end) = (site.code(), site.tokens.end);
    match code.kind(end - 1) {
        Kind::Semi => Some(end),
        _ if code.kind(end) == Kind::Semi => Some(end + 1),
        kind => (kind == Kind::RBrace).then_some(end),
    }
}

/// The first token of the `if (...)`, `else` or loop head that ends before `start`.
fn head_before(code: &Code, start: Tok) -> Option<Tok> {
    match code.kind(start - 1) {
        Kind::Else | Kind::Do => Some(start - 1),
        // A label.
        Kind::Colon if start > 2 && code.kind(start - 2) == Kind::Ident && code.kind(start - 3) != Kind::Colon => {
            head_before(code, start - 2)
        }
        Kind::RParen => {
            let open = code.partner(start - 1)?;
            (code.is_statement_head(open) || code.kind(open - 1) == Kind::Ident).then_some(open - 1)
        }
        _ => None,
    }
}

impl<'a, 'f> Braces<'a, 'f> {
    pub fn needed_by(context: &Context<'_, 'f>, site: &'a Site<'f>, new: &[u8]) -> Option<Self> {
        let (code, bytes) = (site.code(), &site.code().bytes[..]);
        let end = statement_end(site)?;
        // A label needs a statement after it.
        let is_last_after_label = code.kind(site.tokens.start - 1) == Kind::Colon && code.kind(end) == Kind::RBrace;
        let emptied_label = (is_last_after_label
            && new.trim().is_empty()
            && end == site.tokens.end
            && context.sema.is_in_body(site.first()))
        .then_some(site.tokens.start - 1);
        let head = head_before(code, site.tokens.start).or(emptied_label)?;
        let shape = Shape::of(new, end > site.tokens.end);
        let is_one = shape.statements == 1 && !(shape.takes_else && code.kind(end) == Kind::Else);
        if is_one || code.kind(site.tokens.start) == Kind::LBrace && shape.statements == 0 {
            return None;
        }
        let margin = text::indentation(bytes, code.span(head).start);
        let (gap, after) = (Span::new(code.span(site.tokens.start - 1).end, site.span.start), code.span(end - 1).end);
        let rest = skip_trivia(bytes, after);
        let is_on_own_lines = text::starts_line(bytes, site.span.start) && rest == text::line_end(bytes, rest);
        let braces = |opening, closing, deeper| Some(Self { site, opening, closing, deeper });
        if shape.statements == 0 {
            braces((Span::at(site.span.start), b"{}".to_vec()), (Span::at(after), Vec::new()), Vec::new())
        } else if is_on_own_lines && gap.of(bytes).trim().is_empty() {
            braces((Span::at(gap.start), b" {".to_vec()), (Span::at(rest), [b"\n", margin, b"}"].concat()), Vec::new())
        } else if new.contains(&b'\n') {
            let unit = indentation_unit(context.facts.file(site.file()));
            braces(
                (Span::at(site.span.start), [b"{\n", margin, &unit].concat()),
                (Span::at(after), [b"\n", margin, b"}"].concat()),
                unit,
            )
        } else {
            braces((Span::at(site.span.start), b"{ ".to_vec()), (Span::at(after), b" }".to_vec()), Vec::new())
        }
    }

    pub fn content(&self, new: &[u8]) -> Vec<u8> {
        new.replace("\n", [b"\n", &self.deeper[..]].concat())
    }

    pub fn around(&self, inner: Fix) -> Fix {
        if self.closing.1.is_empty() {
            return put(self.site, self.site.span, &self.opening.1);
        }
        let [opening, closing] = [&self.opening, &self.closing].map(|(span, text)| put(self.site, *span, text));
        let edits = [opening.edits, inner.edits, closing.edits].into_iter().flat_map(Arc::unwrap_or_clone);
        Fix::new(edits.collect())
    }
}

/// Says so if the whole body of a macro was one statement and no longer is. Any of its uses may lack braces.
pub fn escape_from_macro(site: &Site, new: &[u8]) -> Option<String> {
    let code = site.code();
    let is_whole = matches!(site.source.origin, Origin::MacroBody(_))
        && site.tokens.start == 1
        && site.tokens.end + 1 >= code.all().end;
    let is_loose = |text: &[u8]| {
        let shape = Shape::of(text, !text.trim_end().ends_with(b";") && !text.trim_end().ends_with(b"}"));
        shape.statements > 1 || shape.takes_else
    };
    (is_whole && is_loose(new) && !is_loose(site.text()))
        .then(|| "the macro would no longer be one statement, as its uses in an `if` without braces need".to_owned())
}
