//! `guard` and `guard-uses`: put code that needs an optional feature under its condition.

use super::{Action, Key};
use crate::change::{Blocked, Edit, Fix};
use crate::facts::{Leak, Site, SiteKind};
use crate::text;
use crate::vocabulary::Context;
use crate::vocabulary::hiding::{Hiding, Scope};

/// Wraps just the capture, under the given condition or else under that of the feature that it needs.
pub const GUARD: Action = Action {
    name: "guard",
    keys: &[Key { name: "condition", required: false, choices: &[] }],
    run: |context, site, arguments| {
        if !site.source.is_file() {
            return Err(Blocked(format!("a macro can hold no #if, at {}", context.describe(site.place()))));
        }
        let span = match site.kind {
            SiteKind::Directive(index) => context.file(site.file()).outline.directives[index].span,
            _ => context.extent(site.first(), site.tokens.clone())?,
        };
        let condition = arguments.text("condition");
        if !condition.is_empty() {
            let guard = crate::change::Guard {
                condition: condition.split_whitespace().collect::<Vec<_>>().join(" "),
                labelled: false,
            };
            return Ok(Fix::new(vec![Edit::wrap(site.file(), span, &guard, Vec::new())]));
        }
        let optional = leak(context, site)?.optional;
        let mut edits = context.include_condition(optional, site.place())?;
        let checks = context.version_checks(optional, site.file()).into_iter().filter(|check| check.start > span.end);
        let wrapped = checks.filter(|_| matches!(site.kind, SiteKind::Directive(_))).chain([span]);
        edits.extend(wrapped.map(|span| Edit::wrap(site.file(), span, &optional.guard(), Vec::new())));
        Ok(Fix::new(edits))
    },
};

/// Wraps the member or the type that needs the feature, and all that exists for it.
pub const GUARD_USES: Action = Action {
    name: "guard-uses",
    keys: &[Key { name: "of", required: true, choices: &["member", "type"] }],
    run: |context, site, arguments| {
        let scope = if arguments.bytes("of") == b"type" { Scope::Type } else { Scope::Member };
        Hiding::new(context, leak(context, site)?.optional, scope).plan(site.name().unwrap_or(site.first()))
    },
};

pub(super) fn leak<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Result<Leak<'f>, Blocked> {
    context.leak(site).ok_or_else(|| {
        Blocked(format!(
            "`{}` at {} needs no optional feature",
            text::lossy(site.text()),
            context.describe(site.place())
        ))
    })
}
