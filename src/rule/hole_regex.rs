//! A regex with holes, such as `\b$P\b`. Each stands for the very text that it has captured.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::parse::is_name_byte;
use crate::text;

/// An escape other than `\b` is matched too, so that `\$X` is passed over.
static HOLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\\b)?\$+([A-Z][[:word:]]*)(\\b)?|\\.").expect("the regex is valid"));

pub struct HoleRegex(String);

impl HoleRegex {
    /// `None` if it has no hole.
    pub fn new(source: &str) -> Option<Self> {
        Some(Self(source.to_owned())).filter(|regex| regex.holes().next().is_some())
    }

    /// Without their dollar signs.
    pub fn holes(&self) -> impl Iterator<Item = &str> {
        HOLE.captures_iter(&self.0).filter_map(|found| Some(found.get(2)?.as_str()))
    }

    /// `None` if the result is no regex, or too large.
    pub fn filled<'t>(&self, captured: impl Fn(&str) -> &'t [u8]) -> Option<regex::bytes::Regex> {
        let filled = HOLE.replace_all(&self.0, |found: &Captures| {
            let Some(hole) = found.get(2) else { return found[0].to_owned() };
            let code = captured(hole.as_str());
            // No word ends after `a[i]`, and it must be found all the same.
            let boundary = |group: usize, edge: Option<&u8>| {
                if found.get(group).is_some() && edge.is_some_and(|&byte| is_name_byte(byte)) { r"\b" } else { "" }
            };
            format!(
                "{}(?:{}){}",
                boundary(1, code.first()),
                regex::escape(&text::lossy(code)),
                boundary(3, code.last())
            )
        });
        regex::bytes::Regex::new(&filled).ok()
    }
}
