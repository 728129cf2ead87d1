//! Macros that are no build options.

use std::sync::LazyLock;

use crate::config::NamePatterns;
use crate::facts::{Facts, Place};

#[derive(serde::Deserialize)]
struct Table {
    platform: Vec<String>,
    documentation: Vec<String>,
}

static PATTERNS: LazyLock<[NamePatterns; 2]> = LazyLock::new(|| {
    let table: Table =
        toml::from_str(include_str!("../../../data/platforms.toml")).expect("data/platforms.toml is valid");
    [table.platform, table.documentation].map(|names| {
        NamePatterns::new(names.iter().map(String::as_str)).expect("data/platforms.toml has valid patterns")
    })
});

pub fn is_platform_macro(name: &[u8]) -> bool {
    matches!(name, [b'_', b'_' | b'A'..=b'Z', ..]) || PATTERNS.iter().any(|patterns| patterns.matches(name))
}

fn is_documentation_macro(name: &[u8]) -> bool {
    PATTERNS[1].matches(name)
}

impl Facts<'_> {
    /// Whether only a documentation tool reads a place.
    pub fn is_documentation(&self, place: Place) -> bool {
        let file = self.file(place.file);
        let tests = |branch: usize, is_negated: bool| {
            let opener = file.outline.directives[file.outline.branches[branch].opener].span.of(&file.bytes);
            let test = opener.windows(2).any(|pair| pair == b"DO").then(|| super::spelled(file, branch)).flatten();
            test.as_deref()
                .and_then(super::simple)
                .is_some_and(|test| test.is_negated == is_negated && is_documentation_macro(test.name.as_bytes()))
        };
        file.outline.enclosing(file.outline.branch_at(place.offset)).any(|branch| {
            tests(branch, false) || file.outline.branches[branch].previous.is_some_and(|previous| tests(previous, true))
        })
    }
}
