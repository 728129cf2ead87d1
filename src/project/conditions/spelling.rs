//! Conditions as text.

use std::sync::LazyLock;

use regex::Regex;

static SIMPLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(!?) *(?:defined *(?:\( *(\w+) *\)| (\w+))|(\w+))$").expect("the regex is valid"));

static AT_LEAST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\w+) *>= *(\w+(?:\([\w, ]*\))?)$").expect("the regex is valid"));

/// A test of one macro.
pub struct Simple<'a> {
    pub name: &'a str,
    pub is_negated: bool,
    /// It asks whether the macro is defined, not for its value.
    pub is_defined: bool,
}

pub fn simple_condition(condition: &str) -> Option<Simple<'_>> {
    let parts = SIMPLE.captures(condition)?;
    let name = parts.get(2).or(parts.get(3)).or(parts.get(4))?.as_str();
    Some(Simple { name, is_negated: !parts[1].is_empty(), is_defined: parts.get(4).is_none() })
}

pub fn negation(condition: &str) -> String {
    match simple_condition(condition) {
        Some(test) if test.is_negated => condition[1..].trim_start().to_owned(),
        Some(_) => format!("!{condition}"),
        None if let Some(parts) = AT_LEAST.captures(condition) => format!("{} < {}", &parts[1], &parts[2]),
        None => format!("!({condition})"),
    }
}

/// Joins conditions with `&&` or `||`.
pub fn joined(parts: &[String], operator: &str) -> String {
    let needs_parentheses = |part: &str| {
        parts.len() > 1 && ["||", "&&", "?"].iter().any(|other| *other != operator && part.contains(other))
    };
    let parts: Vec<String> =
        parts.iter().map(|part| if needs_parentheses(part) { format!("({part})") } else { part.clone() }).collect();
    parts.join(&format!(" {operator} "))
}
