//! Runs one codemod's query on one file: its trigger picks the declarations, and only those are parsed.

use rustc_hash::FxHashSet;

use super::units::Unit;
use crate::codemod::{Codemod, Filter};
use crate::error::{Error, Result};
use crate::facts::{FileId, Site, SiteKind, Source};
use crate::scan::{Body, Code, Decl, DeclKind, Shapes, StatementKind, Tok, Toks};
use crate::syntax::{Choice, Match, OverBudget, Query, Slice, View};
use crate::text::Span;
use crate::vocabulary::Context;

/// How many arms of an `#if` group get a parse of their own, where all of them together do not parse.
const MAX_ARMS: usize = 8;
/// How many arguments of one statement that does not parse get a parse of their own.
const MAX_RETRIES: usize = 64;

pub struct Found<'c, 'f> {
    pub pattern: usize,
    pub site: Site<'f>,
    pub captures: Vec<(&'c str, Site<'f>)>,
}

#[derive(Default)]
pub struct Matches<'c, 'f> {
    pub found: Vec<Found<'c, 'f>>,
    /// Places that could not be searched, with the cause.
    pub unsearched: Vec<(Span, String)>,
}

pub fn search<'c, 'f>(
    context: &Context<'_, 'f>,
    codemod: &'c Codemod,
    file: FileId,
    use_trigger: bool,
) -> Result<Matches<'c, 'f>> {
    let bytes = &context.file(file).bytes;
    let filter = if use_trigger { &codemod.filter } else { &Filter::Anything };
    let mut spots: Vec<Span> = match filter {
        Filter::Named(trigger) => (trigger.sites)(context, file).iter().map(|site| site.span).collect(),
        Filter::Regex(regex) => {
            regex.find_iter(bytes).map(|hit| Span::new(hit.start(), hit.end().max(hit.start() + 1))).collect()
        }
        Filter::Tokens(tokens) => tokens.find(bytes),
        Filter::Anything => vec![Span::new(0, bytes.len())],
    };
    if spots.is_empty() {
        return Ok(Matches::default());
    }
    spots.sort();
    let query = &codemod.query().map_err(Error::new)?.query;
    let mut search =
        Search { context, query, file, filter, spots, matches: Matches::default(), seen: FxHashSet::default() };
    for unit in Unit::all(context, file, |span| !search.spots_in(span).is_empty()) {
        match (filter, unit) {
            (Filter::Tokens(tokens), Unit::Declaration(decl)) if tokens.within_statement => {
                search.run_on_statements(decl)
            }
            _ => search.run(unit),
        }
    }
    if let Filter::Tokens(_) = filter {
        search.run_on_masked();
    }
    Ok(search.matches)
}

struct Search<'a, 'c, 'f> {
    context: &'a Context<'a, 'f>,
    query: &'c Query,
    file: FileId,
    filter: &'a Filter,
    /// Where the trigger fired, in order.
    spots: Vec<Span>,
    matches: Matches<'c, 'f>,
    seen: FxHashSet<(usize, Vec<Span>)>,
}

impl<'f> Search<'_, '_, 'f> {
    fn spots_in(&self, span: Span) -> &[Span] {
        let rest = &self.spots[self.spots.partition_point(|spot| spot.end <= span.start)..];
        &rest[..rest.partition_point(|spot| spot.start < span.end)]
    }

    /// Whether a match must hold one of the spots itself.
    fn is_sharp(&self) -> bool {
        matches!(self.filter, Filter::Named(_))
    }

    fn run(&mut self, unit: Unit<'f>) {
        let (facts, file) = (**self.context.analysis, self.file);
        let (source, span) = (unit.source(facts, file), unit.span(facts, file));
        let wanted: Vec<Tok> = self.spots_in(span).iter().map(|spot| source.code.token_from(spot.start)).collect();
        let choice = if self.is_sharp() { Choice::Holding(&wanted) } else { Choice::All };
        let kind = if let Unit::Include(index) = unit { SiteKind::Directive(index) } else { SiteKind::Tokens };
        self.run_on(source, span, kind, &|view| unit.slice(facts, file, choice, view));
    }

    /// Parses only the statements with a spot, which is faster, and proof against errors in the others.
    fn run_on_statements(&mut self, top: &'f Decl) {
        let source = self.context.source(self.file);
        let code: &Code = &source.code;
        let spots = self.spots_in(code.span_of(top.tokens()));
        let tokens = spots.iter().map(|spot| code.tokens_in(*spot)).filter(|tokens| !tokens.is_empty());
        let (mut statements, mut others): (Vec<Toks>, Vec<Tok>) = (Vec::new(), Vec::new());
        let mut latest: Option<(u32, Body)> = None;
        for at in tokens.map(|tokens| tokens.start) {
            let function =
                code.decl_at(at).filter(|decl| decl.kind == DeclKind::Function && 0 < decl.body && decl.body < at);
            let statement = function.and_then(|function| {
                latest.take_if(|(index, _)| *index != function.index);
                let (_, body) = latest.get_or_insert_with(|| (function.index, Body::read(code, function)));
                let is_whole = |kind| !matches!(kind, StatementKind::Closure | StatementKind::Label);
                body.around(at).next().filter(|(_, it)| is_whole(it.kind)).map(|(_, it)| it.tokens.clone())
            });
            match statement {
                Some(tokens) => statements.push(tokens),
                None => others.push(at),
            }
        }
        statements.sort_by_key(|tokens| (tokens.start, tokens.end));
        statements.dedup();
        for tokens in statements {
            let earlier = self.matches.unsearched.len();
            self.run_on_tokens(tokens.clone());
            self.retry_arguments(tokens.start, earlier);
        }
        let extent = |at: Tok| code.decl_at(at).unwrap_or(top).tokens();
        for wanted in others.chunk_by(|&a, &b| extent(a) == extent(b)) {
            let slice = |view: View| Slice::of_declaration(code, top, Choice::Holding(wanted), view);
            self.run_on(source, code.span_of(extent(wanted[0])), SiteKind::Tokens, &slice);
        }
    }

    fn run_on_tokens(&mut self, tokens: Toks) {
        let source = self.context.source(self.file);
        let slice = |view: View| Slice::of_statements(&source.code, tokens.clone(), view);
        self.run_on(source, source.code.span_of(tokens.clone()), SiteKind::Tokens, &slice);
    }

    /// In `CHECK(f(), return false);` the statement does not parse, but the argument with the spot does.
    fn retry_arguments(&mut self, statement: Tok, earlier: usize) {
        let code: &Code = &self.context.source(self.file).code;
        for (index, (spot, cause)) in self.matches.unsearched.split_off(earlier).into_iter().enumerate() {
            let (at, found) = (code.token_from(spot.start), self.matches.found.len());
            let open = (index < MAX_RETRIES).then(|| code.enclosing(at, statement)).flatten();
            if let Some(argument) = open.and_then(|open| code.items(code.inside(open)).find(|item| item.contains(&at)))
            {
                let kept = self.matches.unsearched.len();
                self.run_on_tokens(argument);
                self.matches.unsearched.truncate(kept);
            }
            if !self.matches.found[found..].iter().any(|found| found.site.span.overlaps(spot)) {
                self.matches.unsearched.push((spot, cause));
            }
        }
    }

    /// A pattern may name a macro that the project defines as nothing, which the parser is otherwise spared.
    fn run_on_masked(&mut self) {
        let source = self.context.source(self.file);
        for (index, masked) in source.code.masked.iter().enumerate() {
            if self.spots_in(masked.name()).is_empty() {
                continue;
            }
            let code = Code::of_fragment(&source.code.bytes, masked.span(), &Shapes::default(), self.file.index());
            let searched = self.query.search(&Slice::of_fragment(&code, View::default()), &code.bytes);
            for mut found in searched.into_iter().flat_map(|(found, _)| found) {
                found.captures.iter_mut().for_each(|capture| capture.node.tokens = masked.before..masked.before);
                self.keep(found, source, SiteKind::Masked(index));
            }
        }
    }

    fn run_on(&mut self, source: &'f Source, span: Span, kind: SiteKind, slice: &dyn Fn(View) -> Slice) {
        let (found, broken) = match self.parse(span, slice) {
            Ok(searched) => searched,
            Err(cause) => {
                let spot = self.spots_in(span).first().filter(|_| self.is_sharp()).copied();
                return self.matches.unsearched.push((spot.unwrap_or(span), cause.to_string()));
            }
        };
        let mut matched: Vec<Span> = found.into_iter().filter_map(|found| self.keep(found, source, kind)).collect();
        if broken && matches!(self.filter, Filter::Regex(_) | Filter::Tokens(_)) {
            matched.sort();
            let mut matched = matched.into_iter().peekable();
            let missed = self.spots_in(span).iter().filter(|spot| {
                while matched.next_if(|site| site.end <= spot.start).is_some() {}
                !source.code.tokens_in(**spot).is_empty() && matched.peek().is_none_or(|site| !site.overlaps(**spot))
            });
            let missed: Vec<_> = missed.map(|spot| (*spot, "the code around it does not parse".to_owned())).collect();
            self.matches.unsearched.extend(missed);
        }
    }

    /// The matches, and whether a parse error may have hidden more.
    fn parse(&self, span: Span, slice: &dyn Fn(View) -> Slice) -> std::result::Result<(Vec<Match>, bool), OverBudget> {
        let file = self.context.file(self.file);
        let outline = &file.outline;
        let view = View { masked: self.query.wants_masked, arm: None };
        let (mut found, mut broken) = self.query.search(&slice(view), &file.bytes)?;
        let inside = &outline.directives[outline.count_until(span.start)..outline.count_until(span.end)];
        let arms = inside.iter().filter(|directive| directive.kind.continues_group()).count();
        if broken && arms > 0 && !self.is_sharp() {
            broken = false;
            for arm in 0..=arms.min(MAX_ARMS) {
                let view = View { arm: Some((outline, arm)), ..view };
                let (more, still_broken) = self.query.search(&slice(view), &file.bytes)?;
                found.extend(more);
                broken |= still_broken;
            }
        }
        Ok((found, broken))
    }

    /// Gives the span of the match.
    fn keep(&mut self, found: Match, source: &'f Source, kind: SiteKind) -> Option<Span> {
        let mut captures: Vec<(&str, Site)> = Vec::new();
        for capture in found.captures {
            let name = self.query.capture_name(capture.index);
            let kind = capture.node.masked.map_or(kind, SiteKind::Masked);
            // A repeated capture stands for everything from its first node to its last.
            match captures.iter_mut().find(|(earlier, _)| *earlier == name) {
                Some((_, site)) => (site.span.end, site.tokens.end) = (capture.node.span.end, capture.node.tokens.end),
                None => {
                    captures.push((name, Site { source, kind, tokens: capture.node.tokens, span: capture.node.span }))
                }
            }
        }
        let site = captures.iter().find(|(name, _)| *name == "match")?.1.clone();
        let span = site.span;
        let is_wanted = !self.is_sharp() || !self.spots_in(span).is_empty();
        if is_wanted && self.seen.insert((found.pattern, captures.iter().map(|(_, site)| site.span).collect())) {
            self.matches.found.push(Found { pattern: found.pattern, site, captures });
        }
        Some(span)
    }
}
