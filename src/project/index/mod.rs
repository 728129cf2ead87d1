//! The declarations of the whole project, by name.

mod declarations;
mod declaring_calls;
mod digest;
mod occurrences;
mod symbols;

pub use declarations::{constructor_name, declares_name, enclosing_namespaces, holder, joined_path};
pub use declaring_calls::DeclaringCall;
pub use digest::Digest;
pub(super) use occurrences::Occurrences;
pub use symbols::{Symbol, Symbols};
