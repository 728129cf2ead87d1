//! `#leak-only-written?`: the statement does nothing but change something that needs an optional feature.

use super::Predicate;
use crate::vocabulary::guard_uses::is_only_written;

pub const PREDICATE: Predicate = Predicate {
    name: "leak-only-written",
    arguments: 0..=0,
    expands: false,
    needs_plain_code: false,
    test: |context, site, _| {
        context.leak(site).is_some_and(|leak| is_only_written(context, leak.optional, site.first())).into()
    },
};
