//! Which of several files that declare one name a file is compiled with.

use std::ffi::OsStr;

use rustc_hash::FxHashMap;

use super::facts::Facts;
use super::file::{FileId, Role};
use super::files::Project;
use super::includes::FileSet;
use super::paths::shared_folders;

/// How many includers of a file, and how many of theirs, are asked: the first by path.
const MAX_INCLUDERS: usize = 4;

/// Files with the same name in folders of the same name are taken for copies: a number for each such set.
pub(super) struct Copies(Vec<Option<u32>>);

impl Copies {
    fn new(project: &Project) -> Self {
        let mut first: FxHashMap<[Option<&OsStr>; 2], FileId> = FxHashMap::default();
        let mut sets = vec![None; project.files().len()];
        for (id, file) in project.files() {
            let mut parts = file.path.iter().rev();
            let eldest = *first.entry([parts.next(), parts.next()]).or_insert(id);
            if eldest != id {
                (sets[eldest.index()], sets[id.index()]) = (Some(eldest.0), Some(eldest.0));
            }
        }
        Self(sets)
    }
}

impl Facts<'_> {
    /// Keeps those that a file includes; if none of those `counts`, those that it might get from whoever includes it.
    pub fn keep_visible<T>(
        &self,
        file: FileId,
        items: &mut Vec<T>,
        counts: impl Fn(&T) -> bool,
        file_of: impl Fn(&T) -> FileId,
    ) {
        if items.iter().any(|item| file_of(item) != file) && !self.keep_nearest(file, items, counts, &file_of) {
            items.retain(|item| self.may_see(file, file_of(item)));
        }
    }

    /// The files that are compiled together with this one, through its first few includers or their own.
    pub fn companions(&self, file: FileId) -> FileSet {
        let includers = self.graph().to(file).iter().take(2 * MAX_INCLUDERS).map(|edge| edge.from);
        let mut all = self.graph().includers([file], |_| true);
        includers.chain([file]).for_each(|unit| all.add_all(self.included(unit)));
        all
    }

    /// What a file includes, and then what each of its nearest includers does.
    pub fn near_units(&self, file: FileId) -> impl Iterator<Item = &FileSet> {
        let includers = |file: FileId| self.graph().to(file).iter().take(MAX_INCLUDERS).map(|edge| edge.from);
        let near = [file].into_iter().chain(includers(file));
        near.chain(includers(file).flat_map(includers).take(MAX_INCLUDERS)).map(|unit| self.included(unit))
    }

    pub fn may_see(&self, file: FileId, other: FileId) -> bool {
        other == file
            || !matches!(self.file(other).role, Role::Source(_))
            || self.included(other).contains(file)
            || self.included(file).contains(other)
    }

    /// Keeps those that a file includes. If it includes none, it may lean on its includers, so theirs come next.
    /// False if that finds none that `counts` either; then only the farther copies of a file go.
    pub(super) fn keep_nearest<T>(
        &self,
        file: FileId,
        items: &mut Vec<T>,
        counts: impl Fn(&T) -> bool,
        file_of: impl Fn(&T) -> FileId,
    ) -> bool {
        let has = |unit: &&FileSet| items.iter().any(|item| unit.contains(file_of(item)) && counts(item));
        let unit = self.near_units(file).find(has);
        match unit {
            Some(unit) => items.retain(|item| unit.contains(file_of(item))),
            None => self.drop_farther_copies(file, items, file_of),
        }
        unit.is_some()
    }

    fn drop_farther_copies<T>(&self, file: FileId, items: &mut Vec<T>, file_of: impl Fn(&T) -> FileId) {
        let rank = |item: &T| Some((self.copy_set(file_of(item))?, self.nearness(file, file_of(item))));
        let mut nearest: FxHashMap<u32, usize> = FxHashMap::default();
        for (set, shared) in items.iter().filter_map(rank) {
            nearest.entry(set).and_modify(|most| *most = shared.max(*most)).or_insert(shared);
        }
        items.retain(|item| rank(item).is_none_or(|(set, shared)| nearest[&set] == shared));
    }

    fn copy_set(&self, file: FileId) -> Option<u32> {
        self.project.by_directives.copies.get_or_init(|| Copies::new(self.project)).0[file.index()]
    }

    fn nearness(&self, a: FileId, b: FileId) -> usize {
        let [a, b] = [a, b].map(|file| self.file(file).path.as_os_str().as_encoded_bytes());
        shared_folders(a, b)
    }
}
