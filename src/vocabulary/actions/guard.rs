//! `guard` and `guard-uses`: put code that needs an optional feature under its condition.

use super::{Action, Key};
use crate::change::{Blocked, Edit, Fix, Line};
use crate::facts::{Leak, Loc, Place, Site, SiteKind};
use crate::scan::{DeclKind, Statement, StatementKind, Toks};
use crate::vocabulary::Context;
use crate::vocabulary::guard_uses::{Hiding, Scope};

/// Wraps the include, or the one statement or declaration, that needs the feature.
pub const GUARD: Action = Action {
    name: "guard",
    keys: &[],
    run: |context, site, _| {
        let (optional, file) = (leak(context, site)?.optional, site.file());
        let guard = optional.guard();
        let (span, mut edits) = match site.kind {
            SiteKind::Directive(index) => {
                let line = context.file(file).outline.directives[index].span;
                let checks = context.version_checks(optional, file).into_iter().filter(|check| check.start > line.end);
                (line, checks.chain([line]).map(|span| Edit::wrap(file, span, &guard, Vec::new())).collect())
            }
            _ => {
                let (tokens, stand_in) = whole_around(context, site.first())?;
                let span = context.extent(site.first(), tokens)?;
                (span, vec![Edit::wrap(file, span, &guard, stand_in)])
            }
        };
        match (context.include_condition(optional, Place { file, offset: span.start }), site.kind) {
            (Ok(early), _) => drop(edits.splice(..0, early)),
            (Err(why), SiteKind::Directive(index)) if edits.len() == 1 => {
                edits = context.guard_include_later(optional, file, index).ok_or(why)?;
            }
            (Err(why), _) => return Err(why),
        }
        Ok(Fix::new(edits))
    },
};

/// The statement or declaration that holds a token, and what must stand in its place.
fn whole_around<'f>(context: &Context<'_, 'f>, loc: Loc<'f>) -> Result<(Toks, Vec<Line>), Blocked> {
    let blocked = || Blocked(format!("{} is in no statement or declaration that can go alone", context.mention(loc)));
    if !context.is_in_body(loc) {
        let owner =
            loc.declaration().filter(|owner| !matches!(owner.kind(), DeclKind::Namespace | DeclKind::Enumerator));
        return Ok((owner.ok_or_else(blocked)?.whole_declaration(), Vec::new()));
    }
    let (code, body) = (loc.code(), context.body_at(loc));
    let is_alone = |statement: &&Statement| {
        matches!(statement.kind, StatementKind::Expression | StatementKind::Declaration)
            && !body.is_in_head(code, statement)
    };
    let statement = body.around(loc.at).next().map(|(_, statement)| statement).filter(is_alone).ok_or_else(blocked)?;
    Ok((statement.tokens.clone(), body.needs_stand_in(code, statement).then(|| Line::code("{}")).into_iter().collect()))
}

/// Wraps the member or the type that needs the feature, and all that exists for it.
pub const GUARD_USES: Action = Action {
    name: "guard-uses",
    keys: &[Key { name: "of", choices: &["member", "type"] }],
    run: |context, site, arguments| {
        let scope = if arguments.bytes("of") == b"type" { Scope::Type } else { Scope::Member };
        Hiding::new(context, leak(context, site)?.optional, scope).plan(site.name().unwrap_or(site.first()))
    },
};

pub(super) fn leak<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Result<Leak<'f>, Blocked> {
    context.leak(site).ok_or_else(|| Blocked(format!("{} needs no optional feature", context.mention_site(site))))
}
