//! Which file of the project a path means, when it was written in another folder or on another machine.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::project::{FileId, Project};

/// Where toolchains keep their own headers, in lower case. A file there only happens to share a name with ours.
const SYSTEM_FOLDERS: [&[&str]; 8] = [
    &["usr", "include"],
    &["usr", "lib"],
    &["usr", "local", "include"],
    &["usr", "local", "cuda"],
    &["opt", "rocm"],
    &["program files"],
    &["library", "developer"],
    &["applications", "xcode"],
];

/// A path in the spelling of any system, without `.` and with `..` resolved where it can be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ForeignPath {
    pub parts: Vec<String>,
    pub absolute: bool,
    /// Letter case does not count, and MSVC does not keep it.
    pub windows: bool,
}

impl ForeignPath {
    pub fn new(text: &str) -> Self {
        let text = text.strip_prefix(r"\\?\").unwrap_or(text);
        let has_drive = matches!(text.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..]);
        let mut path = Self {
            parts: Vec::new(),
            absolute: has_drive || text.starts_with(['/', '\\']),
            windows: has_drive || text.contains('\\'),
        };
        text.split(['/', '\\']).for_each(|part| path.push(part));
        path
    }

    pub fn local(path: &Path) -> Self {
        Self::new(&path.to_string_lossy())
    }

    fn push(&mut self, part: &str) {
        match part {
            "" | "." => {}
            ".." if self.parts.last().is_some_and(|last| last != "..") => drop(self.parts.pop()),
            _ => self.parts.push(part.to_owned()),
        }
    }

    pub fn join(&self, other: &Self) -> Self {
        if other.absolute {
            return other.clone();
        }
        let mut path = Self { windows: self.windows || other.windows, ..self.clone() };
        other.parts.iter().for_each(|part| path.push(part));
        path
    }

    fn same(&self, ours: &str, theirs: &str) -> bool {
        ours == theirs || self.windows && ours.eq_ignore_ascii_case(theirs)
    }

    /// The parts that follow `folder`, if this lies in it.
    pub fn below(&self, folder: &Self) -> Option<&[String]> {
        let (start, rest) = self.parts.split_at_checked(folder.parts.len())?;
        let inside = self.absolute == folder.absolute && start.iter().zip(&folder.parts).all(|(a, b)| self.same(a, b));
        inside.then_some(rest)
    }

    fn is_system(&self) -> bool {
        let parts = self.parts.iter().skip_while(|part| part.ends_with(':'));
        let lies_in = |folder: &&[&str]| {
            folder.len() < self.parts.len()
                && parts.clone().zip(*folder).all(|(part, name)| is_version_of(name, &part.to_ascii_lowercase()))
        };
        self.absolute && SYSTEM_FOLDERS.iter().any(lies_in)
    }
}

/// `cuda-12.9`, `lib64` and `xcode_15.app` are versions, and `cuda-samples` is something else.
fn is_version_of(name: &str, folder: &str) -> bool {
    let is_version = |rest: &str| rest == " (x86)" || rest.ends_with(".app") || !rest.contains(char::is_alphabetic);
    folder.strip_prefix(name).is_some_and(is_version)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Resolution {
    File(FileId),
    /// Only the end of the path agrees, and the folders before it differ.
    Resembles(FileId),
    Ambiguous(Vec<FileId>),
    Outside,
}

pub(super) struct PathIndex {
    root: ForeignPath,
    /// Keyed by the file's name in lower case.
    by_name: FxHashMap<String, Vec<(FileId, ForeignPath)>>,
}

impl PathIndex {
    pub fn new(project: &Project, root: &Path) -> Self {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (id, file) in project.files() {
            let path = ForeignPath::local(&file.path);
            let name = path.parts.last().map(|name| name.to_ascii_lowercase());
            by_name.entry(name.unwrap_or_default()).or_default().push((id, path));
        }
        Self { root: ForeignPath::local(root), by_name }
    }

    pub fn root(&self) -> &ForeignPath {
        &self.root
    }

    /// The file that has exactly this absolute path.
    pub fn exact(&self, path: &ForeignPath) -> Option<FileId> {
        let inner = path.below(&self.root)?;
        let is_alike =
            |ours: &[String]| ours.len() == inner.len() && ours.iter().zip(inner).all(|(a, b)| path.same(a, b));
        let alike = self.named(path).iter().filter(|(_, ours)| is_alike(&ours.parts));
        alike.max_by_key(|(_, ours)| ours.parts == inner).map(|(id, _)| *id)
    }

    /// The file whose path has the longest end in common with this one.
    pub fn resolve(&self, path: &ForeignPath) -> Resolution {
        if let Some(file) = self.exact(path) {
            return Resolution::File(file);
        }
        let is_below_root = path.below(&self.root).is_some();
        if path.is_system() && !is_below_root {
            return Resolution::Outside;
        }
        let given = path.parts.iter().filter(|part| *part != "..").count();
        let fit = |ours: &ForeignPath| {
            let pairs = path.parts.iter().rev().zip(ours.parts.iter().rev());
            let shared = pairs.take_while(|(a, b)| path.same(a, b)).count();
            (shared, shared == ours.parts.len())
        };
        let Some((shared @ 1.., whole)) = self.named(path).iter().map(|(_, ours)| fit(ours)).max() else {
            return Resolution::Outside;
        };
        let best = self.named(path).iter().filter(|(_, ours)| fit(ours) == (shared, whole));
        match best.map(|(id, _)| *id).collect::<Vec<_>>()[..] {
            // Below the root it is a copy or a generated file, such as one in a build folder.
            [file] if !is_below_root && (whole || !path.absolute && shared == given) => Resolution::File(file),
            [file] => Resolution::Resembles(file),
            ref several => Resolution::Ambiguous(several.to_vec()),
        }
    }

    fn named(&self, path: &ForeignPath) -> &[(FileId, ForeignPath)] {
        let found = path.parts.last().and_then(|name| self.by_name.get(&name.to_ascii_lowercase()));
        found.map_or(&[], Vec::as_slice)
    }
}
