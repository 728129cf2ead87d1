//! `#header-included?`: a header that declares this name of the standard library or of Thrust is included before it.

use super::Predicate;
use crate::facts::Answer;
use crate::vocabulary::library;

pub const PREDICATE: Predicate = Predicate {
    name: "header-included",
    arguments: 0..=0,
    expands: true,
    test: |context, site, _| site.name().map_or(Answer::Unknown, |name| library::is_header_included(context, name)),
};
