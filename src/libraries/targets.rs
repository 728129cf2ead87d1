//! The toolchains that a project can be moved to, from `data/targets.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Targets {
    pub target: Vec<Target>,
    /// The macros that each toolchain defines. One that only others have is not defined.
    pub toolchain: BTreeMap<String, Toolchain>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub name: String,
    pub about: String,
    /// An older one, whose pack it has too.
    pub after: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Toolchain {
    pub defines: BTreeMap<String, i64>,
    pub lacks: Vec<String>,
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
