//! The words that codemods are made of: triggers, predicates, properties and actions.

mod actions;
mod guarding;
mod hiding;
mod inclusion;
mod library;
pub mod precedence;
mod predicates;
mod properties;
mod triggers;

pub use actions::{ACTIONS, Action, Arguments, REWRITE, would_join};
pub use predicates::{PREDICATES, Predicate};
pub use properties::{PROPERTIES, Property};
pub use triggers::{TRIGGERS, Trigger};

use crate::facts::Analysis;

/// What a word may ask.
pub struct Context<'a, 'f> {
    pub analysis: &'a Analysis<'f>,
    /// The user named the codemod.
    pub requested: bool,
    includes: inclusion::Cache<'f>,
    library_names: library::Cache,
}

impl<'a, 'f> Context<'a, 'f> {
    pub fn new(analysis: &'a Analysis<'f>, requested: bool) -> Self {
        Self { analysis, requested, includes: Default::default(), library_names: Default::default() }
    }
}

impl<'f> std::ops::Deref for Context<'_, 'f> {
    type Target = Analysis<'f>;

    fn deref(&self) -> &Self::Target {
        self.analysis
    }
}
