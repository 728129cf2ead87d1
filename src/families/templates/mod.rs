//! The rules by which a compiler reads a template before it knows the arguments.

mod dependence;
mod inherited;
mod template_id;
mod type_name;

use crate::change::{Blocked, Fix};
use crate::parse::Kind;
use crate::project::{Answer, Facts, Site};
use crate::rule::{Action, Context, Hint, Predicate, Words, put};
use crate::sema::Sema;
use crate::text::{self, Span};

/// The questions about templates.
struct Templates<'a, 'f> {
    facts: &'f Facts<'f>,
    sema: &'a Sema<'f>,
}

impl<'a, 'f> Templates<'a, 'f> {
    fn of(context: &Context<'a, 'f>) -> Self {
        Self { facts: context.facts, sema: context.sema }
    }
}

pub const TEMPLATE_WORDS: Words = Words {
    predicates: &[
        Predicate::new("dependent", |context, site, _| Templates::of(context).is_dependent(site))
            .holds_only_in_cxx()
            .holds_only(Hint::Lastly(|context, name, _| context.facts.may_be_in_template(name)))
            .in_expansions()
            .in_plain_code(),
        Predicate::new("template-id", |context, site, _| site.ask(|name| Templates::of(context).is_template_id(name)))
            .in_expansions()
            .holds_only(Hint::Where(|_, name, _| name.name_end().kind() == Kind::Less)),
        Predicate::new("type-name", |context, site, _| site.ask(|name| Templates::of(context).is_type(name)))
            .in_expansions()
            .holds_only(Hint::Where(|context, name, _| Templates::of(context).may_be_type(name))),
        Predicate::new("assumed-type", |context, site, _| is_assumed_type(context, site)).in_expansions().fails_only(
            Hint::Where(|_, name, _| {
                name.after() != Kind::Scope && name.code().kind_before(name.name_start(), 1) != Kind::Typename
            }),
        ),
        Predicate::new("from-dependent-base", |context, site, _| {
            site.ask(|name| Templates::of(context).is_inherited(name))
        })
        .in_expansions()
        .in_plain_code()
        .holds_only_in_cxx()
        .holds_only(Hint::At(|context, file| Templates::of(context).possibly_inherited(file))),
        Predicate::new("needs-argument-list", |context, site, _| {
            site.ask(|name| Templates::of(context).needs_argument_list_anywhere(name))
        })
        .in_plain_code(),
    ],
    actions: &[Action::new("qualify-inherited", &[], |context, site, _| qualify(context, site))],
    properties: &[],
};

/// The rules of C++20 apply unless the project names an older standard or the user asked for the codemod.
fn is_assumed_type<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Answer {
    let is_modern = || !context.requested && context.facts.standard().is_none_or(|year| year >= 2020);
    site.ask(|name| Templates::of(context).is_assumed_type(name, is_modern).into())
}

/// Puts `this->` or a qualifier before a member of a dependent base, if all expansions of a macro need the same.
fn qualify<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    let (templates, copies) = (Templates::of(context), context.sema.copies(site.first()));
    let access = templates.access_to(copies[0]);
    let differing = copies.iter().find(|&&copy| access.is_none() || templates.access_to(copy) != access);
    match (access, differing) {
        (Some(access), None) => Ok(put(site, Span::at(site.span.start), &access)),
        (_, other) => {
            let place = context.facts.describe(other.map_or(site.place(), |other| other.place()));
            Err(Blocked(format!("`{}` is not reached in the same way at {place}", text::lossy(site.text()))))
        }
    }
}
