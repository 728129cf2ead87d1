//! `split-header`: moves a header's device code to a source and a device header, and leaves the interface.

use super::Action;
use super::hide_from_host::removable;
use crate::change::Blocked;
use crate::facts::Role;
use crate::vocabulary::splitting::split;

pub const ACTION: Action = Action {
    name: "split-header",
    keys: &[],
    run: |context, site, _| {
        if context.file(site.file()).role != Role::Header {
            return Err(Blocked(format!("{} is in a source, not in a header", context.mention_site(site))));
        }
        let (rejection, _) = removable(context, site)?;
        match rejection.is_certain {
            true => context.shared_fix(ACTION.name, || split(context, site.file(), None)),
            false => split(context, site.file(), Some(rejection.span)),
        }
    },
};
