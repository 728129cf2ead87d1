//! The includes that a host compiler rejects.

use super::Device;
use super::host::Host;
use crate::libraries::{DEVICE_WORDS, TOOLKIT, standard};
use crate::parse::{DeclKind, Kind};
use crate::project::{Edge, FileId, Loc, Place};

/// How many includes a note names.
const MAX_NAMED: usize = 4;

impl<'f> Device<'_, 'f> {
    /// The numbers of the includes of toolkit headers that the host reads and rejects.
    pub(super) fn device_includes(&self, host: &Host, id: FileId) -> Vec<usize> {
        let file = self.facts.file(id);
        let mut includes = Vec::new();
        for (index, line) in file.outline.live() {
            let Some(include) = line.include(&file.bytes) else { continue };
            // Between angle brackets, the toolkit's own copy of a header may come before the project's.
            let may_be_outside = !include.quoted || self.facts.graph().targets(id, index).next().is_none();
            if may_be_outside && host.reads(self.facts, Place { file: id, offset: line.span.start }) {
                includes.push((index, file.spelling(include.header)));
            }
        }
        let is_rejected = |header: &[u8]| TOOLKIT.device_headers.matches(header);
        let rejected: Vec<&[u8]> =
            includes.iter().map(|(_, header)| *header).filter(|name| is_rejected(name)).collect();
        // Then the same goes for its neighbours, which clash with the project's copies that other files include.
        let is_second_copy = |index: usize, header: &[u8]| {
            let mut libraries = TOOLKIT.libraries.iter().filter(|library| library.headers.matches(header));
            libraries.any(|library| rejected.iter().any(|other| library.headers.matches(other)))
                && self.facts.graph().targets(id, index).any(|copy| self.would_clash(copy))
        };
        includes.retain(|(index, header)| {
            is_rejected(header) || is_second_copy(*index, header) || self.failed_library(id, *index).is_some()
        });
        includes.into_iter().map(|(index, _)| index).collect()
    }

    /// The namespace of the library, if a log has an error inside one of its headers that this include leads to.
    pub(super) fn failed_library(&self, id: FileId, directive: usize) -> Option<&'static [u8]> {
        let file = self.facts.file(id);
        let line = &file.outline.directives[directive];
        // An error on the line itself quotes something, such as a header that is not found.
        let mut errors = self.facts.project.hints.errors_at(id, line.span);
        errors.find(|error| error.names.is_empty() && error.undeclared.is_none())?;
        let folder = file.spelling(line.include(&file.bytes)?.header).split(|&byte| byte == b'/').next()?;
        let library = DEVICE_WORDS.fickle_libraries.iter().map(String::as_bytes).find(|&library| library == folder);
        library.filter(|_| self.facts.graph().targets(id, directive).next().is_none())
    }

    /// Whether the name after a library's namespace comes from no include that the host keeps.
    pub(super) fn loses_library_name(&self, namespace: Loc<'f>) -> bool {
        let name = namespace.code().spell_name(namespace.at, namespace.at + 2);
        let providers = standard::find(&name).map_or(&[][..], |declared| &declared.providers);
        let still_provides = |id: FileId| {
            self.host().outside_includes(self.facts, id).any(|(place, header)| {
                let line = self.facts.file(id).outline.directive_at(place.offset);
                providers.iter().any(|provider| provider.as_bytes() == header)
                    && line.is_some_and(|line| self.failed_library(id, line).is_none())
            })
        };
        let is_own =
            || namespace.after() == Kind::Scope && !self.sema.referents(namespace.to(namespace.at + 2)).is_empty();
        matches!(namespace.after(), Kind::Scope | Kind::Semi)
            && !is_own()
            && !self.facts.included(namespace.source.file).iter().any(still_provides)
    }
}

impl Device<'_, '_> {
    /// A warning of the includes that mix two copies of a toolkit library, if the toolkit comes first on the path.
    pub fn second_copy_note(&self) -> Option<String> {
        let host = self.lasting().host.get()?;
        let shipped = self.lasting().shipped_includes.get_or_init(|| {
            let stays = |edge: &&Edge| {
                let file = self.facts.file(edge.from);
                let include = file.outline.directives[edge.directive].include(&file.bytes);
                include.filter(|include| !include.quoted).is_some_and(|include| {
                    let header = file.spelling(include.header);
                    let is_shipped = TOOLKIT.libraries.iter().any(|library| library.headers.matches(header));
                    is_shipped && !TOOLKIT.device_headers.matches(header) && host.follows(self.facts, edge)
                })
            };
            host.files().flat_map(|id| self.facts.graph().from(id)).filter(stays).copied().collect()
        });
        let clashing = shipped.iter().filter(|edge| self.would_clash(edge.to));
        let mut places = clashing.map(|edge| self.facts.describe(self.facts.include_place(edge)));
        let shown: Vec<String> = places.by_ref().take(MAX_NAMED).collect();
        let more = if places.next().is_some() { " and elsewhere" } else { "" };
        (!shown.is_empty()).then(|| {
            format!(
                "the toolkit also has the headers included at {}{more}; a host compiler that finds those first rejects the mix with the project's copies",
                shown.join(", ")
            )
        })
    }

    /// Whether a header defines classes, and some file includes it in a way that finds the project's copy.
    fn would_clash(&self, header: FileId) -> bool {
        let is_quoted = |edge: &Edge| {
            let from = self.facts.file(edge.from);
            from.outline.directives[edge.directive].include(&from.bytes).is_some_and(|include| include.quoted)
        };
        self.facts.source(header).code.decls.iter().any(|decl| decl.kind == DeclKind::Class)
            && self.facts.graph().to(header).iter().any(is_quoted)
    }
}
