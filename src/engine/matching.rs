//! Runs one codemod's query on one file: its trigger picks the declarations, and only those are parsed.

use rustc_hash::FxHashSet;

use crate::codemod::{Codemod, CompiledQuery, Filter};
use crate::error::{Error, Result};
use crate::facts::{FileId, Site, SiteKind, Source};
use crate::scan::{Code, Decl, DeclKind, DirectiveKind, Tok};
use crate::syntax::{Choice, Match, OverBudget, Slice, View};
use crate::text::Span;
use crate::vocabulary::Context;

/// How many arms of an `#if` group get a parse of their own, where all of them together do not parse.
const MAX_ARMS: usize = 8;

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

/// What is parsed as one text.
enum Unit<'f> {
    Declaration(&'f Decl),
    Fragment(&'f Source),
    Include(usize),
}

pub fn search<'c, 'f>(
    context: &Context<'_, 'f>,
    codemod: &'c Codemod,
    file: FileId,
    use_trigger: bool,
) -> Result<Matches<'c, 'f>> {
    let bytes = &context.file(file).bytes;
    let (spots, sharp): (Vec<Span>, bool) = match &codemod.filter {
        Filter::Named(trigger) if use_trigger => {
            ((trigger.sites)(context, file).iter().map(|site| site.span).collect(), true)
        }
        Filter::Regex(regex) if use_trigger => {
            (regex.find_iter(bytes).map(|hit| Span::new(hit.start(), hit.end())).collect(), false)
        }
        _ => (vec![Span::new(0, bytes.len())], false),
    };
    let mut search = Search { context, file, spots, sharp, matches: Matches::default(), seen: FxHashSet::default() };
    search.spots.sort();
    if !search.spots.is_empty() {
        for unit in search.units() {
            search.run(codemod.query().map_err(Error::new)?, &unit, matches!(codemod.filter, Filter::Regex(_)));
        }
    }
    Ok(search.matches)
}

struct Search<'a, 'c, 'f> {
    context: &'a Context<'a, 'f>,
    file: FileId,
    /// Where the trigger fired, in order.
    spots: Vec<Span>,
    /// Whether a match must hold one of the spots itself.
    sharp: bool,
    matches: Matches<'c, 'f>,
    seen: FxHashSet<(usize, Vec<Span>)>,
}

impl<'c, 'f> Search<'_, 'c, 'f> {
    fn spots_in(&self, span: Span) -> &[Span] {
        let rest = &self.spots[self.spots.partition_point(|spot| spot.end <= span.start)..];
        &rest[..rest.partition_point(|spot| spot.start < span.end)]
    }

    fn units(&self) -> Vec<Unit<'f>> {
        let code: &Code = &self.context.source(self.file).code;
        let wanted = |span: Span| !self.spots_in(span).is_empty();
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
        units.extend(
            attributes.filter_map(|(index, _)| self.context.attribute_arguments(self.file, index)).map(Unit::Fragment),
        );
        for (index, directive) in
            self.context.file(self.file).outline.live().filter(|(_, directive)| wanted(directive.span))
        {
            match directive.kind {
                DirectiveKind::Include => units.push(Unit::Include(index)),
                _ => units.extend(
                    self.context
                        .macro_body(self.file, index)
                        .filter(|body| !body.code.all().is_empty())
                        .map(Unit::Fragment),
                ),
            }
        }
        units
    }

    fn run(&mut self, compiled: &'c CompiledQuery, unit: &Unit<'f>, report_errors: bool) {
        let outline = &self.context.file(self.file).outline;
        let source = if let Unit::Fragment(source) = unit { source } else { self.context.source(self.file) };
        let code: &Code = &source.code;
        let span = match unit {
            Unit::Declaration(decl) => code.span_of(decl.tokens()),
            Unit::Fragment(_) => code.span_of(code.all()),
            Unit::Include(index) => outline.directives[*index].span,
        };
        let wanted: Vec<Tok> = self.spots_in(span).iter().map(|spot| code.token_from(spot.start)).collect();
        let choice = if self.sharp { Choice::Holding(&wanted) } else { Choice::All };
        let slice = |view: View| match unit {
            Unit::Declaration(decl) => Slice::of_declaration(code, decl, choice, view),
            Unit::Fragment(_) => Slice::of_fragment(code, view),
            Unit::Include(index) => Slice::of_include(code, &outline.directives[*index]),
        };
        let view = View { masked: compiled.query.wants_masked, arm: None };
        let parse = |view: View| compiled.query.search(&slice(view), &code.bytes);
        let searched = parse(view).and_then(|(mut found, mut broken)| -> std::result::Result<_, OverBudget> {
            let inside = &outline.directives[outline.count_until(span.start)..outline.count_until(span.end)];
            let arms = inside.iter().filter(|directive| directive.kind.continues_group()).count();
            if broken && arms > 0 && !self.sharp {
                broken = false;
                for arm in 0..=arms.min(MAX_ARMS) {
                    let (more, still_broken) = parse(View { arm: Some((outline, arm)), ..view })?;
                    found.extend(more);
                    broken |= still_broken;
                }
            }
            Ok((found, broken))
        });
        let spots = self.spots_in(span).to_vec();
        match searched {
            Err(cause) => self
                .matches
                .unsearched
                .push((spots.first().filter(|_| self.sharp).copied().unwrap_or(span), cause.to_string())),
            Ok((found, broken)) => {
                let first_new = self.matches.found.len();
                found.into_iter().for_each(|found| self.keep(compiled, found, source, unit));
                let is_matched =
                    |spot: &Span| self.matches.found[first_new..].iter().any(|found| found.site.span.overlaps(*spot));
                let in_code = |spot: &Span| !code.tokens_in(*spot).is_empty();
                let missed = spots
                    .into_iter()
                    .filter(|_| broken && report_errors)
                    .filter(|spot| in_code(spot) && !is_matched(spot));
                let missed: Vec<_> =
                    missed.map(|spot| (spot, "the declaration around it does not parse".to_owned())).collect();
                self.matches.unsearched.extend(missed);
            }
        }
    }

    fn keep(&mut self, compiled: &'c CompiledQuery, found: Match, source: &'f Source, unit: &Unit<'f>) {
        let mut captures: Vec<(&str, Site)> = Vec::new();
        for capture in found.captures {
            let name = compiled.query.capture_names()[capture.index];
            let kind = match (unit, capture.node.masked) {
                (Unit::Include(index), _) => SiteKind::Directive(*index),
                (_, Some(index)) => SiteKind::Masked(index),
                _ => SiteKind::Tokens,
            };
            // A repeated capture stands for everything from its first node to its last.
            match captures.iter_mut().find(|(earlier, _)| *earlier == name) {
                Some((_, site)) => (site.span.end, site.tokens.end) = (capture.node.span.end, capture.node.tokens.end),
                None => {
                    captures.push((name, Site { source, kind, tokens: capture.node.tokens, span: capture.node.span }))
                }
            }
        }
        let Some((_, site)) = captures.iter().find(|(name, _)| *name == "match") else { return };
        let is_wanted = !self.sharp || !self.spots_in(site.span).is_empty();
        if is_wanted && self.seen.insert((found.pattern, captures.iter().map(|(_, site)| site.span).collect())) {
            self.matches.found.push(Found { pattern: found.pattern, site: site.clone(), captures });
        }
    }
}
