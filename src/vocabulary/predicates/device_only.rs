//! `#device-only?`: a host compiler that reads this word or include rejects it, and no macro could mend that.

use super::Predicate;
use crate::facts::{Answer, Site};
use crate::vocabulary::Context;

pub const PREDICATE: Predicate = Predicate {
    name: "device-only",
    arguments: 0..=0,
    expands: false,
    needs_plain_code: false,
    test: |context, site, _| verdict(context, site, false),
};

pub(super) fn verdict<'f>(context: &Context<'_, 'f>, site: &Site<'f>, wants_bare: bool) -> Answer {
    match context.rejection_at(site).filter(|found| found.is_bare == wants_bare) {
        Some(found) if found.is_certain => Answer::Yes,
        Some(_) => Answer::Unknown,
        None => Answer::No,
    }
}
