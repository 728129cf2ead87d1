//! Findings and changes as text for people and for programs. Nothing here decides or changes anything.

mod brief;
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
mod unjudged;

pub use brief::{concise, distances, statistics};
pub use ci::{MAX_SARIF_RESULTS, github, sarif};
pub use excerpt::{excerpts, shown};
pub use json::{Checked, json};
pub use message::commit_message;
pub use patch::{patch, patch_for, patch_for_terminal};
pub use preview::Preview;
pub use summary::{fixes, remaining};
pub use unjudged::{Unjudged, skipped_sources, unjudged, unjudged_summary};
