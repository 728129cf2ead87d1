//! The kinds of word that codemods are made of: predicates, actions and properties.

use std::ops::RangeInclusive;

use crate::change::{Blocked, Fix};
use crate::project::{Answer, Facts, FileId, Loc, Site};
use crate::sema::Sema;

/// What a word may ask.
#[derive(Clone, Copy)]
pub struct Context<'a, 'f> {
    pub facts: &'f Facts<'f>,
    pub sema: &'a Sema<'f>,
    /// The user asked for the codemod: by name, or with a log.
    pub requested: bool,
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
    /// In a `#define` it is asked of the macro's expansions.
    pub expands: bool,
    /// A match that rests on it is unknown among the arguments of a macro from outside, and in another compiler's arm.
    pub needs_plain_code: bool,
    /// The capture ends in the last part of one of the arguments.
    pub is_naming: bool,
    pub may_hold: Hint,
    pub may_fail: Hint,
}

/// Where a predicate can have one of its answers, so that a search can pass over the rest. It decides nothing.
#[derive(Clone, Copy)]
pub enum Hint {
    Anywhere,
    /// At the words that pass this quick test as they are written.
    Where(for<'f> fn(&Context<'_, 'f>, Loc<'f>, &[String]) -> bool),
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
            expands: false,
            needs_plain_code: false,
            is_naming: false,
            may_hold,
            may_fail,
        }
    }

    pub const fn taking(self, arguments: RangeInclusive<usize>) -> Self {
        Self { arguments, ..self }
    }

    pub const fn in_expansions(self) -> Self {
        Self { expands: true, ..self }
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

    pub const fn fails_only(self, may_fail: Hint) -> Self {
        Self { may_fail, ..self }
    }
}

type Run = for<'f> fn(&Context<'_, 'f>, &Site<'f>, &Arguments) -> Result<Fix, Blocked>;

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
}

impl Key {
    pub const fn text(name: &'static str) -> Self {
        Self { name, choices: &[] }
    }

    pub const fn choice(name: &'static str, choices: &'static [&'static str]) -> Self {
        Self { name, choices }
    }
}

/// The values of a step's keys, with captures filled in.
pub struct Arguments(pub Vec<(&'static str, Vec<u8>)>);

impl Arguments {
    pub fn bytes(&self, key: &str) -> &[u8] {
        self.0.iter().find(|(name, _)| *name == key).map_or(&[], |(_, value)| value)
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
