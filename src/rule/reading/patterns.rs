//! Turns a code pattern or a list of names, with tests such as `$X has-type Slice`, into a clause.

use std::path::PathBuf;

use super::conditions::{WITH_NAMES, alternatives, test};
use crate::parse::{Kind, is_name_byte, words};
use crate::rule::hole_regex::HoleRegex;
use crate::rule::model::{Anchor, Clause, Finder, MATCH, Rule, TreeShape, WordKinds};
use crate::rule::search::Literals;
use crate::rule::vocabulary::Vocabulary;
use crate::syntax::Pattern;
use crate::text::{Span, did_you_mean};

/// The tests whose argument is one text, whatever is in it.
const WITH_ONE_TEXT: [&str; 5] = ["eq", "match", "matches", "inside", "has"];

/// `$X TEST ARGUMENT`.
#[derive(Clone)]
pub struct Where {
    /// A hole without its dollar signs; `None` for the whole match.
    hole: Option<String>,
    name: String,
    arguments: Vec<String>,
    source: String,
}

impl Where {
    pub fn parse(source: &str) -> Result<Self, String> {
        let malformed = || format!("bad test `{source}`: write it as `$X TEST ARGUMENT`, in single quotes for a shell");
        let (subject, rest) = source.trim().split_once(char::is_whitespace).ok_or_else(malformed)?;
        let hole = match subject {
            "@match" => None,
            _ if subject.starts_with('$') => Some(subject.trim_start_matches('$').to_owned()),
            _ => return Err(malformed()),
        };
        let (name, argument) = rest.trim().split_once(char::is_whitespace).unwrap_or((rest.trim(), ""));
        let arguments: Vec<&str> = match name.trim_start_matches("not-") {
            _ if argument.is_empty() => Vec::new(),
            plain if WITH_ONE_TEXT.contains(&plain) || WITH_NAMES.contains(&plain) => vec![argument],
            _ => argument.split_whitespace().collect(),
        };
        let arguments = arguments.into_iter().map(|argument| argument.trim().to_owned()).collect();
        Ok(Self { hole, name: name.to_owned(), arguments, source: source.to_owned() })
    }

    /// Whether a pattern has the hole that it is about.
    pub fn is_about(&self, pattern: &str) -> bool {
        let words = pattern.split(|c: char| c.is_ascii() && !is_name_byte(c as u8));
        let mut holes = words.filter(|word| word.starts_with('$')).map(|word| word.trim_start_matches('$'));
        self.hole.as_ref().is_none_or(|own| holes.any(|hole| hole == own))
    }

    /// Whether it can give a value to a hole that the pattern lacks.
    pub fn binds(&self) -> bool {
        self.name == "in-scope"
    }

    pub fn hole(&self) -> Option<String> {
        self.hole.as_ref().map(|hole| format!("${hole}"))
    }

    fn capture<'c>(&self, captures: &'c [String]) -> Option<&'c str> {
        let Some(hole) = &self.hole else { return Some(MATCH) };
        captures.iter().map(String::as_str).find(|name| name.starts_with('$') && name.trim_start_matches('$') == hole)
    }
}

impl Clause {
    pub fn of_pattern(source: &str, tests: &[Where], vocabulary: Vocabulary) -> Result<Self, String> {
        let pattern = Pattern::new(source, &objects(source, tests))
            .map_err(|cause| format!("bad pattern `{source}`: {cause}"))?;
        let (captures, literals) = (pattern.names.clone(), pattern.runs.concat());
        Self::new(Finder::Tree(TreeShape::Code(pattern)), captures).with_tests(tests, vocabulary, literals)
    }

    /// The last part of each mention of some qualified names.
    pub fn of_names(names: Vec<String>, tests: &[Where], vocabulary: Vocabulary) -> Result<Self, String> {
        let words = WordKinds { captures: vec![MATCH.to_owned()], names: true, ..WordKinds::default() };
        let mut clause = Self::new(Finder::Words(words), vec![MATCH.to_owned()]);
        clause.conditions.push(test(vocabulary, "resolves-to", MATCH.to_owned(), names, &str::to_owned)?);
        clause.with_tests(tests, vocabulary, Vec::new())
    }

    pub fn of_declaration(name: &str) -> Self {
        Self::new(Finder::Once(Anchor::Name(name.to_owned())), vec![MATCH.to_owned()])
    }

    pub fn of_file(path: PathBuf) -> Self {
        Self::new(Finder::Once(Anchor::File(path)), vec![MATCH.to_owned()])
    }

    fn new(finder: Finder, captures: Vec<String>) -> Self {
        let required = captures.iter().filter(|name| !name.starts_with("$$$")).cloned().collect();
        Self { finder, conditions: Vec::new(), literals: Literals::default(), required, captures, bindings: Vec::new() }
    }

    fn with_tests(mut self, tests: &[Where], vocabulary: Vocabulary, tokens: Vec<Vec<u8>>) -> Result<Self, String> {
        self.add_tests(tests, vocabulary)?;
        Ok(Self { literals: Literals::new(tokens, &self.conditions, &self.required), ..self })
    }

    pub fn add_tests(&mut self, tests: &[Where], vocabulary: Vocabulary) -> Result<(), String> {
        let (binding, others): (Vec<&Where>, Vec<&Where>) =
            tests.iter().partition(|it| it.binds() && !it.arguments.is_empty() && it.capture(&self.captures).is_none());
        for (hole, types) in binding.into_iter().filter_map(|it| Some((it.hole()?, alternatives(&it.arguments)))) {
            self.captures.push(hole.clone());
            self.bindings.push((hole, types));
        }
        for given in others {
            let bad = |cause: String| format!("bad test `{}`: {cause}", given.source);
            let is_about_scope = given.name.ends_with("in-scope").then_some(MATCH);
            let Some(capture) = given.capture(&self.captures).or(is_about_scope) else {
                let hole = given.hole().unwrap_or_default();
                let hint = did_you_mean(&hole, self.captures.iter().skip(1).map(String::as_str));
                return Err(bad(format!("the pattern has no `{hole}`{hint}")));
            };
            let regex =
                given.arguments.first().filter(|_| given.name.contains("match")).and_then(|it| HoleRegex::new(it));
            let is_bound = |hole: &&str| self.captures.iter().any(|name| name.trim_start_matches('$') == *hole);
            if let Some(hole) = regex.iter().flat_map(HoleRegex::holes).find(|hole| !is_bound(hole)) {
                return Err(bad(format!("the pattern has no `${hole}`")));
            }
            // A test of an absent capture is passed over, but an empty list has nothing that could pass one.
            if capture.starts_with("$$$") && !given.name.starts_with("not-") {
                self.conditions.push(Rule::Captured(capture.to_owned()));
            }
            let rule = test(vocabulary, &given.name, capture.to_owned(), given.arguments.clone(), &str::to_owned);
            self.conditions.push(rule.map_err(bad)?);
        }
        Ok(())
    }
}

/// The holes that stand for an object of some class, whether the code has that object or a pointer to it.
/// A pattern that spells `->` after one asks for the pointer.
pub fn objects(pattern: &str, tests: &[Where]) -> Vec<String> {
    let all = words(pattern.as_bytes(), Span::new(0, pattern.len()));
    let is_pointer =
        |hole: &String| all.windows(2).any(|it| *it[0].text == *hole.as_bytes() && it[1].kind == Kind::Arrow);
    let typed = tests.iter().filter(|it| matches!(it.name.as_str(), "has-type" | "has-member"));
    typed.filter_map(Where::hole).filter(|hole| !is_pointer(hole)).collect()
}
