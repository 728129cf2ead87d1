//! Keeps the build without the feature free of warnings about what only the stubbed code used.

use super::region::Region;
use super::regions_near;
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::parse::{Decl, DeclKind, Kind, Local, StatementKind, Tok, Toks, Traits};
use crate::project::Role;
use crate::text;

/// A mention too many does no harm, so only this many uses are looked at.
const MAX_USES: usize = 8;

/// `(void)name;` for each such variable, parameter and file-local function.
pub fn names<'f>(features: &Features<'_, 'f>, optional: &'f OptionalFeature, region: &Region<'f>) -> Vec<String> {
    let (function, code) = (&region.function, region.function.code());
    let body = features.sema.body(function.source, Some(function));
    let is_read = |at| !matches!(code.kind(at + 1), Kind::Assign | Kind::CompoundAssign);
    let stays = |at| {
        let loc = function.source.at(at);
        features.is_exposed(optional, loc.place())
            && !regions_near(features, optional, loc).any(|other| other.tokens.contains(&at))
    };
    let used: rustc_hash::FxHashSet<&[u8]> =
        region.tokens.clone().filter(|&at| !code.kind(at - 1).selects()).map(|at| code.text(at)).collect();
    let is_only_used_inside = |decl: &Decl, scope: Toks| {
        let name = code.text(decl.name);
        let outside = code.plain_uses(name, scope).filter(|at| !region.tokens.contains(at) && *at != decl.name);
        used.contains(name) && !outside.filter(|&at| is_read(at)).take(MAX_USES).any(stays)
    };
    let lambda =
        body.around(region.tokens.start).map(|(_, around)| around).find(|around| around.kind == StatementKind::Closure);
    let captures = lambda.and_then(|lambda| {
        (function.decl.body..lambda.tokens.start)
            .rfind(|&at| code.kind(at) == Kind::LBracket && code.lambda_body(at) == Some(lambda.tokens.start))
    });
    let is_captured = |name: Tok, open: Tok| {
        name > open
            || code.items(code.inside(open)).any(|item| {
                code.text(item.end - 1) == code.text(name)
                    || matches!(code.kind(item.end - 1), Kind::Amp | Kind::Assign)
            })
    };
    let is_visible = |local: &&Local| {
        matches!(local.decl.kind, DeclKind::Parameter | DeclKind::Variable)
            && local.decl.name < region.tokens.start
            && local.scope.contains(&region.tokens.start)
            && code.kind(local.decl.name - 1) != Kind::Ellipsis
            && captures.is_none_or(|open| is_captured(local.decl.name, open))
    };
    let is_static = |decl: &&Decl| {
        matches!(decl.kind, DeclKind::Function | DeclKind::Variable)
            && used.contains(code.text(decl.name))
            && function.with(**decl).is_file_local()
            && decl.end <= function.decl.first
            && !decl.is_template(code)
            && !decl.is(Traits::CONSTANT)
            && code.kind(decl.name) == Kind::Ident
            && features.facts.file(function.source.file).role != Role::Header
    };
    let locals = body.locals.iter().filter(is_visible).map(|local| (local.decl, local.scope.clone()));
    let statics = code.decls.iter().filter(is_static).map(|decl| (*decl, code.all()));
    let unused = locals
        .chain(statics)
        .filter(|(decl, scope)| is_only_used_inside(decl, scope.clone()) && !is_going(features, region, decl));
    let start = function.source.at(region.tokens.start).place();
    let is_always_there =
        |(decl, _): &(Decl, Toks)| features.is_there_without(optional, function.source.at(decl.name).place(), start);
    unused.filter(is_always_there).map(|(decl, _)| format!("(void){};", text::lossy(code.text(decl.name)))).collect()
}

/// Whether a declaration is guarded, or is about to be.
fn is_going<'f>(features: &Features<'_, 'f>, region: &Region<'f>, decl: &Decl) -> bool {
    let source = region.function.source;
    let head = decl.first..decl.body().unwrap_or(decl.end);
    features.optionals().iter().any(|optional| {
        let mut leaks = features.leaks_in(optional, source.at(0), head.clone());
        !features.is_exposed(optional, source.at(decl.name).place())
            && features.is_exposed(optional, source.at(region.tokens.start).place())
            || decl.kind != DeclKind::Parameter && leaks.any(|(loc, _)| !features.has_stand_in(optional, loc.text()))
    })
}

/// `goto label;` for each label that only the stubbed code jumps to.
pub fn jumps(region: &Region) -> Vec<String> {
    let (code, body) = (region.function.code(), region.function.code().inside(region.function.decl.body));
    let is_goto = |&at: &Tok| code.kind(at) == Kind::Jump && code.text(at) == b"goto";
    let mut labels: Vec<&[u8]> = region.tokens.clone().filter(is_goto).map(|at| code.text(at + 1)).collect();
    labels.sort();
    labels.dedup();
    labels.retain(|label| {
        let mut outside = body.clone().filter(|at| !region.tokens.contains(at) && code.text(*at) == *label).peekable();
        outside.peek().is_some() && outside.all(|at| !is_goto(&(at - 1)))
    });
    labels.into_iter().map(|label| format!("goto {};", text::lossy(label))).collect()
}
