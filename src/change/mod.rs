//! Findings, the edits that answer them, and how the edits of one round become text.

mod edit;
mod finding;
mod layout;
mod round;

pub use edit::{Condition, Edit, EditKind, Frame, Guard, Line, List};
pub use finding::{Blocked, Finding, FindingId, Fix, Remedy, Safety};
pub use layout::indentation_unit;
pub use round::Round;
