//! What device sources, and the rules that build them, are called.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Conventions {
    pub source_suffix: String,
    pub header_ending: String,
    pub cmake_language: String,
    pub bazel_rule: String,
    pub bazel_load: String,
}

pub static CONVENTIONS: LazyLock<Conventions> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../../data/splitting.toml")).expect("data/splitting.toml is valid")
});
