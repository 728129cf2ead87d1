//! `#standard-name?`: the name is one of the standard library or of Thrust, and not the project's own.

use super::Predicate;
use crate::facts::Answer;

pub const PREDICATE: Predicate = Predicate {
    name: "standard-name",
    arguments: 0..=0,
    expands: false,
    needs_plain_code: false,
    test: |context, site, _| site.name().map_or(Answer::No, |name| context.means_standard_name(name)),
};
