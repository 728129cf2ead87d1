//! What a name means: the index of declarations, scopes, lookup, and the types of names and expressions.

mod expressions;
mod initialisers;
mod lookup;
mod members;
mod scopes;
mod symbols;
mod types;
mod uses;

pub(super) use expressions::is_cast_at;
pub(super) use initialisers::Lists;
pub use lookup::Binding;
pub use members::Base;
pub(super) use scopes::{Parameters, Scopes};
pub use symbols::Kinds;
pub(super) use symbols::Symbols;
pub use types::{Dependence, Type};
pub use uses::signature;
