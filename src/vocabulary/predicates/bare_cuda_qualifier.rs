//! `#bare-cuda-qualifier?`: nothing defines this CUDA qualifier for the host, on a function that the host is meant to have.

use super::Predicate;

pub const PREDICATE: Predicate = Predicate {
    name: "bare-cuda-qualifier",
    arguments: 0..=0,
    expands: false,
    needs_plain_code: false,
    test: |context, site, _| super::device_only::verdict(context, site, true),
};
