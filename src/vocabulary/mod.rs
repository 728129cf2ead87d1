//! The words that codemods are made of: triggers, predicates, properties and actions.

mod actions;
mod condition_header;
mod extent;
mod feature_lines;
mod guard_uses;
mod including;
pub mod precedence;
mod predicates;
mod properties;
mod source_lists;
mod splitting;
mod stubbing;
mod triggers;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

pub use actions::{ACTIONS, Action, Arguments, REWRITE, would_join};
pub use predicates::{PREDICATES, Predicate};
pub use properties::{PROPERTIES, Property};
pub use triggers::{TRIGGERS, Trigger};

use crate::change::{Blocked, Fix};
use crate::facts::{Analysis, Loc};

/// What a word may ask.
pub struct Context<'a, 'f> {
    pub analysis: &'a Analysis<'f>,
    /// The user asked for the codemod: by name, or with a log.
    pub requested: bool,
    /// The fix that all of a file's findings share, by the action that made it.
    shared_fixes: RefCell<Vec<(&'static str, Result<Fix, Blocked>)>>,
    /// Whether a type can have its fallback, by its name.
    fallback_checks: RefCell<FxHashMap<&'f [u8], Result<(), Blocked>>>,
}

impl<'a, 'f> Context<'a, 'f> {
    pub fn new(analysis: &'a Analysis<'f>, requested: bool) -> Self {
        Self { analysis, requested, shared_fixes: RefCell::default(), fallback_checks: RefCell::default() }
    }

    /// The rules of C++20 apply unless the project names an older standard or the user asked for the codemod.
    fn is_taken_for_type(&self, name: Loc<'f>) -> bool {
        self.is_assumed_type(name, || !self.requested && self.standard().is_none_or(|year| year >= 2020))
    }

    fn shared_fix(&self, action: &'static str, make: impl FnOnce() -> Result<Fix, Blocked>) -> Result<Fix, Blocked> {
        let known = self.shared_fixes.borrow().iter().find(|(name, _)| *name == action).map(|(_, fix)| fix.clone());
        known.unwrap_or_else(|| {
            let fix = make();
            self.shared_fixes.borrow_mut().push((action, fix.clone()));
            fix
        })
    }
}

impl<'f> std::ops::Deref for Context<'_, 'f> {
    type Target = Analysis<'f>;

    fn deref(&self) -> &Self::Target {
        self.analysis
    }
}
