//! `split-header`: moves a header's device code to a source and a device header, and leaves the interface.

use super::Action;
use crate::change::Blocked;
use crate::facts::{DEVICE_WORDS, Role};
use crate::text;
use crate::vocabulary::splitting::split;

pub const ACTION: Action = Action {
    name: "split-header",
    keys: &[],
    run: |context, site, _| {
        let place = || format!("`{}` at {}", text::lossy(site.text()), context.describe(site.place()));
        let rejection =
            context.rejection_at(site).ok_or_else(|| Blocked(format!("a host compiler accepts {}", place())))?;
        if context.file(site.file()).role != Role::Header {
            return Err(Blocked(format!("{} is in a source, not in a header", place())));
        }
        if context.unit_of(site.file(), rejection.what).is_none() {
            let (place, pass) = (place(), &DEVICE_WORDS.device_pass);
            return Err(Blocked(format!(
                "{place} is in a function that the host is meant to have; give it a host branch with `#ifdef {pass}`"
            )));
        }
        match rejection.is_certain {
            true => context.shared_fix(ACTION.name, || split(context, site.file(), None)),
            false => split(context, site.file(), Some(rejection.span)),
        }
    },
};
