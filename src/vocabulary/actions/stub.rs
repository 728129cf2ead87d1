//! `stub`: without the feature, the code that needs it fails with a clear message.

use super::Action;
use super::guard::leak;
use crate::change::{Edit, Fix, Line};
use crate::facts::{Entity, Place};
use crate::scan::Kind;
use crate::text;
use crate::vocabulary::Context;
use crate::vocabulary::including::outside_braces;
use crate::vocabulary::stubbing::{Failure, serial_work_in, unused, widest_region};

pub const ACTION: Action = Action {
    name: "stub",
    keys: &[],
    run: |context, site, _| {
        let (optional, name) = (leak(context, site)?.optional, site.name().unwrap_or(site.first()));
        let region = widest_region(context, optional, name)?;
        let function = &region.function;
        let failure = Failure::of(context, optional, &region, name)?;
        let title = qualified_name(context, function);
        let message = format!("{title} requires {}", shown(&optional.condition));
        let mut otherwise = unused::names(context, optional, &region);
        otherwise.extend(failure.statements(&message));
        if failure != Failure::None {
            otherwise.extend(unused::jumps(&region));
        }
        if region.is_bare && otherwise.len() != 1 {
            let inner = otherwise.into_iter().map(|line| format!("\t{line}"));
            otherwise = ["{".to_owned()].into_iter().chain(inner).chain(["}".to_owned()]).collect();
        }
        let span = context.extent(name, region.tokens.clone())?;
        let place = Place { file: site.file(), offset: span.start };
        let mut edits = context.include_condition(optional, place)?;
        for place in outside_braces(context, place, 0).into_iter().filter(|&place| context.is_exposed(optional, place))
        {
            let lacks = |header: &&&str| !context.included_at(place).has_header(header.as_bytes()).is_yes();
            let includes: Vec<Line> = failure
                .headers()
                .iter()
                .filter(lacks)
                .map(|header| Line::Include(format!("<{header}>").into()))
                .collect();
            if !includes.is_empty() {
                edits.extend(context.lines_without(optional, place, includes)?);
            }
        }
        edits.push(Edit::wrap(site.file(), span, &optional.guard(), otherwise.into_iter().map(Line::code).collect()));
        let feature = &context.feature(optional).name;
        let note = format!("without {feature}, `{title}` {} at {}", failure.verb(), context.describe(place));
        let doubt = serial_work_in(context, optional, &region)
            .map(|work| format!("it also drops {}, which does not need {feature}", context.mention(work)));
        let fix = Fix { doubt, ..Fix::new(edits) };
        Ok(if region.is_declaration { fix } else { fix.with_note(note) })
    },
};

fn qualified_name<'f>(context: &Context<'_, 'f>, function: &Entity<'f>) -> String {
    let name = function.loc();
    let end = if name.kind() == Kind::Tilde { name.at + 2 } else { name.name_end().at };
    let class = context.class_of(function).map(|class| text::lossy(class.name()) + "::");
    class.unwrap_or_default() + &text::lossy(&function.code().spell(name.at..end))
}

fn shown(condition: &str) -> &str {
    crate::facts::simple_condition(condition).filter(|test| !test.is_negated).map_or(condition, |test| test.name)
}
