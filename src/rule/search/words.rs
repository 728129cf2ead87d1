//! Finds single words among the tokens, without a parse.

use super::Found;
use super::spots::{SpotKind, Spots};
use crate::parse::Kind;
use crate::project::{Facts, FileId, Loc, Site, SiteKind, Source};
use crate::rule::model::{Rule, WordKinds};
use crate::rule::vocabulary::{Context, Hint};

/// The hints of the `conditions` say which words are worth giving to `take`.
pub(super) fn find_words<'c, 'f>(
    context: &Context<'_, 'f>,
    words: &'c WordKinds,
    conditions: &[Rule],
    file: FileId,
    spots: &Spots,
    take: &mut dyn FnMut(&Found<'c, 'f>),
) {
    let rules_out_file = |rule: &Rule| matches!(rule, Rule::Fact { predicate, arguments, .. } if !(predicate.may_hold_in)(context, file, arguments));
    if conditions.iter().any(rules_out_file) {
        return;
    }
    let (mut tests, mut slow_tests, mut listing) = (Vec::new(), Vec::new(), None);
    let mut earlier = None;
    for (_, hint, arguments) in conditions.iter().filter_map(Rule::hint) {
        match hint {
            Hint::After(kinds) => earlier = Some(kinds),
            Hint::Where(test) => tests.push((test, arguments)),
            Hint::Lastly(test) => slow_tests.push((test, arguments)),
            Hint::At(sites) => listing = listing.or(Some(sites)),
            Hint::Anywhere => {}
        }
    }
    tests.append(&mut slow_tests);
    let is_near = |word: Loc| spots.kind != SpotKind::InCapture || !spots.within(word.code().span(word.at)).is_empty();
    let is_wanted = |word: Loc<'f>| {
        words.has_token(word) && is_near(word) && tests.iter().all(|(test, arguments)| test(context, word, arguments))
    };
    let mut give = |site: Site<'f>| {
        if matches!(spots.kind, SpotKind::WholeFile | SpotKind::Near) || !spots.within(site.span).is_empty() {
            take(&words.found_at(site));
        }
    };
    if let Some(sites) = listing {
        let is_of_kind = |site: &Site<'f>| match site.kind {
            SiteKind::Tokens => is_wanted(site.first()),
            SiteKind::Masked(_) => words.masked,
            SiteKind::Directive(index) if context.facts.error_site(file, index).is_some() => words.errors,
            SiteKind::Directive(_) => words.includes,
        };
        return sites(context, file).into_iter().filter(is_of_kind).for_each(give);
    }
    let facts = context.facts;
    for source in texts_of(facts, file) {
        let offer = |at| Some(source.at(at)).filter(|&word| is_wanted(word)).map(Site::token);
        match earlier {
            Some(kinds) => source.code.tokens_after(kinds).into_iter().filter_map(offer).for_each(&mut give),
            None => source.code.all().filter_map(offer).for_each(&mut give),
        }
    }
    if words.masked {
        (0..facts.source(file).code.masked.len()).for_each(|index| give(facts.masked_site(file, index)));
    }
    if words.tested {
        facts.file(file).outline.live().flat_map(|(index, _)| facts.tested_sites(file, index)).for_each(&mut give);
    }
    if words.errors {
        facts.file(file).outline.live().filter_map(|(index, _)| facts.error_site(file, index)).for_each(&mut give);
    }
    if words.includes {
        facts.file(file).outline.live().filter_map(|(index, _)| facts.include_site(file, index)).for_each(give);
    }
}

/// The code of a file, the bodies of its macros and the arguments of its attributes.
pub(super) fn texts_of<'f>(facts: &'f Facts<'f>, file: FileId) -> impl Iterator<Item = &'f Source> {
    let macros = facts.file(file).outline.live().filter_map(move |(index, _)| facts.macro_body(file, index));
    let attributes =
        (0..facts.source(file).code.masked.len()).filter_map(move |index| facts.attribute_arguments(file, index));
    std::iter::once(facts.source(file)).chain(macros).chain(attributes)
}

impl WordKinds {
    #[inline]
    pub(super) fn has_token(&self, word: Loc) -> bool {
        match word.kind() {
            Kind::Ident | Kind::Macro => self.names,
            kind => self.tokens.iter().any(|(wanted, text)| *wanted == kind && text.as_bytes() == word.text()),
        }
    }

    pub(super) fn found_at<'c, 'f>(&'c self, site: Site<'f>) -> Found<'c, 'f> {
        Found { captures: self.captures.iter().map(|name| (name.as_str(), site.clone())).collect(), site }
    }
}
