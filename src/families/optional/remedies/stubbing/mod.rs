//! Plans a stub: which statements it replaces, and what stands in their place.

mod action;
mod failure;
mod region;
mod serial_work;
mod unused;

pub use action::stub;
pub use region::Region;
pub use serial_work::{is_always_called, is_under_no_test};

use super::serial::is_served;
use crate::change::Blocked;
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::project::Loc;

/// Leaks whose regions nest get the same stub. One that only some runs evaluate is covered by a stub of another.
pub fn widest_region<'f>(
    features: &Features<'_, 'f>,
    optional: &'f OptionalFeature,
    name: Loc<'f>,
) -> Result<Region<'f>, Blocked> {
    let own = Region::around(features, optional, name);
    let regions = regions_near(features, optional, name).filter(|region| region.tokens.contains(&name.at));
    let widest = regions.max_by_key(|region| region.tokens.len());
    widest.filter(|widest| !own.as_ref().is_ok_and(|own| own.tokens.len() >= widest.tokens.len())).map_or(own, Ok)
}

/// The regions of the nearest leaks in the same function that no stand-in type mends.
fn regions_near<'a, 'f>(
    features: &'a Features<'_, 'f>,
    optional: &'f OptionalFeature,
    loc: Loc<'f>,
) -> impl Iterator<Item = Region<'f>> + 'a {
    const REACH: usize = 16;
    let body = loc.declaration().map_or(0..0, |function| loc.code().inside(function.decl.body));
    let leaks = features.leaks_of(optional, loc.source.file);
    let own = leaks.partition_point(|&other| other < loc.at);
    let near = (own.saturating_sub(REACH)..leaks.len().min(own + REACH)).map(move |index| loc.to(leaks[index]));
    // Who stubs a call that has a serial form wants stubs for its neighbours too.
    let wants_stubs = is_served(features, optional, loc);
    near.filter(move |other| body.contains(&other.at) && !features.has_stand_in(optional, other.text()))
        .filter(move |&other| wants_stubs || !is_served(features, optional, other))
        .filter(move |other| other.at == loc.at || features.is_plainly_exposed(optional, other.place()))
        .filter_map(move |other| Region::around(features, optional, other).ok())
}
