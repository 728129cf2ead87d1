//! `hide-from-host`: puts what a host compiler rejects in a header, and what depends on that, under the device guard.

use crate::change::{Blocked, Edit, Fix, Guard};
use crate::families::device::Device;
use crate::families::device::rejections::Rejection;
use crate::families::device::spread::{Obstacle, Unit};
use crate::libraries::DEVICE_WORDS;
use crate::parse::DeclKind;
use crate::project::{FileId, Place, Role, Site};
use crate::rule::extent;

pub fn hide_from_host<'f>(device: &Device<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    if matches!(device.facts.file(site.file()).role, Role::Source(_)) && device.facts.graph().to(site.file()).is_empty()
    {
        return Err(Blocked(format!(
            "{} is in the host source itself; compile it as CUDA (rename-to-cu), or list it in `device_sources`",
            device.facts.mention_site(site)
        )));
    }
    let (rejection, own) = removable(device, site)?;
    if rejection.is_certain {
        device.shared_fix("hide-from-host", site.file(), || whole_header(device, site.file()))
    } else {
        hide(device, vec![own])
    }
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

fn whole_header(device: &Device, file: FileId) -> Result<Fix, Blocked> {
    let rejections = device.rejections(file);
    hide(
        device,
        rejections
            .iter()
            .filter(|found| found.is_certain)
            .filter_map(|found| device.unit_of(file, found.what))
            .collect(),
    )
}

fn hide(device: &Device, seeds: Vec<Unit>) -> Result<Fix, Blocked> {
    let guard = Guard { condition: device.device_condition().to_owned(), labelled: true };
    let wrap = |unit: Unit| match unit {
        Unit::Include(file, index) => {
            Ok(Edit::wrap(file, device.facts.file(file).outline.directives[index].span, &guard, Vec::new()))
        }
        Unit::Declaration(file, index) => {
            let entity = device.facts.entity(file, index);
            let entity = entity.parent().filter(|_| entity.kind() == DeclKind::Enumerator).unwrap_or(entity);
            Ok(Edit::wrap(file, extent(device.sema, entity.loc(), entity.whole_declaration())?, &guard, Vec::new()))
        }
    };
    let units = device.spread().closure(seeds).map_err(|obstacle| explain(device, obstacle))?;
    let files = units.iter().map(|(Unit::Declaration(file, _) | Unit::Include(file, _))| *file);
    if let Some(why) = device.sema.why_uses_are_unknown(files) {
        return Err(Blocked(why));
    }
    Ok(Fix::new(units.into_iter().map(wrap).collect::<Result<_, _>>()?))
}

fn explain(device: &Device, obstacle: Obstacle) -> Blocked {
    let name = |place: Place| {
        let source = device.facts.source(place.file);
        device.facts.mention(source.at(source.code.token_from(place.offset)))
    };
    Blocked(match obstacle {
        Obstacle::HostCode(place) => format!(
            "host code uses {}, which would be hidden; split the header (split-device-header), or compile that file as CUDA (rename-to-cu)",
            name(place)
        ),
        Obstacle::SharedFunction(place) => format!(
            "a function that the host is meant to have uses {}, which would be hidden; give it a host branch with `#ifdef {}`",
            name(place),
            DEVICE_WORDS.device_pass
        ),
        Obstacle::Unfollowed(place) => format!("too much of the project would be hidden, such as {}", name(place)),
        Obstacle::Promised(place) => {
            format!("a class would be hidden whose member {} the host is meant to have", name(place))
        }
    })
}
