//! What a host compiler makes of a qualifier, and of a macro of the project.

use rustc_hash::FxHashSet;

use super::provided::is_unconditional;
use super::rejections::{Judge, is_macro_for_host};
use crate::libraries::{DEVICE_WORDS, Group, NameKind, TOOLKIT};
use crate::parse::{DeclKind, Kind, words};
use crate::project::{Answer, Definition, Language, Loc, Place, Role, is_platform_macro, simple_condition, spelled};
use crate::sema::Space;

const MAX_MACRO_DEPTH: usize = 8;

/// What the verdict on a macro depends on, besides its name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Call {
    /// Its arguments depend on a template parameter.
    is_dependent: bool,
    /// How many directives of the file come before it.
    after: usize,
}

impl<'f> Judge<'_, 'f> {
    pub fn rejects_word(&mut self, name: &'f [u8], place: Place, is_dependent: bool) -> Answer {
        if !self.may_lead_to_cuda(name) {
            return Answer::No;
        }
        let after = self.device.facts.file(place.file).outline.count_until(place.offset);
        self.rejects_call(name, place, Call { is_dependent, after }, 0)
    }

    /// A macro with several definitions is rejected only if each of them is, or one that a build option chooses.
    fn rejects_call(&mut self, name: &'f [u8], place: Place, call: Call, depth: usize) -> Answer {
        if let Some(known) = self.macros.get(&(name, call)) {
            return known.clone();
        }
        self.macros.insert((name, call), Answer::No);
        let answer = match TOOLKIT.group_of(name) {
            Some(_) if self.host.defines(self.device.facts, name, self.file) => Answer::No,
            Some(group) => !self.host.knows(self.device.facts, place, group),
            None if depth > MAX_MACRO_DEPTH => Answer::No,
            None if self.is_for_device_alone(name, place) && self.spells_cuda(name) => Answer::Yes,
            None => {
                let definitions = self.read_definitions(name, place);
                let answers: Vec<Answer> =
                    definitions.iter().map(|&found| self.rejects_body(found, place, call, depth)).collect();
                match Answer::any(answers.iter().cloned()) {
                    Answer::Yes if !answers.iter().all(Answer::is_yes) => {
                        let mut rejected = definitions.iter().zip(&answers).filter(|(_, answer)| answer.is_yes());
                        let is_chosen = rejected.any(|(&found, _)| self.is_chosen_by_option(found, place));
                        if is_chosen && self.is_portable(name, place) { Answer::Yes } else { Answer::Unknown }
                    }
                    any => any,
                }
            }
        };
        self.macros.insert((name, call), answer.clone());
        answer
    }

    /// Whether an option that the build gives to a host compiler chooses a definition, and no header comes with it.
    fn is_chosen_by_option(&self, definition: Definition, place: Place) -> bool {
        let (facts, own) = (self.device.facts, self.device.facts.place_of(definition));
        let file = facts.file(own.file);
        let test = file.outline.branch_at(own.offset).and_then(|arm| spelled(file, arm)).unwrap_or_default();
        let is_option =
            simple_condition(&test).is_some_and(|it| !it.is_negated && !is_platform_macro(it.name.as_bytes()));
        let mut qualifiers = self.spelled(definition).into_iter().filter_map(|word| TOOLKIT.group_of(word));
        is_option
            && qualifiers.any(|group| self.host.surely_lacks(facts, place, group))
            && self.device.is_plainly_host_reached(own)
    }

    /// Whether a word is CUDA's, or a macro that spells one through any of its definitions. Few are.
    fn may_lead_to_cuda(&self, name: &'f [u8]) -> bool {
        self.device.lasting().cuda_macros.get_by(name, || {
            let (mut pending, mut seen) = (vec![name], FxHashSet::default());
            while let Some(word) = pending.pop() {
                if word == b"<<<" || TOOLKIT.group_of(word).is_some() {
                    return true;
                }
                let spelled = self.device.facts.definitions(word).iter().flat_map(|&found| self.spelled(found));
                pending.extend(spelled.filter(|inner| seen.insert(*inner)));
            }
            false
        })
    }

    fn read_definitions(&self, name: &[u8], place: Place) -> Vec<Definition> {
        let mut all = self.device.facts.definitions_at(name, place);
        all.retain(|&found| self.reads(self.device.facts.place_of(found)));
        all
    }

    /// Whether a macro is defined only where the host does not look.
    pub fn is_for_device_alone(&self, name: &[u8], place: Place) -> bool {
        let device = self.device;
        let all = device.facts.definitions(name);
        let is_guarded = |found: &Definition| {
            self.host.reaches(found.file)
                && device.facts.included(place.file).contains(found.file)
                && !is_unconditional(device.facts, device.facts.place_of(*found))
        };
        !name.iter().any(u8::is_ascii_lowercase)
            && !all.iter().any(|&found| self.reads(device.facts.place_of(found)))
            && all.iter().any(is_guarded)
            && !device.facts.build_mentions(&crate::text::lossy(name))
    }

    fn spells_cuda(&self, name: &[u8]) -> bool {
        let mut spelled = self.device.facts.definitions(name).iter().flat_map(|&found| self.spelled(found));
        spelled.any(|word| TOOLKIT.group_of(word).is_some() || word == b"<<<")
    }

    fn spelled(&self, definition: Definition) -> Vec<&'f [u8]> {
        let bytes = &self.device.facts.file(definition.file).bytes;
        let body = self.device.facts.define(definition).map(|define| words(bytes, define.body)).unwrap_or_default();
        body.iter().map(|word| word.span.of(bytes)).collect()
    }

    fn rejects_body(&mut self, definition: Definition, place: Place, call: Call, depth: usize) -> Answer {
        let device = self.device;
        let Some(body) = device.facts.macro_body(definition.file, definition.directive) else { return Answer::No };
        let code = &body.code;
        let parameters = device.facts.macro_parameters(definition);
        let mut answers = Vec::new();
        for masked in &code.masked {
            answers.push(self.rejects_call(code.masked_text(masked), place, call, depth + 1));
        }
        let tokens = code.all().map(|at| body.at(at));
        for loc in tokens.filter(|loc| !loc.before().selects() && !parameters.contains(&loc.text())) {
            let answer = match loc.kind() {
                Kind::LaunchOpen => Answer::Yes,
                _ if is_macro_for_host(loc) || self.is_builtin_in_macro(loc, call) => {
                    self.rejects_call(loc.text(), place, call, depth + 1)
                }
                _ => continue,
            };
            answers.push(answer.and(|| self.survives_macros(loc)));
        }
        Answer::any(answers)
    }

    fn is_builtin_in_macro(&self, loc: Loc<'f>, call: Call) -> bool {
        let is_builtin = TOOLKIT.group_of(loc.text()).is_some_and(|group| match group.kind {
            NameKind::Variable => {
                let code = loc.code();
                let is_parameter = code
                    .parameters_in(code.all())
                    .any(|it| code.text(it.name) == loc.text() && !it.type_name().is_empty());
                !is_parameter && !self.device.sema.is_declaration_of(loc)
            }
            NameKind::Function => {
                let is_distinct = loc.text().iter().any(|byte| *byte == b'_' || byte.is_ascii_uppercase());
                let takes_nothing = loc.code().kind(loc.at + 2) == Kind::RParen;
                group.accepted_after.is_none() && is_distinct && (!call.is_dependent || takes_nothing)
            }
            _ => false,
        });
        is_builtin
            && self.device.sema.body_at(loc).local(loc.text(), loc.at).is_none()
            && !self.device.facts.globals_named(loc.text()).any(|found| self.reads(found.loc().place()))
    }

    /// Whether a qualifier, or all that a macro stands for, can be spelled for the host.
    pub fn is_portable(&self, name: &'f [u8], place: Place) -> bool {
        let mut names = vec![name];
        let (mut next, mut has_qualifier) = (0, false);
        while let Some(&name) = names.get(next) {
            next += 1;
            if std::str::from_utf8(name).is_ok_and(|name| DEVICE_WORDS.portable.contains_key(name)) {
                // C has no way to align a struct.
                if DEVICE_WORDS.with_argument.iter().any(|word| word.as_bytes() == name) && self.is_read_as_c() {
                    return false;
                }
                has_qualifier = true;
                continue;
            }
            if name == b"<<<" || TOOLKIT.group_of(name).is_some_and(|group| is_device_only(name, group)) {
                return false;
            }
            let mut definitions = self.read_definitions(name, place);
            if definitions.is_empty() {
                definitions = self.device.facts.definitions_at(name, place);
            }
            for word in definitions.into_iter().flat_map(|found| self.spelled(found)) {
                if !names.contains(&word) {
                    names.push(word);
                }
            }
        }
        has_qualifier
    }

    /// Whether a macro's call declares functions for both sides, as in a class, and none for the device alone.
    pub fn declares_for_both_sides(&self, call: Loc<'f>) -> bool {
        let is_declaration = call.declaration().is_some_and(|owner| owner.kind() == DeclKind::MacroCall);
        let Some(made) = self.device.facts.expansion(call).filter(|_| is_declaration) else { return false };
        let has =
            |space| made.code.decls.iter().any(|&decl| self.device.sema.space_of(&made.at(1).with(decl)) == space);
        has(Space::Both) && !has(Space::Device)
    }

    fn is_read_as_c(&self) -> bool {
        let includers =
            self.device.facts.graph().includers([self.file], |edge| self.host.follows(self.device.facts, edge));
        includers.iter().any(|id| self.device.facts.file(id).role == Role::Source(Language::C))
    }
}

fn is_device_only(name: &[u8], group: &Group) -> bool {
    matches!(group.kind, NameKind::Qualifier | NameKind::Variable) || name.starts_with(b"__")
}
