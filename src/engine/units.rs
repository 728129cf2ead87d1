//! The pieces of a file that are parsed on their own.

use crate::facts::{Facts, FileId, Source};
use crate::scan::{Code, Decl, DeclKind, DirectiveKind};
use crate::syntax::{self, Choice, Slice, View};
use crate::text::Span;

/// What is parsed as one text.
#[derive(Clone, Copy)]
pub enum Unit<'f> {
    Declaration(&'f Decl),
    Fragment(&'f Source),
    Include(usize),
}

impl<'f> Unit<'f> {
    /// Those whose text is `wanted`.
    pub fn all(facts: &'f Facts<'f>, file: FileId, wanted: impl Fn(Span) -> bool) -> Vec<Self> {
        let code: &Code = &facts.source(file).code;
        let mut units = Vec::new();
        let mut done = 0;
        for decl in &code.decls {
            let at_top = code.parent(decl).is_none_or(|parent| parent.kind == DeclKind::Namespace);
            if at_top && decl.kind != DeclKind::Namespace && decl.first >= done {
                done = decl.end;
                let qualifiers =
                    code.masked_before(decl.first..decl.first + 1).first().map(|masked| masked.span().start);
                let span = code.span_of(decl.tokens());
                units.extend(
                    wanted(Span::new(qualifiers.unwrap_or(span.start), span.end)).then_some(Unit::Declaration(decl)),
                );
            }
        }
        let attributes = code
            .masked
            .iter()
            .enumerate()
            .filter(|(_, masked)| wanted(Span::new(masked.name().end, masked.span().end)));
        units.extend(attributes.filter_map(|(index, _)| facts.attribute_arguments(file, index)).map(Unit::Fragment));
        for (index, directive) in facts.file(file).outline.live().filter(|(_, directive)| wanted(directive.span)) {
            match directive.kind {
                DirectiveKind::Include => units.push(Unit::Include(index)),
                _ => units.extend(
                    facts.macro_body(file, index).filter(|body| !body.code.all().is_empty()).map(Unit::Fragment),
                ),
            }
        }
        units
    }

    pub fn source(self, facts: &'f Facts<'f>, file: FileId) -> &'f Source {
        if let Unit::Fragment(source) = self { source } else { facts.source(file) }
    }

    pub fn span(self, facts: &'f Facts<'f>, file: FileId) -> Span {
        let code = &self.source(facts, file).code;
        match self {
            Unit::Declaration(decl) => code.span_of(decl.tokens()),
            Unit::Fragment(_) => code.span_of(code.all()),
            Unit::Include(index) => facts.file(file).outline.directives[index].span,
        }
    }

    pub fn slice(self, facts: &'f Facts<'f>, file: FileId, choice: Choice, view: View) -> Slice {
        let code = &self.source(facts, file).code;
        match self {
            Unit::Declaration(decl) => Slice::of_declaration(code, decl, choice, view),
            Unit::Fragment(_) => Slice::of_fragment(code, view),
            Unit::Include(index) => Slice::of_include(code, &facts.file(file).outline.directives[index]),
        }
    }
}

/// The trees that queries see of a part of a file, in order.
pub fn trees<'f>(facts: &'f Facts<'f>, file: FileId, focus: Span) -> Vec<String> {
    let mut units = Unit::all(facts, file, |span| span.overlaps(focus));
    units.sort_by_key(|unit| unit.span(facts, file));
    let show = |unit: Unit<'f>| {
        let slice = unit.slice(facts, file, Choice::All, View { masked: true, arm: None });
        let (start, file) = (unit.span(facts, file).start, facts.file(file));
        syntax::dump(&slice, &file.bytes, file.lines(), focus)
            .unwrap_or_else(|cause| format!("; line {}: {cause}\n", file.line(start)))
    };
    units.into_iter().map(show).filter(|tree| !tree.is_empty()).collect()
}
