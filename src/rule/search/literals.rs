//! The text that every match of a clause has. It is sought as bytes, so that a file without it is never lexed.

use aho_corasick::AhoCorasick;
use memchr::memmem;
use regex_syntax::hir::literal::Extractor;

use crate::parse::is_name_byte;
use crate::rule::model::{Rule, TextTest};
use crate::text::Span;

const MAX_PASSES: usize = 3;

/// A match has one text of each set. The set that is likeliest to be rare comes first.
#[derive(Default)]
pub struct Literals(Vec<Alternatives>);

struct Alternatives {
    texts: Vec<Vec<u8>>,
    /// For more texts than are worth a pass each.
    automaton: Option<AhoCorasick>,
    /// A text is no part of a longer name.
    are_tokens: bool,
}

impl Literals {
    /// From the tokens that a shape spells out, and from the conditions on the text of its `required` captures.
    pub fn new(tokens: impl IntoIterator<Item = Vec<u8>>, conditions: &[Rule], required: &[String]) -> Self {
        let mut sets: Vec<Alternatives> =
            tokens.into_iter().map(|token| Alternatives::new(vec![token], true)).collect();
        let demanded = conditions.iter().filter_map(|rule| demanded_by(rule, required));
        sets.extend(demanded.map(|texts| Alternatives::new(texts, false)));
        sets.retain(|set| !set.texts.iter().any(Vec::is_empty));
        sets.sort_by_key(|set| {
            let is_name = set.texts.iter().all(|text| is_name_byte(text[0]));
            (std::cmp::Reverse(set.texts.iter().map(Vec::len).min()), !is_name, set.texts.clone())
        });
        Self(sets)
    }

    /// The places of the first set, if the text has them all. `None` if the clause has no literal.
    pub(super) fn find(&self, text: &[u8]) -> Option<Vec<Span>> {
        let rarest = self.0.first()?;
        let has_all = self.0.iter().all(|set| set.find(text).next().is_some());
        Some(if has_all { rarest.find(text).collect() } else { Vec::new() })
    }
}

impl Alternatives {
    fn new(texts: Vec<Vec<u8>>, are_tokens: bool) -> Self {
        let automaton = (texts.len() > MAX_PASSES).then(|| AhoCorasick::new(&texts).ok()).flatten();
        Self { texts, automaton, are_tokens }
    }

    fn find<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Span> + 'a {
        let is_in_name = |at: usize| text.get(at).is_some_and(|&byte| is_name_byte(byte));
        let splits_name = move |at: usize| self.are_tokens && is_in_name(at.wrapping_sub(1)) && is_in_name(at);
        let together =
            self.automaton.iter().flat_map(move |all| all.find_iter(text)).map(|hit| Span::new(hit.start(), hit.end()));
        let apart = self.texts.iter().filter(|_| self.automaton.is_none());
        let apart = apart.flat_map(move |wanted| {
            memmem::find_iter(text, wanted).map(|start| Span::new(start, start + wanted.len()))
        });
        let found = together.chain(apart);
        found.filter(move |span| !splits_name(span.start) && !splits_name(span.end))
    }
}

/// Texts of which a rule needs one.
fn demanded_by(rule: &Rule, required: &[String]) -> Option<Vec<Vec<u8>>> {
    match rule {
        Rule::Text { capture, test: TextTest::OneOf(texts) } if required.contains(capture) => {
            Some(texts.iter().map(|text| text.clone().into_bytes()).collect())
        }
        Rule::Text { capture, test: TextTest::Matches(regex) } if required.contains(capture) => {
            let prefixes = Extractor::new().extract(&regex_syntax::parse(regex.as_str()).ok()?);
            Some(prefixes.literals()?.iter().map(|prefix| prefix.as_bytes().to_vec()).collect())
        }
        Rule::Fact { predicate, capture, arguments } if predicate.is_naming && required.contains(capture) => {
            Some(arguments.iter().filter_map(|name| name.rsplit("::").next()).map(Vec::from).collect())
        }
        Rule::All(rules) => rules.iter().find_map(|rule| demanded_by(rule, required)),
        Rule::Any(rules) => {
            Some(rules.iter().map(|rule| demanded_by(rule, required)).collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}
