//! Finds the matches of a query or a code pattern. Only the declarations that hold a spot are parsed.

use rustc_hash::FxHashSet;

use super::excerpts::{Excerpt, Portion};
use super::spots::{SpotKind, Spots};
use super::{Found, Unsearched};
use crate::parse::{Body, Code, Decl, DeclKind, Shapes, StatementKind, Tok, Toks};
use crate::project::{FileId, Place, Site, SiteKind, Source};
use crate::rule::model::{Clause, Finder, MATCH, TreeShape};
use crate::rule::vocabulary::Context;
use crate::syntax::{Match, OverBudget, Parsed, Slice, View};
use crate::text::Span;

/// How many arms of an `#if` group get a parse of their own, where all of them together do not parse.
const MAX_ARMS: usize = 8;
/// How many arguments of one statement that does not parse get a parse of their own.
const MAX_RETRIES: usize = 64;

pub(super) fn find_in_trees<'c, 'f>(
    context: &Context<'_, 'f>,
    shape: &'c TreeShape,
    file: FileId,
    spots: &Spots,
    take: &mut dyn FnMut(&Found<'c, 'f>),
) -> Vec<Unsearched> {
    let mut search = TreeSearch { context, shape, file, spots, found: Vec::new(), unsearched: Vec::new() };
    let is_small = matches!(shape, TreeShape::Code(pattern) if pattern.is_small) && spots.kind == SpotKind::InCapture;
    let is_wanted = |span: Span| !spots.within(span).is_empty();
    let excerpts = match shape {
        TreeShape::Code(pattern) if pattern.is_namespace() => Excerpt::namespaces(context.facts, file, is_wanted),
        _ => Excerpt::all(context.facts, file, is_wanted),
    };
    for mut excerpt in excerpts {
        if let TreeShape::Code(pattern) = shape
            && pattern.is_include() != matches!(excerpt.part, Portion::Include(_))
            && (pattern.is_include() || !pattern.is_small)
        {
            continue;
        }
        let (code, span) = (&excerpt.source.code, excerpt.span(context.facts));
        match &mut excerpt.part {
            Portion::Declaration { index, .. } if is_small => {
                search.in_namespace_heads(&code.decls[*index as usize]);
                search.in_statements(&code.decls[*index as usize]);
                continue;
            }
            Portion::Declaration { holding, .. } if spots.kind == SpotKind::InMatch => {
                *holding = Some(spots.within(span).iter().map(|spot| code.token_from(spot.start)).collect());
            }
            _ => {}
        }
        search.in_excerpt(&excerpt, span);
    }
    if matches!(shape, TreeShape::Code(_)) && spots.kind == SpotKind::InCapture {
        search.in_masked_words();
    }
    let mut seen = FxHashSet::default();
    let is_new = |found: &&Found| seen.insert(found.captures.iter().map(|(_, site)| site.span).collect::<Vec<_>>());
    search.found.iter().filter(is_new).filter(|found| is_in_one_build(context, found)).for_each(take);
    search.unsearched
}

/// A tree has all arms of an `#if` side by side, but no build has two of them.
fn is_in_one_build(context: &Context, found: &Found) -> bool {
    let (file, outline) = (found.site.file(), &context.facts.file(found.site.file()).outline);
    let spans = found.captures.iter().map(|(_, site)| site.span);
    let mut offsets: Vec<usize> =
        spans.flat_map(|span| [span.start, span.end.saturating_sub(1).max(span.start)]).collect();
    offsets.sort_unstable();
    offsets.dedup_by_key(|offset| outline.branch_at(*offset));
    let place = |offset: &usize| Place { file, offset: *offset };
    !offsets.iter().any(|a| offsets.iter().any(|b| a < b && context.facts.exclude_each_other(place(a), place(b))))
}

/// The candidates of a clause in the declaration around a site, and whether no parse error may have hidden one.
pub fn matches_near<'c, 'f>(
    context: &Context<'_, 'f>,
    clause: &'c Clause,
    site: &Site<'f>,
) -> (Vec<Found<'c, 'f>>, bool) {
    let (source, code) = (site.source, site.code());
    let around = std::iter::successors(code.decl_at(site.tokens.start), |decl| code.parent(decl));
    let top = around.take_while(|decl| decl.kind != DeclKind::Namespace).last().filter(|_| source.is_file());
    let shape = match &clause.finder {
        Finder::Tree(shape) => shape,
        Finder::Once(_) => return (Vec::new(), true),
        Finder::Words(words) => {
            let tokens = top.map_or(code.all(), Decl::tokens).map(|at| source.at(at));
            return (
                tokens.filter(|&word| words.has_token(word)).map(|word| words.found_at(Site::token(word))).collect(),
                true,
            );
        }
    };
    let outermost = std::iter::successors(code.decl_at(site.tokens.start), |decl| code.parent(decl)).last();
    let excerpt = match top {
        _ if matches!(shape, TreeShape::Code(pattern) if pattern.is_namespace())
            && let Some(outermost) = outermost =>
        {
            Excerpt::of_declaration(source, outermost, None)
        }
        Some(top) => Excerpt::of_declaration(source, top, Some(site.tokens.clone().collect())),
        None if source.is_file() => return (Vec::new(), true),
        None => Excerpt::whole(source),
    };
    match shape.matches_in(context, &excerpt) {
        Ok((matches, is_broken)) => {
            (matches.iter().filter_map(|found| shape.located(found, source, SiteKind::Tokens)).collect(), !is_broken)
        }
        Err(OverBudget) => (Vec::new(), false),
    }
}

impl TreeShape {
    /// Whether a part of an excerpt has every token of a pattern.
    fn may_match(&self, excerpt: &Excerpt, span: Span) -> bool {
        let (TreeShape::Code(pattern), Portion::Statements(_) | Portion::Declaration { .. }) = (self, &excerpt.part)
        else {
            return true;
        };
        let code = &excerpt.source.code;
        pattern.runs.iter().flatten().all(|literal| code.tokens_in(span).any(|at| code.text(at) == literal))
    }

    /// Whether a spot has the neighbours that it has in a pattern. A directive among them may hide the right ones.
    fn may_hold(&self, code: &Code, spot: Span) -> bool {
        let tokens = code.tokens_in(spot);
        let TreeShape::Code(pattern) = self else { return !tokens.is_empty() };
        let is_at = |run: &[Vec<u8>], start: Tok| {
            let place = start..(start + run.len() as Tok).min(code.all().end);
            place.clone().map(|at| code.text(at)).eq(run) || code.span_of(place).of(&code.bytes).contains(&b'#')
        };
        let mut places = Vec::new();
        for run in &pattern.runs {
            let positions = (0..run.len()).filter(|&position| run[position] == spot.of(&code.bytes));
            places.extend(positions.map(|position| (run, tokens.start.saturating_sub(position as Tok).max(1))));
        }
        !tokens.is_empty() && (places.is_empty() || places.into_iter().any(|(run, start)| is_at(run, start)))
    }

    fn matches(&self, parsed: &Parsed, text: &[u8]) -> Result<Vec<Match>, OverBudget> {
        match self {
            TreeShape::Nodes { query, pattern, .. } => {
                query.get().map_or(Ok(Vec::new()), |query| parsed.matches(query, *pattern, text))
            }
            TreeShape::Code(pattern) => pattern.search(parsed, text),
        }
    }

    /// The matches, and whether a parse error may have hidden more.
    fn matches_in(&self, context: &Context, excerpt: &Excerpt) -> Result<(Vec<Match>, bool), OverBudget> {
        let (file, span) = (context.facts.file(excerpt.source.file), excerpt.span(context.facts));
        let shows_masked = matches!(self, TreeShape::Nodes { shows_masked: true, .. });
        let parsed = excerpt.parse(context, (shows_masked, None))?;
        let (mut found, mut is_broken) = (self.matches(&parsed, &file.bytes)?, parsed.has_error());
        let inside = &file.outline.directives[file.outline.count_until(span.start)..file.outline.count_until(span.end)];
        let arms = inside.iter().filter(|directive| directive.kind.continues_group()).count();
        if is_broken && arms > 0 {
            is_broken = false;
            for arm in 0..=arms.min(MAX_ARMS) {
                let parsed = excerpt.parse(context, (shows_masked, Some(arm)))?;
                found.extend(self.matches(&parsed, &file.bytes)?);
                is_broken |= parsed.has_error();
            }
        }
        Ok((found, is_broken))
    }

    fn located<'c, 'f>(&'c self, found: &Match, source: &'f Source, kind: SiteKind) -> Option<Found<'c, 'f>> {
        let mut captures: Vec<(&str, Site)> = Vec::new();
        for capture in &found.captures {
            let name = match self {
                TreeShape::Nodes { query, .. } => query.get()?.capture_name(capture.index),
                TreeShape::Code(pattern) => &pattern.names[capture.index],
            };
            let (node, kind) = (&capture.node, capture.node.masked.map_or(kind, SiteKind::Masked));
            // A repeated capture stands for everything from its first node to its last.
            match captures.iter_mut().find(|(earlier, _)| *earlier == name) {
                Some((_, site)) => (site.span.end, site.tokens.end) = (node.span.end, node.tokens.end),
                None => captures.push((name, Site { source, kind, tokens: node.tokens.clone(), span: node.span })),
            }
        }
        let site = captures.iter().find(|(name, _)| *name == MATCH)?.1.clone();
        Some(Found { site, captures })
    }
}

struct TreeSearch<'a, 'c, 'f> {
    context: &'a Context<'a, 'f>,
    shape: &'c TreeShape,
    file: FileId,
    spots: &'a Spots,
    found: Vec<Found<'c, 'f>>,
    unsearched: Vec<Unsearched>,
}

impl<'f> TreeSearch<'_, '_, 'f> {
    /// `span` is the part of the excerpt whose spots it is searched for.
    fn in_excerpt(&mut self, excerpt: &Excerpt<'f>, span: Span) {
        if !self.shape.may_match(excerpt, span) {
            return;
        }
        let (matches, is_broken) = match self.shape.matches_in(self.context, excerpt) {
            Ok(searched) => searched,
            Err(cause) => {
                let spot = self.spots.within(span).first().filter(|_| self.spots.kind == SpotKind::InMatch);
                return self.unsearched.push((spot.copied().unwrap_or(span), cause.to_string()));
            }
        };
        let kind =
            if let Portion::Include(index) = excerpt.part { SiteKind::Directive(index) } else { SiteKind::Tokens };
        let mut found: Vec<Found> =
            matches.iter().filter_map(|found| self.shape.located(found, excerpt.source, kind)).collect();
        if self.spots.kind == SpotKind::InMatch {
            found.retain(|found| !self.spots.within(found.site.span).is_empty());
        } else if is_broken && self.spots.kind != SpotKind::WholeFile {
            let mut matched: Vec<Span> =
                found.iter().flat_map(|found| &found.captures).map(|(_, site)| site.span).collect();
            matched.sort();
            let mut matched = matched.into_iter().peekable();
            for &spot in self.spots.within(span) {
                while matched.next_if(|site| site.end <= spot.start).is_some() {}
                if self.shape.may_hold(&excerpt.source.code, spot)
                    && matched.peek().is_none_or(|site| !site.overlaps(spot))
                {
                    self.unsearched.push((spot, "the code around it does not parse".to_owned()));
                }
            }
        }
        self.found.append(&mut found);
    }

    /// The heads of the namespaces of which this is the first declaration.
    fn in_namespace_heads(&mut self, top: &Decl) {
        let source = self.context.facts.source(self.file);
        let (code, mut inner) = (&source.code, top);
        let mut outer = Some(top).filter(|top| top.kind != DeclKind::Namespace).and_then(|top| code.parent(top));
        while let Some(namespace) = outer.filter(|namespace| namespace.index + 1 == inner.index) {
            let head = code.span_of(namespace.first..namespace.body);
            if !self.spots.within(head).is_empty() {
                self.in_excerpt(&Excerpt::of_declaration(source, top, Some(Vec::new())), head);
            }
            (inner, outer) = (namespace, code.parent(namespace));
        }
    }

    /// Parses only the statements with a spot, which is faster, and proof against errors in the others.
    fn in_statements(&mut self, top: &Decl) {
        let source = self.context.facts.source(self.file);
        let code: &Code = &source.code;
        let spots = self.spots.within(code.span_of(top.tokens()));
        let tokens = spots.iter().map(|spot| code.tokens_in(*spot)).filter(|tokens| !tokens.is_empty());
        let (mut statements, mut others): (Vec<Toks>, Vec<Tok>) = (Vec::new(), Vec::new());
        for at in tokens.map(|tokens| tokens.start) {
            let function = source
                .at(at)
                .declaration()
                .filter(|it| it.kind() == DeclKind::Function && it.decl.has_body() && it.decl.body < at);
            let body = function.map(|function| self.context.sema.body(source, Some(&function)));
            let innermost = body.as_deref().and_then(|body: &Body| body.around(at).next());
            match innermost
                .filter(|(_, statement)| !matches!(statement.kind, StatementKind::Closure | StatementKind::Label))
            {
                Some((_, statement)) => statements.push(statement.tokens.clone()),
                None => others.push(at),
            }
        }
        statements.sort_by_key(|tokens| (tokens.start, tokens.end));
        statements.dedup();
        for tokens in statements {
            let earlier = self.unsearched.len();
            self.in_tokens(tokens.clone());
            self.retry_arguments(tokens.start, earlier);
        }
        let extent = |at: Tok| code.decl_at(at).unwrap_or(top).tokens();
        for wanted in others.chunk_by(|&a, &b| extent(a) == extent(b)) {
            self.in_excerpt(
                &Excerpt::of_declaration(source, top, Some(wanted.to_vec())),
                code.span_of(extent(wanted[0])),
            );
        }
    }

    fn in_tokens(&mut self, tokens: Toks) {
        let source = self.context.facts.source(self.file);
        self.in_excerpt(&Excerpt { source, part: Portion::Statements(tokens.clone()) }, source.code.span_of(tokens));
    }

    /// In `CHECK(f(), return false);` the statement does not parse, but the argument with the spot does.
    fn retry_arguments(&mut self, statement: Tok, earlier: usize) {
        let code: &Code = &self.context.facts.source(self.file).code;
        for (index, (spot, cause)) in self.unsearched.split_off(earlier).into_iter().enumerate() {
            let (at, found) = (code.token_from(spot.start), self.found.len());
            if index < MAX_RETRIES
                && let Some(open) = code.enclosing(at, statement)
                && let Some(argument) = code.items(code.inside(open)).find(|item| item.contains(&at))
            {
                let kept = self.unsearched.len();
                self.in_tokens(argument);
                self.unsearched.truncate(kept);
            }
            if !self.found[found..].iter().any(|found| found.site.span.overlaps(spot)) {
                self.unsearched.push((spot, cause));
            }
        }
    }

    /// A pattern may name a macro that the project defines as nothing, which the parser is otherwise spared.
    fn in_masked_words(&mut self) {
        let source = self.context.facts.source(self.file);
        for (index, masked) in
            source.code.masked.iter().enumerate().filter(|(_, masked)| !self.spots.within(masked.name()).is_empty())
        {
            let code = Code::of_fragment(&source.code.bytes, masked.span(), &Shapes::default(), self.file.index());
            let parsed = Parsed::new(Slice::of_statements(&code, code.all(), View::default()));
            for mut found in parsed.and_then(|parsed| self.shape.matches(&parsed, &code.bytes)).unwrap_or_default() {
                found.captures.iter_mut().for_each(|capture| capture.node.tokens = masked.before..masked.before);
                self.found.extend(self.shape.located(&found, source, SiteKind::Masked(index)));
            }
        }
    }
}
