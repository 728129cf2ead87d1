//! What a host compiler rejects, for each file and for the whole project.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Device;
use super::plan::Spread;
use super::rejections::{Judge, Rejected, Rejection};
use super::spread::Spreader;
use crate::project::{Answer, FileId, Place, Site, SiteKind};
use crate::sema::Sema;
use crate::text::Span;

impl<'f> Device<'_, 'f> {
    /// What a host compiler rejects in a file, if it reads it.
    pub fn rejections(&self, file: FileId) -> Arc<[Rejection]> {
        let host = self.host();
        if !host.reaches(file) {
            return Arc::new([]);
        }
        self.tables.rejections.get(file, || Judge::rejections(&Device::of(&Sema::new(self.facts)), host, file).into())
    }

    pub fn rejection_at(&self, site: &Site<'f>) -> Option<Rejection> {
        let all = self.rejections(site.file());
        let found = all.get(all.partition_point(|rejection| rejection.span.start < site.span.start))?;
        let is_whole = site.kind != SiteKind::Tokens || site.tokens.len() == 1;
        (site.source.is_file() && is_whole && found.span.start == site.span.start).then(|| found.clone())
    }

    pub fn spread(&self) -> &'f Spread {
        self.tables.spread.get_or_init(|| Spreader::run(&Device::of(&Sema::new(self.facts)), self.host()))
    }

    /// Whether the host rejects a site. With `is_bare`, only what a macro can mend counts, and without it only the rest.
    pub fn rejects(&self, site: &Site<'f>, is_bare: bool) -> Answer {
        match self.rejection_at(site).filter(|found| found.is_bare == is_bare) {
            Some(found) if found.is_certain => Answer::Yes,
            Some(_) => Answer::Unknown,
            None => Answer::No,
        }
    }

    pub(super) fn is_logged(&self, file: FileId, span: Span) -> bool {
        self.facts.project.hints.errors_at(file, span).next().is_some()
    }

    /// Whether what blocks the guard for a site is reported at an earlier one. An error of a log gets its own answer.
    pub fn repeats_obstacle(&self, site: &Site<'f>) -> bool {
        if !self.facts.project.hints.errors.is_empty() || self.rejection_at(site).is_none_or(|it| !it.is_certain) {
            return false;
        }
        let blocked = self.spread().seed_at(site.place()).and_then(|seed| self.spread().obstacle(seed));
        let first = blocked.and_then(|(_, waiting)| waiting.iter().find(|place| self.facts.is_searched(place.file)));
        first.is_some_and(|&first| first != site.place())
    }

    pub fn rejected_sites(&self, file: FileId) -> Vec<Site<'f>> {
        let site = |found: &Rejection| match found.what {
            Rejected::Token(at) => Some(Site::token(self.facts.source(file).at(at))),
            Rejected::Include(index) => self.facts.include_site(file, index),
            Rejected::Qualifier(index) | Rejected::BareQualifier(index) => Some(self.facts.masked_site(file, index)),
        };
        self.rejections(file).iter().filter_map(site).collect()
    }

    /// Whether a file that the host reads declares this name where the host does not look.
    pub(super) fn is_hidden_from_host(&self, name: &[u8]) -> bool {
        let names = self.lasting().hidden_from_host.get_or_init(|| {
            let mut names = FxHashSet::default();
            let hides = |&file: &FileId| {
                let mut starts =
                    self.facts.file(file).outline.live().map(|(_, line)| Place { file, offset: line.span.start });
                starts.any(|place| !self.host().reads(self.facts, place))
            };
            for file in self.host().files().filter(hides) {
                let code = self.facts.project.code(file);
                let declared = code.decls.iter().filter(|decl| decl.is_named()).map(|decl| code.span(decl.name));
                let hidden = declared.filter(|name| !self.host().reads(self.facts, Place { file, offset: name.start }));
                names.extend(hidden.map(|name| name.of(&code.bytes).into()));
            }
            names
        });
        names.contains(name)
    }
}
