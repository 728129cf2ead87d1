//! Facts about a capture that a message or a step can quote, as in `${match.qualified}`.

use super::Context;
use crate::facts::Site;

pub struct Property {
    pub name: &'static str,
    pub value: for<'f> fn(&Context<'_, 'f>, &Site<'f>) -> Option<Vec<u8>>,
}

const STANDARD_HEADER: Property =
    Property { name: "standard-header", value: |context, site| context.standard_header(site.name()?) };

const QUALIFIED: Property = Property {
    name: "qualified",
    value: |_, site| Some(site.code().spell(site.name()?.name_start()..site.tokens.end)),
};

const FEATURE: Property = Property {
    name: "feature",
    value: |context, site| Some(context.feature(context.leak(site)?.optional).name.clone().into_bytes()),
};

const CONDITION: Property = Property {
    name: "condition",
    value: |context, site| Some(context.leak(site)?.optional.condition.clone().into_bytes()),
};

pub const PROPERTIES: &[Property] = &[STANDARD_HEADER, QUALIFIED, FEATURE, CONDITION];
