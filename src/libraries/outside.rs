//! Macros, namespaces and headers from outside whose effect is known, from `data/outside.toml`.

use std::sync::LazyLock;

use crate::config::NamePatterns;

#[derive(serde::Deserialize)]
pub struct Outside {
    pub stand_in_folders: NamePatterns,
    pub generated_headers: NamePatterns,
    pub plain_macros: NamePatterns,
    pub fixture_first: NamePatterns,
    pub fixture_second: NamePatterns,
    pub virtual_members: NamePatterns,
    pub lock_holders: Vec<String>,
    pub lock_members: NamePatterns,
    pub harmless_namespaces: NamePatterns,
}

pub static OUTSIDE: LazyLock<Outside> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/outside.toml")).expect("data/outside.toml is valid"));
