//! `#if` conditions as sets of configurations, carried through derived macros, includes and `#error`.

mod arms;
mod expression;
mod macros;
mod platform;
mod set;
mod spelling;
mod world;

pub use arms::Arms;
pub use expression::{is_valid, macros_in, number_in, variables_in};
pub use macros::Premises;
pub use platform::{is_platform_macro, is_version};
pub use set::Set;
pub use spelling::{joined, negation, simple_condition};
pub use world::{Reader, World, spelled, version_check};
