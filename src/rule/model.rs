//! The rule model. A clause finds candidates by their shape, and its conditions judge them.
//!
//! A code pattern, a tree-sitter query and a fact are three kinds of one rule: each can stand in `inside` and `has`, and
//! all combine with `all`, `any` and `not`.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use regex::bytes::Regex;

use super::search::Literals;
use super::vocabulary::{Hint, Predicate};
use crate::parse::Kind;
use crate::syntax::{Pattern, Query};

/// The capture that is the place of a finding.
pub const MATCH: &str = "match";

pub struct Clause {
    pub finder: Finder,
    /// All must hold.
    pub conditions: Vec<Rule>,
    /// What the text of every match has.
    pub literals: Literals,
    /// The captures that every match has.
    pub required: Vec<String>,
    /// Those, and the optional ones.
    pub captures: Vec<String>,
    /// Captures that stand for the one variable of some types that is in scope at the match.
    pub bindings: Vec<(String, Vec<String>)>,
}

/// A place that stands for a change to the whole project.
pub enum Anchor {
    /// A qualified name. The place is its first declaration, or else its first use.
    Name(String),
    File(PathBuf),
}

pub enum Finder {
    Once(Anchor),
    /// Single words, which need no tree.
    Words(WordKinds),
    Tree(TreeShape),
}

#[derive(Default)]
pub struct WordKinds {
    /// The names under which the word is captured.
    pub captures: Vec<String>,
    pub names: bool,
    pub masked: bool,
    pub includes: bool,
    /// `#error` lines.
    pub errors: bool,
    /// The macros that an `#if` or `#elif` tests by their value.
    pub tested: bool,
    /// Keywords and punctuation.
    pub tokens: Vec<(Kind, String)>,
}

pub enum TreeShape {
    /// One pattern of a query that many codemods share, because compiling a query takes as long as scanning megabytes.
    Nodes {
        query: Arc<OnceLock<Query>>,
        pattern: usize,
        shows_masked: bool,
    },
    Code(Pattern),
}

pub enum Rule {
    Fact {
        predicate: &'static Predicate,
        capture: String,
        arguments: Vec<String>,
    },
    Text {
        capture: String,
        test: TextTest,
    },
    /// A match of the clause is around the capture.
    Inside {
        capture: String,
        clause: Box<Clause>,
    },
    /// A match of the clause is the capture, or is in it.
    Has {
        capture: String,
        clause: Box<Clause>,
    },
    /// The match has this optional capture.
    Captured(String),
    All(Vec<Rule>),
    Any(Vec<Rule>),
    Not(Box<Rule>),
}

pub enum TextTest {
    OneOf(Vec<String>),
    Matches(Regex),
    MatchesFilled(super::hole_regex::HoleRegex),
    SameAs(String),
}

/// A place to look that a codemod's author gives, in the place of the derived one.
pub enum Trigger {
    Regex(Regex),
    /// The words that this clause does not rule out.
    Words(Clause),
}

impl Clause {
    pub fn is_pattern(&self) -> bool {
        matches!(self.finder, Finder::Tree(TreeShape::Code(_)))
    }
}

impl Rule {
    /// Whether it asks a predicate of this kind, outside `inside` and `has`.
    pub(super) fn asks(&self, is_of_kind: fn(&Predicate) -> bool) -> bool {
        match self {
            Rule::Fact { predicate, .. } => is_of_kind(predicate),
            Rule::All(rules) | Rule::Any(rules) => rules.iter().any(|rule| rule.asks(is_of_kind)),
            Rule::Not(rule) => rule.asks(is_of_kind),
            Rule::Text { .. } | Rule::Captured(_) | Rule::Inside { .. } | Rule::Has { .. } => false,
        }
    }

    /// Where a capture must be for it to hold, with the arguments of the predicate that says so.
    pub(super) fn hint(&self) -> Option<(&str, Hint, &[String])> {
        match self {
            Rule::Fact { predicate, capture, arguments } => Some((capture, predicate.may_hold, arguments)),
            Rule::Not(rule) if let Rule::Fact { predicate, capture, arguments } = &**rule => {
                Some((capture, predicate.may_fail, arguments))
            }
            _ => None,
        }
    }
}
