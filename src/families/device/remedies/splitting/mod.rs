//! Splits a header: decides what leaves it, where that goes, and writes the pieces.

mod files;
mod frames;
mod members;
mod pieces;
mod plan;
mod routes;
mod uses;

use super::hide_from_host::removable;
use crate::change::{Blocked, Fix};
use crate::families::device::Device;
use crate::project::{FileId, Role, Site};
use crate::text::Span;

pub fn split_header<'f>(device: &Device<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    if device.facts.file(site.file()).role != Role::Header {
        return Err(Blocked(format!("{} is in a source, not in a header", device.facts.mention_site(site))));
    }
    let (rejection, _) = removable(device, site)?;
    if rejection.is_certain {
        device.shared_fix("split-header", site.file(), || split(device, site.file(), None))
    } else {
        split(device, site.file(), Some(rejection.span))
    }
}

/// `confirmed` is a doubtful rejection that a compiler's log has settled.
fn split(device: &Device, header: FileId, confirmed: Option<Span>) -> Result<Fix, Blocked> {
    if let Some(why) = device.sema.why_uses_are_unknown([header]) {
        return Err(Blocked(why));
    }
    let attempt = |scope| files::write(plan::Plan::new(device, header, confirmed, scope)?);
    attempt(plan::Scope::AllDeviceCode).or_else(|_| attempt(plan::Scope::OnlyRejected))
}
