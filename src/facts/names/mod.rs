//! What a name means: the index of declarations, scopes, lookup, and the types of names and expressions.

mod conversions;
mod declarations;
mod digest;
mod directives;
mod effects;
mod expressions;
mod initialisers;
mod kinds;
mod linkage;
mod lookup;
mod made;
mod members;
mod scopes;
mod symbols;
mod types;
mod uses;

pub use conversions::Accepts;
pub use declarations::constructor_name;
pub(super) use declarations::{holder, joined_path};
pub(super) use digest::Digest;
pub(super) use directives::UsingDirective;
pub(super) use expressions::is_cast_at;
pub(super) use initialisers::Lists;
pub use kinds::Kinds;
pub use lookup::Binding;
pub(super) use made::Made;
pub use members::Base;
pub(super) use scopes::{Parameters, Scopes};
pub(super) use symbols::{Symbol, Symbols};
pub use types::{Dependence, Type};
pub use uses::signature;
