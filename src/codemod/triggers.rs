//! The `trigger` key, by which a codemod says itself where to look.

use std::path::Path;

use serde::Deserialize;

use crate::config::Document;
use crate::rule::{Queries, Trigger};
use crate::text::did_you_mean;

/// Each stands for the words that this query does not rule out.
const NAMED: &[(&str, &str)] = &[
    ("constructor-template-arguments", r#"(name) @match (#followed-by? @match "<") (#constructor-name? @match)"#),
    ("standard-name-without-header", "(name) @match (#not-standard-header-included? @match)"),
    (
        "dependent-template",
        r#"[(name) "operator"] @match (#not-preceded-by? @match "template") (#after-selector? @match) (#dependent? @match) (#template-id? @match)"#,
    ),
    (
        "template-without-arguments",
        r#"(name) @match (#preceded-by? @match "template") (#after-selector? @match) (#not-followed-by? @match "<")"#,
    ),
    (
        "dependent-type",
        "(name) @match (#after-selector? @match) (#dependent? @match) (#not-assumed-type? @match) (#type-name? @match)",
    ),
    ("inherited-name", "(name) @match (#from-dependent-base? @match)"),
    ("feature-leak", "[(name) (preproc_include)] @match (#not-available? @match)"),
    (
        "device-code",
        r#"[(name) (masked) (preproc_include) "asm" "__asm__" "__asm" "<<<"] @match (#device-only? @match)"#,
    ),
    ("bare-cuda-qualifier", "[(name) (masked)] @match (#bare-cuda-qualifier? @match)"),
];

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a regex, or { named = \"NAME\" }")]
pub(super) enum RawTrigger {
    Regex(String),
    Named { named: String },
}

impl RawTrigger {
    pub fn read(&self, queries: &mut Queries) -> Result<Trigger, String> {
        let named = match self {
            RawTrigger::Regex(source) => {
                return regex::bytes::Regex::new(source).map(Trigger::Regex).map_err(|error| error.to_string());
            }
            RawTrigger::Named { named } => named,
        };
        let Some((_, query)) = NAMED.iter().find(|(name, _)| name == named) else {
            return Err(format!(
                "unknown trigger `{named}`{}",
                did_you_mean(named, NAMED.iter().map(|(name, _)| *name))
            ));
        };
        let clauses =
            Document::new(Path::new(named), format!("({query})").as_bytes()).and_then(|query| queries.read(&query));
        Ok(Trigger::Words(clauses.map_err(|error| error.to_string())?.remove(0)))
    }
}
