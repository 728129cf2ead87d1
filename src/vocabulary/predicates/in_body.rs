//! `#in-body?`: the capture lies between the braces of a function.

use super::Predicate;

pub const PREDICATE: Predicate = Predicate {
    name: "in-body",
    arguments: 0..=0,
    expands: true,
    needs_plain_code: false,
    test: |context, site, _| context.is_in_body(site.first()).into(),
};
