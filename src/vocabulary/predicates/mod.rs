//! Facts of C++ that a query can require of a capture. Each also has a `not-` form.

pub mod constructor_name;
mod followed_by;
mod header_included;
mod library_name;

use super::Context;
use crate::facts::{Answer, Site};

pub struct Predicate {
    /// Without the `#` and the `?`.
    pub name: &'static str,
    /// How many strings follow the capture.
    pub arguments: std::ops::RangeInclusive<usize>,
    /// In a `#define` it is asked of the macro's expansions.
    pub expands: bool,
    pub test: for<'f> fn(&Context<'_, 'f>, &Site<'f>, &[String]) -> Answer,
}

pub const PREDICATES: &[Predicate] =
    &[constructor_name::PREDICATE, followed_by::PREDICATE, header_included::PREDICATE, library_name::PREDICATE];
