//! `#assumed-type?`: a compiler takes the name for a type without a further `typename`.

use super::Predicate;
use crate::facts::Loc;
use crate::vocabulary::Context;

pub const PREDICATE: Predicate = Predicate {
    name: "assumed-type",
    arguments: 0..=0,
    expands: true,
    test: |context, site, _| site.name().is_some_and(|name| holds(context, name)).into(),
};

/// The rules of C++20 apply unless the project names an older standard or the user asked for the codemod.
pub fn holds<'f>(context: &Context<'_, 'f>, name: Loc<'f>) -> bool {
    context.is_assumed_type(name, || !context.requested && context.standard().is_none_or(|year| year >= 2020))
}
