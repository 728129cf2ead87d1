//! The fixes for a leak: a stand-in type, a guard, or a stub.

mod condition_header;
mod fallback;
mod feature_lines;
mod guard;
mod guard_uses;
mod stubbing;

pub use fallback::{fallback, has_fallback};
pub use guard::{guard, guard_uses};
pub use guard_uses::is_only_written;
pub use stubbing::stub;
