//! `#host-reached?`: a host compiler reads the capture.

use super::Predicate;

pub const PREDICATE: Predicate = Predicate {
    name: "host-reached",
    arguments: 0..=0,
    expands: false,
    needs_plain_code: false,
    test: |context, site, _| context.is_host_reached(site.place()),
};
