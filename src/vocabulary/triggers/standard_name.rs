//! A name that is spelled like one of the standard library or of Thrust, where its header may be missing.

use super::{Trigger, code_and_macros};
use crate::facts::Site;

pub const TRIGGER: Trigger = Trigger {
    name: "standard-name-without-header",
    sites: |context, file| {
        let mut sources = code_and_macros(context, file, |_| true);
        let masked = 0..context.source(file).code.masked.len();
        sources.extend(masked.filter_map(|index| context.attribute_arguments(file, index)));
        let tokens = sources.into_iter().flat_map(|source| source.code.all().map(|at| source.at(at)));
        tokens
            .filter(|&name| context.standard_name(name).is_some())
            .filter(|&name| !context.is_standard_header_included(name).is_yes())
            .map(Site::token)
            .collect()
    },
};
