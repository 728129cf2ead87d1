//! Token-level tests that say where a query is worth running.

mod constructor_template_arguments;
mod feature_leak;
mod host_rejection;
mod standard_name;
mod template_names;

use super::Context;
use crate::facts::{FileId, Site, Source};

pub struct Trigger {
    pub name: &'static str,
    /// The sites of a file at which the query could match, in its code, macros, attributes and includes.
    pub sites: for<'f> fn(&Context<'_, 'f>, FileId) -> Vec<Site<'f>>,
}

pub const TRIGGERS: &[Trigger] = &[
    constructor_template_arguments::TRIGGER,
    standard_name::TRIGGER,
    template_names::DEPENDENT_TEMPLATE,
    template_names::DEPENDENT_TYPE,
    template_names::INHERITED_NAME,
    template_names::TEMPLATE_WITHOUT_ARGUMENTS,
    feature_leak::TRIGGER,
    host_rejection::DEVICE_CODE,
    host_rejection::BARE_QUALIFIER,
];

/// The code of a file, then the bodies of those of its macros whose text is `wanted`.
fn code_and_macros<'f>(context: &Context<'_, 'f>, id: FileId, wanted: impl Fn(&[u8]) -> bool) -> Vec<&'f Source> {
    let file = context.file(id);
    let macros = (file.outline.live())
        .filter(|(_, directive)| {
            directive.define(&file.bytes).is_some_and(|define| wanted(define.body.of(&file.bytes)))
        })
        .filter_map(|(index, _)| context.macro_body(id, index));
    std::iter::once(context.source(id)).chain(macros).collect()
}
