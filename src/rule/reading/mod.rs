//! Turns the text of a query or a code pattern into clauses.

mod conditions;
mod patterns;
mod queries;
mod sexp;

pub use patterns::{Where, objects};
pub use queries::Queries;
