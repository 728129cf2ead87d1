//! `#dependent?`: a member's scope, a type or an expression depends on a template parameter.

use super::Predicate;

pub const PREDICATE: Predicate = Predicate {
    name: "dependent",
    arguments: 0..=0,
    expands: true,
    needs_plain_code: true,
    test: |context, site, _| context.is_dependent(site),
};
