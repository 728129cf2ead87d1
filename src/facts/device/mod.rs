//! Device code, and what a host compiler makes of it.

mod build_files;
mod host;
mod implicit;
mod includes;
mod instances;
mod macros;
mod provided;
mod rejections;
mod space;
mod spread;
mod table;
mod users;

use std::sync::Arc;

pub(super) use host::Host;
pub use rejections::{Rejected, Rejection};
use rustc_hash::FxHashSet;
pub use space::Space;
pub use spread::{Obstacle, Spread, Unit};
pub use table::WORDS as DEVICE_WORDS;

use super::{Analysis, Facts, FileId, Place, Site, SiteKind};

/// Whether CUDA declares the name without any header.
pub fn is_device_builtin(name: &[u8]) -> bool {
    table::TOOLKIT.group_of(name).is_some()
}

/// Whether a header from outside is the toolkit's, or that of another library which is known by name.
pub fn is_known_header(header: &[u8]) -> bool {
    table::TOOLKIT.has_header(header) || table::WORDS.unrelated_headers.matches(header)
}

impl<'f> Analysis<'f> {
    /// What a host compiler rejects in a file, if it reads it.
    pub fn rejections(&self, file: FileId) -> Arc<[Rejection]> {
        let host = self.host();
        if !host.reaches(file) {
            return Arc::new([]);
        }
        self.rejections.get(file, || rejections::Judge::rejections(&Analysis::new(self), host, file).into())
    }

    pub fn rejection_at(&self, site: &Site<'f>) -> Option<Rejection> {
        let all = self.rejections(site.file());
        let found = all.get(all.partition_point(|rejection| rejection.span.start < site.span.start))?;
        let is_whole = site.kind != SiteKind::Tokens || site.tokens.len() == 1;
        (site.source.is_file() && is_whole && found.span.start == site.span.start).then(|| found.clone())
    }

    pub fn spread(&self) -> &'f Spread {
        self.spread.get_or_init(|| spread::Spreader::run(&Analysis::new(self), self.host()))
    }
}

impl<'f> Facts<'f> {
    /// Whether a file that the host reads declares this name where the host does not look.
    fn is_hidden_from_host(&'f self, name: &[u8]) -> bool {
        let names = self.hidden_from_host.get_or_init(|| {
            let mut names = FxHashSet::default();
            let hides = |&file: &FileId| {
                let mut starts =
                    self.file(file).outline.live().map(|(_, line)| Place { file, offset: line.span.start });
                starts.any(|place| !self.host().reads(self, place))
            };
            for file in self.host().files().filter(hides) {
                let code = self.project.code(file);
                let declared = code.decls.iter().filter(|decl| decl.name != 0).map(|decl| code.span(decl.name));
                let hidden = declared.filter(|name| !self.host().reads(self, Place { file, offset: name.start }));
                names.extend(hidden.map(|name| name.of(&code.bytes).into()));
            }
            names
        });
        names.contains(name)
    }
}
