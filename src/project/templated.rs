//! Where code may be part of a template, as far as its tokens tell.
//!
//! The answers only spare searches the rest, so they err towards yes.

use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex::bytes::Regex;
use rustc_hash::FxHashSet;

use super::cache::Memo;
use super::entity::Entity;
use super::facts::Facts;
use super::file::{File, FileId, Language, Role};
use super::includes::FileSet;
use super::loc::Loc;
use super::macros::Definition;
use super::source::{Origin, Source, SourceId};
use crate::parse::{Code, DeclKind, Kind, Tok, Toks, words};

/// What C seldom has, and a template or a member of one can hardly do without.
static SIGN_OF_CXX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)template|auto[\s&*]|::[\s~]*\w|class\s+\w+\s*[:{]|namespace\s*\w*\s*\{")
        .expect("the regex is valid")
});

/// A `.c` file that is compiled as C++ says so more plainly.
static TEMPLATE_HEAD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)template\s*<").expect("the regex is valid"));

#[derive(Default)]
pub(super) struct Templated {
    /// By a text and one of its declarations.
    declarations: Memo<(SourceId, u32), bool>,
    makers: Memo<Box<[u8]>, bool>,
    reach: OnceLock<Reach>,
}

/// What templates reach in the whole project.
struct Reach {
    /// The files that may have C++ of their own, by a macro or by being included in it.
    cxx_files: FileSet,
    /// The macros that may be expanded in a template, or make one.
    macros: FxHashSet<Definition>,
}

impl File {
    pub(super) fn looks_like_cxx(&self) -> bool {
        let sign = if self.role == Role::Source(Language::C) { &TEMPLATE_HEAD } else { &SIGN_OF_CXX };
        *self.looks_like_cxx.get_or_init(|| self.has_code && sign.is_match(&self.bytes))
    }
}

impl<'f> Facts<'f> {
    /// False for a file of plain C, none of whose macros is used in a template.
    pub fn may_be_cxx(&'f self, id: FileId) -> bool {
        let file = self.file(id);
        let Some(reach) = (!file.looks_like_cxx()).then(|| self.reach()).flatten() else { return true };
        reach.cxx_files.contains(id)
            || file.outline.live().any(|(directive, _)| reach.macros.contains(&Definition { file: id, directive }))
    }

    /// Whether a token may be compiled in a template or a generic lambda. One in a macro is, if any call is.
    pub fn may_be_in_template(&'f self, loc: Loc<'f>) -> bool {
        match loc.source.origin {
            Origin::File => self.is_near_template(loc),
            Origin::MacroBody(directive) => {
                self.reach().is_none_or(|reach| reach.macros.contains(&Definition { file: loc.source.file, directive }))
            }
            _ => true,
        }
    }

    fn is_near_template(&'f self, loc: Loc<'f>) -> bool {
        let Some(entity) = loc.declaration().filter(|_| self.embedding(loc.source.file).is_none()) else { return true };
        self.templated.declarations.get((loc.source.id, entity.decl.index), || {
            std::iter::successors(Some(entity), Entity::parent).any(|outer| self.may_have_parameters(&outer))
        })
    }

    fn may_have_parameters(&'f self, entity: &Entity<'f>) -> bool {
        let (code, decl) = (entity.code(), &entity.decl);
        let has_members = matches!(entity.kind(), DeclKind::Class | DeclKind::Namespace);
        let body = decl.body().unwrap_or(decl.end);
        let own = decl.first..if has_members { body } else { decl.end };
        let first_call = code.macro_calls.partition_point(|&call| call < own.start);
        let mut calls = code.macro_calls[first_call..].iter().take_while(|&&call| call < own.end);
        // The head of `Box<T>::get` may be a macro from outside the project.
        let is_of_instance = decl.is_qualified(code)
            && (code.name_start(decl.name)..decl.name)
                .any(|at| code.kind(at) == Kind::Greater || entity.source.at(at).is_macro());
        entity.is_template()
            || is_of_instance
            || introduces_parameters(code, own.clone())
            || calls.any(|&at| {
                let call = entity.source.at(at);
                (self.may_spell(call, b"template") || at < body && self.may_spell(call, b"auto"))
                    && self.may_make_template(call.text())
            })
    }

    /// Whether a macro, or one that it uses, has the head of a template or of a generic lambda.
    fn may_make_template(&'f self, name: &'f [u8]) -> bool {
        self.templated.makers.get_by(name, || {
            let used = self.with_their_words(vec![name], |_| true);
            let mut bodies = used.iter().filter_map(|it| self.macro_body(it.file, it.directive));
            bodies.any(|body| introduces_parameters(&body.code, body.code.all()))
        })
    }

    /// `None` in a run on a small part of the project, for which it would cost more than it saves.
    fn reach(&'f self) -> Option<&'f Reach> {
        self.is_wide.then(|| {
            self.templated.reach.get_or_init(|| {
                let looks = self.project.map_files(|id, file| file.looks_like_cxx().then_some(id));
                let plainly_cxx: Vec<FileId> = looks.into_iter().flatten().collect();
                let makers = self.macros_making_templates(&plainly_cxx);
                let cxx_files = self.cxx_files(plainly_cxx, &makers);
                let called =
                    crate::parallel::map(&Vec::from_iter(cxx_files.iter()), |&id| self.called_in_templates(id));
                let graph = self.graph();
                let near = graph.closure(graph.includers(cxx_files.iter(), |_| true).iter(), |_| true);
                let names = makers.into_iter().chain(called.into_iter().flatten()).collect();
                let macros = self.with_their_words(names, |file| near.contains(file));
                Reach { cxx_files, macros }
            })
        })
    }

    /// Those that have the head of a template or of a generic lambda, and those that use them.
    fn macros_making_templates(&'f self, files: &[FileId]) -> Vec<&'f [u8]> {
        let in_file = |&file: &FileId| {
            let lines = self.file(file).outline.live();
            let bodies = lines.filter_map(|(directive, _)| Some((directive, self.macro_body(file, directive)?)));
            let making = bodies.filter(|(_, body)| introduces_parameters(&body.code, body.code.all()));
            Vec::from_iter(making.map(|(directive, _)| self.macro_name(Definition { file, directive })))
        };
        let mut seen = FxHashSet::default();
        let mut names = crate::parallel::map(files, in_file).concat();
        names.retain(|name| seen.insert(*name));
        let mut next = 0;
        while let Some(name) = names.get(next) {
            next += 1;
            let users = self.macros_spelling(name).into_iter().map(|user| self.macro_name(user));
            names.extend(users.filter(|user| seen.insert(*user)));
        }
        names
    }

    fn cxx_files(&'f self, mut pending: Vec<FileId>, makers: &[&[u8]]) -> FileSet {
        let makers = AhoCorasick::new(makers);
        let has_maker = |file: &File| !makers.as_ref().is_ok_and(|makers| !makers.is_match(&file.bytes[..]));
        let callers = self
            .project
            .map_files(|id, file| (file.has_code && !file.looks_like_cxx() && has_maker(file)).then_some(id));
        pending.extend(callers.into_iter().flatten());
        let mut files: FileSet = pending.iter().copied().collect();
        // In parallel, since it may have to scan them.
        crate::parallel::map(&pending, |&id| self.project.code(id).all());
        while let Some(id) = pending.pop() {
            pending.extend(self.included_in_declarations(id).filter(|&piece| files.insert(piece)));
        }
        files
    }

    fn called_in_templates(&'f self, file: FileId) -> FxHashSet<&'f [u8]> {
        let source: &Source = self.source(file);
        let calls = source.code.macro_calls.iter().map(|&at| source.at(at));
        calls.filter(|&call| self.is_near_template(call)).map(Loc::text).collect()
    }

    /// The definitions of the macros and of all that those use. Where some are near, the others do not count.
    fn with_their_words(&self, mut pending: Vec<&'f [u8]>, is_near: impl Fn(FileId) -> bool) -> FxHashSet<Definition> {
        let (mut all, mut seen) = (FxHashSet::default(), FxHashSet::default());
        while let Some(name) = pending.pop() {
            let definitions = if seen.insert(name) { self.definitions(name) } else { &[] };
            let has_near = definitions.iter().any(|found| is_near(found.file));
            for &found in definitions.iter().filter(|found| !has_near || is_near(found.file)) {
                all.insert(found);
                let body = self.define(found).map(|define| words(&self.file(found.file).bytes, define.body));
                let used = body.iter().flatten().filter_map(|word| self.definitions(&word.text).first());
                pending.extend(used.map(|&used| self.macro_name(used)));
            }
        }
        all
    }
}

/// Whether some tokens have the head of a template, the `]<` of a lambda, or an `auto` that may be a parameter's.
fn introduces_parameters(code: &Code, mut tokens: Toks) -> bool {
    let is_parameter = |auto: Tok| {
        let is_decoration = |&at: &Tok| code.kind(at).is_indirection() || code.kind(at) == Kind::Const;
        let name = (auto + 1..).find(|at| !is_decoration(at)).unwrap_or(auto);
        let before = (0..auto).rev().find(|&at| code.kind(at) != Kind::Const).unwrap_or(0);
        let starts_statement = matches!(code.kind(before), Kind::Semi | Kind::LBrace | Kind::RBrace);
        !starts_statement && code.kind(name + 1) != Kind::Colon
    };
    tokens.any(|at| match code.kind(at) {
        // In C it is an ordinary name. A macro may stand for the keyword alone, or emulate it with parentheses.
        Kind::Template => {
            matches!(code.kind(at + 1), Kind::Less | Kind::LParen)
                || code.all().len() == 1
                || code.text(at) != b"template"
        }
        Kind::RBracket => code.kind(at + 1) == Kind::Less && code.partner(at + 1).is_some(),
        Kind::Auto => is_parameter(at),
        _ => false,
    })
}
