//! The words that belong to no family.

use super::edits::{
    before_qualified, define, delete_preceding, delete_template_arguments, include, move_file, put, rename,
    replace_name, rewrite, switch, with_its_space,
};
use super::kinds;
use super::vocabulary::{Action, Context, Hint, Key, Predicate, Property, Words};
use crate::change::Fix;
use crate::parse::{Code, Kind, Tok};
use crate::project::{Answer, Entity, File, Loc, Site, SiteKind};
use crate::text::Span;

const TEXT: &[Key] = &[Key::text("text")];

pub const REWRITE: Action = Action::new("rewrite", &[Key::code("text")], |context, site, arguments| {
    rewrite(context, site, arguments.bytes("text"), arguments.captures)
});

pub const REPLACE_NAME: Action =
    Action::new("replace-name", TEXT, |_, site, arguments| Ok(replace_name(site, arguments.bytes("text"))));

pub const INCLUDE: Action = Action::new("include", &[Key::text("header")], |context, site, arguments| {
    include(context.sema, site.place(), arguments.bytes("header"))
});

/// A step that was made for a qualified name has that as `from`.
pub const RENAME: Action = Action::new("rename", &[Key::text("to")], |context, site, arguments| {
    let old = arguments.template("from").map(|_| arguments.text("from"));
    rename(context, site, old.as_deref(), arguments.bytes("to"))
});

pub const MOVE_FILE: Action =
    Action::new("move-file", &[Key::text("from"), Key::text("to")], |context, _, arguments| {
        move_file(context, &arguments.text("from"), &arguments.text("to"))
    });

/// What `inside` means for a lone word: a declaration around the capture has it as its name or as an attribute.
pub(super) const IN_DECLARATION: Predicate = Predicate::new("inside", |context, site, words| {
    let (sema, word) = (context.sema, words[0].as_bytes());
    let around =
        sema.outward(site.first()).flat_map(|loc| std::iter::successors(sema.declaration(loc), Entity::parent));
    let mut around = around.chain(sema.classes_around(site.first()));
    around.any(|outer| outer.name() == word || sema.qualifiers_of(&outer).contains(&word)).into()
})
.in_expansions();

pub const CORE_WORDS: Words = Words {
    predicates: &[
        Predicate::new("followed-by", |_, site, tokens| is_one_of(site.code(), site.tokens.end, tokens).into())
            .taking(1..=usize::MAX)
            .holds_only(Hint::Where(|_, word, tokens| is_one_of(word.code(), word.at + 1, tokens))),
        Predicate::new("preceded-by", |_, site, tokens| is_preceded_by(site.first(), tokens).into())
            .taking(1..=usize::MAX)
            .in_expansions()
            .holds_only(Hint::Where(|_, word, tokens| is_preceded_by(word, tokens)))
            .holds_only_in(|context, file, tokens| tokens != ["template"] || context.facts.may_be_cxx(file)),
        Predicate::new("after-selector", |_, site, _| {
            site.ask(|name| (name.selector().is_some() && !name.is_macro()).into())
        })
        .in_expansions()
        .holds_only(Hint::After(&[Kind::Dot, Kind::Arrow, Kind::Scope, Kind::Template])),
        Predicate::new("in-body", |context, site, _| context.sema.is_in_body(site.first()).into()).in_expansions(),
        Predicate::new("in-class", |context, site, _| context.sema.any_class_around(site.first(), |_| true).into())
            .in_expansions(),
        Predicate::new("resolves-to", |context, site, names| site.ask(|name| context.sema.resolves_to(name, names)))
            .taking(1..=usize::MAX)
            .in_all_expansions()
            .unknown_if("the type of its object, or the overload that it means, is not known")
            .naming(),
        Predicate::new("external", |context, site, _| is_external(context, site, |_| true)).in_expansions(),
        Predicate::new("own", |context, site, _| !is_external(context, site, |file| !file.foreign)).in_expansions(),
        Predicate::new("has-type", |context, site, names| {
            Answer::any(names.iter().map(|wanted| context.sema.site_has_type(site, wanted.as_bytes())))
        })
        .taking(1..=usize::MAX)
        .unknown_if("the project's sources do not show its type")
        .in_all_expansions(),
        Predicate::new("known-as", |context, site, names| {
            names.iter().any(|wanted| context.sema.site_has_type(site, wanted.as_bytes()).is_yes()).into()
        })
        .taking(1..=usize::MAX)
        .in_expansions(),
        Predicate::new("has-member", |context, site, names| context.sema.site_has_member(site, names[0].as_bytes()))
            .taking(1..=1)
            .unknown_if("the project's sources do not show its type, or all of its members")
            .in_all_expansions(),
        Predicate::new("in-scope", |context, site, types| {
            (!context.sema.variables_in_scope(site.first(), types).is_empty()).into()
        })
        .taking(1..=usize::MAX),
        Predicate::new("is", |context, site, names| {
            Answer::any(names.iter().map(|kind| kinds::is(context, site, kind)))
        })
        .taking(1..=usize::MAX)
        .checking(kinds::check),
    ],
    actions: &[
        Action::new("replace", TEXT, |_, site, arguments| Ok(put(site, site.span, arguments.bytes("text")))),
        Action::new("before", TEXT, |_, site, arguments| {
            Ok(put(site, Span::at(site.span.start), arguments.bytes("text")))
        }),
        Action::new("after", TEXT, |_, site, arguments| {
            Ok(put(site, Span::at(site.span.end), arguments.bytes("text")))
        }),
        Action::new("delete", &[], |_, site, _| Ok(put(site, with_its_space(site), b""))),
        Action::new("delete-template-arguments", &[], |context, site, _| delete_template_arguments(context, site)),
        Action::new("switch", &[Key::text("if"), Key::code("text"), Key::text("macro")], switch),
        Action::new("define", &[Key::text("once"), Key::text("text")], |context, site, arguments| {
            let once = arguments.text("once").to_uppercase().replace(|c: char| !c.is_alphanumeric(), "_");
            if !context.facts.definitions_at(once.as_bytes(), site.place()).is_empty() {
                return Ok(Fix::default());
            }
            let guarded = format!("#ifndef {once}\n#define {once}\n{}\n#endif", arguments.text("text").trim());
            define(context.sema, site.place(), guarded.as_bytes()).map(Fix::new)
        }),
        INCLUDE,
        REWRITE,
        REPLACE_NAME,
        RENAME,
        MOVE_FILE,
        Action::new("before-qualified", TEXT, |_, site, arguments| Ok(before_qualified(site, arguments.bytes("text")))),
        Action::new("delete-preceding", TEXT, |context, site, arguments| {
            delete_preceding(context, site, arguments.bytes("text"))
        }),
    ],
    properties: &[Property::new("qualified", |_, site| {
        Some(site.code().spell(site.name()?.name_start()..site.tokens.end))
    })],
};

/// Whether a name or an included header comes from no file that `counts`.
fn is_external<'f>(context: &Context<'_, 'f>, site: &Site<'f>, counts: fn(&File) -> bool) -> Answer {
    let SiteKind::Directive(index) = site.kind else { return site.ask(|name| context.sema.is_external(name, counts)) };
    context.facts.graph().targets(site.file(), index).all(|header| !counts(context.facts.file(header))).into()
}

/// A macro that stands for `template` or `typename` is that keyword.
fn is_preceded_by(word: Loc, tokens: &[String]) -> bool {
    match word.before() {
        Kind::Template => tokens.iter().any(|token| token == "template"),
        Kind::Typename => tokens.iter().any(|token| token == "typename"),
        _ => is_one_of(word.code(), word.at.saturating_sub(1), tokens),
    }
}

fn is_one_of(code: &Code, at: Tok, tokens: &[String]) -> bool {
    let spelled = code.whole_token(at);
    tokens.iter().any(|token| token.as_bytes() == spelled)
}
