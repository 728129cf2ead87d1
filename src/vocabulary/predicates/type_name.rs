//! `#type-name?`: the name, with its qualifiers, is a type.

use super::Predicate;
use crate::facts::Answer;

pub const PREDICATE: Predicate = Predicate {
    name: "type-name",
    arguments: 0..=0,
    expands: true,
    needs_plain_code: false,
    test: |context, site, _| site.name().map_or(Answer::No, |name| context.is_type(name)),
};
