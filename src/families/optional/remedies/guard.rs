//! `guard` and `guard-uses`: put code that needs an optional feature under its condition.

use super::guard_uses::{Hiding, Scope};
use crate::change::{Blocked, Edit, Fix, Line};
use crate::families::optional::Features;
use crate::families::optional::leaks::Leak;
use crate::parse::{DeclKind, Statement, StatementKind, Toks};
use crate::project::{Loc, Place, Site, SiteKind};
use crate::rule::{Arguments, extent};

/// Wraps the include, or the one statement or declaration, that needs the feature.
pub fn guard<'f>(features: &Features<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    let (optional, file) = (leak(features, site)?.optional, site.file());
    let guard = features.guard(optional, file);
    let (span, mut edits) = match site.kind {
        SiteKind::Directive(index) => {
            let line = features.facts.file(file).outline.directives[index].span;
            let checks = features.version_checks(optional, file).into_iter().filter(|check| check.start > line.end);
            (line, checks.chain([line]).map(|span| Edit::wrap(file, span, &guard, Vec::new())).collect())
        }
        _ => {
            let (tokens, stand_in) = whole_around(features, site.first())?;
            let span = extent(features.sema, site.first(), tokens)?;
            (span, vec![Edit::wrap(file, span, &guard, stand_in)])
        }
    };
    match (features.include_condition(optional, Place { file, offset: span.start }), site.kind) {
        (Ok(early), _) => drop(edits.splice(..0, early)),
        (Err(why), SiteKind::Directive(index)) if edits.len() == 1 => {
            edits = features.guard_include_later(optional, file, index).ok_or(why)?;
        }
        (Err(why), _) => return Err(why),
    }
    Ok(Fix::new(edits))
}

/// The statement or declaration that holds a token, and what must stand in its place.
fn whole_around<'f>(features: &Features<'_, 'f>, loc: Loc<'f>) -> Result<(Toks, Vec<Line>), Blocked> {
    let blocked =
        || Blocked(format!("{} is in no statement or declaration that can go alone", features.facts.mention(loc)));
    if !features.sema.is_in_body(loc) {
        let owner =
            loc.declaration().filter(|owner| !matches!(owner.kind(), DeclKind::Namespace | DeclKind::Enumerator));
        return Ok((owner.ok_or_else(blocked)?.whole_declaration(), Vec::new()));
    }
    let (code, body) = (loc.code(), features.sema.body_at(loc));
    let is_alone = |statement: &&Statement| {
        matches!(statement.kind, StatementKind::Expression | StatementKind::Declaration)
            && !body.is_in_head(code, statement)
    };
    let statement = body.around(loc.at).next().map(|(_, statement)| statement).filter(is_alone).ok_or_else(blocked)?;
    Ok((statement.tokens.clone(), body.needs_stand_in(code, statement).then(|| Line::code("{}")).into_iter().collect()))
}

/// Wraps the member or the type that needs the feature, and all that exists for it.
pub fn guard_uses<'f>(features: &Features<'_, 'f>, site: &Site<'f>, arguments: &Arguments) -> Result<Fix, Blocked> {
    let scope = if arguments.bytes("of") == b"type" { Scope::Type } else { Scope::Member };
    Hiding::new(features, leak(features, site)?.optional, scope).plan(site.name().unwrap_or(site.first()))
}

pub(super) fn leak<'f>(features: &Features<'_, 'f>, site: &Site<'f>) -> Result<Leak<'f>, Blocked> {
    features
        .leak(site)
        .ok_or_else(|| Blocked(format!("{} needs no optional feature", features.facts.mention_site(site))))
}
