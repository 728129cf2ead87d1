//! `#has-fallback?`: a stand-in for this type of an optional feature is known, and is all that its code lacks.

use super::Predicate;
use crate::vocabulary::actions::fallback;

pub const PREDICATE: Predicate = Predicate {
    name: "has-fallback",
    arguments: 0..=0,
    expands: false,
    test: |context, site, _| fallback::suffices(context, site).into(),
};
