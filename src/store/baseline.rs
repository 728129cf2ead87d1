//! `.cxxmend/baseline`: the findings that a project has accepted for now, one on each line.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use rustc_hash::{FxHashMap, FxHashSet};

use super::checksum::checksum;
use super::paths::{bytes_path, path_bytes};
use super::worktree::read_regular;
use super::{Repository, WorkTree};
use crate::error::{Error, Result};
use crate::text;

const FORMAT: u32 = 1;
const HEADING: &str = "# cxxmend baseline, format ";
const NOT_IN_PATH: &AsciiSet = &CONTROLS.add(b'%').add(b'#');
/// How much of a line is kept.
const MAX_BYTES: usize = 200;

/// A finding, told by its text, so that it is still known when lines have moved.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recorded {
    pub path: PathBuf,
    pub problem: String,
    /// Stands for the lines above and below, and tells equal lines apart.
    pub context: String,
    /// Its line, with one space for each run of blanks.
    pub line: String,
}

impl Recorded {
    /// For the place `offset` in a file's `bytes`.
    pub fn new(path: &Path, problem: &str, bytes: &[u8], offset: usize) -> Self {
        let above = text::previous_line(bytes, offset).map_or_else(String::new, |line| spelled(bytes, line.start));
        let around = [above, spelled(bytes, text::next_line(bytes, offset))].join("\n").replace(' ', "");
        Self {
            path: path.to_owned(),
            problem: problem.to_owned(),
            context: checksum(around.as_bytes())[..8].to_owned(),
            line: spelled(bytes, text::line_start(bytes, offset)),
        }
    }
}

fn spelled(bytes: &[u8], line_start: usize) -> String {
    let (start, end) = (text::skip_blanks(bytes, line_start), text::line_end(bytes, line_start));
    let words = text::lossy(&bytes[start..end.min(start + MAX_BYTES)]);
    text::printable(&Vec::from_iter(words.split_whitespace()).join(" "))
}

type Likeness<'a> = &'a dyn Fn(&Recorded, &Recorded) -> bool;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Baseline(pub Vec<Recorded>);

impl Baseline {
    /// From a project's root.
    pub const PATH: &str = ".cxxmend/baseline";

    /// The file as it is. `None` if the project has none.
    pub fn bytes_in(root: &Path) -> Result<Option<Vec<u8>>> {
        let path = root.join(Self::PATH);
        match read_regular(&path, usize::MAX) {
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            read => read.map(Some).map_err(|cause| Error::in_file(&path, cause)),
        }
    }

    /// Empty if the project has none.
    pub fn read(root: &Path) -> Result<Self> {
        let (bytes, path) = (Self::bytes_in(root)?.unwrap_or_default(), root.join(Self::PATH));
        let mut all = Vec::new();
        for (index, line) in text::lossy(&bytes[text::content_start(&bytes)..]).lines().enumerate() {
            if line.strip_prefix(HEADING).is_some_and(|format| format.trim().parse() != Ok(FORMAT)) {
                return Err(Error::at_line(&path, index + 1, "it was written by another version of cxxmend"));
            }
            if line.starts_with('#') || line.trim().is_empty() {
                continue;
            }
            let [file, problem, text, context] = Vec::from_iter(line.trim_end().split('\t'))[..] else {
                let cause = "this is not four fields with tabs between them; mend it, or run `cxxmend baseline` again";
                return Err(Error::at_line(&path, index + 1, cause));
            };
            let path = bytes_path(&Vec::from_iter(percent_decode_str(file)));
            all.push(Recorded {
                path,
                problem: problem.to_owned(),
                context: context.to_owned(),
                line: text.to_owned(),
            });
        }
        Ok(Self(all))
    }

    /// With those of the projects around and inside it, so that a finding is old from wherever a run starts.
    pub fn for_project<'f>(tree: &WorkTree, nested: impl Iterator<Item = &'f Path>) -> Result<Self> {
        let depth = Repository::around(tree).map_or(0, |repository| repository.prefix.iter().count());
        let outer = tree.root.ancestors().take(depth + 1).map(Path::to_owned);
        let mut all: Vec<Recorded> = Vec::new();
        for root in outer.chain(nested.map(|folder| tree.root.join(folder))) {
            let in_project = |entry: Recorded| {
                Some(Recorded { path: root.join(&entry.path).strip_prefix(&tree.root).ok()?.to_owned(), ..entry })
            };
            let mut more: Vec<Recorded> = Self::read(&root)?.0.into_iter().filter_map(in_project).collect();
            if !more.is_empty() {
                let known = FxHashSet::from_iter(&all);
                more.retain(|entry| !known.contains(entry));
            }
            all.extend(more);
        }
        Ok(Self(all))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For each place, whether it is recorded. An entry answers for one place only, so the copy of an old line is new.
    pub fn holds(&self, places: &[Recorded], exists: &dyn Fn(&Path) -> bool) -> Vec<bool> {
        let mut held = vec![false; places.len()];
        let mut unused: FxHashMap<_, Vec<&Recorded>> = FxHashMap::default();
        let key = |entry: &Recorded| (entry.problem.clone(), entry.line.replace(' ', ""));
        for entry in self.0.iter().filter(|_| !places.is_empty()) {
            unused.entry(key(entry)).or_default().push(entry);
        }
        // As it was; between other lines; in a file that was renamed.
        let likenesses: [Likeness; 3] = [
            &|entry, place| entry.context == place.context && entry.path == place.path,
            &|entry, place| entry.path == place.path,
            &|entry, place| entry.context == place.context && !exists(&entry.path),
        ];
        for is_alike in likenesses {
            for (place, held) in places.iter().zip(&mut held).filter(|(_, held)| !**held) {
                let Some(entries) = unused.get_mut(&key(place)) else { continue };
                if let Some(position) = entries.iter().position(|entry| is_alike(entry, place)) {
                    entries.swap_remove(position);
                    *held = true;
                }
            }
        }
        held
    }

    /// Sorted, and without counts or line numbers, so that two branches seldom change the same line.
    pub fn to_text(&self) -> String {
        let line = |Recorded { path, problem, context, line }: &Recorded| {
            format!("{}\t{problem}\t{line}\t{context}\n", percent_encode(&path_bytes(path), NOT_IN_PATH))
        };
        let mut lines: Vec<String> = self.0.iter().map(line).collect();
        lines.sort();
        format!("{HEADING}{FORMAT}\n{}", lines.concat())
    }
}
