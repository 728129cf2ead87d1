//! Device code: what a host compiler makes of it, and the remedies.

mod build_files;
mod host;
mod implicit;
mod includes;
mod instances;
mod lasting;
mod macros;
mod provided;
mod rejections;
mod remedies;
mod spread;
mod users;
mod verdicts;

use std::sync::{Arc, OnceLock};

use lasting::Lasting;
use rejections::Rejection;
use remedies::{compile_as_cuda, hide_from_host, portable_qualifiers, split_header};
use spread::Spread;

use crate::change::{Blocked, Fix};
use crate::project::{Answer, Facts, FileId, Memo};
use crate::rule::{Action, Hint, Predicate, Words};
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
    ],
    actions: &[
        Action::new("hide-from-host", &[], |context, site, _| hide_from_host(&Device::of(context.sema), site)),
        Action::new("portable-qualifiers", &[], |context, site, _| {
            portable_qualifiers(&Device::of(context.sema), site)
        }),
        Action::new("split-header", &[], |context, site, _| split_header(&Device::of(context.sema), site)),
        Action::new("compile-as-cuda", &[], |context, site, _| compile_as_cuda(&Device::of(context.sema), site)),
    ],
    properties: &[],
};
