//! What stands in for a library in a build without it: single types, or a whole serial version of it.

use std::ffi::OsStr;
use std::path::Path;

use bstr::ByteSlice;

use super::Features;
use super::optionals::OptionalFeature;
use crate::config::Feature;
use crate::libraries::OUTSIDE;
use crate::parse::{Decl, DeclKind, Kind};
use crate::project::{Entity, File, FileId, Role};
use crate::text;

/// One function with a name like the library's may be a helper beside a wrapper.
const MIN_FUNCTIONS: usize = 2;

impl<'f> Features<'_, 'f> {
    /// Whether a file with the name of a library's header is the project's own version of that library. Either its
    /// path says so, or a source of the project implements it.
    pub(super) fn stands_in_for_library(&self, feature: &Feature, copy: FileId) -> bool {
        let path = self.facts.file(copy).name().to_ascii_lowercase();
        let implements = |source: FileId| {
            let code = self.facts.project.code(source);
            let is_defined = |decl: &Decl| {
                decl.kind == DeclKind::Function
                    && decl.has_body()
                    && code.namespaces[usize::from(decl.namespace)].is_empty()
                    && feature.symbols.matches(code.text(decl.name))
                    && self.facts.file(copy).bytes.contains_str(code.text(decl.name))
            };
            code.decls.iter().filter(|decl| is_defined(decl)).count() >= MIN_FUNCTIONS
        };
        // Such a source has the header's name, or lies in a folder of the same name.
        let is_beside = |source: &File| {
            let (own, theirs) = (&self.facts.file(copy).path, &source.path);
            let folder = |path: &Path| path.parent().and_then(Path::file_name).map(OsStr::to_owned);
            own.file_stem() == theirs.file_stem() || folder(own) == folder(theirs)
        };
        let mut sources =
            self.facts.project.files().filter(|(_, file)| matches!(file.role, Role::Source(_)) && !file.foreign);
        names_stand_in(path.as_bytes()) || sources.any(|(id, file)| is_beside(file) && implements(id))
    }

    /// The project's own stand-in, with which a new one must agree, or else the configured one.
    pub fn stand_in(&self, optional: &OptionalFeature, name: &[u8]) -> Option<String> {
        let is_own = |alias: &Entity| {
            alias.kind() == DeclKind::Alias
                && alias.namespace().is_empty()
                && self.is_exposed(optional, alias.loc().place())
        };
        let own = self.facts.globals_named(name).find(is_own).and_then(|alias| {
            let (code, decl) = (alias.code(), &alias.decl);
            let is_typedef = code.kind(decl.first) == Kind::Typedef && decl.name + 1 == decl.declarator_end;
            let tokens = if is_typedef { decl.first + 1..decl.name } else { decl.type_name() };
            (is_typedef || code.kind(decl.first) == Kind::Using).then(|| text::lossy(&code.spell(tokens)))
        });
        own.or_else(|| self.feature(optional).fallback.get(name.to_str().ok()?).cloned())
    }

    /// Whether the name is one of the library's types, and need not go with it.
    pub fn has_stand_in(&self, optional: &OptionalFeature, name: &[u8]) -> bool {
        let feature = self.feature(optional);
        name.to_str().is_ok_and(|name| feature.fallback.contains_key(name))
            || feature.symbols.matches(name) && self.stand_in(optional, name).is_some()
    }
}

/// Whether a path in lower case has a word such as `stubs` or `serial`.
pub(super) fn names_stand_in(path: &[u8]) -> bool {
    path.split(|byte| !byte.is_ascii_alphanumeric()).any(|word| OUTSIDE.stand_in_folders.matches(word))
}
