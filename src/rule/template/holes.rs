//! Reads `$X` and `$$$REST` in the texts that go with a pattern.

use std::sync::LazyLock;

use regex::Regex;

use super::{Part, Template};
use crate::parse::words;
use crate::rule::vocabulary::Vocabulary;
use crate::syntax::is_hole;
use crate::text::{Span, did_you_mean};

static DOLLAR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{[^}]*\}|\$+\w*").expect("the regex is valid"));

impl Template {
    /// In code, a dollar sign in a string or a comment is text. `${X}` is `$X`, for use inside a longer name.
    pub fn with_holes(source: &str, is_code: bool, holes: &[String], vocabulary: Vocabulary) -> Result<Self, String> {
        let all = words(source.as_bytes(), Span::new(0, source.len()));
        let name_at = |offset: usize| all.iter().find(|word| word.kind.is_name() && word.span.contains(offset));
        let hole_named = |name: &str| {
            holes
                .iter()
                .find(|hole| hole.starts_with('$') && hole.trim_start_matches('$') == name.trim_start_matches('$'))
        };
        let (mut escaped, mut done) = (String::new(), 0);
        for found in DOLLAR.find_iter(source).filter(|found| !is_code || name_at(found.start()).is_some()) {
            let word =
                name_at(found.start()).filter(|_| is_code).map_or(found.as_str(), |word| &source[word.span.range()]);
            escaped += &source[done..found.start()].replace('$', "$$");
            done = found.end();
            if found.as_str().starts_with("${") || !is_code && found.as_str() == "$$" {
                escaped += found.as_str();
            } else if is_hole(word.as_bytes()) && holes.iter().any(|hole| hole == word) {
                escaped += &format!("${{{word}}}");
            } else {
                let hint = match hole_named(word) {
                    Some(meant) => format!("; did you mean `{meant}`?"),
                    None => did_you_mean(word, holes.iter().skip(1).map(String::as_str)),
                };
                return Err(format!("the pattern does not capture `{word}`{hint}"));
            }
        }
        let mut template = Self::parse(&(escaped + &source[done..].replace('$', "$$")), vocabulary)?;
        for part in &mut template.parts {
            if let Part::Capture(name, _) = part
                && !holes.contains(name)
                && let Some(hole) = hole_named(name)
            {
                name.clone_from(hole);
            }
        }
        Ok(template)
    }
}
