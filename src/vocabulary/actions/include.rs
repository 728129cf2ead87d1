//! `include`: makes sure that a header is included before a place.

use super::{Action, Key};
use crate::change::Fix;
use crate::vocabulary::including::{Header, needs_newer_standard, require_include};

pub const ACTION: Action = Action {
    name: "include",
    keys: &[Key::text("header")],
    run: |context, site, arguments| {
        let edit = require_include(context, site.place(), Header::Spelled(arguments.bytes("header")))?;
        let doubt = edit.as_ref().and_then(|_| needs_newer_standard(context, site.place(), arguments.bytes("header")));
        Ok(Fix { doubt, ..Fix::new(edit.into_iter().collect()) })
    },
};
