//! Token-level tests that say where a query is worth running.

use super::Context;
use crate::facts::{FileId, Site};

pub struct Trigger {
    pub name: &'static str,
    /// The sites of a file at which the query could match, in its code, macros, attributes and includes.
    pub sites: for<'f> fn(&Context<'_, 'f>, FileId) -> Vec<Site<'f>>,
}

pub const TRIGGERS: &[Trigger] = &[];
