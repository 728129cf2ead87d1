//! What is known of code from outside the project, read from `data/`.

pub mod bases;
mod containers;
pub mod cuda;
mod outside;
pub mod standard;
mod targets;
pub mod usage;

pub use containers::{Access, Holder, Passing, access_by, holder_named, passing_by};
pub use cuda::{DEVICE_WORDS, Group, Library, NameKind, TOOLKIT, is_device_builtin};
pub use outside::OUTSIDE;
pub use standard::{header_year, is_standard_header};
pub use targets::{Reads, TARGETS, Toolchain};
pub use usage::{holds_alternatives, only_modifies};
