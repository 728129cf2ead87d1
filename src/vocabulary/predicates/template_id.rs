//! `#template-id?`: the name is a template and the `<` after it opens its arguments.

use super::Predicate;
use crate::facts::Answer;

pub const PREDICATE: Predicate = Predicate {
    name: "template-id",
    arguments: 0..=0,
    expands: true,
    needs_plain_code: false,
    test: |context, site, _| site.name().map_or(Answer::No, |name| context.is_template_id(name)),
};
