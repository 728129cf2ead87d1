//! Macros that are no build options, from `data/platforms.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::config::NamePatterns;

#[derive(serde::Deserialize)]
pub(super) struct Platforms {
    platform: Vec<String>,
    pub compiler_macros: NamePatterns,
    pub compiler: Vec<BTreeMap<String, i64>>,
}

pub(super) static PLATFORMS: LazyLock<Platforms> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../data/platforms.toml")).expect("data/platforms.toml is valid")
});

pub fn is_platform_macro(name: &[u8]) -> bool {
    matches!(name, [b'_', b'_' | b'A'..=b'Z', ..]) || PLATFORMS.platform.iter().any(|listed| listed.as_bytes() == name)
}
