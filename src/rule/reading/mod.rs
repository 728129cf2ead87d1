//! Turns the text of a query or a code pattern into clauses.

mod conditions;
mod queries;
mod sexp;

pub use queries::Queries;
