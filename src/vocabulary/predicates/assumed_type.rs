//! `#assumed-type?`: a compiler takes the name for a type without a further `typename`.

use super::Predicate;

pub const PREDICATE: Predicate = Predicate {
    name: "assumed-type",
    arguments: 0..=0,
    expands: true,
    needs_plain_code: false,
    test: |context, site, _| site.name().is_some_and(|name| context.is_taken_for_type(name)).into(),
};
