//! `include`: makes sure that a header is included before a place.

use super::{Action, Key};
use crate::change::Fix;
use crate::vocabulary::including::{Header, require_include};

pub const ACTION: Action = Action {
    name: "include",
    keys: &[Key::text("header")],
    run: |context, site, arguments| {
        let edit = require_include(context, site.place(), Header::Spelled(arguments.bytes("header")))?;
        Ok(Fix::new(edit.into_iter().collect()))
    },
};
