//! `guard` and `guard-uses`: put code that needs an optional feature under its condition.

use std::collections::BTreeSet;

use super::guard_uses::{Hiding, Scope};
use crate::change::{Blocked, Edit, Fix, Line};
use crate::families::optional::Features;
use crate::families::optional::leaks::Leak;
use crate::families::optional::optionals::OptionalFeature;
use crate::libraries::standard;
use crate::parse::{DeclKind, Statement, StatementKind, Toks};
use crate::project::{Answer, FileId, Loc, Place, Site, SiteKind};
use crate::rule::{Arguments, extent};

/// Wraps the include, or the one statement or declaration, that needs the feature.
pub fn guard<'f>(features: &Features<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    let (optional, file) = (leak(features, site)?.optional, site.file());
    let guard = features.guard(optional, file);
    let (span, mut edits) = match site.kind {
        SiteKind::Directive(index) => {
            let line = features.facts.file(file).outline.directives[index].span;
            let checks = features.version_checks(optional, file).into_iter().filter(|check| check.start > line.end);
            let mut edits: Vec<Edit> = checks.map(|span| Edit::wrap(file, span, &guard, Vec::new())).collect();
            edits.push(Edit::wrap(file, line, &guard, leaned_on(features, optional, file, line.start)));
            (line, edits)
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

/// The standard headers that a file gets only through the library's, and needs without it too.
fn leaned_on(features: &Features, optional: &OptionalFeature, file: FileId, offset: usize) -> Vec<Line> {
    let (facts, source) = (features.facts, features.facts.source(file));
    let brings = &features.feature(optional).brings;
    if brings.is_empty() || !source.code.is_at_file_scope(offset) {
        return Vec::new();
    }
    let included = features.sema.included_at(Place { file, offset: facts.file(file).bytes.len() });
    // Any header of C++ or of another library may bring them as well.
    let is_plain_c = |header: &[u8]| header.ends_with(b".h") && standard::is_standard_header(header);
    let is_own = |header: &[u8]| included.files().any(|it| facts.file(it).name().as_bytes().ends_with(header));
    let is_other = |it: &[u8]| !is_plain_c(it) && !is_own(it) && !features.feature(optional).headers.matches(it);
    if included.has_any_header(is_other) != Answer::No {
        return Vec::new();
    }
    let is_missing = |name: &Loc| {
        let homes = standard::c_headers(name.text());
        !homes.is_empty()
            && name.selector().is_none()
            && homes.iter().all(|home| included.has_header(home.as_bytes()) == Answer::No)
            && features.is_exposed(optional, name.place())
            && facts.definitions(name.text()).is_empty()
            && facts.count_globals(name.text()) == 0
    };
    let names = source.code.all().map(|at| source.at(at)).filter(|it| it.kind().is_name()).filter(is_missing);
    let needed: BTreeSet<&String> = names
        .filter_map(|name| brings.iter().find(|it| standard::c_headers(name.text()).contains(&it.as_str())))
        .collect();
    needed.into_iter().map(|header| Line::Include(format!("<{header}>").into())).collect()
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
