//! The steps of a transform. Each gives edits, or what blocks them.

mod compile_as_cuda;
mod delete_template_arguments;
mod fallback;
mod guard;
mod hide_from_host;
mod include;
mod keyword;
mod portable_qualifiers;
mod rewrite;
mod splice;
mod split_header;
mod stub;

pub use rewrite::{REWRITE, would_join};

use super::Context;
use crate::change::{Blocked, Fix};
use crate::facts::Site;

pub struct Action {
    pub name: &'static str,
    /// The keys that a step needs besides `do`.
    pub keys: &'static [Key],
    pub run: for<'f> fn(&Context<'_, 'f>, &Site<'f>, &Arguments) -> Result<Fix, Blocked>,
}

pub struct Key {
    pub name: &'static str,
    /// The values that it may have; empty if it takes any text.
    pub choices: &'static [&'static str],
}

impl Key {
    const fn text(name: &'static str) -> Self {
        Self { name, choices: &[] }
    }
}

/// The values of a step's keys, with captures filled in.
pub struct Arguments(pub Vec<(&'static str, Vec<u8>)>);

impl Arguments {
    fn bytes(&self, key: &str) -> &[u8] {
        self.0.iter().find(|(name, _)| *name == key).map_or(&[], |(_, value)| value)
    }
}

pub const ACTIONS: &[Action] = &[
    splice::REPLACE,
    splice::BEFORE,
    splice::AFTER,
    splice::DELETE,
    delete_template_arguments::ACTION,
    include::ACTION,
    REWRITE,
    keyword::BEFORE_QUALIFIED,
    keyword::DELETE_PRECEDING,
    keyword::QUALIFY,
    guard::GUARD,
    guard::GUARD_USES,
    fallback::ACTION,
    stub::ACTION,
    hide_from_host::ACTION,
    portable_qualifiers::ACTION,
    split_header::ACTION,
    compile_as_cuda::ACTION,
];
