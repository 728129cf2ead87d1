//! The pieces of a file that are parsed on their own. Each is parsed once, however many clauses search it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::words::texts_of;
use crate::parse::{Decl, DeclKind, DirectiveKind, Tok, Toks};
use crate::project::{Facts, FileId, Source, SourceId};
use crate::rule::vocabulary::Context;
use crate::syntax::{self, Choice, OverBudget, Parsed, Slice, View};
use crate::text::Span;

/// A tree takes some twenty times the space of its text.
const MAX_KEPT_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub(super) struct Excerpt<'f> {
    pub source: &'f Source,
    pub part: Portion,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Portion {
    /// The declaration at namespace scope with this number. Of a class, perhaps only the members that hold some tokens.
    Declaration {
        index: u32,
        holding: Option<Vec<Tok>>,
    },
    Statements(Toks),
    /// The `#include` with this number.
    Include(usize),
}

/// Whether masked words are shown, and which arm of each `#if` group if not all.
pub(super) type Showing = (bool, Option<usize>);

type Tree = Result<Rc<Parsed>, OverBudget>;

#[derive(Default)]
struct KeptTrees {
    trees: RefCell<FxHashMap<(SourceId, Portion, Showing), Tree>>,
    bytes: Cell<usize>,
}

impl<'f> Excerpt<'f> {
    /// Those whose text is `wanted`, or the head of a namespace around them.
    pub fn all(facts: &'f Facts<'f>, file: FileId, wanted: impl Fn(Span) -> bool) -> Vec<Self> {
        let source = facts.source(file);
        let code = &source.code;
        let mut excerpts = Vec::new();
        let mut done = 0;
        for decl in &code.decls {
            let is_at_top = code.parent(decl).is_none_or(|parent| parent.kind == DeclKind::Namespace);
            let is_container = decl.kind == DeclKind::Namespace && code.members(Some(decl)).next().is_some();
            if !is_at_top || is_container || decl.first < done {
                continue;
            }
            done = decl.end;
            let span = code.span_of(decl.tokens());
            let start =
                code.masked_before(decl.first..decl.first + 1).first().map_or(span.start, |masked| masked.span().start);
            let mut namespaces = std::iter::successors(code.parent(decl), |inner| code.parent(inner));
            if wanted(Span::new(start, span.end))
                || namespaces.any(|outer| wanted(code.span_of(outer.first..outer.body)))
            {
                excerpts.push(Self::of_declaration(source, decl, None));
            }
        }
        let fragments = texts_of(facts, file).skip(1).map(Self::whole);
        excerpts.extend(
            fragments.filter(|fragment| !fragment.source.code.all().is_empty() && wanted(fragment.span(facts))),
        );
        let includes = facts
            .file(file)
            .outline
            .live()
            .filter(|(_, line)| line.kind == DirectiveKind::Include && wanted(line.span));
        excerpts.extend(includes.map(|(index, _)| Self { source, part: Portion::Include(index) }));
        excerpts
    }

    /// The whole of each namespace whose text is `wanted`.
    pub fn namespaces(facts: &'f Facts<'f>, file: FileId, wanted: impl Fn(Span) -> bool) -> Vec<Self> {
        let source = facts.source(file);
        let outermost = source.code.members(None).filter(|decl| decl.kind == DeclKind::Namespace);
        let outermost = outermost.filter(|decl| wanted(source.code.span_of(decl.tokens())));
        outermost.map(|decl| Self::of_declaration(source, decl, None)).collect()
    }

    pub fn of_declaration(source: &'f Source, decl: &Decl, holding: Option<Vec<Tok>>) -> Self {
        Self { source, part: Portion::Declaration { index: decl.index, holding } }
    }

    /// The body of a macro or the arguments of an attribute. A block accepts the most kinds of text.
    pub fn whole(source: &'f Source) -> Self {
        Self { source, part: Portion::Statements(source.code.all()) }
    }

    pub fn span(&self, facts: &Facts) -> Span {
        let code = &self.source.code;
        match &self.part {
            Portion::Declaration { index, .. } => code.span_of(code.decls[*index as usize].tokens()),
            Portion::Statements(tokens) => code.span_of(tokens.clone()),
            Portion::Include(index) => facts.file(self.source.file).outline.directives[*index].span,
        }
    }

    fn slice(&self, facts: &Facts, (masked, arm): Showing) -> Slice {
        let (code, outline) = (&self.source.code, &facts.file(self.source.file).outline);
        let view = View { masked, arm: arm.map(|arm| (outline, arm)) };
        match &self.part {
            Portion::Declaration { index, holding } => Slice::of_declaration(
                code,
                &code.decls[*index as usize],
                holding.as_deref().map_or(Choice::All, Choice::Holding),
                view,
            ),
            Portion::Statements(tokens) => Slice::of_statements(code, tokens.clone(), view),
            Portion::Include(index) => Slice::of_include(code, &outline.directives[*index]),
        }
    }

    pub fn parse(&self, context: &Context, showing: Showing) -> Result<Rc<Parsed>, OverBudget> {
        let kept = context.sema.caches::<KeptTrees>();
        let mut trees = kept.trees.borrow_mut();
        if kept.bytes.get() > MAX_KEPT_BYTES {
            trees.clear();
            kept.bytes.set(0);
        }
        let parse = || {
            kept.bytes.update(|bytes| bytes + self.span(context.facts).range().len());
            Parsed::new(self.slice(context.facts, showing)).map(Rc::new)
        };
        trees.entry((self.source.id, self.part.clone(), showing)).or_insert_with(parse).clone()
    }
}

/// The trees that queries see of a part of a file, in order.
pub fn trees<'f>(facts: &'f Facts<'f>, id: FileId, focus: Span) -> Vec<String> {
    let file = facts.file(id);
    let mut excerpts = Excerpt::all(facts, id, |span| span.overlaps(focus));
    excerpts.sort_by_key(|excerpt| excerpt.span(facts));
    let show = |excerpt: &Excerpt| {
        syntax::dump(&excerpt.slice(facts, (true, None)), &file.bytes, file.lines(), focus)
            .unwrap_or_else(|cause| format!("; line {}: {cause}\n", file.line(excerpt.span(facts).start)))
    };
    excerpts.iter().map(show).filter(|tree| !tree.is_empty()).collect()
}
