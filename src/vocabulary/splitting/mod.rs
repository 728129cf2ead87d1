//! Splits a header: decides what leaves it, where that goes, and writes the pieces.

mod files;
mod frames;
mod members;
mod pieces;
mod plan;
mod routes;
mod uses;

use super::Context;
use crate::change::{Blocked, Fix};
use crate::facts::FileId;
use crate::text::Span;

/// `confirmed` is a doubtful rejection that a compiler's log has settled.
pub fn split(context: &Context, header: FileId, confirmed: Option<Span>) -> Result<Fix, Blocked> {
    if let Some(why) = context.why_uses_are_unknown([header]) {
        return Err(Blocked(why));
    }
    let attempt = |scope| files::write(plan::Plan::new(context, header, confirmed, scope)?);
    attempt(plan::Scope::AllDeviceCode).or_else(|_| attempt(plan::Scope::OnlyRejected))
}
