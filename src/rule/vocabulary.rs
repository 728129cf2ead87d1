//! The kinds of word that codemods are made of: predicates, actions and properties.

use std::ops::RangeInclusive;

use super::template::{Captures, Template};
use crate::change::{Blocked, Fix};
use crate::parse::Kind;
use crate::project::{Answer, Facts, FileId, Loc, Site};
use crate::sema::Sema;

/// What a word may ask.
#[derive(Clone, Copy)]
pub struct Context<'a, 'f> {
    pub facts: &'f Facts<'f>,
    pub sema: &'a Sema<'f>,
    /// The user asked for the codemod: by name, or with a log.
    pub requested: bool,
    /// The user gave `--unsafe`.
    pub is_unsafe: bool,
}

/// The words of the core, or of one family.
pub struct Words {
    pub predicates: &'static [Predicate],
    pub actions: &'static [Action],
    pub properties: &'static [Property],
}

#[derive(Clone, Copy)]
pub struct Vocabulary(pub &'static [Words]);

impl Vocabulary {
    pub fn predicates(self) -> impl Iterator<Item = &'static Predicate> {
        self.0.iter().flat_map(|words| words.predicates)
    }

    pub fn actions(self) -> impl Iterator<Item = &'static Action> {
        self.0.iter().flat_map(|words| words.actions)
    }

    pub fn properties(self) -> impl Iterator<Item = &'static Property> {
        self.0.iter().flat_map(|words| words.properties)
    }
}

type Test = for<'f> fn(&Context<'_, 'f>, &Site<'f>, &[String]) -> Answer;

/// A fact of C++ that a rule can require of a capture.
pub struct Predicate {
    /// Without the `#` and the `?`.
    pub name: &'static str,
    pub test: Test,
    /// How many strings follow the capture.
    pub arguments: RangeInclusive<usize>,
    /// Says what is wrong with one of them.
    pub check: fn(&str) -> Result<(), String>,
    /// In a `#define` it is asked of the macro's expansions.
    pub expands: bool,
    /// A match that rests on it is unknown among the arguments of a macro from outside, and in another compiler's arm.
    pub needs_plain_code: bool,
    /// The capture ends in the last part of one of the arguments.
    pub is_naming: bool,
    /// It tells what some code is, so the uses of a macro must agree on it before the macro is changed.
    pub needs_agreement: bool,
    /// Why its answer is usually unknown, for the report.
    pub why_unknown: Option<&'static str>,
    pub may_hold: Hint,
    pub may_fail: Hint,
    /// False for a file in which it holds nowhere. Like a hint, it decides nothing.
    pub may_hold_in: FileTest,
}

type FileTest = for<'f> fn(&Context<'_, 'f>, FileId, &[String]) -> bool;

/// Where a predicate can have one of its answers, so that a search can pass over the rest. It decides nothing.
#[derive(Clone, Copy)]
pub enum Hint {
    Anywhere,
    /// At the words that follow a token of one of these kinds.
    After(&'static [Kind]),
    /// At the words that pass this quick test as they are written.
    Where(for<'f> fn(&Context<'_, 'f>, Loc<'f>, &[String]) -> bool),
    /// The same for a slower test, which is made after the quick ones.
    Lastly(for<'f> fn(&Context<'_, 'f>, Loc<'f>, &[String]) -> bool),
    /// At these words of a file.
    At(for<'f> fn(&Context<'_, 'f>, FileId) -> Vec<Site<'f>>),
}

impl Predicate {
    pub const fn new(name: &'static str, test: Test) -> Self {
        let (may_hold, may_fail) = (Hint::Anywhere, Hint::Anywhere);
        Self {
            name,
            test,
            arguments: 0..=0,
            check: |_| Ok(()),
            expands: false,
            needs_plain_code: false,
            is_naming: false,
            needs_agreement: false,
            why_unknown: None,
            may_hold,
            may_fail,
            may_hold_in: |_, _, _| true,
        }
    }

    pub const fn taking(self, arguments: RangeInclusive<usize>) -> Self {
        Self { arguments, ..self }
    }

    pub const fn checking(self, check: fn(&str) -> Result<(), String>) -> Self {
        Self { check, ..self }
    }

    pub const fn in_expansions(self) -> Self {
        Self { expands: true, ..self }
    }

    pub const fn in_all_expansions(self) -> Self {
        Self { expands: true, needs_agreement: true, ..self }
    }

    pub const fn unknown_if(self, why: &'static str) -> Self {
        Self { why_unknown: Some(why), ..self }
    }

    pub const fn in_plain_code(self) -> Self {
        Self { needs_plain_code: true, ..self }
    }

    pub const fn naming(self) -> Self {
        Self { is_naming: true, ..self }
    }

    pub const fn holds_only(self, may_hold: Hint) -> Self {
        Self { may_hold, ..self }
    }

    pub const fn holds_only_in(self, may_hold_in: FileTest) -> Self {
        Self { may_hold_in, ..self }
    }

    pub const fn holds_only_in_cxx(self) -> Self {
        self.holds_only_in(|context, file, _| context.facts.may_be_cxx(file))
    }

    pub const fn fails_only(self, may_fail: Hint) -> Self {
        Self { may_fail, ..self }
    }
}

type Run = for<'f> fn(&Context<'_, 'f>, &Site<'f>, &Arguments<'_, 'f>) -> Result<Fix, Blocked>;

/// A step of a transform. It gives edits, or what blocks them.
pub struct Action {
    pub name: &'static str,
    /// The keys that a step needs besides `do`.
    pub keys: &'static [Key],
    pub run: Run,
}

impl Action {
    pub const fn new(name: &'static str, keys: &'static [Key], run: Run) -> Self {
        Self { name, keys, run }
    }
}

pub struct Key {
    pub name: &'static str,
    /// The values that it may have; empty if it takes any text.
    pub choices: &'static [&'static str],
    /// Its value is code, in which a capture gets the parentheses that it needs.
    pub is_code: bool,
}

impl Key {
    pub const fn text(name: &'static str) -> Self {
        Self { name, choices: &[], is_code: false }
    }

    pub const fn code(name: &'static str) -> Self {
        Self { is_code: true, ..Self::text(name) }
    }

    pub const fn choice(name: &'static str, choices: &'static [&'static str]) -> Self {
        Self { choices, ..Self::text(name) }
    }
}

/// The keys of a step at one match.
pub struct Arguments<'a, 'f> {
    templates: &'a [(&'static str, Template)],
    values: Vec<Vec<u8>>,
    pub captures: &'a Captures<'a, 'f>,
}

impl<'a, 'f> Arguments<'a, 'f> {
    /// Fails with the name of a property that has no value.
    pub fn fill(
        context: &Context<'_, 'f>,
        templates: &'a [(&'static str, Template)],
        captures: &'a Captures<'a, 'f>,
    ) -> Result<Self, &'static str> {
        let values =
            templates.iter().map(|(_, template)| template.fill(context, captures)).collect::<Result<_, _>>()?;
        Ok(Self { templates, values, captures })
    }

    /// The value, with the captures filled in.
    pub fn bytes(&self, key: &str) -> &[u8] {
        self.templates.iter().position(|(name, _)| *name == key).map_or(&[], |index| &self.values[index])
    }

    pub fn text(&self, key: &str) -> String {
        crate::text::lossy(self.bytes(key))
    }

    pub fn template(&self, key: &str) -> Option<&'a Template> {
        self.templates.iter().find(|(name, _)| *name == key).map(|(_, template)| template)
    }
}

type Value = for<'f> fn(&Context<'_, 'f>, &Site<'f>) -> Option<Vec<u8>>;

/// A fact about a capture that a message or a step can quote, as in `${match.qualified}`.
pub struct Property {
    pub name: &'static str,
    pub value: Value,
}

impl Property {
    pub const fn new(name: &'static str, value: Value) -> Self {
        Self { name, value }
    }
}
