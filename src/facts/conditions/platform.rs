//! Macros that are no build options.

use std::sync::LazyLock;

#[derive(serde::Deserialize)]
struct Table {
    platform: Vec<String>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../data/platforms.toml")).expect("data/platforms.toml is valid")
});

pub fn is_platform_macro(name: &[u8]) -> bool {
    matches!(name, [b'_', b'_' | b'A'..=b'Z', ..]) || TABLE.platform.iter().any(|listed| listed.as_bytes() == name)
}
