//! `#constructor-name?`: the name by which a declaration declares a constructor or a destructor.

use super::Predicate;
use crate::facts::constructor_name;

pub const PREDICATE: Predicate = Predicate {
    name: "constructor-name",
    arguments: 0..=0,
    expands: false,
    needs_plain_code: true,
    test: |_, site, _| {
        let declared =
            site.name().and_then(|name| Some((constructor_name(site.code(), &name.declaration()?.decl)?, name.at)));
        declared.is_some_and(|(declared, name)| declared == name).into()
    },
};
