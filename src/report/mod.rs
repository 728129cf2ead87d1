//! Findings and changes as text for people and for programs. Nothing here decides or changes anything.

mod excerpt;
mod json;
pub mod output;
mod patch;
mod preview;
pub mod style;
mod summary;

pub use excerpt::{excerpt, excerpts};
pub use json::json;
pub use patch::{patch, patch_for_terminal};
pub use preview::Preview;
pub use summary::{Taken, fixes, unjudged};
