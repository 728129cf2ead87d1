//! What a newer or another toolchain rejects.

mod arithmetic;
mod directives;
mod exceptions;
mod filled_fields;
mod library_types;
mod members;
mod reading;
mod shadowing;
mod standard_names;
mod typedef_bases;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::parse::Kind;
use crate::project::{Answer, Entity, Facts, FileId, Loc, Site, constructor_name};
use crate::rule::{Action, Context, Hint, Key, Predicate, Property, Words};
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
            .holds_only_in_cxx()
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
        Predicate::new("compiled-for", |context, site, names| {
            names.iter().all(|name| reading::is_compiled_for(context, site, name)).into()
        })
        .taking(1..=usize::MAX)
        .checking(reading::check_toolchain),
        Predicate::new("oldest-standard", |context, _, years| reading::has_oldest_standard(context, years).into())
            .taking(1..=usize::MAX),
        Predicate::new("before-word", |_, site, wanted| reading::is_before(site, wanted).into()).taking(1..=usize::MAX),
        Predicate::new("exception-specification", |context, site, _| {
            exceptions::is_specification(context, site.first()).into()
        }),
        Predicate::new("in-host-code", |context, site, _| arithmetic::is_in_host_code(context, site.first()))
            .in_expansions(),
        Predicate::new("computes-in", |context, site, kinds| {
            site.ask(|name| arithmetic::computes_in(context, name, kinds).into())
        })
        .taking(1..=usize::MAX)
        .checking(|kind| {
            arithmetic::KINDS
                .contains(&kind)
                .then_some(())
                .ok_or_else(|| format!("it is one of: {}", arithmetic::KINDS.join(", ")))
        }),
        Predicate::new("misleads-clang", |context, site, _| directives::misleads_clang(context, site).into()),
        Predicate::new("pragma-in-macro", |_, site, _| directives::is_pragma_in_macro(site.first()).into()),
        Predicate::new("repeats-class", |_, site, _| is_word_of(site, members::repeated_class))
            .in_plain_code()
            .holds_only(Hint::At(|context, file| members::member_names(context, file, members::repeated_class))),
        Predicate::new("aliased-class", |context, site, _| {
            site.ask(|name| members::names_aliased_class(context, name).into())
        })
        .in_plain_code()
        .holds_only(Hint::At(|context, file| members::member_names(context, file, members::used_name))),
        Predicate::new("specialised-in-class", |_, site, _| is_word_of(site, members::specialisation))
            .holds_only(Hint::At(|context, file| members::member_names(context, file, members::specialisation))),
        Predicate::new("odd-character", |context, site, _| {
            site.ask(|name| library_types::odd_character(context, name).is_some().into())
        }),
        Predicate::new("takes-signature", |_, site, _| {
            site.ask(|name| library_types::signature(name).is_some().into())
        }),
        Predicate::new("copied-as", |context, site, types| {
            site.ask(|name| library_types::is_copied_as(context, name, types[0].as_bytes()).into())
        })
        .taking(1..=1)
        .holds_only(Hint::Where(|context, name, types| {
            let last = types[0].rsplit("::").next().unwrap_or_default();
            matches!(name.after(), Kind::RParen | Kind::Comma | Kind::Semi)
                && context.facts.occurrences(last.as_bytes()).next().is_some()
        })),
    ],
    actions: &[
        Action::new(
            "ask-instead",
            &[Key::text("after"), Key::text("type"), Key::text("call"), Key::text("which")],
            |context, site, keys| filled_fields::ask_instead(context, site, keys),
        ),
        Action::new("drop-base", &[Key::text("members"), Key::text("adaptors")], |context, site, keys| {
            typedef_bases::drop_base(context, site, keys)
        }),
        Action::new("drop-exceptions", &[], |context, site, _| exceptions::drop_specification(context, site)),
        Action::new("count-clang-as-recent", &[], |context, site, _| directives::count_clang_as_recent(context, site)),
        Action::new("pragma-operator", &[], |context, site, _| directives::pragma_operator(context, site)),
        Action::new("delete-qualifier", &[], |_, site, _| members::delete_qualifier(site)),
        Action::new("move-out-of-class", &[], |context, site, _| members::move_out_of_class(context, site)),
        Action::new("replace-type", &[Key::text("text")], |context, site, keys| {
            library_types::replace_type(context, site, keys.bytes("text"))
        }),
        Action::new("template-arguments", &[Key::text("text")], |context, site, keys| {
            library_types::template_arguments(context, site, keys.bytes("text"))
        }),
        Action::new("split-signature", &[], |context, site, _| library_types::split_signature(context, site)),
        Action::new("delete-selected", &[Key::text("member")], |context, site, keys| {
            library_types::delete_selected(context, site, keys.bytes("member"))
        }),
    ],
    properties: &[
        Property::new("standard-header", |context, site| StandardNames::of(context).standard_header(site.name()?)),
        Property::new("null", |context, site| Some(reading::null(context, site).into())),
        Property::new("common-type", |context, site| Some(arithmetic::common_type(context, site.name()?)?.into())),
        Property::new("character", |context, site| Some(library_types::odd_character(context, site.name()?)?.into())),
        Property::new("qualifier", |_, site| library_types::qualifier(site.name()?)),
        Property::new("declared-type", library_types::declared_type),
    ],
};

/// Whether a site is the word that `find` gives for the declaration around it.
fn is_word_of<'f>(site: &Site<'f>, find: fn(&Entity<'f>) -> Option<Loc<'f>>) -> Answer {
    let word = site.first();
    word.declaration().and_then(|member| find(&member)).is_some_and(|found| found.at == word.at).into()
}

fn is_constructor_name(name: Loc) -> bool {
    let has_parameters = || name.call_arguments().is_some() || name.after() == Kind::Less;
    has_parameters()
        && name.declaration().is_some_and(|owner| constructor_name(name.code(), &owner.decl) == Some(name.at))
}
