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
    /// A target, and the older ones whose packs it has.
    pub fn with_older<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(name), |name| {
            self.target.iter().find(|target| target.name == *name)?.after.as_deref()
        })
    }
}
