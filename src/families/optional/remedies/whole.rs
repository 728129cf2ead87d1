//! `guard-whole`: guards a function that only guarded code uses, or the row of a table that names what is guarded.

use std::rc::Rc;

use super::guard::leak;
use super::guard_uses::{Hiding, Scope};
use super::rows::{position_doubt, row_of};
use super::serial::needs_stub;
use crate::change::{Blocked, Edit, Fix};
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::parse::{DeclKind, Kind, Traits};
use crate::project::{Entity, LocKey, Place, Site};
use crate::rule::extent;

/// More functions than this are no part that only the feature needs.
const MAX_FUNCTIONS: usize = 200;

/// The definitions that go if one function does: itself, and those that call it. `None` if it must stay.
pub type Going = Option<Rc<[LocKey]>>;

/// Whether a function is only there for guarded code, and has no serial form that would keep it.
pub fn goes_whole<'f>(features: &Features<'_, 'f>, optional: &'f OptionalFeature, function: &Entity<'f>) -> bool {
    let is_declared_under_guard =
        || features.sema.declarations_of(function).iter().any(|it| features.is_hidden(optional, it.loc().place()));
    can_go(features, function)
        && going(features, optional, function).is_some()
        && (is_declared_under_guard() || needs_stub(features, optional, function))
}

fn can_go<'f>(features: &Features<'_, 'f>, function: &Entity<'f>) -> bool {
    let is_virtual = |it: &Entity| {
        it.decl.is(Traits::VIRTUAL)
            || (it.decl.parameters..it.decl.head_end().unwrap_or(it.decl.end))
                .any(|at| it.code().text(at) == b"override")
    };
    function.kind() == DeclKind::Function
        && function.decl.has_body()
        && function.source.is_file()
        && function.loc().kind() == Kind::Ident
        && function.name() != b"main"
        && !features.sema.is_constructor(function)
        && !features.sema.declarations_of(function).iter().any(is_virtual)
}

fn going<'f>(features: &Features<'_, 'f>, optional: &'f OptionalFeature, function: &Entity<'f>) -> Going {
    features.caches.going.get((function.key(), optional.index), || {
        let mut all = vec![*function];
        let mut next = 0;
        while let Some(own) = all.get(next).copied() {
            next += 1;
            let declarations = features.sema.declarations_of(&own);
            let references = features.sema.references(&declarations);
            // A function that nothing names may be there for the project's users.
            let is_guarded = |place: Place| features.is_hidden(optional, place);
            if references.is_empty() && !declarations.iter().any(|it| is_guarded(it.loc().place()))
                || all.len() > MAX_FUNCTIONS
            {
                return None;
            }
            // A use under a further option, such as in a test driver, is taken to be for builds with the feature.
            for reference in references.iter().filter(|it| features.is_plainly_exposed(optional, it.written.place())) {
                let user = reference
                    .written
                    .declaration()
                    .filter(|user| reference.written.source.is_file() && can_go(features, user))?;
                if !all.contains(&user) {
                    all.push(user);
                }
            }
        }
        let is_anchored = |own: &Entity<'f>| {
            let declarations = features.sema.declarations_of(own);
            let uses = features.sema.references(&declarations).into_iter().map(|it| it.written.place());
            uses.chain(declarations.iter().map(|it| it.loc().place())).any(|place| features.is_hidden(optional, place))
        };
        all.iter().any(is_anchored).then(|| all.iter().map(Entity::key).collect())
    })
}

pub fn can_go_whole<'f>(features: &Features<'_, 'f>, site: &Site<'f>) -> bool {
    let (Some(leak), Some(name)) = (features.leak(site), site.name()) else { return false };
    name.declaration().is_some_and(|owner| goes_whole(features, leak.optional, &owner))
        || row_of(features, name).is_some()
}

pub fn guard_whole<'f>(features: &Features<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    let (optional, name) = (leak(features, site)?.optional, site.name().unwrap_or(site.first()));
    let function = name.declaration().filter(|owner| can_go(features, owner));
    match (function.and_then(|function| going(features, optional, &function)), row_of(features, name)) {
        (Some(all), _) => guard_functions(features, optional, &all),
        (None, Some((open, position))) => {
            let fix = Hiding::new(features, optional, Scope::Member).plan_row(open, position)?;
            Ok(Fix { doubt: position_doubt(features, open), ..fix })
        }
        (None, None) => {
            Err(Blocked(format!("{} is in nothing that only guarded code uses", features.facts.mention(name))))
        }
    }
}

fn guard_functions<'f>(
    features: &Features<'_, 'f>,
    optional: &'f OptionalFeature,
    keys: &[LocKey],
) -> Result<Fix, Blocked> {
    let sema = features.sema;
    let mut all: Vec<Entity> = keys.iter().filter_map(|&key| features.facts.loc(key).named_declaration()).collect();
    if let Some(why) = sema.why_uses_are_unknown(all.iter().filter(|it| !it.is_file_local()).map(|it| it.source.file)) {
        return Err(Blocked(why));
    }
    // A function of the file that only these call would be unused.
    let mut next = 0;
    while let Some(own) = all.get(next).copied().filter(|_| all.len() <= MAX_FUNCTIONS) {
        next += 1;
        let called = own
            .code()
            .inside(own.decl.body)
            .map(|at| own.source.at(at))
            .filter(|it| it.kind() == Kind::Ident && it.after() == Kind::LParen);
        let helpers = called
            .flat_map(|call| sema.referents(call))
            .filter(|it| it.source.id == own.source.id && it.is_file_local());
        for helper in
            helpers.flat_map(|it| sema.declarations_of(&it)).filter(|it| can_go(features, it)).collect::<Vec<_>>()
        {
            if !all.contains(&helper)
                && features.is_exposed(optional, helper.loc().place())
                && going(features, optional, &helper).is_some()
            {
                all.push(helper);
            }
        }
    }
    let mut edits = Vec::new();
    for declaration in all.iter().flat_map(|own| sema.declarations_of(own)).filter(|it| it.source.is_file()) {
        let (file, from) = (declaration.source.file, declaration.loc());
        // A prototype of its own does no harm, but one among others cannot go alone.
        if features.is_exposed(optional, from.place())
            && (declaration.decl.has_body() || declaration.declared_together().len() <= 1)
        {
            let span = extent(sema, from, declaration.whole_declaration())?;
            edits.push(Edit::wrap(file, span, &features.guard(optional, file), Vec::new()));
            edits.extend(features.include_condition(optional, Place { file, offset: span.start })?);
        }
    }
    edits.sort_by_key(|edit| (edit.file, edit.span()));
    edits.dedup();
    Ok(Fix::new(edits))
}
