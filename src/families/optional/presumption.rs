//! Sources that use a feature only through the project's own names, and never test its inferred condition.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Features;
use super::optionals::OptionalFeature;
use crate::parse::{DirectiveKind, Kind, StatementKind, is_name_byte};
use crate::project::{FileId, Loc, Role, macros_in};
use crate::sema::Sema;

/// Whether each source that has been looked at is presumed to be built only with the feature.
#[derive(Default)]
pub(super) struct Judged(Mutex<BTreeMap<FileId, bool>>);

impl<'f> Features<'_, 'f> {
    fn judged(&self, optional: &OptionalFeature) -> MutexGuard<'f, BTreeMap<FileId, bool>> {
        self.present(optional).judged.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The presumed sources, with those that the search has met.
    pub(super) fn presumed_so_far(&self, optional: &OptionalFeature) -> Vec<FileId> {
        let mut all = optional.presumed.clone();
        all.extend(self.judged(optional).iter().filter(|(_, is_presumed)| **is_presumed).map(|(file, _)| *file));
        all.sort();
        all
    }
}

impl OptionalFeature {
    pub(super) fn is_named_by_condition(&self, name: &[u8]) -> bool {
        self.condition.as_bytes().split(|&byte| !is_name_byte(byte)).any(|word| word == name)
    }
}

impl<'f> Features<'_, 'f> {
    /// All sources that are presumed to be built only with the feature.
    pub fn presumed_sources(&self, optional: &'f OptionalFeature) -> Vec<FileId> {
        for (id, _) in self.facts.project.files().filter(|(id, _)| optional.world.reach(*id).meets(&optional.off)) {
            Features::of(&Sema::new(self.facts)).is_presumed_to_need(optional, id);
        }
        self.presumed_so_far(optional)
    }

    /// The macros of a condition, and the flags that are defined only under a test of one of those.
    pub(super) fn switches(&self, condition: &str) -> Vec<Vec<u8>> {
        let mut own: Vec<Vec<u8>> = macros_in(condition.as_bytes()).into_iter().map(<[u8]>::to_vec).collect();
        own.extend(condition.contains("__has_include").then(|| b"__has_include".to_vec()));
        let mut derived = Vec::new();
        for (_, file) in
            self.facts.project.files().filter(|(id, file)| file.role == Role::Header && self.facts.names_any(*id, &own))
        {
            let tests_own = |branch: usize| {
                let opener = file.outline.directives[file.outline.branches[branch].opener].span.of(&file.bytes);
                opener.split(|&byte| !is_name_byte(byte)).any(|word| own.iter().any(|name| name == word))
            };
            let lines = file
                .outline
                .live()
                .filter(|(_, line)| line.kind == DirectiveKind::Define && line.branch.is_some_and(tests_own));
            let flags = lines.filter_map(|(_, line)| line.define(&file.bytes)).filter(|define| {
                define.parameters.is_none() && matches!(define.body.of(&file.bytes).trim_ascii(), b"" | b"1")
            });
            derived.extend(flags.map(|flag| file.spelling(flag.name).to_vec()));
        }
        own.append(&mut derived);
        own
    }
}

impl<'f> Features<'_, 'f> {
    pub(super) fn is_presumed_to_need(&self, optional: &'f OptionalFeature, file: FileId) -> bool {
        if optional.origin.is_none() || !matches!(self.facts.file(file).role, Role::Source(_)) {
            return false;
        }
        if let Some(&known) = self.judged(optional).get(&file) {
            return known;
        }
        let (hints, source) = (&self.facts.project.hints, self.facts.source(file));
        let mut uses = source.code.all().map(|at| source.at(at)).filter(|&loc| self.use_at(optional, loc).is_some());
        let is_presumed = !self.facts.names_any(file, &optional.switches)
            && !hints.commands.contains_key(&file)
            && !hints.errors.iter().any(|error| error.file == file)
            && uses.any(|loc| !self.is_incidental(loc))
            && !self.is_needed_to_link(optional.index, &optional.switches, file);
        self.judged(optional).insert(file, is_presumed);
        is_presumed
    }

    /// A store to a field, or a use in one branch: what a source for every build has.
    fn is_incidental(&self, loc: Loc<'f>) -> bool {
        let is_store = loc.after() == Kind::Assign;
        self.sema.is_in_body(loc)
            && (is_store
                || self.sema.body_at(loc).around(loc.at).any(|(_, around)| around.kind == StatementKind::Choice))
    }
}
