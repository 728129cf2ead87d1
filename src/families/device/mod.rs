//! Device code: what a host compiler makes of it, and the remedies.

mod build_files;
mod guards;
mod handles;
mod host;
mod implicit;
mod includes;
mod instances;
mod kept;
mod lasting;
mod macros;
mod paths;
mod plan;
mod provided;
mod regions;
mod rejections;
mod remedies;
mod spread;
mod stops;
mod unasked;
mod users;
mod verdicts;

use std::sync::{Arc, OnceLock};

use lasting::Lasting;
use plan::Spread;
use rejections::Rejection;
use remedies::{compile_as_cuda, hide_from_host, portable_qualifiers, split_header};
use stops::Stops;

use crate::change::{Blocked, Fix};
use crate::project::{Answer, Facts, FileId, Memo};
use crate::rule::{Action, Hint, Predicate, Property, Words};
use crate::sema::{Cache, Sema};

/// The questions about device code.
pub struct Device<'a, 'f> {
    pub facts: &'f Facts<'f>,
    pub sema: &'a Sema<'f>,
    tables: &'f Tables,
}

#[derive(Default)]
struct Tables {
    lasting: OnceLock<Arc<Lasting>>,
    rejections: Memo<FileId, Arc<[Rejection]>>,
    spread: OnceLock<Spread>,
    stops: OnceLock<Stops>,
}

/// The fix that all findings of a file share, by the action that makes it.
type SharedFixes = Cache<(&'static str, FileId), Result<Fix, Blocked>>;

impl<'a, 'f> Device<'a, 'f> {
    pub fn of(sema: &'a Sema<'f>) -> Self {
        Self { facts: sema.facts, sema, tables: sema.facts.tables() }
    }

    fn shared_fix(
        &self,
        action: &'static str,
        file: FileId,
        make: impl FnOnce() -> Result<Fix, Blocked>,
    ) -> Result<Fix, Blocked> {
        self.sema.caches::<SharedFixes>().get((action, file), make)
    }
}

const REJECTED: Hint = Hint::At(|context, file| Device::of(context.sema).rejected_sites(file));

pub const DEVICE_CODE_WORDS: Words = Words {
    predicates: &[
        Predicate::new("host-reached", |context, site, _| Device::of(context.sema).is_host_reached(site.place())),
        Predicate::new("host-compiled", |context, site, _| {
            (Device::of(context.sema).is_host_reached(site.place()) != Answer::No).into()
        }),
        Predicate::new("device-only", |context, site, _| Device::of(context.sema).rejects(site, false))
            .holds_only(REJECTED),
        Predicate::new("bare-cuda-qualifier", |context, site, _| Device::of(context.sema).rejects(site, true))
            .holds_only(REJECTED),
        Predicate::new("blocked-like-earlier", |context, site, _| {
            Device::of(context.sema).repeats_obstacle(site).into()
        }),
        Predicate::new("implicit-in-cuda", |context, site, _| {
            site.name().and_then(|name| Device::of(context.sema).unasked_header(name)).is_some().into()
        })
        .holds_only(Hint::At(|context, file| Device::of(context.sema).unasked_sites(file))),
        Predicate::new("stops-host", |context, site, _| Device::of(context.sema).stops_host(site))
            .holds_only(Hint::At(|context, file| Device::of(context.sema).stop_sites(file))),
    ],
    actions: &[
        Action::new("hide-from-host", &[], |context, site, _| hide_from_host(&Device::of(context.sema), site)),
        Action::new("portable-qualifiers", &[], |context, site, _| {
            portable_qualifiers(&Device::of(context.sema), site)
        }),
        Action::new("split-header", &[], |context, site, _| split_header(&Device::of(context.sema), site)),
        Action::new("compile-as-cuda", &[], |context, site, _| compile_as_cuda(&Device::of(context.sema), site)),
    ],
    properties: &[Property::new("implicit-header", |context, site| {
        Some(format!("<{}>", Device::of(context.sema).unasked_header(site.name()?)?).into_bytes())
    })],
};
