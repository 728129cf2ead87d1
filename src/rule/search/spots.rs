//! Where in a file a clause can match.

use super::{Narrowing, search};
use crate::project::{Answer, FileId};
use crate::rule::judge::judge;
use crate::rule::model::{Clause, Finder, Rule, Trigger};
use crate::rule::vocabulary::{Context, Hint};
use crate::text::Span;

pub(super) struct Spots {
    /// In order.
    spans: Vec<Span>,
    pub kind: SpotKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SpotKind {
    /// Nothing narrows the search.
    WholeFile,
    /// The declaration of a match holds one of them.
    Near,
    /// A capture of a match holds one of them.
    InCapture,
    /// `@match` itself holds one of them.
    InMatch,
}

impl Spots {
    pub fn of(context: &Context, clause: &Clause, file: FileId, narrowing: Narrowing) -> Self {
        let bytes = &context.facts.file(file).bytes;
        let whole_file = || (SpotKind::WholeFile, vec![Span::new(0, bytes.len())]);
        let (kind, mut spans) = match narrowing {
            Narrowing::Off => whole_file(),
            Narrowing::Derived => {
                let by_literals = clause.literals.find(bytes).map(|spans| (SpotKind::InCapture, spans));
                by_literals
                    .or_else(|| Some((SpotKind::InCapture, hinted(context, clause, file)?)))
                    .unwrap_or_else(whole_file)
            }
            Narrowing::Trigger(Trigger::Regex(regex)) => (
                SpotKind::Near,
                regex.find_iter(bytes).map(|hit| Span::new(hit.start(), hit.end().max(hit.start() + 1))).collect(),
            ),
            Narrowing::Trigger(Trigger::Words(words)) => {
                let mut spans = Vec::new();
                search(context, words, file, Narrowing::Derived, &mut |found| {
                    if judge(context, words, found).answer != Answer::No {
                        spans.push(found.site.span);
                    }
                });
                (SpotKind::InMatch, spans)
            }
        };
        spans.sort();
        Self { spans, kind }
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn within(&self, span: Span) -> &[Span] {
        let rest = &self.spans[self.spans.partition_point(|spot| spot.end <= span.start)..];
        &rest[..rest.partition_point(|spot| spot.start < span.end)]
    }
}

/// The places that a predicate allows for a capture. A search for words follows the hints itself.
fn hinted(context: &Context, clause: &Clause, file: FileId) -> Option<Vec<Span>> {
    if matches!(clause.finder, Finder::Words(_)) {
        return None;
    }
    clause.conditions.iter().filter_map(Rule::hint).find_map(|(capture, hint, _)| match hint {
        Hint::At(sites) if clause.required.iter().any(|name| name == capture) => {
            Some(sites(context, file).iter().map(|site| site.span).collect())
        }
        _ => None,
    })
}
