//! The toolchains that a project can be moved to, from `data/targets.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::config::NamePatterns;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Targets {
    pub target: Vec<Target>,
    /// The macros that each toolchain defines or lacks.
    pub toolchain: BTreeMap<String, Toolchain>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub name: String,
    pub about: String,
    /// An older one, whose pack it has too.
    pub after: Option<String>,
    /// What only its compiler prints when a build fails.
    #[serde(default)]
    pub signs: Vec<String>,
    #[serde(default)]
    advice: Vec<Advice>,
}

/// What to do about errors that no edit of a source mends.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Advice {
    /// Parts of their messages.
    errors: Vec<String>,
    /// The folders of headers that are not found.
    missing: Vec<String>,
    text: String,
}

impl Advice {
    fn is_for(&self, message: &str) -> bool {
        let is_not_found =
            ["No such file", "file not found", "cannot open"].iter().any(|words| message.contains(words));
        let names = |folder: &String| message.split([' ', '\'', '"']).any(|word| word.starts_with(folder));
        self.errors.iter().any(|part| message.contains(part)) || is_not_found && self.missing.iter().any(names)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Toolchain {
    pub defines: BTreeMap<String, i64>,
    pub lacks: NamePatterns,
    pub reads: Reads,
}

/// The sources that a toolchain is about.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reads {
    #[default]
    All,
    Cxx,
    Cuda,
}

pub static TARGETS: LazyLock<Targets> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/targets.toml")).expect("data/targets.toml is valid"));

impl Targets {
    /// The target that a line of a log is a sign of.
    pub fn shown_by(&self, line: &str) -> Option<&str> {
        let target = self.target.iter().find(|target| target.signs.iter().any(|sign| line.contains(sign)))?;
        Some(&target.name)
    }

    pub fn advice_for(&self, message: &str) -> Option<&str> {
        let advice = self.target.iter().flat_map(|target| &target.advice).find(|advice| advice.is_for(message))?;
        Some(&advice.text)
    }

    /// A target, and the older ones whose packs it has.
    pub fn with_older<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(name), |name| {
            self.target.iter().find(|target| target.name == *name)?.after.as_deref()
        })
    }
}
