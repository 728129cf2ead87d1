//! What is known of code from outside the project, read from `data/`.

pub mod bases;
pub mod cuda;
mod outside;
pub mod standard;
pub mod usage;

pub use cuda::{DEVICE_WORDS, Group, Library, NameKind, TOOLKIT, is_device_builtin};
pub use outside::OUTSIDE;
pub use standard::{header_year, is_standard_header};
pub use usage::{holds_alternatives, only_modifies};
