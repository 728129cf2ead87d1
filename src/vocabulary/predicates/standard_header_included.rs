//! `#standard-header-included?`: a header that declares this name of the standard library or of Thrust is included before it.

use super::Predicate;
use crate::facts::Answer;

pub const PREDICATE: Predicate = Predicate {
    name: "standard-header-included",
    arguments: 0..=0,
    expands: true,
    needs_plain_code: false,
    test: |context, site, _| site.name().map_or(Answer::Unknown, |name| context.is_standard_header_included(name)),
};
