//! `#host-compiled?`: as `#host-reached?`, but a source is what its suffix says.

use super::Predicate;
use crate::facts::Answer;

pub const PREDICATE: Predicate = Predicate {
    name: "host-compiled",
    arguments: 0..=0,
    expands: false,
    needs_plain_code: false,
    test: |context, site, _| (context.is_host_reached(site.place()) != Answer::No).into(),
};
