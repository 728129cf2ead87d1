//! What a newer or another toolchain rejects.

mod shadowing;
mod standard_names;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::parse::Kind;
use crate::project::{Answer, Facts, FileId, Loc, constructor_name};
use crate::rule::{Context, Hint, Predicate, Property, Words};
use crate::sema::{Cache, Sema};

/// The questions about names of the standard library and of Thrust.
struct StandardNames<'a, 'f> {
    facts: &'f Facts<'f>,
    sema: &'a Sema<'f>,
}

/// A file, a name as written, whether members could be meant, and how many files are included by then.
type Lookup = (FileId, Vec<u8>, bool, usize);

#[derive(Default)]
struct Caches {
    headers: Cache<FileId, Rc<FxHashSet<&'static str>>>,
    /// Whether the project declares the name.
    shadowed: Cache<Lookup, bool>,
}

impl<'a, 'f> StandardNames<'a, 'f> {
    fn of(context: &Context<'a, 'f>) -> Self {
        Self { facts: context.facts, sema: context.sema }
    }
}

const SPELLED_LIKE_ONE: Hint = Hint::Where(|context, name, _| StandardNames::of(context).standard_name(name).is_some());

pub const TOOLCHAIN_WORDS: Words = Words {
    predicates: &[
        Predicate::new("constructor-name", |_, site, _| site.ask(|name| is_constructor_name(name).into()))
            .in_plain_code()
            .holds_only(Hint::Where(|_, name, _| is_constructor_name(name))),
        Predicate::new("standard-name", |context, site, _| {
            site.ask(|name| StandardNames::of(context).means_standard_name(name))
        })
        .holds_only(SPELLED_LIKE_ONE),
        Predicate::new("standard-header-included", |context, site, _| {
            site.name().map_or(Answer::Unknown, |name| StandardNames::of(context).is_standard_header_included(name))
        })
        .in_expansions()
        .fails_only(SPELLED_LIKE_ONE),
    ],
    actions: &[],
    properties: &[Property::new("standard-header", |context, site| {
        StandardNames::of(context).standard_header(site.name()?)
    })],
};

fn is_constructor_name(name: Loc) -> bool {
    let has_parameters = || name.call_arguments().is_some() || name.after() == Kind::Less;
    has_parameters()
        && name.declaration().is_some_and(|owner| constructor_name(name.code(), &owner.decl) == Some(name.at))
}
