//! Every token that spells a name, and whether it means what is being renamed.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::target::Target;
use crate::parse::{Kind, is_macro_case};
use crate::project::{Answer, Definition, FileSet, Loc, Source};
use crate::sema::Sema;

/// The mentions in files, in attributes, in the bodies of macros, and those that macros paste together.
pub fn judged<'f>(sema: &Sema<'f>, target: &Target<'f>) -> Vec<(Loc<'f>, Answer)> {
    let (facts, name) = (sema.facts, target.last_part);
    let judge = Judge { sema, target, near: files_near(sema, target) };
    let spelling = |source: &'f Source| source.code.all().map(|at| source.at(at)).filter(move |loc| loc.text() == name);
    let mut all: Vec<(Loc, Answer)> = facts.occurrences(name).map(|loc| (loc, judge.written(loc))).collect();
    for (id, _) in facts.project.files().filter(|(_, file)| file.role.is_code() && file.bytes.contains_str(name)) {
        let masked = facts
            .source(id)
            .code
            .masked
            .iter()
            .enumerate()
            .filter(|(_, it)| it.span().of(&facts.file(id).bytes).contains_str(name));
        let attributes = masked.filter_map(|(index, _)| facts.attribute_arguments(id, index));
        all.extend(attributes.flat_map(spelling).map(|loc| (loc, judge.compiled(loc))));
    }
    for definition in facts.macros_spelling(name) {
        let expansions = judge.expansions(definition);
        let body = facts.macro_body(definition.file, definition.directive).into_iter().flat_map(spelling);
        // Beside `##` it is only a part of a name.
        let body = body.filter(|loc| loc.before() != Kind::Paste && loc.after() != Kind::Paste);
        all.extend(body.map(|loc| (loc, judge.copied(loc, &expansions))));
    }
    for definition in pasting_macros(sema, name) {
        let pasted =
            judge.expansions(definition).into_iter().flat_map(spelling).filter(|loc| loc.written_at().is_none());
        all.extend(pasted.map(|loc| (loc, judge.compiled(loc))));
    }
    all
}

/// The files that are ever compiled together with a declaration of the target; `None` if it has none.
fn files_near(sema: &Sema, target: &Target) -> Option<FileSet> {
    let graph = sema.facts.graph();
    let users = graph.includers(target.declarations.iter().map(|it| it.source.file), |_| true);
    (!target.declarations.is_empty()).then(|| graph.closure(users.iter(), |_| true))
}

/// Those that have `##` and spell the start or the end of the name.
fn pasting_macros(sema: &Sema, name: &[u8]) -> Vec<Definition> {
    let pieces = (1..name.len()).flat_map(|cut| [&name[..cut], &name[cut..]]);
    let all: BTreeSet<_> =
        pieces.flat_map(|piece| sema.facts.macros_spelling(piece)).map(|it| (it.file, it.directive)).collect();
    let pastes = |&found: &Definition| {
        sema.facts.define(found).is_some_and(|it| it.body.of(&sema.facts.file(found.file).bytes).contains_str("##"))
    };
    all.into_iter().map(|(file, directive)| Definition { file, directive }).filter(pastes).collect()
}

struct Judge<'a, 'f> {
    sema: &'a Sema<'f>,
    target: &'a Target<'f>,
    near: Option<FileSet>,
}

impl<'f> Judge<'_, 'f> {
    fn expansions(&self, definition: Definition) -> Vec<&'f Source> {
        let calls = self.sema.facts.calls_of(definition).into_iter();
        let outermost = calls.map(|call| call.macros_around().last().unwrap_or(call));
        outermost.filter_map(|call| self.sema.facts.expansion_with(call, Some(definition))).collect()
    }

    /// The argument of a macro means what the macro makes of it.
    fn written(&self, loc: Loc<'f>) -> Answer {
        let expansion = loc.macros_around().last().and_then(|call| self.sema.facts.expansion(call));
        self.copied(loc, expansion.as_slice())
    }

    /// All copies must agree. Where none can be judged, the token is taken as it is written.
    fn copied(&self, loc: Loc<'f>, expansions: &[&'f Source]) -> Answer {
        let copies = expansions.iter().flat_map(|expansion| expansion.copies_of(loc.place()));
        let answers: Vec<Answer> = copies.map(|copy| self.compiled(copy)).collect();
        match answers.first() {
            Some(first) if answers.iter().any(|other| other != first) => Answer::Unknown,
            None | Some(Answer::Unknown) => self.compiled(loc),
            Some(first) => first.clone(),
        }
    }

    fn compiled(&self, loc: Loc<'f>) -> Answer {
        let is_member_access = loc.selector().is_some_and(|selector| selector.kind() != Kind::Scope);
        let is_value = self.target.declarations.iter().all(|it| !it.decl.is_type());
        let is_far = self.near.as_ref().is_some_and(|near| !near.contains(loc.place().file));
        // A bare name from outside the project is no local, and no member of an object.
        if self.target.declarations.is_empty()
            && (self.sema.is_local(loc)
                || is_member_access && !self.target.names.iter().any(|name| name.contains("::")))
        {
            return Answer::No;
        }
        match self.sema.resolves_to(loc, &self.target.names) {
            Answer::Unknown
                if is_far || is_member_access && self.target.classes.is_empty() && is_value && self.near.is_some() =>
            {
                Answer::No
            }
            // A class may be named without its members being known to lookup, and only a member can be meant.
            Answer::No if !is_far && self.may_be_unseen_member(loc) => Answer::Unknown,
            Answer::No if !is_far && self.may_be_passed_on(loc) => Answer::Unknown,
            answer => answer,
        }
    }

    /// Lookup does not follow a using-directive inside a namespace from outside it, nor the name of an inline namespace.
    fn may_be_passed_on(&self, loc: Loc<'f>) -> bool {
        let sema = self.sema;
        let Some(declared) = self.target.declarations.first().filter(|_| self.target.classes.is_empty()) else {
            return false;
        };
        let is_reachable = || match loc.selector() {
            Some(selector) => {
                let first = loc.to(loc.name_start());
                selector.kind() == Kind::Scope && first.text() != b"std" && sema.lookup(first).namespace.is_some()
            }
            None => {
                let home = declared.namespace().rsplit_str("::").next().filter(|home| !home.is_empty());
                let mut passing = home.into_iter().flat_map(|home| sema.facts.directives_naming(home));
                passing.any(|directive| !directive.namespace().is_empty()) && !sema.directives_at(loc).is_empty()
            }
        };
        !sema.is_declaration_of(loc)
            && !sema.facts.is_macro_parameter(loc)
            && sema.meanings(loc).is_empty()
            && is_reachable()
    }

    /// An unqualified name that lookup does not find: in a class whose bases are not all known, in a macro, or after
    /// `using enum`.
    fn may_be_unseen_member(&self, loc: Loc<'f>) -> bool {
        let sema = self.sema;
        let is_unused_macro = !loc.source.is_file() && sema.outer(loc.source).is_none();
        let is_in_scope = || {
            is_unused_macro
                || sema.classes_around(loc).iter().any(|class| sema.has_dependent_base(class))
                || self.is_under_macro_for_class(loc)
        };
        loc.selector().is_none()
            && !sema.is_declaration_of(loc)
            && !sema.facts.is_macro_parameter(loc)
            && sema.lookup(loc).is_empty()
            && (!self.target.classes.is_empty() && is_in_scope() || sema.is_used_enumerator(loc))
    }

    /// The body of `MACRO(name) { }` may be that of a member function, if the arguments or the macro name its class.
    fn is_under_macro_for_class(&self, loc: Loc<'f>) -> bool {
        let sema = self.sema;
        let around = sema.outward(loc).filter_map(|here| sema.declaration(here).filter(|it| here.at > it.decl.body));
        let mut heads =
            around.filter(|it| it.decl.type_name().is_empty() && (it.loc().is_macro() || is_macro_case(it.name())));
        heads.any(|head| {
            let arguments = head.code().inside(head.decl.parameters).map(|at| head.source.at(at));
            let made =
                sema.facts.expansion(head.loc()).into_iter().flat_map(|made| made.code.all().map(|at| made.at(at)));
            let names = arguments.chain(made).filter(|word| word.kind() == Kind::Ident);
            names
                .flat_map(|name| sema.guessing().type_named(name).classes)
                .any(|class| self.target.is_member_of(sema, &class))
        })
    }
}
