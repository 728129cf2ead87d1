//! Keeps a function working without the feature: it guards what only concerns the feature, and gives calls their
//! serial meaning.

mod calls;
mod cautions;
mod effects;
mod folding;
mod header;
mod plan;
mod precedent;
mod sites;
mod variables;

use std::rc::Rc;

pub use header::{has_header, header};
pub use plan::SerialPlan;
pub use sites::{Sites, only_header_serves, sites};

use super::fallback::home;
use super::guard::leak;
use super::whole::goes_whole;
use crate::change::{Blocked, Edit, Fix, Line};
use crate::config::Meaning;
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::libraries::standard;
use crate::parse::{DeclKind, names_in};
use crate::project::{Entity, File, FileId, Loc, Place, Site};
use crate::rule::{extent, outside_braces};
use crate::text;

fn plan_around<'f>(features: &Features<'_, 'f>, optional: &'f OptionalFeature, loc: Loc<'f>) -> Option<Rc<SerialPlan>> {
    let function = loc.declaration().filter(|it| it.kind() == DeclKind::Function && features.sema.is_in_body(loc))?;
    Some(
        features
            .caches
            .serial_plans
            .get((function.key(), optional.index), || Rc::new(plan::of(features, optional, function))),
    )
}

/// Whether the plan for the function around a leak leaves no need for a stub there.
pub fn is_served<'f>(features: &Features<'_, 'f>, optional: &'f OptionalFeature, loc: Loc<'f>) -> bool {
    plan_around(features, optional, loc).is_some_and(|plan| plan.serves(loc.at))
}

/// Whether a function has a leak that only a stub would mend.
pub fn needs_stub<'f>(features: &Features<'_, 'f>, optional: &'f OptionalFeature, function: &Entity<'f>) -> bool {
    plan_around(features, optional, function.source.at(function.decl.end - 1))
        .is_some_and(|plan| !plan.stubbed.is_empty())
}

/// A constant, or a call without arguments, that is just a value.
fn plain_value<'f>(features: &Features<'_, 'f>, optional: &OptionalFeature, name: Loc<'f>) -> Option<&'f Meaning> {
    let is_plain =
        |it: &&Meaning| it.parameters.as_ref().is_none_or(|all| all.is_empty() && name.argument_count() == Some(0));
    // Code that asks whether the name is defined would take the library for present.
    let tests_it = |file: &File| {
        let mut tests = file.outline.live().filter(|(_, line)| line.kind.is_conditional());
        tests.any(|(_, line)| names_in(line.span.of(&file.bytes)).any(|word| word == name.text()))
    };
    let is_tested = || {
        let is_own = |(id, file): &(FileId, &File)| !file.foreign && !optional.library.contains(*id);
        let key = (name.text().to_vec(), optional.index);
        features
            .caches
            .tested
            .get(key, || features.facts.project.files().filter(is_own).any(|(_, file)| tests_it(file)))
    };
    features
        .feature(optional)
        .meaning(name.text())
        .filter(|it| it.value.is_some() && name.selector().is_none())
        .filter(is_plain)
        .filter(|it| !is_tested() && !is_shadowed(features, it, name))
}

/// Whether a local or a member at a site has a name that a meaning takes from the standard library, or a variable of the
/// file one that the meaning's header declares.
fn is_shadowed<'f>(features: &Features<'_, 'f>, meaning: &Meaning, site: Loc<'f>) -> bool {
    let sema = features.sema;
    let texts = meaning.value.iter().chain(&meaning.run).filter(|_| meaning.include.is_some());
    let is_parameter = |name: &[u8]| meaning.parameters.iter().flatten().any(|own| own.as_bytes() == name);
    let code = &features.facts.source(site.source.file).code;
    let clashes = |header: &String| {
        let mut variables = code.members(None).filter(|decl| decl.kind == DeclKind::Variable);
        variables.any(|decl| standard::c_headers(code.text(decl.name)).contains(&header.trim_matches(['<', '>'])))
    };
    meaning.include.iter().any(clashes)
        || texts.flat_map(|text| names_in(text.as_bytes())).filter(|name| !is_parameter(name)).any(|name| {
            let has_it =
                |class: &Entity<'f>| sema.ancestors(class).iter().any(|it| !sema.declared_members(it, name).is_empty());
            sema.is_in_body(site) && sema.body_at(site).local(name, site.at).is_some()
                || sema.any_class_around(site, has_it)
        })
}

pub fn has_serial_form<'f>(features: &Features<'_, 'f>, site: &Site<'f>) -> bool {
    let (Some(leak), Some(name)) = (features.leak(site), site.name()) else { return false };
    if name.declaration().is_some_and(|owner| goes_whole(features, leak.optional, &owner)) {
        return false;
    }
    match plan_around(features, leak.optional, name) {
        Some(plan) => plan.serves(name.at),
        // The value of a field that goes needs no stand-in.
        None => {
            let has_other = |owner: Entity<'f>| {
                let mut leaks = features.leaks_in(
                    leak.optional,
                    name,
                    owner.decl.first..owner.decl.body().unwrap_or(owner.decl.end),
                );
                leaks.any(|(other, _)| {
                    plain_value(features, leak.optional, other).is_none()
                        && !features.has_stand_in(leak.optional, other.text())
                })
            };
            leak.is_direct
                && plain_value(features, leak.optional, name).is_some()
                && !name.declaration().is_some_and(has_other)
        }
    }
}

pub fn serialise<'f>(features: &Features<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    let (optional, name) = (leak(features, site)?.optional, site.name().unwrap_or(site.first()));
    let lacking = || {
        Blocked(format!("{} has no meaning without {}", features.facts.mention(name), features.feature(optional).name))
    };
    let Some(plan) = plan_around(features, optional, name) else {
        return Ok(Fix::new(value_edits(features, optional, name).ok_or_else(lacking)??));
    };
    if !plan.serves(name.at) {
        return Err(lacking());
    }
    plan.fix.get_or_init(|| fix_of(features, optional, &plan, name)).clone()
}

fn fix_of<'f>(
    features: &Features<'_, 'f>,
    optional: &'f OptionalFeature,
    plan: &SerialPlan,
    from: Loc<'f>,
) -> Result<Fix, Blocked> {
    let (file, mut edits) = (from.source.file, Vec::new());
    let guard = features.guard(optional, file);
    for wrap in &plan.wraps {
        let span = extent(features.sema, from, wrap.tokens.clone())?;
        let place = Place { file, offset: span.start };
        edits.push(Edit::wrap(file, span, &guard, wrap.otherwise.iter().cloned().map(Line::code).collect()));
        edits.extend(features.include_condition(optional, place)?);
        for header in &wrap.headers {
            edits.extend(include_without(features, optional, place, header)?);
        }
    }
    for &at in &plan.values {
        edits.extend(value_edits(features, optional, from.to(at)).transpose()?.into_iter().flatten());
    }
    for (at, declaration) in &plan.declarations {
        edits.push(Edit::lines(
            file,
            *at,
            features.frame_without(optional, file),
            vec![Line::Copied(declaration.clone())],
        ));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    edits.retain(|edit| seen.insert(edit.clone()));
    let planned = plan.wraps.iter().flat_map(|wrap| wrap.tokens.clone()).chain(plan.values.iter().copied());
    Ok(cautions::with_cautions(features, optional, Fix::new(edits), &Vec::from_iter(planned.map(|at| from.to(at)))))
}

fn include_without(
    features: &Features,
    optional: &OptionalFeature,
    place: Place,
    header: &str,
) -> Result<Vec<Edit>, Blocked> {
    let (name, mut edits) = (header.trim_matches(['<', '>', '"']), Vec::new());
    for place in outside_braces(features.sema, place, 0) {
        if !features.sema.included_at(place).has_header(name.as_bytes()).is_yes() {
            edits.extend(features.lines_without(optional, place, vec![Line::Include(header.into())])?);
        }
    }
    Ok(edits)
}

/// Defines a name as its value, beside the library's include.
fn value_edits<'f>(
    features: &Features<'_, 'f>,
    optional: &OptionalFeature,
    name: Loc<'f>,
) -> Option<Result<Vec<Edit>, Blocked>> {
    let meaning = plain_value(features, optional, name)?;
    let mut lines = vec![Line::Directive(header::value_macro(&text::lossy(name.text()), meaning)?.into())];
    lines.extend(meaning.include.iter().map(|header| Line::Include(header.as_bytes().into())));
    Some(features.lines_without(optional, home(features, optional, name.place()), lines))
}
