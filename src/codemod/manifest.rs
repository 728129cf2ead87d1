//! The keys of `codemod.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::triggers::RawTrigger;
use crate::change::Safety;

pub type Text = Spanned<String>;
pub type RawStep = Spanned<BTreeMap<String, Text>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manifest {
    pub format: Option<Spanned<u32>>,
    pub message: Option<Text>,
    pub trigger: Option<Spanned<RawTrigger>>,
    pub problem: Option<Text>,
    pub order: Option<i64>,
    pub enabled_by_default: Option<bool>,
    pub targets: Vec<String>,
    pub unattended: Option<bool>,
    pub named_in_errors: bool,
    pub only_logged: bool,
    pub once: bool,
    pub files: Vec<Text>,
    pub pattern: Option<Spanned<Texts>>,
    #[serde(rename = "where")]
    pub tests: Option<Spanned<Texts>>,
    pub replacement: Option<Text>,
    pub fix: Vec<RawFix>,
    pub rewrite: Vec<Spanned<RawRewrite>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RawFix {
    pub title: Text,
    pub trade_off: Option<String>,
    #[serde(default)]
    pub safety: Safety,
    pub steps: Vec<RawStep>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RawRewrite {
    pub pattern: Option<Spanned<Texts>>,
    pub query: Option<Text>,
    pub names: Option<Spanned<Names>>,
    pub rename: Option<Text>,
    #[serde(rename = "where")]
    pub tests: Option<Spanned<Texts>>,
    pub message: Option<Text>,
    pub advice: Option<Text>,
    pub title: Option<Text>,
    pub replacement: Option<Text>,
    pub steps: Vec<RawStep>,
    pub include: Option<Spanned<Texts>>,
    pub review: Option<String>,
}

impl RawRewrite {
    /// The first key that it has besides the one which says what matches.
    pub fn key_beside_match(&self) -> Option<&'static str> {
        let keys = [
            ("where", self.tests.is_some()),
            ("message", self.message.is_some()),
            ("advice", self.advice.is_some()),
            ("title", self.title.is_some()),
            ("replacement", self.replacement.is_some()),
            ("steps", !self.steps.is_empty()),
            ("include", self.include.is_some()),
            ("review", self.review.is_some()),
        ];
        keys.into_iter().find_map(|(key, is_given)| is_given.then_some(key))
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a string, or a list of strings")]
pub enum Texts {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a list of names, or a table of old and new names")]
pub enum Names {
    Listed(Vec<String>),
    Table(BTreeMap<String, String>),
}

/// Each string of a key that may have several, with the place of that key.
pub fn each(texts: &Option<Spanned<Texts>>) -> Vec<Text> {
    let Some(given) = texts else { return Vec::new() };
    let all = match given.get_ref() {
        Texts::One(one) => std::slice::from_ref(one),
        Texts::Several(several) => several,
    };
    all.iter().map(|text| Spanned::new(given.span(), text.clone())).collect()
}
