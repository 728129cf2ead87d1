//! The work that a stub would take from the serial program, which is all but the library's own.

use super::region::Region;
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::libraries::only_modifies;
use crate::parse::{Code, Kind, Statement, StatementKind, Tok, Toks, Traits};
use crate::project::{Entity, Loc};

/// How many functions are searched for a way from `main`.
const MAX_CALLERS: usize = 16;

/// The first thing in a region that has an effect outside it, and does not need the feature.
pub fn serial_work_in<'f>(
    features: &Features<'_, 'f>,
    optional: &'f OptionalFeature,
    region: &Region<'f>,
) -> Option<Loc<'f>> {
    let from = region.function.loc();
    let (code, body) = (from.code(), features.sema.body_at(from.to(region.tokens.start)));
    let is_own = |at: Tok| {
        let local = body.local(code.text(at), at).filter(|local| region.tokens.contains(&local.decl.name));
        local.is_some_and(|local| !local.decl.is(Traits::POINTER) && code.kind(local.decl.name - 1) != Kind::Amp)
    };
    let effect_of = |statement: &Statement| {
        let tokens = statement.tokens.clone();
        // What only prepares the variables of the region goes with them.
        let target = tokens.clone().find(|&at| code.kind(at) != Kind::Step).unwrap_or(tokens.start);
        let changes_own = statement.kind == StatementKind::Declaration || is_own(target);
        let counts = |loc: &Loc<'f>| {
            let is_call = loc.kind().is_name();
            let makes_own = changes_own
                && (!is_call
                    || is_own(loc.at)
                    || only_modifies(loc.text())
                    || loc.code().kind_before(loc.at, 1).is_name());
            !makes_own && features.sema.side_effect_in(from, loc.at..loc.at + 1).is_some()
        };
        tokens.map(|at| from.to(at)).find(counts)
    };
    let is_guarded_member = |name: Loc<'f>| {
        let found = features.sema.referents(name);
        !found.is_empty() && found.iter().all(|member| !features.is_exposed(optional, member.loc().place()))
    };
    let is_leak = |at: Tok| {
        features.leak_at(optional, from.to(at)).is_some()
            || from.to(at).selector().is_some() && is_guarded_member(from.to(at))
    };
    let is_message = |mut tokens: Toks| {
        tokens.clone().any(|at| code.kind(at) == Kind::String)
            && !tokens.any(|at| code.kind(at + 1) == Kind::LParen && is_leak(at))
    };
    let work_of = |statement: &Statement| {
        let tokens = statement.tokens.clone();
        let head = match statement.kind {
            StatementKind::Choice | StatementKind::Loop => code.inside(tokens.start + 1),
            StatementKind::Jump if code.kind(tokens.start) == Kind::Throw => return None,
            StatementKind::Expression | StatementKind::Declaration | StatementKind::Jump => tokens.clone(),
            _ => return None,
        };
        // Of a statement that needs the feature, only the calls among the library's arguments are other work.
        let searched = match head.clone().find(|&at| is_leak(at)) {
            // A message that merely shows a value of the feature is printed by the serial program's own code.
            Some(_) if is_message(head.clone()) => head,
            Some(leak) => code.inside(leak + 1),
            None if head == tokens => return effect_of(statement),
            None => head,
        };
        let mut calls = searched.filter(|&at| code.kind(at).is_name() && !is_leak(at) && !from.to(at).is_macro());
        calls.find_map(|at| features.sema.side_effect_in(from, at..at + 1))
    };
    let inside = body.statements.iter().filter(|statement| region.tokens.contains(&statement.tokens.start));
    inside
        .filter(|statement| features.is_plainly_exposed(optional, from.to(statement.tokens.start).place()))
        .find_map(work_of)
}

/// Whether a chain of calls under no test leads from a `main` to a function, in a build without the feature. A loop
/// on the way is no test: it steps through the time or the data of any run.
pub fn is_always_called<'f>(features: &Features<'_, 'f>, optional: &'f OptionalFeature, function: &Entity<'f>) -> bool {
    let mut seen = vec![*function];
    let mut next = 0;
    while let Some(callee) = seen.get(next).copied().filter(|_| next < MAX_CALLERS) {
        next += 1;
        if callee.name() == b"main" && callee.outer_class().is_none() {
            return true;
        } else if !callee.loc().kind().is_name() {
            continue;
        }
        let references = features.sema.references(&features.sema.declarations_of(&callee)).into_iter();
        let calls =
            references.filter(|it| it.answer.is_yes() && it.name.call_arguments().is_some()).map(|it| it.written);
        let callers =
            calls.filter(|&call| features.is_exposed(optional, call.place()) && is_reached(features, call, |_| true));
        for caller in callers.filter_map(Loc::declaration) {
            if !seen.contains(&caller) {
                seen.push(caller);
            }
        }
    }
    false
}

/// Whether a token is in a body, and only a failure keeps a run of that body from it.
/// A loop right around a call of the library may well be over the other processes, unless it counts to a literal.
pub fn is_under_no_test<'f>(features: &Features<'_, 'f>, loc: Loc<'f>) -> bool {
    let code = loc.code();
    is_reached(features, loc, |start| {
        let mut head = code.inside(start + 1);
        code.text(start) == b"do" || head.any(|at| code.kind(at) == Kind::Semi && is_literal_bound(code, at))
    })
}

/// `< 10` or `<= 10` before the `;` of a `for`.
fn is_literal_bound(code: &Code, semicolon: Tok) -> bool {
    code.kind(semicolon - 1).is_literal() && matches!(code.text(semicolon.saturating_sub(2)), b"<" | b"<=")
}

/// `is_entered` tells by its first token whether a loop runs at least once.
fn is_reached<'f>(features: &Features<'_, 'f>, loc: Loc<'f>, is_entered: impl Fn(Tok) -> bool) -> bool {
    let (code, body) = (loc.code(), features.sema.body_at(loc));
    let Some(function) = loc.declaration().filter(|_| features.sema.is_in_body(loc)) else { return false };
    let is_plain = |statement: &Statement| match statement.kind {
        StatementKind::Loop if is_entered(statement.tokens.start) => true,
        StatementKind::Choice | StatementKind::Loop => code.inside(statement.tokens.start + 1).contains(&loc.at),
        kind => kind != StatementKind::Closure,
    };
    let is_success = |at: Tok| {
        let is_code = code.kind(at + 2) == Kind::Semi && !matches!(code.text(at + 1), b"0" | b"EXIT_SUCCESS");
        code.kind(at) == Kind::Return && code.text(at + 1) != b"-" && !is_code || code.text(at) == b"goto"
    };
    let start = body.around(loc.at).next().map_or(loc.at, |(_, statement)| statement.tokens.start);
    body.around(loc.at).all(|(_, statement)| is_plain(statement))
        && code.operators_deciding(loc.at, start).next().is_none()
        && !(function.decl.body..start).any(is_success)
}
