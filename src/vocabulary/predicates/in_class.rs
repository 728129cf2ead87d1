//! `#in-class?`: the members of a class are in scope at the capture.

use super::Predicate;

pub const PREDICATE: Predicate = Predicate {
    name: "in-class",
    arguments: 0..=0,
    expands: true,
    needs_plain_code: false,
    test: |context, site, _| context.any_class_around(site.first(), |_| true).into(),
};
