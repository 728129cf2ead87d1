//! `#available?`: the name or include exists in every build that compiles it.

use super::Predicate;

pub const PREDICATE: Predicate = Predicate {
    name: "available",
    arguments: 0..=0,
    expands: false,
    needs_plain_code: false,
    test: |context, site, _| context.is_available(site),
};
