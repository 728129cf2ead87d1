//! What a host compiler rejects in one file.

use rustc_hash::FxHashMap;

use super::host::Host;
use super::space::Space;
use super::table::{Group, NameKind, TOOLKIT, WORDS};
use crate::facts::names::Dependence;
use crate::facts::{Analysis, Answer, Definition, Entity, FileId, Loc, Place};
use crate::scan::{DeclKind, Kind, Tok, is_macro_case, words};
use crate::text::Span;

const MAX_MACRO_DEPTH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejected {
    /// A token, which only a guard can take away.
    Token(Tok),
    /// The masked word with this number.
    Qualifier(usize),
    /// The same on a function that the host is meant to have, so that a macro can mend it.
    BareQualifier(usize),
    /// The include with this number.
    Include(usize),
}

#[derive(Clone, Debug)]
pub struct Rejection {
    pub what: Rejected,
    pub span: Span,
    /// False if a header or a macro from outside may make it acceptable.
    pub is_certain: bool,
}

pub(super) struct Judge<'a, 'f> {
    pub analysis: &'a Analysis<'f>,
    pub host: &'f Host,
    pub file: FileId,
    pub known: FxHashMap<usize, Answer>,
    pub macros: FxHashMap<(&'f [u8], bool), Answer>,
}

impl<'f> Judge<'_, 'f> {
    fn reads(&self, place: Place) -> bool {
        self.host.reads(self.analysis, place)
    }

    /// In the order of the file.
    pub fn rejections(mut self) -> Vec<Rejection> {
        let (analysis, file) = (self.analysis, self.file);
        let source = analysis.source(file);
        let code = &source.code;
        let mut found = Vec::new();
        let mut add = |what, span, answer: Answer| {
            found.extend((answer != Answer::No).then(|| Rejection { what, span, is_certain: answer.is_yes() }));
        };
        for index in analysis.device_includes(self.host, file) {
            add(Rejected::Include(index), analysis.file(file).outline.directives[index].span, Answer::Yes);
        }
        let aliases = code.decls.iter().filter(|decl| decl.kind == DeclKind::Alias);
        for reused in aliases.filter_map(|&decl| analysis.reused_name(&Entity { source, decl })) {
            add(Rejected::Token(reused.at), code.span(reused.at), self.reads(reused.place()).into());
        }
        for (index, masked) in code.masked.iter().enumerate() {
            let (place, name) = (Place { file, offset: masked.span().start }, masked.name().of(&code.bytes));
            let answer = if self.reads(place) { self.rejects_word(name, place, false, 0) } else { Answer::No };
            if answer != Answer::No {
                let owner = source.at(masked.before).declaration();
                let is_bare = owner.is_some_and(|owner| {
                    owner.kind() == DeclKind::Function
                        && masked.before <= owner.decl.name
                        && analysis.space_of(&owner) != Space::Device
                });
                let is_bare = is_bare && self.is_portable(name, place, 0);
                add(
                    if is_bare { Rejected::BareQualifier(index) } else { Rejected::Qualifier(index) },
                    masked.name(),
                    answer,
                );
            }
        }
        let missing = self.missing_namespaces();
        for loc in code.all().map(|at| source.at(at)) {
            let is_suspect = match loc.kind() {
                Kind::LaunchOpen | Kind::Asm => true,
                Kind::Ident | Kind::Macro => {
                    TOOLKIT.group_of(loc.text()).is_some()
                        || loc.is_macro()
                        || missing.contains(&loc.text())
                        || analysis.is_hidden_from_host(loc.text())
                }
                _ => false,
            };
            if is_suspect && self.reads(loc.place()) {
                let answer = self.rejects(loc, &missing).and(|| self.survives_macros(loc));
                add(Rejected::Token(loc.at), code.span(loc.at), answer);
            }
        }
        found.sort_by_key(|rejection| rejection.span);
        found
    }

    /// The namespaces of the libraries that the file includes and the host cannot have.
    fn missing_namespaces(&self) -> Vec<&'static [u8]> {
        let analysis = self.analysis;
        let included = analysis.graph().closure([self.file], |edge| self.host.follows(analysis, edge));
        let headers: Vec<&[u8]> =
            included.iter().flat_map(|id| self.host.outside_includes(analysis, id)).map(|(_, header)| header).collect();
        let libraries = TOOLKIT.libraries.iter().filter(|library| {
            headers.iter().any(|header| {
                library.headers.matches(header) && (library.is_empty_for_host || TOOLKIT.device_headers.matches(header))
            })
        });
        libraries.flat_map(|library| &library.namespaces).map(String::as_bytes).collect()
    }

    fn survives_macros(&self, loc: Loc<'f>) -> Answer {
        let code = loc.code();
        let limit = loc.declaration().map_or(0, |owner| owner.decl.first);
        let opens = std::iter::successors(code.enclosing(loc.at, limit), |&open| code.enclosing(open, limit));
        let mut callees = opens.filter(|&open| code.kind(open) == Kind::LParen).map(|open| loc.to(open - 1));
        if self.analysis.is_dropped(&|place| self.reads(place), loc) {
            Answer::No
        } else if callees.any(|callee| {
            callee.kind() == Kind::Ident
                && is_macro_case(callee.text())
                && !callee.is_macro()
                && callee.text().contains(&b'_')
        }) {
            Answer::Unknown
        } else {
            Answer::Yes
        }
    }

    fn rejects(&mut self, loc: Loc<'f>, missing: &[&[u8]]) -> Answer {
        let analysis = self.analysis;
        let owner = loc.declaration();
        let in_device_code = || owner.is_some_and(|owner| analysis.space_of(&owner) == Space::Device);
        let has_dependent_arguments = || {
            loc.call_arguments().is_some_and(|open| {
                analysis.strictly().expression(loc.source, loc.code().inside(open.at)).dependent != Dependence::No
            })
        };
        match loc.kind() {
            Kind::LaunchOpen => return Answer::Yes,
            Kind::Asm => return (in_device_code() && owner.is_some_and(|owner| self.is_assembled(&owner, loc))).into(),
            _ if loc.is_macro() => return self.rejects_word(loc.text(), loc.place(), has_dependent_arguments(), 0),
            _ if analysis.is_declaration_of(loc) => return Answer::No,
            _ => {}
        }
        let names_namespace = loc.after() == Kind::Scope
            || matches!(loc.before(), Kind::Namespace | Kind::Assign) && loc.after() == Kind::Semi;
        if names_namespace && missing.contains(&loc.text()) {
            let is_declared =
                loc.after() == Kind::Scope && !analysis.guessing().name(loc.to(loc.at + 2)).binding.entities.is_empty();
            return (!is_declared && analysis.guessing().name(loc).binding.entities.is_empty()).into();
        }
        let is_unqualified = loc.selector().is_none();
        let binding = analysis.guessing().name(loc).binding;
        if binding.entities.iter().any(|entity| self.reads(entity.loc().place()))
            || binding.namespace.is_some()
            || is_unqualified && has_dependent_arguments()
        {
            return Answer::No;
        }
        let is_global = is_unqualified || loc.name_start() + 1 == loc.at;
        match TOOLKIT.group_of(loc.text()).filter(|_| is_global && !self.is_defined(loc.text(), loc.place())) {
            Some(group) => {
                let is_ordinary = loc.text().iter().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
                let is_used = match group.kind {
                    NameKind::Function if is_ordinary => {
                        loc.after() == Kind::LParen && in_device_code() && !self.may_be_standard(loc)
                    }
                    NameKind::Function => {
                        loc.after() == Kind::LParen && (group.accepted_after.is_none() || in_device_code())
                    }
                    NameKind::Type => group.accepted_after.is_none(),
                    _ => true,
                };
                if is_used { !self.knows(group) } else { Answer::No }
            }
            None => {
                let is_ours = |entity: &Entity<'f>| {
                    analysis.included(self.file).contains(entity.source.file) && self.host.reaches(entity.source.file)
                };
                let has_twin = || {
                    analysis
                        .globals_named(loc.text())
                        .chain(analysis.members_named(loc.text()))
                        .any(|twin| self.reads(twin.loc().place()))
                };
                let is_looked_up = || analysis.strictly().name(loc).scope == Dependence::No;
                (binding.entities.iter().any(is_ours) && in_device_code() && !has_twin() && is_looked_up()).into()
            }
        }
    }

    fn may_be_standard(&self, loc: Loc<'f>) -> bool {
        self.analysis.is_using_namespace(loc, b"std")
            || self.analysis.any_class_around(loc, |class| class.decl.initializer != 0)
    }

    /// A template is never assembled for the host, and an inline function only has its constraints checked.
    fn is_assembled(&self, function: &Entity<'f>, keyword: Loc<'f>) -> bool {
        let code = keyword.code();
        let head = function.decl.first..function.decl.name + 1;
        let says_inline = |word: &[u8]| word.to_ascii_lowercase().windows(6).any(|part| part == b"inline");
        let is_inline = head.clone().any(|at| says_inline(code.text(at)))
            || code.masked_before(head).iter().any(|masked| {
                says_inline(masked.name().of(&code.bytes)) || !masked.name().of(&code.bytes).starts_with(b"__")
            })
            || function.parent().is_some_and(|parent| parent.kind() == DeclKind::Class);
        let operands = code
            .top_level(keyword.at..function.decl.end)
            .find(|&at| code.kind(at) == Kind::LParen)
            .map_or(0..0, |open| code.inside(open));
        let is_foreign = |at: Tok| {
            code.kind(at + 1) == Kind::LParen
                && code.kind(at) == Kind::String
                && code.text(at).iter().any(|letter| b"fh".contains(letter))
        };
        !self.analysis.is_templated(function) && (!is_inline || code.top_level(operands).any(is_foreign))
    }

    fn knows(&mut self, group: &Group) -> Answer {
        self.known.entry(group.index).or_insert_with(|| self.host.knows(self.analysis, self.file, group)).clone()
    }

    fn read_definitions(&self, name: &[u8], place: Place) -> Vec<Definition> {
        let mut all = self.analysis.definitions_at(name, place);
        all.retain(|&found| self.reads(self.analysis.place_of(found)));
        all
    }

    /// Whether the project gives the host a definition of this word wherever it reads the file.
    fn is_defined(&self, name: &[u8], place: Place) -> bool {
        let analysis = self.analysis;
        let files = analysis
            .definitions(name)
            .iter()
            .filter(|&&found| self.reads(analysis.place_of(found)))
            .map(|found| found.file);
        let providers = analysis.graph().includers(files, |edge| self.host.follows(analysis, edge));
        providers.iter().next().is_some() && self.host.always_has(analysis, place.file, &providers)
    }

    /// For a qualifier or a macro. One with several definitions is rejected only if each of them is.
    fn rejects_word(&mut self, name: &'f [u8], place: Place, is_dependent: bool, depth: usize) -> Answer {
        if let Some(known) = self.macros.get(&(name, is_dependent)) {
            return known.clone();
        }
        self.macros.insert((name, is_dependent), Answer::No);
        let answer = match TOOLKIT.group_of(name) {
            Some(_) if self.is_defined(name, place) => Answer::No,
            Some(group) => !self.knows(group),
            None if depth > MAX_MACRO_DEPTH => Answer::No,
            None => {
                let definitions = self.read_definitions(name, place);
                let answers: Vec<Answer> =
                    definitions.iter().map(|&found| self.rejects_body(found, place, is_dependent, depth)).collect();
                match Answer::any(answers.iter().cloned()) {
                    Answer::Yes if !answers.iter().all(Answer::is_yes) => Answer::Unknown,
                    any => any,
                }
            }
        };
        self.macros.insert((name, is_dependent), answer.clone());
        answer
    }

    fn rejects_body(&mut self, definition: Definition, place: Place, is_dependent: bool, depth: usize) -> Answer {
        let analysis = self.analysis;
        let Some(body) = analysis.macro_body(definition.file, definition.directive) else { return Answer::No };
        let code = &body.code;
        let parameters = analysis.macro_parameters(definition);
        let mut answers: Vec<Answer> = code
            .masked
            .iter()
            .map(|masked| self.rejects_word(masked.name().of(&code.bytes), place, is_dependent, depth + 1))
            .collect();
        for loc in
            code.all().map(|at| body.at(at)).filter(|loc| !loc.before().selects() && !parameters.contains(&loc.text()))
        {
            let is_builtin = TOOLKIT.group_of(loc.text()).is_some_and(|group| match group.kind {
                NameKind::Variable => true,
                NameKind::Function => group.accepted_after.is_none() && !is_dependent && loc.text().starts_with(b"__"),
                _ => false,
            });
            let is_own = || analysis.globals_named(loc.text()).any(|found| self.reads(found.loc().place()));
            let answer = match loc.kind() {
                Kind::LaunchOpen => Answer::Yes,
                _ if loc.is_macro() || is_builtin && !is_own() => {
                    self.rejects_word(loc.text(), place, is_dependent, depth + 1)
                }
                _ => continue,
            };
            answers.push(answer.and(|| self.survives_macros(loc)));
        }
        Answer::any(answers)
    }

    /// Whether a qualifier, or all that a macro stands for, can be spelled for the host.
    fn is_portable(&self, name: &[u8], place: Place, depth: usize) -> bool {
        let is_listed = std::str::from_utf8(name).is_ok_and(|name| WORDS.portable.contains_key(name));
        is_listed
            || TOOLKIT.group_of(name).is_none()
                && depth < MAX_MACRO_DEPTH
                && self.read_definitions(name, place).into_iter().all(|found| {
                    let body = self
                        .analysis
                        .define(found)
                        .map(|define| words(&self.analysis.file(found.file).bytes, define.body));
                    body.unwrap_or_default().iter().all(|word| self.is_portable(&word.text, place, depth + 1))
                })
    }
}

impl<'f> Analysis<'f> {
    /// The includes of toolkit headers that the host reads and rejects.
    fn device_includes(&self, host: &Host, id: FileId) -> Vec<usize> {
        let file = self.file(id);
        let read =
            file.outline.live().filter(|(_, line)| host.reads(self, Place { file: id, offset: line.span.start }));
        // Between angle brackets, the toolkit's own copy of a header may come before the project's.
        let includes: Vec<(usize, &[u8])> = (read
            .filter_map(|(index, line)| Some((index, line.include(&file.bytes)?))))
        .filter(|(index, include)| !include.quoted || self.graph().targets(id, *index).next().is_none())
        .map(|(index, include)| (index, include.header.of(&file.bytes)))
        .collect();
        let is_rejected = |header: &[u8]| TOOLKIT.device_headers.matches(header);
        // Then the same goes for its neighbours, which clash with the project's copies that other files include.
        let is_second_copy = |index: usize, header: &[u8]| {
            let is_quoted = |edge: &crate::facts::Edge| {
                let from = self.file(edge.from);
                from.outline.directives[edge.directive].include(&from.bytes).is_some_and(|include| include.quoted)
            };
            let mut libraries = TOOLKIT.libraries.iter().filter(|library| library.headers.matches(header));
            libraries
                .any(|library| includes.iter().any(|(_, other)| library.headers.matches(other) && is_rejected(other)))
                && self.graph().targets(id, index).any(|copy| {
                    self.source(copy).code.decls.iter().any(|decl| decl.kind == DeclKind::Class)
                        && self.graph().to(copy).iter().any(is_quoted)
                })
        };
        includes
            .iter()
            .filter(|(index, header)| is_rejected(header) || is_second_copy(*index, header))
            .map(|(index, _)| *index)
            .collect()
    }

    /// `typedef Scan<T> Scan;` changes the meaning of a name within its class, which nvcc allows and g++ does not.
    fn reused_name(&self, alias: &Entity<'f>) -> Option<Loc<'f>> {
        let code = alias.code();
        let mut names = alias.decl.type_name().map(|at| alias.source.at(at));
        let reused = names.find(|loc| loc.text() == alias.name() && loc.selector().is_none())?;
        let class = alias.parent().filter(|class| class.kind() == DeclKind::Class)?;
        let mut functions =
            code.members(Some(&class.decl)).filter(|member| member.kind == DeclKind::Function).peekable();
        let is_for_device =
            functions.peek().is_some() && functions.all(|&member| self.space_of(&class.with(member)) == Space::Device);
        Some(reused).filter(|_| is_for_device)
    }
}
