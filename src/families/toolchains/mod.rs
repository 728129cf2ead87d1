//! What a newer or another toolchain rejects.

mod arithmetic;
mod characters;
mod copies;
mod exceptions;
mod filled_fields;
mod host_code;
mod members;
mod nearby;
mod pragmas;
mod read_only;
mod reading;
mod shadowing;
mod specialisations;
mod standard_names;
mod type_names;
mod typedef_bases;
mod version_tests;

use standard_names::StandardNames;

use crate::parse::Kind;
use crate::project::{Answer, Entity, Loc, Site, constructor_name};
use crate::rule::{Action, Hint, Key, Predicate, Property, Words};

const SPELLED_LIKE_ONE: Hint = Hint::Where(|context, name, _| StandardNames::of(context).standard_name(name).is_some());
const ASSIGNED: Hint = Hint::Where(|_, name, _| read_only::is_assigned(name));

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
            .taking(1..=usize::MAX)
            .checking(reading::check_standard),
        Predicate::new("before-word", |_, site, wanted| nearby::is_before(site, wanted).into()).taking(1..=usize::MAX),
        Predicate::new("file-has", |context, site, texts| nearby::file_has(context, site, texts).into())
            .taking(1..=usize::MAX),
        Predicate::new("exception-specification", |context, site, _| {
            exceptions::is_specification(context, site.first()).into()
        }),
        Predicate::new("in-host-code", |context, site, _| host_code::is_in_host_code(context, site.first()))
            .in_expansions(),
        Predicate::new("computes-in", |context, site, kinds| {
            site.ask(|name| arithmetic::computes_in(context, name, kinds).into())
        })
        .taking(1..=usize::MAX)
        .checking(arithmetic::check_kind),
        Predicate::new("compares-otherwise", |context, site, names| {
            version_tests::compares_otherwise(context, site, names).into()
        })
        .taking(2..=2)
        .checking(reading::check_toolchain),
        Predicate::new("in-test", |context, site, regexes| {
            version_tests::is_in_test(context, site, &regexes[0]).into()
        })
        .taking(1..=1)
        .checking(version_tests::check_regex),
        Predicate::new("const-field-assigned", |context, site, _| {
            site.ask(|name| read_only::is_const_field_assigned(context, name).into())
        })
        .in_plain_code()
        .holds_only(ASSIGNED),
        Predicate::new("assigned-in-const", |context, site, _| {
            site.ask(|name| read_only::is_assigned_in_const(context, name).into())
        })
        .in_plain_code()
        .holds_only(ASSIGNED),
        Predicate::new("pragma-in-macro", |_, site, _| pragmas::is_pragma_in_macro(site.first()).into()),
        Predicate::new("repeats-class", |_, site, _| is_word_of(site, members::repeated_class))
            .in_plain_code()
            .holds_only_in_cxx()
            .holds_only(Hint::At(|context, file| members::member_names(context, file, members::repeated_class))),
        Predicate::new("aliased-class", |context, site, _| {
            site.ask(|name| members::names_aliased_class(context, name).into())
        })
        .in_plain_code()
        .holds_only_in_cxx()
        .holds_only(Hint::At(|context, file| members::member_names(context, file, members::used_name))),
        Predicate::new("specialised-in-class", |_, site, _| is_word_of(site, specialisations::specialisation))
            .holds_only(Hint::At(|context, file| {
                members::member_names(context, file, specialisations::specialisation)
            })),
        Predicate::new("odd-character", |context, site, _| {
            site.ask(|name| characters::odd_character(context, name).is_some().into())
        }),
        Predicate::new("expands-to", |context, site, names| {
            site.ask(|name| type_names::is_qualified_by_macro(context, name, names).into())
        })
        .taking(1..=usize::MAX),
        Predicate::new("takes-signature", |_, site, _| site.ask(|name| type_names::signature(name).is_some().into())),
        Predicate::new("copied-as", |context, site, types| {
            site.ask(|name| copies::is_copied_as(context, name, types[0].as_bytes()).into())
        })
        .taking(1..=1)
        .holds_only(Hint::Where(|context, name, types| {
            let last = types[0].rsplit("::").next().unwrap_or_default();
            copies::ends_operand(name) && context.facts.occurrences(last.as_bytes()).next().is_some()
        })),
    ],
    actions: &[
        Action::new(
            "ask-instead",
            &[Key::text("after"), Key::text("type"), Key::text("call"), Key::text("which")],
            filled_fields::ask_instead,
        ),
        Action::new("drop-base", &[Key::text("members"), Key::text("adaptors")], |context, site, keys| {
            typedef_bases::drop_base(context, site, keys)
        }),
        Action::new("drop-exceptions", &[], |context, site, _| exceptions::drop_specification(context, site)),
        Action::new("compare-as", &[Key::text("toolchain"), Key::text("if")], |context, site, keys| {
            version_tests::compare_as(context, site, &keys.text("toolchain"), &keys.text("if"))
        }),
        Action::new("delete-body", &[], |context, site, _| read_only::delete_body(context, site)),
        Action::new("delete-const", &[], |context, site, _| read_only::delete_const(context, site)),
        Action::new("pragma-operator", &[], |context, site, _| pragmas::pragma_operator(context, site)),
        Action::new("delete-qualifier", &[], |_, site, _| members::delete_qualifier(site)),
        Action::new("move-out-of-class", &[], |context, site, _| specialisations::move_out_of_class(context, site)),
        Action::new("replace-type", &[Key::text("text")], |context, site, keys| {
            type_names::replace_type(context, site, keys.bytes("text"))
        }),
        Action::new("template-arguments", &[Key::text("text")], |context, site, keys| {
            type_names::template_arguments(context, site, keys.bytes("text"))
        }),
        Action::new("split-signature", &[], |context, site, _| type_names::split_signature(context, site)),
        Action::new("delete-selected", &[Key::text("member")], |context, site, keys| {
            type_names::delete_selected(context, site, keys.bytes("member"))
        }),
    ],
    properties: &[
        Property::new("standard-header", |context, site| StandardNames::of(context).standard_header(site.name()?)),
        Property::new("null", |context, site| Some(nearby::null(context, site).into())),
        Property::new("common-type", |context, site| Some(arithmetic::common_type(context, site.name()?)?.into())),
        Property::new("character", |context, site| Some(characters::odd_character(context, site.name()?)?.into())),
        Property::new("qualifier", |_, site| type_names::qualifier(site.name()?)),
        Property::new("declared-type", type_names::declared_type),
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
