//! `hide-from-host`: puts what a host compiler rejects in a header, and what depends on that, under the device guard.

use super::Action;
use crate::change::{Blocked, Edit, Fix, Guard};
use crate::facts::{DEVICE_WORDS, FileId, Obstacle, Place, Rejection, Role, Site, Unit};
use crate::vocabulary::Context;

pub const ACTION: Action = Action {
    name: "hide-from-host",
    keys: &[],
    run: |context, site, _| {
        if matches!(context.file(site.file()).role, Role::Source(_)) && context.graph().to(site.file()).is_empty() {
            return Err(Blocked(format!(
                "{} is in the host source itself; compile it as CUDA (rename-to-cu), or list it in `device_sources`",
                context.mention_site(site)
            )));
        }
        let (rejection, own) = removable(context, site)?;
        if rejection.is_certain {
            context.shared_fix(ACTION.name, || whole_header(context, site.file()))
        } else {
            hide(context, vec![own])
        }
    },
};

/// What a host compiler rejects at a site, and the code that must go for it.
pub(super) fn removable<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Result<(Rejection, Unit), Blocked> {
    let place = context.mention_site(site);
    let rejection = context.rejection_at(site).ok_or_else(|| Blocked(format!("a host compiler accepts {place}")))?;
    let unit = context.unit_of(site.file(), rejection.what).ok_or_else(|| {
        let pass = &DEVICE_WORDS.device_pass;
        Blocked(format!(
            "{place} is in a function that the host is meant to have; give it a host branch with `#ifdef {pass}`"
        ))
    })?;
    Ok((rejection, unit))
}

fn whole_header(context: &Context, file: FileId) -> Result<Fix, Blocked> {
    let rejections = context.rejections(file);
    hide(
        context,
        rejections
            .iter()
            .filter(|found| found.is_certain)
            .filter_map(|found| context.unit_of(file, found.what))
            .collect(),
    )
}

fn hide(context: &Context, seeds: Vec<Unit>) -> Result<Fix, Blocked> {
    let guard = Guard { condition: context.device_condition().to_owned(), labelled: true };
    let wrap = |unit: Unit| match unit {
        Unit::Include(file, index) => {
            Ok(Edit::wrap(file, context.file(file).outline.directives[index].span, &guard, Vec::new()))
        }
        Unit::Declaration(file, index) => {
            let entity = context.entity(file, index);
            let entity =
                entity.parent().filter(|_| entity.kind() == crate::scan::DeclKind::Enumerator).unwrap_or(entity);
            Ok(Edit::wrap(file, context.extent(entity.loc(), entity.whole_declaration())?, &guard, Vec::new()))
        }
    };
    let units = context.spread().closure(seeds).map_err(|obstacle| explain(context, obstacle))?;
    let files = units.iter().map(|(Unit::Declaration(file, _) | Unit::Include(file, _))| *file);
    if let Some(why) = context.why_uses_are_unknown(files) {
        return Err(Blocked(why));
    }
    Ok(Fix::new(units.into_iter().map(wrap).collect::<Result<_, _>>()?))
}

fn explain(context: &Context, obstacle: Obstacle) -> Blocked {
    let name = |place: Place| {
        let source = context.source(place.file);
        context.mention(source.at(source.code.token_from(place.offset)))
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
