//! Splits a header: decides what leaves it, where that goes, and writes the pieces.

mod files;
mod frames;
mod linkage;
mod members;
mod pieces;
mod plan;
mod routes;
mod uses;

use std::sync::LazyLock;

use serde::Deserialize;

use super::Context;
use crate::change::{Blocked, Fix};
use crate::facts::FileId;
use crate::text::Span;

/// From `data/splitting.toml`.
#[derive(Deserialize)]
pub struct Names {
    kernel: String,
    pub source_suffix: String,
    header_ending: String,
    pub cmake_language: String,
    pub bazel_rule: String,
    pub bazel_load: String,
}

pub static NAMES: LazyLock<Names> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../data/splitting.toml")).expect("data/splitting.toml is valid")
});

/// `confirmed` is a doubtful rejection that a compiler's log has settled.
pub fn split(context: &Context, header: FileId, confirmed: Option<Span>) -> Result<Fix, Blocked> {
    let attempt = |scope| files::write(plan::Plan::new(context, header, confirmed, scope)?);
    attempt(plan::Scope::AllDeviceCode).or_else(|_| attempt(plan::Scope::OnlyRejected))
}
