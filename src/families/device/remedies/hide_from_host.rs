//! `hide-from-host`: puts what a host compiler rejects in a header, and what depends on that, under the device guard.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::change::{Blocked, Fix};
use crate::families::device::Device;
use crate::families::device::rejections::Rejection;
use crate::families::device::spread::Unit;
use crate::libraries::DEVICE_WORDS;
use crate::project::{FileId, Place, Role, Site};
use crate::text::count;

/// How many of the files that wait on an obstacle its message names.
const MAX_NAMED: usize = 3;

pub fn hide_from_host<'f>(device: &Device<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    if matches!(device.facts.file(site.file()).role, Role::Source(_)) && device.facts.graph().to(site.file()).is_empty()
    {
        return Err(Blocked(format!(
            "{} is in the host source itself; compile it as CUDA (rename-to-cu), or list it in `device_sources`",
            device.facts.mention_site(site)
        )));
    }
    let spread = device.spread();
    let Some(seed) = spread.seed_at(site.place()) else {
        // Only a log makes a finding of a source that may be compiled as CUDA, and nothing was followed from there.
        return Ok(Fix::new(device.edits_for(removable(device, site)?.1)?));
    };
    if let Some((obstacle, waiting)) = spread.obstacle(seed) {
        return Err(with_waiting(device, obstacle, waiting));
    }
    if device.rejection_at(site).is_none_or(|rejection| !rejection.is_certain) {
        return hide(device, vec![seed]);
    }
    // What needs review must not hold up the rest of the header.
    let needs_review = spread.needs_review(seed);
    let key = if needs_review { "hide-from-host, for review" } else { "hide-from-host" };
    device.shared_fix(key, site.file(), || whole_header(device, site.file(), needs_review))
}

/// What a host compiler rejects at a site, and the code that must go for it.
pub(super) fn removable<'f>(device: &Device<'_, 'f>, site: &Site<'f>) -> Result<(Rejection, Unit), Blocked> {
    let place = device.facts.mention_site(site);
    let rejection = device.rejection_at(site).ok_or_else(|| Blocked(format!("a host compiler accepts {place}")))?;
    let unit = device.unit_of(site.file(), rejection.what).ok_or_else(|| {
        let pass = &DEVICE_WORDS.device_pass;
        Blocked(format!(
            "{place} is in a function that the host is meant to have; give it a host branch with `#ifdef {pass}`"
        ))
    })?;
    Ok((rejection, unit))
}

fn whole_header(device: &Device, file: FileId, needs_review: bool) -> Result<Fix, Blocked> {
    let (spread, rejections) = (device.spread(), device.rejections(file));
    let certain = rejections.iter().filter(|found| found.is_certain);
    let seeds = certain.filter_map(|found| spread.seed_at(Place { file, offset: found.span.start }));
    let fits = |&seed: &Unit| spread.obstacle(seed).is_none() && spread.needs_review(seed) == needs_review;
    hide(device, seeds.filter(fits).collect())
}

fn hide(device: &Device, seeds: Vec<Unit>) -> Result<Fix, Blocked> {
    let steps = device.spread().steps(seeds);
    let mut seen = FxHashSet::default();
    let edits = steps.iter().flat_map(|(_, step)| step.edits.iter()).filter(|edit| seen.insert(*edit));
    let fix = Fix {
        edits: Arc::new(edits.cloned().collect()),
        notes: steps.iter().flat_map(|(_, step)| step.notes.clone()).collect(),
        doubt: steps.iter().find_map(|(_, step)| step.doubt.clone()),
    };
    device.sema.why_uses_are_unknown(fix.files()).map_or(Ok(fix), |why| Err(Blocked(why)))
}

/// An obstacle is reported once, so its message tells what else it holds up.
fn with_waiting(device: &Device, obstacle: &Blocked, waiting: &[Place]) -> Blocked {
    let mut files: Vec<String> =
        waiting.chunk_by(|a, b| a.file == b.file).map(|run| device.facts.file(run[0].file).name()).collect();
    let more = files.len().saturating_sub(MAX_NAMED);
    files.truncate(MAX_NAMED);
    let rest = if more > 0 { format!(" and {}", count(more, "other file")) } else { String::new() };
    match waiting.len() {
        0 | 1 => obstacle.clone(),
        places => Blocked(format!("{}; {places} places wait on this, in {}{rest}", obstacle.0, files.join(", "))),
    }
}
