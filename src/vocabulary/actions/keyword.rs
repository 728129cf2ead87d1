//! The actions that put words before a name, or take one away.

use super::splice::{put, with_its_space};
use super::{Action, Key};
use crate::change::Blocked;
use crate::facts::Site;
use crate::scan::is_name_byte;
use crate::text::{self, Span};

/// Inserts before the whole qualified name that the capture is a part of.
pub const BEFORE_QUALIFIED: Action = Action {
    name: "before-qualified",
    keys: &[Key::text("text")],
    run: |_, site, arguments| {
        let start = site.first().name_start();
        let at = site.code().span(start).start;
        let touches_word = at > 0 && is_name_byte(site.code().bytes[at - 1]);
        Ok(put(site, Span::at(at), &[if touches_word { b" " } else { &b""[..] }, arguments.bytes("text")].concat()))
    },
};

pub const DELETE_PRECEDING: Action = Action {
    name: "delete-preceding",
    keys: &[Key::text("text")],
    run: |context, site, arguments| {
        let word = Site::token(site.source.at(site.tokens.start.saturating_sub(1)));
        if word.first().text() != arguments.bytes("text") {
            let (name, wanted) = (context.mention_site(site), text::lossy(arguments.bytes("text")));
            return Err(Blocked(format!("{name} has `{}` before it, not `{wanted}`", text::lossy(word.text()))));
        }
        Ok(put(site, with_its_space(&word), b""))
    },
};

/// Puts `this->` or a qualifier before a member of a dependent base.
pub const QUALIFY: Action = Action {
    name: "qualify-inherited",
    keys: &[],
    run: |context, site, _| {
        let copies = context.copies(site.first());
        let access = context.access_to(copies[0]);
        let differing = copies.iter().find(|&&copy| access.is_none() || context.access_to(copy) != access);
        match (access, differing) {
            (Some(access), None) => Ok(put(site, Span::at(site.span.start), &access)),
            (_, other) => Err(Blocked(format!(
                "`{}` is not reached in the same way at {}",
                text::lossy(site.text()),
                context.describe(other.map_or(site.place(), |other| other.place())),
            ))),
        }
    },
};
