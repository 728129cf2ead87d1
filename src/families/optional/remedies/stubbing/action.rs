//! `stub`: without the feature, the code that needs it fails with a clear message.

use super::serial_work::{is_always_called, is_under_no_test, serial_work_in};
use super::{unused, widest_region};
use crate::change::{Blocked, Edit, Fix, Line};
use crate::families::optional::Features;
use crate::families::optional::remedies::guard::leak;
use crate::families::optional::remedies::serial::{is_served, only_header_serves};
use crate::parse::{DeclKind, StatementKind};
use crate::project::{Place, Site, simple_condition};
use crate::rule::{Failure, extent, outside_braces};

pub fn stub<'f>(features: &Features<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    let (optional, name) = (leak(features, site)?.optional, site.name().unwrap_or(site.first()));
    let in_function = |Blocked(why)| match name.declaration() {
        Some(function) if function.kind() == DeclKind::Function && !why.ends_with("`main`") => {
            Blocked(format!("{why}, in `{}`", Failure::subject(features.sema, &function)))
        }
        _ => Blocked(why),
    };
    let region = widest_region(features, optional, name).map_err(in_function)?;
    let function = &region.function;
    let failure = Failure::of(features, optional, &region, name).map_err(in_function)?;
    let title = Failure::subject(features.sema, function);
    let message = format!("{title} requires {}", shown(features.condition_in(optional, site.file())));
    let mut otherwise = unused::names(features, optional, &region);
    otherwise.extend(failure.statements(&message));
    if failure != Failure::None {
        otherwise.extend(unused::jumps(&region));
    }
    if region.is_bare && otherwise.len() != 1 {
        let inner = otherwise.into_iter().map(|line| format!("\t{line}"));
        otherwise = ["{".to_owned()].into_iter().chain(inner).chain(["}".to_owned()]).collect();
    }
    let span = extent(features.sema, name, region.tokens.clone())?;
    let place = Place { file: site.file(), offset: span.start };
    let mut edits = features.include_condition(optional, place)?;
    for place in
        outside_braces(features.sema, place, 0).into_iter().filter(|&place| features.is_exposed(optional, place))
    {
        let lacks = |header: &&&str| !features.sema.included_at(place).has_header(header.as_bytes()).is_yes();
        let includes: Vec<Line> =
            failure.headers().iter().filter(lacks).map(|header| Line::Include(format!("<{header}>").into())).collect();
        if !includes.is_empty() {
            edits.extend(features.lines_without(optional, place, includes)?);
        }
    }
    edits.push(Edit::wrap(
        site.file(),
        span,
        &features.guard(optional, site.file()),
        otherwise.into_iter().map(Line::code).collect(),
    ));
    let feature = &features.feature(optional).name;
    let note = format!("without {feature}, `{title}` {} at {}", failure.verb(), features.facts.describe(place));
    let doubt = serial_work_in(features, optional, &region)
        .map(|work| format!("it also drops {}, which does not need {feature}", features.facts.mention(work)));
    let is_in_loop = || features.sema.body_at(name).around(name.at).any(|(_, it)| it.kind == StatementKind::Loop);
    let is_unavoidable = (region.is_unconditional || is_in_loop())
        && failure != Failure::None
        && is_under_no_test(features, name)
        && is_always_called(features, optional, function);
    let doubt = doubt.or_else(|| is_unavoidable.then(|| format!("every run of the program calls `{title}`")));
    let doubt = doubt.or_else(|| {
        only_header_serves(features, optional, name).then(|| "a header of stand-ins would let this code run".to_owned())
    });
    let doubt =
        doubt.or_else(|| is_served(features, optional, name).then(|| "this code has a serial meaning".to_owned()));
    let fix = Fix { doubt, ..Fix::new(edits) };
    Ok(if region.is_declaration { fix } else { fix.with_note(note) })
}

fn shown(condition: &str) -> &str {
    simple_condition(condition).filter(|test| !test.is_negated).map_or(condition, |test| test.name)
}
