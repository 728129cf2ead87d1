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

/// A test of a version tells which release of something is there, not whether it is.
pub fn is_version(name: &[u8]) -> bool {
    name.split(|&byte| byte == b'_')
        .any(|part| matches!(part, b"VERSION" | b"SUBVERSION" | b"MAJOR" | b"MINOR" | b"PATCH"))
}
