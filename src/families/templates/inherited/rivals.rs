//! What else may bind a name that lookup does not find: headers from outside, macros, and argument-dependent lookup.

use super::{Inherited, is_empty_call};
use crate::families::templates::Templates;
use crate::libraries::{bases, standard, usage};
use crate::parse::{DeclKind, Kind, Kinds, Toks};
use crate::project::{Answer, Entity, Loc};
use crate::sema::{Base, Dependence};

impl<'f> Templates<'_, 'f> {
    /// Whether nothing from outside the project, or from a macro that cannot be read, may bind it either.
    pub(super) fn is_unbound(&self, name: Loc<'f>, inherited: &Inherited<'f>) -> Answer {
        (!self.is_c_library(name, inherited))
            .and(|| if self.may_have_rival(name, inherited) { Answer::Unknown } else { Answer::Yes })
    }

    fn may_have_rival(&self, name: Loc<'f>, inherited: &Inherited<'f>) -> bool {
        let (code, text, is_guess) = (name.code(), name.text(), inherited.base.is_none());
        let may_be_standard = usage::is_found_by_argument(text, name.argument_count().unwrap_or(0));
        let has_dependent_arguments = name.after() == Kind::LParen
            && self.sema.strictly().expression(name.source, code.inside(name.at + 1)).dependent != Dependence::No;
        let is_function = |kinds: Kinds| kinds.contains(Kinds::FUNCTION);
        let made = self.sema.made_globals(text, name.source.file);
        let is_free_function = || {
            may_be_standard
                || self.facts.global_symbols(text).any(|other| is_function(other.kinds()))
                || is_function(Kinds::of(made.entities.iter().copied()))
        };
        // With only a namesake in some class to go by, any other way to bind the name is as likely.
        let is_as_likely = || {
            has_dependent_arguments && !self.is_given_class_with(&inherited.class, text)
                || !is_empty_call(name)
                    && (self.facts.global_symbols(text).next().is_some() || !made.entities.is_empty())
                || self.sema.includes_unknown_library(name.place())
                || self.may_be_macro_parameter(name, &inherited.class)
        };
        has_dependent_arguments && is_free_function()
            || is_guess && is_as_likely()
            || self.sema.classes_around(name).iter().any(|class| self.has_unread_plain_base(class, text))
            || self.local_class_around(name).is_some_and(|class| class.has_initializer())
            || self.has_unread_head(name)
            || self.may_be_found_by_argument(name, may_be_standard)
            || self.sema.may_be_declared_unseen(name)
    }

    /// Whether some use of a class template gives it a class that has a member of this name.
    fn is_given_class_with(&self, template: &Entity<'f>, member: &'f [u8]) -> bool {
        self.facts.occurrences(template.name()).any(|name| {
            let mut arguments = name.template_arguments().into_iter().flat_map(|all| name.code().items(all));
            arguments.any(|item| {
                !self.sema.likely_members(&self.sema.guessing().type_of(name.source, item).classes, member).is_empty()
            })
        })
    }

    /// Whether a base that is not dependent, and so is searched, may have the name where the project does not show it.
    fn has_unread_plain_base(&self, class: &Entity<'f>, name: &[u8]) -> bool {
        let is_unread = |derived: &Entity<'f>, base: &Base<'f>| {
            let is_standard = derived.code().text(base.tokens.start) == b"std";
            base.named.classes.iter().flat_map(|one| self.sema.variants(one)).next().is_none()
                && (!is_standard || bases::any_has(name))
        };
        let hides_members = |class: &Entity<'f>| {
            self.sema.bases(class, true).iter().any(|base| is_unread(class, base))
                || self.sema.may_have_unseen_member(class, name)
        };
        let (strict, likely) = (self.sema.bases(class, false), self.sema.bases(class, true));
        let mut plain = likely.iter().zip(strict.iter()).filter(|(_, base)| base.named.dependent != Dependence::Yes);
        plain.any(|(base, _)| {
            is_unread(class, base)
                || base.named.classes.iter().flat_map(|one| self.sema.ancestors(one)).any(|it| hides_members(&it))
        })
    }

    /// Whether a macro hides the parameters of the function around a name, or its template parameters.
    fn has_unread_head(&self, name: Loc<'f>) -> bool {
        // A macro in the place of a member's name may go on to declare whole functions.
        let Some(user) = self.sema.declaration(name) else {
            return self.sema.outer(name.source).and_then(Loc::named_declaration).is_some();
        };
        let (code, decl) = (name.code(), &user.decl);
        let before =
            code.decl_at(decl.first - 1).filter(|call| call.kind == DeclKind::MacroCall && call.end == decl.first);
        let head = before.map_or(decl.first, |call| call.first)..if !decl.has_body() {
            name.at
        } else {
            decl.body.min(name.at)
        };
        let mut calls = code
            .top_level(head)
            .map(|at| name.to(at))
            .filter(|call| call.is_macro() && (call.kind() == Kind::Ident || call.at == decl.name && decl.has_body()));
        calls.any(|call| {
            let words = self.facts.spelled_out(vec![call.text()], call.place());
            let has = |word: &[u8]| words.contains(&word);
            let is_given = || call.macro_call().any(|at| code.text(at) == name.text() && at != name.at);
            call.after() == Kind::LParen && code.kind(call.macro_call().end) == Kind::LParen
                || call.at == decl.name && (has(b"struct") || has(b"class") && !has(b"template")) && decl.has_body()
                || has(b"template") && (has(name.text()) || is_given())
        })
    }

    /// Whether the namespace of an argument's class has a function of this name.
    fn may_be_found_by_argument(&self, name: Loc<'f>, may_be_standard: bool) -> bool {
        let (code, text) = (name.code(), name.text());
        let has_function = |class: &Entity<'f>| {
            let mut functions = self.facts.global_symbols(text).filter(|other| other.kinds().contains(Kinds::FUNCTION));
            functions.any(|function| function.namespace() == class.namespace() && !function.is_out_of_line())
        };
        // The library's aliases for numbers bring no namespace with them.
        let is_number = |argument: &Toks| {
            let found = self.sema.referents(name.to(argument.end - 1));
            found.first().is_some_and(|variable| self.sema.guessing().entity_type(variable).is_number())
        };
        // `items.begin()`
        let is_result_from_outside = |argument: &Toks| {
            let selector =
                code.top_level(argument.clone()).find(|&at| matches!(code.kind(at), Kind::Dot | Kind::Arrow));
            selector.is_some_and(|at| self.sema.guessing().expression(name.source, argument.start..at).is_outside())
        };
        name.call_arguments().into_iter().flat_map(|open| code.items(code.inside(open.at))).any(|argument| {
            let given = self.sema.guessing().expression(name.source, argument.clone());
            let is_outside = || given.is_outside() && !is_number(&argument) || is_result_from_outside(&argument);
            given.classes.iter().any(has_function) || may_be_standard && is_outside()
        })
    }

    fn is_c_library(&self, name: Loc<'f>, inherited: &Inherited) -> Answer {
        let headers = standard::c_headers(name.text());
        if headers.is_empty() || is_empty_call(name) && !usage::takes_no_arguments(name.text()) {
            return Answer::No;
        }
        // A header gets what its includers have included.
        let is_open = inherited.base.is_none()
            || !self.facts.graph().to(name.source.file).is_empty() && name.template_arguments().is_none();
        let mut answer = if is_open { Answer::Unknown } else { Answer::No };
        for id in self.facts.included(name.source.file).iter() {
            let file = self.facts.file(id);
            for (index, line) in file.outline.live() {
                let Some(include) = line.include(&file.bytes) else { continue };
                let spelled = file.spelling(include.header);
                let is_named = |header: &&str| {
                    spelled == header.as_bytes()
                        || spelled.strip_prefix(b"c") == header.strip_suffix(".h").map(str::as_bytes)
                };
                if headers.iter().any(is_named) {
                    return Answer::Yes;
                }
                // Any header from outside may include it in turn.
                if self.facts.graph().targets(id, index).next().is_none() {
                    answer = Answer::Unknown;
                }
            }
        }
        answer
    }

    /// Whether a macro makes the parameters of a class template, or those of the function that a name stands in.
    fn may_be_macro_parameter(&self, name: Loc<'f>, class: &Entity<'f>) -> bool {
        !name.source.is_file() || (class.decl.first..class.decl.specifiers).any(|at| class.source.at(at).is_macro())
    }
}
