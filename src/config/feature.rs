//! `[[feature]]`: a dependency that a build may lack, what its calls mean without it, and what came with which release.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use toml::Spanned;

use super::{Document, List, Mention, NamePatterns, PathPatterns, compile, mention};
use crate::error::Result;

static CALL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\w+)(?: *\(([\w, ]*)\))?$").expect("the regex is valid"));

/// It is read only by a run that asks about versions.
static NCCL_RELEASES: LazyLock<Vec<Release>> = LazyLock::new(|| {
    let mut all: BTreeMap<String, Vec<RawFeature>> =
        toml::from_str(include_str!("../../data/nccl-versions.toml")).expect("data/nccl-versions.toml is valid");
    all.remove("feature").into_iter().flatten().flat_map(|feature| feature.version).map(Spanned::into_inner).collect()
});

#[derive(Clone, Debug, Default)]
pub struct Feature {
    pub name: String,
    /// Absent where it is to be inferred. Its line is 0 if it is not from the file.
    pub condition: Option<(String, usize)>,
    pub headers: NamePatterns,
    pub symbols: NamePatterns,
    /// The compiler's own macros that turn it on.
    pub switches: Vec<String>,
    /// Further words that it goes by. If it has any, only a guard with such a word or its name is about it.
    pub words: Vec<String>,
    /// The standard C headers that its own include, and that code may come to lean on.
    pub brings: Vec<String>,
    /// The suffixes of the files that only its own compiler reads.
    pub suffixes: Vec<String>,
    pub only_with: PathPatterns,
    pub prefer: Option<Mention>,
    pub fallback: BTreeMap<String, String>,
    /// What its names mean in a build without it.
    pub serial: BTreeMap<String, Meaning>,
    /// Macros that make one number of a version, with the weight of each part.
    pub encodings: BTreeMap<String, Vec<i64>>,
    /// If it stands for what one release added: the headers of the whole dependency.
    pub newer_part_of: Option<NamePatterns>,
    releases: Vec<Release>,
}

/// What a call or a name does without its library. One with no key does nothing, and gives 0.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Meaning {
    /// Absent for a name that is not called.
    #[serde(skip)]
    pub parameters: Option<Vec<String>>,
    /// The value of a constant, or the result of a call.
    pub value: Option<String>,
    /// The values that it stores through some of its parameters.
    pub store: BTreeMap<String, String>,
    /// It copies `count` items of `type` from `from` to `to`, which are its parameters. Without `type` they are bytes.
    pub copy: bool,
    /// An expression to evaluate.
    pub run: Option<String>,
    /// The header that `value` or `run` needs.
    pub include: Option<String>,
    /// It has this meaning only if each of these parameters is one of some names.
    pub when: BTreeMap<String, Vec<String>>,
    /// The meaning is that of a call made after one of these.
    pub set_by: Vec<String>,
    /// How it differs from the library's, for the report.
    pub note: Option<String>,
    /// For the name of a datatype: the type that it stands for.
    pub datatype: Option<String>,
    /// As `from` or `to` of a copy, it says that the items are in their place already.
    pub in_place: bool,
    /// For a type that only a generated header declares.
    #[serde(rename = "type")]
    pub declared_as: Option<String>,
}

impl Meaning {
    /// How often it evaluates a parameter.
    pub fn uses_of(&self, parameter: &str) -> usize {
        let texts = self.store.values().chain(&self.run).chain(&self.value);
        let words = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let is_copied = self.copy && matches!(parameter, "from" | "to" | "count" | "type");
        usize::from(self.store.contains_key(parameter))
            + usize::from(is_copied)
            + words.filter(|word| *word == parameter).count()
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Release {
    #[serde(skip)]
    line: usize,
    since: String,
    condition: String,
    #[serde(default)]
    symbols: Vec<String>,
    #[serde(default)]
    headers: Vec<String>,
    #[serde(default)]
    fallback: BTreeMap<String, String>,
    #[serde(default)]
    constants: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RawFeature {
    pub name: Spanned<String>,
    condition: Option<Spanned<String>>,
    headers: Option<List>,
    symbols: Option<List>,
    #[serde(default)]
    switches: Vec<String>,
    #[serde(default)]
    words: Vec<String>,
    #[serde(default)]
    brings: Vec<String>,
    #[serde(default)]
    suffixes: Vec<String>,
    #[serde(default)]
    only_with: List,
    prefer: Option<Spanned<String>>,
    #[serde(default)]
    fallback: BTreeMap<String, Spanned<String>>,
    #[serde(default)]
    serial: BTreeMap<Spanned<String>, Meaning>,
    #[serde(default)]
    encodings: BTreeMap<String, Vec<i64>>,
    #[serde(default)]
    version: Vec<Spanned<Release>>,
}

fn numbers(version: &str) -> Option<Vec<u32>> {
    version.split('.').map(|part| part.parse().ok()).collect()
}

impl Feature {
    pub(super) fn releases(&self) -> &[Release] {
        if self.releases.is_empty() && self.name.eq_ignore_ascii_case("nccl") { &NCCL_RELEASES } else { &self.releases }
    }

    /// The version in a target such as `nccl-2.21`, if that is one of this dependency.
    pub(super) fn release_named(&self, target: &str) -> Option<Vec<u32>> {
        numbers(target.strip_prefix(&self.name)?.strip_prefix('-')?).filter(|_| !self.releases().is_empty())
    }

    pub(super) fn parts_newer_than(&self, oldest: &[u32]) -> Vec<Feature> {
        let patterns = |names: &[String]| NamePatterns::new(names.iter().map(String::as_str)).unwrap_or_default();
        let constant = |(name, value): (&String, &String)| {
            (name.clone(), Meaning { value: Some(value.clone()), ..Meaning::default() })
        };
        let part = |release: &Release| Feature {
            name: format!("{} {}", self.name, release.since),
            condition: Some((release.condition.clone(), 0)),
            headers: patterns(&release.headers),
            symbols: patterns(&release.symbols),
            fallback: release.fallback.clone(),
            serial: release.constants.iter().map(constant).collect(),
            encodings: self.encodings.clone(),
            newer_part_of: Some(self.headers.clone()),
            ..Feature::default()
        };
        let is_newer = |release: &&Release| {
            let since = numbers(&release.since).unwrap_or_default();
            let padded = |version: &[u32]| version.iter().copied().chain([0; 4]).take(4).collect::<Vec<_>>();
            padded(&since) > padded(oldest)
        };
        self.releases().iter().filter(is_newer).map(part).collect()
    }

    /// Its own condition and those of its versions, each with its line.
    pub fn conditions(&self) -> impl Iterator<Item = (&str, usize)> {
        let own = self.condition.iter().map(|(text, line)| (text.as_str(), *line));
        own.chain(self.releases.iter().map(|release| (release.condition.as_str(), release.line)))
    }

    pub fn meaning(&self, name: &[u8]) -> Option<&Meaning> {
        self.serial.get(str::from_utf8(name).ok()?)
    }
}

impl RawFeature {
    pub fn complete(mut self, preset: Option<RawFeature>, document: &Document) -> Result<Feature> {
        let multi_line =
            self.fallback.values().chain(&self.condition).find(|value| value.get_ref().contains(char::is_control));
        if let Some(value) = multi_line {
            return Err(document.error(value.span().start, "this value must be one line of C++"));
        }
        let mut serial = BTreeMap::new();
        if let Some(preset) = preset {
            if self.symbols.is_none() {
                self.fallback = preset.fallback.into_iter().chain(self.fallback).collect();
            }
            self.headers = self.headers.or(preset.headers);
            self.symbols = self.symbols.or(preset.symbols);
            self.switches.extend(preset.switches);
            self.words.extend(preset.words);
            self.brings.extend(preset.brings);
            self.suffixes.extend(preset.suffixes);
            self.encodings = preset.encodings.into_iter().chain(self.encodings).collect();
            serial = meanings(preset.serial, document)?;
        }
        serial.extend(meanings(self.serial, document)?);
        let (headers, symbols) = (self.headers.unwrap_or_default(), self.symbols.unwrap_or_default());
        if headers.is_empty() && (symbols.is_empty() || self.condition.is_none()) {
            let cause = format!("feature `{}` is no preset, so it needs `headers` and `symbols`", self.name.get_ref());
            return Err(document.error(self.name.span().start, cause));
        }
        let lines = crate::text::Lines::new(document.text.as_bytes());
        for release in &self.version {
            let Release { since, symbols, headers, .. } = release.get_ref();
            let bad = |cause: &str| document.error(release.span().start, cause);
            numbers(since).ok_or_else(|| bad("`since` must be a version, such as \"2.27\""))?;
            NamePatterns::new(symbols.iter().chain(headers).map(String::as_str)).map_err(|(_, cause)| bad(&cause))?;
        }
        Ok(Feature {
            name: self.name.into_inner(),
            condition: self
                .condition
                .map(|text| mention(&text, document))
                .map(|text| (text.name.trim().to_owned(), text.line)),
            headers: compile(&headers, document, NamePatterns::new)?,
            symbols: compile(&symbols, document, NamePatterns::new)?,
            switches: self.switches,
            words: self.words,
            brings: self.brings,
            suffixes: self.suffixes,
            only_with: compile(&self.only_with, document, PathPatterns::new)?,
            prefer: self.prefer.map(|name| mention(&name, document)),
            fallback: self.fallback.into_iter().map(|(name, value)| (name, value.into_inner())).collect(),
            serial,
            encodings: self.encodings,
            newer_part_of: None,
            releases: self
                .version
                .into_iter()
                .map(|it| Release { line: lines.number(it.span().start), ..it.into_inner() })
                .collect(),
        })
    }
}

/// Each key is a name, or a call with names for its arguments.
fn meanings(raw: BTreeMap<Spanned<String>, Meaning>, document: &Document) -> Result<BTreeMap<String, Meaning>> {
    let read = |(key, mut meaning): (Spanned<String>, Meaning)| {
        let bad = |cause: &str| document.error(key.span().start, cause);
        let parts =
            CALL.captures(key.get_ref()).ok_or_else(|| bad("write a name, or a call such as `name(first, second)`"))?;
        let names = parts.get(2).map(|list| list.as_str().split([',', ' ']).filter(|name| !name.is_empty()));
        meaning.parameters = names.map(|names| names.map(str::to_owned).collect());
        let copied = ["from", "to", "count"].into_iter().filter(|_| meaning.copy);
        let needed: Vec<&str> =
            meaning.store.keys().chain(meaning.when.keys()).map(String::as_str).chain(copied).collect();
        if let Some(lacking) = needed.iter().find(|name| meaning.parameters.iter().flatten().all(|own| own != *name)) {
            return Err(bad(&format!("this call needs a parameter named `{lacking}`")));
        }
        let mut texts = meaning.store.values().chain(&meaning.value).chain(&meaning.run).chain(&meaning.include);
        if texts.any(|text| text.contains(char::is_control)) {
            return Err(bad("each of its values must be one line of C++"));
        }
        Ok((parts[1].to_owned(), meaning))
    };
    raw.into_iter().map(read).collect()
}
