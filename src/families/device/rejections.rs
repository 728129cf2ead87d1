//! What a host compiler rejects in one file.

use rustc_hash::FxHashMap;

use super::Device;
use super::host::Host;
use super::macros::Call;
use super::provided::is_unconditional;
use crate::libraries::{DEVICE_WORDS, Group, NameKind, TOOLKIT, standard};
use crate::parse::{DeclKind, Kind, Tok};
use crate::project::{Answer, Entity, FileId, Loc, LocKey, Place};
use crate::sema::{Dependence, Space};
use crate::text::Span;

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
    /// False if a header or a macro from outside may make it acceptable, or if it may be under an option for nvcc.
    pub is_certain: bool,
    /// Spelling qualifiers as a macro mends it: a bare qualifier, or the call of a macro that holds some.
    pub is_bare: bool,
}

pub(super) struct Judge<'a, 'f> {
    pub device: &'a Device<'a, 'f>,
    pub host: &'f Host,
    pub file: FileId,
    /// The namespaces of the libraries that the file includes and the host cannot have.
    missing: Vec<&'static [u8]>,
    /// Whether the host rejects a macro, by its name and the call.
    pub macros: FxHashMap<(&'f [u8], Call), Answer>,
    /// Whether the host rejects a template's instances.
    pub templates: FxHashMap<LocKey, bool>,
    found: Vec<Rejection>,
}

impl<'a, 'f> Judge<'a, 'f> {
    /// In the order of the file.
    pub fn rejections(device: &'a Device<'a, 'f>, host: &'f Host, file: FileId) -> Vec<Rejection> {
        let missing = host.missing_namespaces(device.facts, file);
        let (macros, templates) = Default::default();
        let mut judge = Self { device, host, file, missing, macros, templates, found: Vec::new() };
        for index in device.device_includes(host, file) {
            judge.add(
                Rejected::Include(index),
                device.facts.file(file).outline.directives[index].span,
                Answer::Yes,
                false,
            );
        }
        judge.judge_qualifiers();
        judge.judge_tokens();
        judge.judge_instantiations();
        judge.found.sort_by_key(|rejection| rejection.span);
        judge.found.dedup_by_key(|rejection| rejection.span);
        judge.found
    }

    pub fn reads(&self, place: Place) -> bool {
        self.host.reads(self.device.facts, place)
    }

    pub fn add(&mut self, what: Rejected, span: Span, answer: Answer, is_bare: bool) {
        if answer != Answer::No {
            let is_certain =
                answer.is_yes() && self.device.is_plainly_host_reached(Place { file: self.file, offset: span.start });
            self.found.push(Rejection { what, span, is_certain, is_bare });
        }
    }

    fn judge_qualifiers(&mut self) {
        let source = self.device.facts.source(self.file);
        for (index, masked) in source.code.masked.iter().enumerate() {
            let place = Place { file: self.file, offset: masked.span().start };
            let name = source.code.masked_text(masked);
            let answer = if self.reads(place) { self.rejects_word(name, place, false) } else { Answer::No };
            if answer != Answer::No {
                let next = source.at(masked.before);
                let is_bare = self.is_for_host(next) && self.is_portable(name, place);
                let what = if is_bare { Rejected::BareQualifier(index) } else { Rejected::Qualifier(index) };
                self.add(what, masked.name(), answer.and(|| self.survives_macros(next)), is_bare);
            }
        }
    }

    /// Whether the host is meant to have what the qualifiers before a token belong to.
    fn is_for_host(&self, next: Loc<'f>) -> bool {
        let code = next.code();
        let Some(owner) = next.declaration() else { return false };
        let (space, words) = (self.device.sema.space_of(&owner), code.masked_before(next.at..next.at + 1));
        let has = |wanted: &[String]| {
            words.iter().any(|masked| wanted.iter().any(|word| word.as_bytes() == code.masked_text(masked)))
        };
        let is_in_head = next.at <= owner.decl.name || next.at <= owner.decl.body;
        // Further on, they are those of a lambda or a local.
        space != Space::Device && (is_in_head || has(&DEVICE_WORDS.host) || !has(&DEVICE_WORDS.device))
    }

    fn judge_tokens(&mut self) {
        let (device, source) = (self.device, self.device.facts.source(self.file));
        let code = &source.code;
        for loc in code.all().map(|at| source.at(at)) {
            let is_suspect = match loc.kind() {
                Kind::LaunchOpen | Kind::Asm => true,
                Kind::Ident | Kind::Macro => {
                    TOOLKIT.group_of(loc.text()).is_some()
                        || loc.is_macro()
                        || !self.missing.is_empty() && self.may_be_from_library(loc)
                        || device.is_hidden_from_host(loc.text())
                }
                _ => false,
            };
            if is_suspect && self.reads(loc.place()) {
                let answer = self.rejects(loc).and(|| self.survives_macros(loc));
                let is_bare = answer != Answer::No
                    && loc.is_macro()
                    && (device.sema.space_at(loc) == Space::Both || self.declares_for_both_sides(loc))
                    && self.is_portable(loc.text(), loc.place());
                self.add(Rejected::Token(loc.at), code.span(loc.at), answer, is_bare);
            }
        }
        let aliases = code.decls.iter().filter(|decl| decl.kind == DeclKind::Alias);
        for reused in aliases.filter_map(|&decl| self.reused_name(&Entity { source, decl })).collect::<Vec<_>>() {
            self.add(Rejected::Token(reused.at), code.span(reused.at), self.reads(reused.place()).into(), false);
        }
    }

    /// Whether the macro calls around a token pass it on. One from outside may not.
    pub(super) fn survives_macros(&self, loc: Loc<'f>) -> Answer {
        let selects = |word: &&[u8]| DEVICE_WORDS.selecting_macros.iter().any(|listed| listed.as_bytes() == *word);
        let selects_side =
            |call: Loc<'f>| self.device.facts.spelled_out(vec![call.text()], call.place()).iter().any(selects);
        if self.device.facts.is_dropped(&|place| self.reads(place), loc) {
            Answer::No
        } else if loc.macros_around().any(selects_side) {
            Answer::Unknown
        } else {
            self.device.sema.is_compiled_as_written(loc)
        }
    }

    fn rejects(&mut self, loc: Loc<'f>) -> Answer {
        match loc.kind() {
            Kind::LaunchOpen => Answer::Yes,
            Kind::Asm => self.rejects_assembly(loc).into(),
            _ if is_macro_for_host(loc) => self.rejects_macro(loc),
            _ if !self.missing.is_empty() && self.is_from_library(loc) => Answer::Yes,
            _ => self.rejects_name(loc),
        }
    }

    fn rejects_macro(&mut self, call: Loc<'f>) -> Answer {
        let (name, place) = (call.text(), call.place());
        if self.device.standard_fallback(call).is_some_and(|fallback| self.device.passes_over(&fallback)) {
            return Answer::No;
        }
        if self.is_for_device_alone(name, place) && self.device.sema.space_at(call) == Space::Device {
            return Answer::Yes;
        }
        // Dependence is dear to find out, and can only excuse.
        match self.rejects_word(name, place, false) {
            Answer::No => Answer::No,
            _ => self.rejects_word(name, place, self.has_dependent_arguments(call)),
        }
    }

    fn rejects_name(&self, loc: Loc<'f>) -> Answer {
        let device = self.device;
        let builtin = self.builtin(loc);
        let answer = match builtin {
            Some(group) if self.is_used_as(loc, group) => !self.host.knows(device.facts, loc.place(), group),
            Some(_) => Answer::No,
            None => self.is_declared_only_for_device(loc.text()).into(),
        };
        answer.and(|| {
            if device.sema.is_declaration_of(loc) || is_declared_in_macro_call(loc) {
                return Answer::No;
            }
            let binding = device.sema.guessing().name(loc).binding;
            let is_declared = binding.entities.iter().any(|found| self.reads(found.loc().place()));
            // A name before `<` must be known as a template, whatever its arguments.
            let waits = || loc.selector().is_none() && loc.after() == Kind::LParen && self.has_dependent_arguments(loc);
            let is_missing = builtin.is_some() || self.is_left_behind(loc, &binding.entities);
            let is_rejected = !is_declared && binding.namespace.is_none() && is_missing && !waits();
            // In code that says nothing of a device, the name may well be that of something from outside.
            let may_be_anothers = || {
                builtin.is_some_and(|group| group.kind == NameKind::Function)
                    && device.sema.space_at(loc) == Space::Host
                    && (device.sema.includes_unknown_library(loc.place()) || device.sema.may_be_declared_unseen(loc))
            };
            if is_rejected && may_be_anothers() { Answer::Unknown } else { is_rejected.into() }
        })
    }

    fn is_declared_only_for_device(&self, name: &[u8]) -> bool {
        let device = self.device;
        let mut named = device.facts.globals_named(name).chain(device.facts.members_named(name));
        device.is_hidden_from_host(name)
            && device.facts.definitions(name).is_empty()
            && !named.any(|twin| self.reads(twin.loc().place()))
    }

    pub fn has_dependent_arguments(&self, name: Loc<'f>) -> bool {
        name.call_arguments().is_some_and(|open| {
            self.device.sema.strictly().expression(name.source, name.code().inside(open.at)).dependent != Dependence::No
        })
    }

    /// The group of a name that is CUDA's here.
    pub fn builtin(&self, loc: Loc<'f>) -> Option<&'static Group> {
        let is_global = loc.selector().is_none() || loc.name_start() + 1 == loc.at;
        TOOLKIT
            .group_of(loc.text())
            .filter(|_| is_global && !self.host.defines(self.device.facts, loc.text(), self.file))
    }

    /// Whether a name of CUDA's is used as what CUDA declares, and could not be another library's.
    pub fn is_used_as(&self, loc: Loc<'f>, group: &Group) -> bool {
        let device = self.device;
        let may_be_inherited = || device.sema.any_class_around(loc, |class| device.sema.has_unknown_base(class));
        let is_call = matches!(loc.after(), Kind::LParen | Kind::Less);
        let is_ordinary = loc.text().iter().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
        let is_alone_in_expression = || device.sema.is_in_body(loc) && loc.macros_around().next().is_none();
        let space = || device.sema.space_at(loc);
        match group.kind {
            NameKind::Function if is_ordinary => {
                let may_be_standard =
                    || standard::is_last_part(loc.text()) && device.sema.is_using_namespace(loc, b"std");
                loc.call_arguments().is_some() && space() == Space::Device && !may_be_standard() && !may_be_inherited()
            }
            NameKind::Function => is_call && (group.accepted_after.is_none() || space() == Space::Device),
            NameKind::Type => group.accepted_after.is_none(),
            NameKind::Variable => {
                space() != Space::Host || (loc.after() == Kind::Dot || is_alone_in_expression()) && !may_be_inherited()
            }
            NameKind::Qualifier => true,
        }
    }

    fn may_be_from_library(&self, loc: Loc<'f>) -> bool {
        self.missing.contains(&loc.text()) || DEVICE_WORDS.library_names.matches(loc.text())
    }

    /// Whether it is the namespace of a library that the host cannot have, or a name that a directive brings from one.
    fn is_from_library(&self, loc: Loc<'f>) -> bool {
        let device = self.device;
        let is_declared = |loc: Loc<'f>| !device.sema.referents(loc).is_empty();
        if self.missing.contains(&loc.text()) {
            let start = loc.to(loc.name_start());
            let is_whole = loc.after() == Kind::Semi && matches!(start.before(), Kind::Namespace | Kind::Assign);
            let is_qualifier = loc.after() == Kind::Scope && !is_declared(loc.to(loc.at + 2));
            return (is_whole || is_qualifier) && !is_declared(loc);
        }
        self.may_be_from_library(loc)
            && loc.selector().is_none()
            && !device.sema.is_declaration_of(loc)
            && !is_declared(loc)
            && self.missing.iter().any(|namespace| device.sema.is_using_namespace(loc, namespace))
    }

    /// Whether a name means only declarations that a guard already keeps from the host.
    fn is_left_behind(&self, loc: Loc<'f>, declarations: &[Entity<'f>]) -> bool {
        let device = self.device;
        let is_ours = |entity: &Entity<'f>| {
            device.facts.included(self.file).contains(entity.source.file)
                && self.host.reaches(entity.source.file)
                && device.is_read_on_either_side(entity.loc().place())
        };
        // Elsewhere the guarded declaration may stand in for one that the host gets from outside.
        let is_standard = |found: &Entity| found.namespace().split(|&byte| byte == b':').next() == Some(b"std");
        let is_needed = || {
            device.sema.space_at(loc) == Space::Device
                || is_unconditional(device.facts, loc.place())
                    && !standard::is_last_part(loc.text())
                    && declarations.iter().all(|found| found.source.file == self.file || !found.namespace().is_empty())
        };
        declarations.iter().any(is_ours)
            && !declarations.iter().any(is_standard)
            && is_needed()
            && !declarations.iter().any(|it| device.sema.may_have_made_twin(it, self.file, |place| self.reads(place)))
            && device.sema.strictly().name(loc).scope == Dependence::No
    }

    /// A template is never assembled for the host, and an inline function only has its constraints checked.
    fn rejects_assembly(&self, keyword: Loc<'f>) -> bool {
        let (device, code) = (self.device, keyword.code());
        let Some(function) = keyword.declaration() else { return false };
        let operands = code.find(keyword.at..function.decl.end, Kind::LParen).map_or(0..0, |open| code.inside(open));
        let is_foreign = |at: Tok| {
            let has = |letter: u8| code.text(at).contains(&letter);
            code.kind(at + 1) == Kind::LParen
                && code.kind(at) == Kind::String
                // On x86, `f` is a register too, but only for inputs.
                && (has(b'h') || has(b'f') && (has(b'=') || has(b'+')))
        };
        device.sema.space_of(&function) == Space::Device
            && !device.sema.is_templated(&function)
            && (!device.sema.is_inline(&function) || code.top_level(operands).any(is_foreign))
    }

    /// `typedef Scan<T> Scan;` changes the meaning of a name within its class, which nvcc allows and g++ does not.
    fn reused_name(&self, alias: &Entity<'f>) -> Option<Loc<'f>> {
        let code = alias.code();
        let mut names = alias.decl.type_name().map(|at| alias.source.at(at));
        let reused = names.find(|loc| loc.text() == alias.name() && loc.selector().is_none())?;
        let class = alias.outer_class()?;
        let mut functions =
            code.members(Some(&class.decl)).filter(|member| member.kind == DeclKind::Function).peekable();
        let is_for_device = functions.peek().is_some()
            && functions.all(|&member| self.device.sema.space_of(&class.with(member)) == Space::Device);
        Some(reused).filter(|_| is_for_device)
    }
}

/// A macro with the name of one of CUDA's functions, such as `max`, may be for another platform or another file.
pub(super) fn is_macro_for_host(name: Loc) -> bool {
    name.is_macro() && TOOLKIT.group_of(name.text()).is_none_or(|group| group.kind == NameKind::Qualifier)
}

/// `dim3 gridDim` among the arguments of a macro, and the uses of that name in the same call.
fn is_declared_in_macro_call(name: Loc) -> bool {
    const LOOKED_BACK: usize = 1024;
    name.macros_around().last().is_some_and(|call| {
        let earlier = (call.at..=name.at).rev().take(LOOKED_BACK).map(|at| name.to(at));
        earlier.filter(|twin| twin.text() == name.text()).any(|twin| {
            let before = twin.to(twin.at - 1);
            matches!(twin.after(), Kind::Comma | Kind::RParen | Kind::Assign | Kind::Semi)
                && matches!(before.kind(), Kind::Ident | Kind::Builtin)
                && !before.is_macro()
        })
    })
}
