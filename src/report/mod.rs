//! Findings and changes as text for people and for programs. Nothing here decides or changes anything.

mod ci;
mod diff_line;
mod excerpt;
mod json;
mod message;
pub mod output;
mod patch;
mod preview;
pub mod style;
mod summary;

pub use ci::{MAX_SARIF_RESULTS, github, sarif};
pub use excerpt::excerpts;
pub use json::json;
pub use message::commit_message;
pub use patch::{patch, patch_for_terminal, plain_patch};
pub use preview::Preview;
pub use summary::{fixes, remaining, unjudged};
