//! `#from-dependent-base?`: the unqualified name binds to nothing, and a dependent base declares it.

use super::Predicate;
use crate::facts::Answer;

pub const PREDICATE: Predicate = Predicate {
    name: "from-dependent-base",
    arguments: 0..=0,
    expands: true,
    needs_plain_code: true,
    test: |context, site, _| site.name().map_or(Answer::No, |name| context.is_inherited(name)),
};
