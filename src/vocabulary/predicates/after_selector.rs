//! `#after-selector?`: the name follows `.`, `->` or `::`, and is no macro.

use super::Predicate;

pub const PREDICATE: Predicate = Predicate {
    name: "after-selector",
    arguments: 0..=0,
    expands: true,
    needs_plain_code: false,
    test: |_, site, _| site.name().is_some_and(|name| name.selector().is_some() && !name.is_macro()).into(),
};
