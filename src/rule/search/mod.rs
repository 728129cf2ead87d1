//! Finds the candidates of a clause in a file.

mod anchors;
mod excerpts;
mod literals;
mod spots;
mod trees;
mod words;

pub use excerpts::trees;
pub use literals::Literals;
use spots::Spots;
use trees::find_in_trees;
pub use trees::matches_near;
use words::find_words;

use super::model::{Clause, Finder, MATCH, Trigger};
use super::vocabulary::Context;
use crate::project::{FileId, Site};
use crate::text::Span;

/// A match whose conditions have not been asked yet.
#[derive(Clone)]
pub struct Found<'c, 'f> {
    pub site: Site<'f>,
    pub captures: Vec<(&'c str, Site<'f>)>,
}

/// A place that could not be searched, with the cause.
pub type Unsearched = (Span, String);

/// Where a search looks.
#[derive(Clone, Copy)]
pub enum Narrowing<'c> {
    /// Everywhere, to show that narrowing hides nothing.
    Off,
    /// Where the literals and predicates of the clause allow a match.
    Derived,
    Trigger(&'c Trigger),
}

/// Gives each candidate to `take`.
pub fn search<'c, 'f>(
    context: &Context<'_, 'f>,
    clause: &'c Clause,
    file: FileId,
    narrowing: Narrowing,
    take: &mut dyn FnMut(&Found<'c, 'f>),
) -> Vec<Unsearched> {
    let spots = || Some(Spots::of(context, clause, file, narrowing)).filter(|spots| !spots.is_empty());
    match &clause.finder {
        Finder::Once(anchor) => {
            let site = anchors::site_of(context, anchor, file);
            site.into_iter().for_each(|site| take(&Found { captures: vec![(MATCH, site.clone())], site }));
            Vec::new()
        }
        Finder::Words(words) => {
            let Some(spots) = spots() else { return Vec::new() };
            let hints = if matches!(narrowing, Narrowing::Off) { &[] } else { &clause.conditions[..] };
            find_words(context, words, hints, file, &spots, take);
            Vec::new()
        }
        Finder::Tree(shape) => spots().map_or_else(Vec::new, |spots| find_in_trees(context, shape, file, &spots, take)),
    }
}
