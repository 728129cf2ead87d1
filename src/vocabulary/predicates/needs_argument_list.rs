//! `#needs-argument-list?`: without a template argument list, the call would miss the template.

use super::Predicate;
use crate::facts::Answer;

pub const PREDICATE: Predicate = Predicate {
    name: "needs-argument-list",
    arguments: 0..=0,
    expands: false,
    needs_plain_code: true,
    test: |context, site, _| site.name().map_or(Answer::No, |name| context.needs_argument_list_anywhere(name)),
};
