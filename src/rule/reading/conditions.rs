//! Turns predicates into rules: those of a query, and the same words after a code pattern.

use regex::bytes::Regex;

use super::queries::Queries;
use super::sexp::{Item, Mistake, Syntax};
use crate::config::Document;
use crate::parse::is_name_byte;
use crate::rule::core_words::IN_DECLARATION;
use crate::rule::hole_regex::HoleRegex;
use crate::rule::model::{Clause, Rule, TextTest};
use crate::rule::vocabulary::Vocabulary;
use crate::text::{self, did_you_mean};

/// The words that are no predicates of the vocabulary, because the rule model itself has them.
const STRUCTURAL: [&str; 9] = ["eq", "match", "matches", "any-of", "inside", "has", "all", "any", "not"];

/// The tests that take types or qualified names, with `|` between alternatives.
pub(super) const WITH_NAMES: [&str; 3] = ["has-type", "resolves-to", "in-scope"];

pub(super) fn alternatives(arguments: &[String]) -> Vec<String> {
    arguments.iter().flat_map(|argument| argument.split('|')).map(|name| name.trim().to_owned()).collect()
}

impl Queries {
    /// `call` is `(#name? @capture arguments...)`, and may use the `visible` captures.
    pub(super) fn condition(&mut self, document: &Document, call: &Item, visible: &[String]) -> Result<Rule, Mistake> {
        let mistake = |cause: String| (call.span.start, cause);
        let (operator, arguments) =
            call.head().filter(|_| call.is_predicate()).ok_or_else(|| mistake("expected a predicate".to_owned()))?;
        let Some(name) = operator[1..].strip_suffix('?').filter(|name| *name != "is-not") else {
            return Err(mistake(match operator {
                "#set!" | "#is-not?" => "`#set!` and `#is-not?` mean nothing to cxxmend".to_owned(),
                _ => format!("unknown predicate `{operator}`; did you mean `{}?`?", operator.trim_end_matches('!')),
            }));
        };
        if matches!(name, "all" | "any" | "not") {
            let rules =
                arguments.iter().map(|inner| self.condition(document, inner, visible)).collect::<Result<_, _>>()?;
            return Ok(match name {
                "all" => Rule::All(rules),
                "any" => Rule::Any(rules),
                _ => Rule::Not(Box::new(Rule::All(rules))),
            });
        }
        let captured = |item: &Item| match &item.syntax {
            Syntax::Symbol(symbol) => symbol.strip_prefix('@').map(str::to_owned),
            _ => None,
        };
        if let Some(unbound) = arguments.iter().filter_map(captured).find(|capture| !visible.contains(capture)) {
            return Err(mistake(format!(
                "unbound capture `@{unbound}`{}",
                did_you_mean(&unbound, visible.iter().map(String::as_str))
            )));
        }
        let plain = name.strip_prefix("not-").unwrap_or(name);
        let Some((capture, rest)) = arguments.split_first().and_then(|(first, rest)| Some((captured(first)?, rest)))
        else {
            return Err(mistake(format!("`{operator}` takes a capture first")));
        };
        let rule = match (plain, rest) {
            ("eq", [other]) if let Some(other) = captured(other) => {
                Rule::Text { capture, test: TextTest::SameAs(other) }
            }
            ("inside" | "has", [pattern]) if matches!(pattern.syntax, Syntax::List(_) | Syntax::Alternatives(_)) => {
                relation(plain, capture, self.clause(document, pattern, Some(visible))?)
            }
            _ => {
                let texts = rest.iter().map(|item| match &item.syntax {
                    Syntax::Text(text) | Syntax::Symbol(text) if captured(item).is_none() => Ok(text.clone()),
                    _ => Err(mistake(format!("`{operator}` takes a capture and strings"))),
                });
                let spell = |name: &str| format!("#{name}?");
                return test(self.vocabulary, name, capture, texts.collect::<Result<_, _>>()?, &spell).map_err(mistake);
            }
        };
        Ok(if plain == name { rule } else { Rule::Not(Box::new(rule)) })
    }
}

fn relation(name: &str, capture: String, clause: Clause) -> Rule {
    let clause = Box::new(clause);
    if name == "inside" { Rule::Inside { capture, clause } } else { Rule::Has { capture, clause } }
}

/// The rule for a test whose arguments are strings. `spell` gives the name of a test as its user writes it.
pub(super) fn test(
    vocabulary: Vocabulary,
    name: &str,
    capture: String,
    arguments: Vec<String>,
    spell: &dyn Fn(&str) -> String,
) -> Result<Rule, String> {
    let (negation, plain) = name.strip_prefix("not-").map_or(("", name), |plain| ("not-", plain));
    let arguments = if WITH_NAMES.contains(&plain) { alternatives(&arguments) } else { arguments };
    let predicate = vocabulary.predicates().find(|known| known.name == plain);
    let allowed = match (plain, predicate) {
        (_, Some(predicate)) => predicate.arguments.clone(),
        ("any-of", _) => 1..=usize::MAX,
        ("eq" | "match" | "matches" | "inside" | "has", _) => 1..=1,
        _ => {
            let hint = did_you_mean(plain, vocabulary.predicates().map(|known| known.name).chain(STRUCTURAL));
            let hint = hint
                .split('`')
                .nth(1)
                .map(|meant| format!("; did you mean `{}`?", spell(&format!("{negation}{meant}"))));
            return Err(format!("unknown predicate `{}`{}", spell(name), hint.unwrap_or_default()));
        }
    };
    if !allowed.contains(&arguments.len()) {
        let strings = match allowed.into_inner() {
            (0, 0) => "nothing else".to_owned(),
            (least, usize::MAX) => format!("at least {}", text::count(least, "string")),
            (_, most) => text::count(most, "string"),
        };
        return Err(format!("`{}` takes a capture and {strings}", spell(name)));
    }
    let rule = match (plain, predicate) {
        (_, Some(predicate)) => {
            arguments.iter().try_for_each(|argument| (predicate.check)(argument))?;
            Rule::Fact { predicate, capture, arguments }
        }
        ("eq" | "any-of", _) => Rule::Text { capture, test: TextTest::OneOf(arguments) },
        // No match is inside a lone name, so that means the declaration which has it as its name or as an attribute.
        ("inside", _) if arguments[0].bytes().all(|byte| is_name_byte(byte) && byte != b'$') => {
            Rule::Fact { predicate: &IN_DECLARATION, capture, arguments }
        }
        ("inside" | "has", _) => relation(plain, capture, Clause::of_pattern(&arguments[0], &[], vocabulary)?),
        _ if let Some(regex) = HoleRegex::new(&arguments[0]).filter(|regex| regex.filled(|_| b"x").is_some()) => {
            Rule::Text { capture, test: TextTest::MatchesFilled(regex) }
        }
        _ => {
            let regex = Regex::new(&arguments[0]).map_err(|_| format!("Invalid regex `{}`", arguments[0]))?;
            Rule::Text { capture, test: TextTest::Matches(regex) }
        }
    };
    Ok(if negation.is_empty() { rule } else { Rule::Not(Box::new(rule)) })
}
