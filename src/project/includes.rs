//! Which file an `#include` means, and the graph that results.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::build;
use super::file::FileId;
use super::files::Project;
use super::paths::shared_folders;
use crate::libraries::standard;

/// Resolves includes without an include path: by the including folder, else by the end of the path.
pub(super) struct HeaderIndex<'a> {
    /// Each path with its position, spelled with forward slashes and sorted.
    by_name: FxHashMap<&'a [u8], Vec<(usize, Vec<u8>)>>,
    folders: &'a [PathBuf],
}

fn with_slashes(path: &Path) -> Vec<u8> {
    path.as_os_str().as_encoded_bytes().replace(std::path::MAIN_SEPARATOR_STR, "/")
}

impl<'a> HeaderIndex<'a> {
    pub fn new(paths: impl Iterator<Item = &'a Path>, folders: &'a [PathBuf]) -> Self {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, path) in paths.enumerate() {
            by_name
                .entry(path.file_name().unwrap_or_default().as_encoded_bytes())
                .or_default()
                .push((index, with_slashes(path)));
        }
        by_name.values_mut().for_each(|named| named.sort_by(|a, b| a.1.cmp(&b.1)));
        Self { by_name, folders }
    }

    /// The positions of the files that it may mean: more than one only if they are equally near.
    pub fn resolve(&self, from: &Path, header: &[u8], quoted: bool) -> Vec<usize> {
        let parts = || header.split(|&byte| matches!(byte, b'/' | b'\\'));
        let name = parts().next_back().unwrap_or(header);
        let Some(named) = self.by_name.get(name) else { return Vec::new() };
        let beside = from.parent().filter(|_| quoted);
        for folder in beside.into_iter().chain(self.folders.iter().map(PathBuf::as_path)) {
            let wanted = joined(with_slashes(folder), parts());
            let first = named.get(named.partition_point(|(_, path)| Some(path) < wanted.as_ref()));
            if let Some((index, _)) = first.filter(|(_, path)| Some(path) == wanted.as_ref()) {
                return vec![*index];
            }
        }
        let tail = joined(Vec::new(), parts().filter(|part| *part != b"..")).unwrap_or_default();
        let from = with_slashes(from);
        // `<memory.h>` is the system's, not the project's `util/memory.h`.
        let may_be_system = !quoted && tail.len() == name.len() && standard::is_standard_header(name);
        let nearness = |path: &[u8]| {
            let folder = path.strip_suffix(&tail[..]).filter(|folder| matches!(folder, [] | [.., b'/']))?;
            let shared = shared_folders(folder, &from);
            let is_likely = !may_be_system || matches!(folder, b"" | b"include/") || folder.ends_with(b"/include/");
            (is_likely && path != from).then(|| (shared, std::cmp::Reverse(folder.find_iter("/").count())))
        };
        let fitting: Vec<_> = named.iter().filter_map(|(index, path)| Some((nearness(path)?, *index))).collect();
        let best = fitting.iter().map(|(nearness, _)| *nearness).max();
        let mut nearest = Vec::from_iter(fitting.into_iter().filter(|it| Some(it.0) == best).map(|(_, index)| index));
        nearest.sort_unstable();
        nearest
    }
}

/// `None` if the parts lead out of the root.
fn joined<'a>(mut path: Vec<u8>, parts: impl Iterator<Item = &'a [u8]>) -> Option<Vec<u8>> {
    for part in parts {
        match part {
            b"" | b"." => {}
            b".." if path.is_empty() => return None,
            b".." => path.truncate(path.rfind_byte(b'/').unwrap_or(0)),
            _ => path.extend(b"/".iter().take(usize::from(!path.is_empty())).chain(part)),
        }
    }
    Some(path)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: FileId,
    /// The number of the `#include` among the directives of `from`.
    pub directive: usize,
    pub to: FileId,
}

pub struct IncludeGraph {
    outgoing: Vec<Vec<Edge>>,
    incoming: Vec<Vec<Edge>>,
}

impl IncludeGraph {
    pub(super) fn new(project: &Project) -> Self {
        let headers: Vec<(FileId, PathBuf)> = (project.files().filter(|(_, file)| !file.role.is_build()))
            .map(|(id, file)| (id, build::included_as(project, file)))
            .collect();
        let index = HeaderIndex::new(headers.iter().map(|(_, path)| path.as_path()), &project.hints.include_folders);
        let outgoing: Vec<Vec<Edge>> = project.map_files(|from, file| {
            let mut edges = Vec::new();
            for (directive, line) in file.outline.live() {
                let Some(include) = line.include(&file.bytes) else { continue };
                let targets = index.resolve(&file.path, file.spelling(include.header), include.quoted);
                edges.extend(targets.into_iter().map(|target| Edge { from, directive, to: headers[target].0 }));
            }
            edges
        });
        let mut incoming = vec![Vec::new(); outgoing.len()];
        for edge in outgoing.iter().flatten() {
            incoming[edge.to.index()].push(*edge);
        }
        Self { outgoing, incoming }
    }

    pub fn from(&self, file: FileId) -> &[Edge] {
        &self.outgoing[file.index()]
    }

    pub fn to(&self, file: FileId) -> &[Edge] {
        &self.incoming[file.index()]
    }

    /// The files that one `#include` may mean.
    pub fn targets(&self, file: FileId, directive: usize) -> impl Iterator<Item = FileId> {
        let edges = self.from(file);
        let first = edges.partition_point(|edge| edge.directive < directive);
        edges[first..].iter().take_while(move |edge| edge.directive == directive).map(|edge| edge.to)
    }

    /// The starting files and all that they include through the edges that `follow` accepts.
    pub fn closure(&self, start: impl IntoIterator<Item = FileId>, follow: impl Fn(&Edge) -> bool) -> FileSet {
        FileSet::reachable(start, |file| self.from(file).iter().filter(|edge| follow(edge)).map(|edge| edge.to))
    }

    /// The starting files and all that include them.
    pub fn includers(&self, start: impl IntoIterator<Item = FileId>, follow: impl Fn(&Edge) -> bool) -> FileSet {
        FileSet::reachable(start, |file| self.to(file).iter().filter(|edge| follow(edge)).map(|edge| edge.from))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileSet {
    bits: Vec<u64>,
}

impl FileSet {
    fn reachable<I: Iterator<Item = FileId>>(
        start: impl IntoIterator<Item = FileId>,
        next: impl Fn(FileId) -> I,
    ) -> Self {
        let mut set = Self::default();
        let mut pending: Vec<FileId> = start.into_iter().filter(|&file| set.insert(file)).collect();
        while let Some(file) = pending.pop() {
            pending.extend(next(file).filter(|&file| set.insert(file)));
        }
        set
    }

    /// Whether it was new.
    pub fn insert(&mut self, file: FileId) -> bool {
        let is_new = !self.contains(file);
        self.bits.resize(self.bits.len().max(file.index() / 64 + 1), 0);
        self.bits[file.index() / 64] |= 1 << (file.index() % 64);
        is_new
    }

    pub fn len(&self) -> usize {
        self.bits.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn add_all(&mut self, other: &FileSet) {
        self.bits.resize(self.bits.len().max(other.bits.len()), 0);
        self.bits.iter_mut().zip(&other.bits).for_each(|(own, theirs)| *own |= theirs);
    }

    pub fn remove_all(&mut self, other: &FileSet) {
        self.bits.iter_mut().zip(&other.bits).for_each(|(own, theirs)| *own &= !theirs);
    }

    pub fn contains(&self, file: FileId) -> bool {
        self.bits.get(file.index() / 64).is_some_and(|word| word >> (file.index() % 64) & 1 == 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = FileId> {
        let words = (0..).zip(&self.bits).filter(|(_, word)| **word != 0);
        words.flat_map(|(index, &word)| {
            // Each step clears the lowest bit.
            let rests = std::iter::successors(Some(word), |rest| Some(rest & (rest - 1)).filter(|&rest| rest != 0));
            rests.map(move |rest| FileId(index * 64 + rest.trailing_zeros()))
        })
    }
}

impl FromIterator<FileId> for FileSet {
    fn from_iter<I: IntoIterator<Item = FileId>>(files: I) -> Self {
        Self::reachable(files, |_| std::iter::empty())
    }
}
