//! Which files a build without the feature compiles on their own.

use super::Features;
use super::naming::is_its_own;
use crate::config::Feature;
use crate::parse::{Code, Kind, is_name_byte};
use crate::project::{Facts, FileId, FileSet, Reader, Role, Set, number_in};

pub(super) struct Roots<'a, 'f> {
    pub features: &'a Features<'a, 'f>,
    pub facts: &'f Facts<'f>,
    pub feature: &'a Feature,
    /// Its number.
    pub index: usize,
    pub library: &'a FileSet,
    /// The macros of the condition.
    pub macros: &'a [Vec<u8>],
    /// Those, and the others by which a file may test it.
    pub switches: &'a [Vec<u8>],
    pub off: &'a Set,
}

impl Roots<'_, '_> {
    /// Each root with its configurations, and the sources that are only presumed to need the feature.
    pub fn find(&self, reader: &Reader, is_inferred: bool) -> (Vec<(FileId, Set)>, Vec<FileId>) {
        let facts = self.facts;
        let own = || {
            facts
                .project
                .files()
                .filter(|(id, file)| file.role.is_code() && !file.foreign && !self.library.contains(*id))
        };
        let compiled_without: FileSet =
            own().map(|(id, _)| id).filter(|&id| self.is_compiled_without(reader, id)).collect();
        let lists_off_build = compiled_without.iter().next().is_some();
        let presumption = is_inferred.then(|| Presumption::new(self));
        let listed_with = if is_inferred { self.features.listed_only_with(self.feature) } else { FileSet::default() };
        let (mut roots, mut presumed) = (Vec::new(), Vec::new());
        for (id, file) in own() {
            let is_source = matches!(file.role, Role::Source(_));
            let is_seen_without = compiled_without.contains(id) || self.fails_in_log(id);
            if !is_source && !is_seen_without && !facts.graph().to(id).is_empty() {
                continue;
            }
            let is_its_own = is_its_own(self.feature, file);
            let is_presumed = is_source
                && !is_seen_without
                && !is_its_own
                && presumption.as_ref().is_some_and(|presumption| {
                    presumption.holds(id)
                        && !self.features.always_built().contains(id)
                        && !self.features.is_listed_by_make(self.feature, id, |other| presumption.holds(other))
                        && !self.features.is_needed_to_link(self.index, self.switches, id)
                });
            // A source that another includes is compiled on its own only if the build says so.
            let is_left_out = is_source
                && !is_seen_without
                && (lists_off_build || listed_with.contains(id) || !facts.graph().to(id).is_empty());
            let needs_feature = is_its_own || is_presumed || is_left_out || self.feature.only_with.matches(&file.path);
            if is_presumed && !is_left_out && !self.feature.only_with.matches(&file.path) {
                presumed.push(id);
            }
            roots.push((id, if needs_feature { self.off.complement() } else { Set::All }));
        }
        (roots, presumed)
    }

    fn is_compiled_without(&self, reader: &Reader, id: FileId) -> bool {
        // A command does not show what a header defines.
        let is_told = self
            .macros
            .iter()
            .all(|name| self.facts.definitions(name).iter().all(|found| self.facts.is_default_of_zero(*found)));
        let commands = self.facts.project.hints.commands.get(&id).filter(|_| is_told);
        commands.into_iter().flatten().filter(|command| command.lists_every_define).any(|command| {
            let setting = |name: &Vec<u8>| {
                let given = command.defines.iter().rev().find(|(defined, _)| defined.as_bytes() == name);
                // A value that is no number is no evidence.
                match given.map(|(_, value)| number_in(value)) {
                    Some(None) => Set::Empty,
                    value => reader.setting(name, value.flatten()),
                }
            };
            self.macros.iter().map(setting).fold(Set::All, |all, one| all.and(&one)).meets(self.off)
        })
    }

    /// Whether a compiler missed the feature while it compiled this file.
    fn fails_in_log(&self, id: FileId) -> bool {
        self.facts.project.hints.errors.iter().any(|error| {
            let line = error.span.of(&self.facts.file(error.file).bytes);
            let is_feature = |name: &[u8]| self.feature.symbols.matches(name) || self.feature.headers.matches(name);
            let mut written = line.split(|&byte| !is_name_byte(byte) && !matches!(byte, b'.' | b'/'));
            error.source.unwrap_or(error.file) == id
                && (error.names.iter().any(|name| is_feature(name.as_bytes())) || written.any(is_feature))
        })
    }

    fn includes_library(&self, id: FileId) -> bool {
        let mut lines = self.facts.file(id).outline.live();
        lines.any(|(index, _)| self.features.includes_library(self.feature, self.library, id, index))
    }
}

struct Presumption<'a, 'f> {
    roots: &'a Roots<'a, 'f>,
    /// The files that name the condition's macros, or include one that does.
    reads_macro: FileSet,
    reads_library: FileSet,
}

impl<'a, 'f> Presumption<'a, 'f> {
    fn new(roots: &'a Roots<'a, 'f>) -> Self {
        let facts = roots.facts;
        let files = || facts.project.files().filter(|(_, file)| !file.role.is_build()).map(|(id, _)| id);
        let reads_macro = facts.graph().includers(files().filter(|&id| facts.names_any(id, roots.switches)), |_| true);
        Self {
            roots,
            reads_macro,
            reads_library: facts.graph().includers(files().filter(|&id| roots.includes_library(id)), |_| true),
        }
    }

    fn holds(&self, id: FileId) -> bool {
        let Roots { facts, feature, switches, .. } = self.roots;
        if !self.reads_library.contains(id) || facts.names_any(id, switches) {
            return false;
        }
        let is_symbol = |code: &Code, at| {
            let name = code.text(at);
            code.kind(at) == Kind::Ident
                && feature.symbols.matches(name)
                && !code.kind(at - 1).selects()
                && facts.definitions(name).iter().all(|found| self.roots.library.contains(found.file))
                && facts
                    .globals_named(name)
                    .chain(facts.members_named(name))
                    .all(|found| self.roots.library.contains(found.source.file))
        };
        let uses_library = |code: &Code| code.all().any(|at| is_symbol(code, at));
        !self.reads_macro.contains(id)
            || self.roots.includes_library(id)
            || feature.symbols.may_be_in(&facts.file(id).bytes) && uses_library(&facts.source(id).code)
    }
}
