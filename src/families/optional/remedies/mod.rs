//! The fixes for a leak: a stand-in type, a guard, a serial form, or a stub.

mod condition_header;
mod fallback;
mod feature_lines;
mod guard;
mod guard_uses;
mod rows;
mod serial;
mod stubbing;
mod whole;

pub use fallback::{fallback, has_fallback};
pub use guard::{guard, guard_uses};
pub use guard_uses::is_only_written;
pub use serial::{SerialPlan, Sites, has_header, has_serial_form, header, serialise, sites};
pub use stubbing::stub;
pub use whole::{Going, can_go_whole, guard_whole};
