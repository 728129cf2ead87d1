//! The project's files in memory, and the overlay that edits make of them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::file::{File, FileId, Role};
use super::hints::Hints;
use super::includes::HeaderIndex;
use super::names::Digest;
use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::scan::{Code, DirectiveKind, Kind, MAX_FILE_BYTES, Shapes, Text, is_fortran, words};
use crate::store::{Entry, FileChange, Store, Version};
use crate::text::Span;

/// Cheap to clone. A file keeps its id through edits and renames.
#[derive(Clone, Debug)]
pub struct Project {
    pub config: Arc<Config>,
    pub hints: Hints,
    files: Vec<Arc<File>>,
    /// Every path of the store, whether or not it was read.
    listed: Arc<FxHashSet<PathBuf>>,
    /// A submodule is not checked out, so a header that is not found may be one of its.
    pub(super) lacks_submodule: bool,
    shapes: Arc<OnceLock<Shapes>>,
}

/// Replaces a span; an empty span inserts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Splice {
    pub span: Span,
    pub text: Vec<u8>,
}

/// What one round does to the files.
#[derive(Clone, Debug, Default)]
pub struct Revision {
    /// Each file's splices are in order and do not overlap.
    pub spliced: Vec<(FileId, Vec<Splice>)>,
    pub renamed: Vec<(FileId, PathBuf)>,
    pub created: Vec<(PathBuf, Vec<u8>)>,
}

pub fn spliced(text: &[u8], splices: &[Splice]) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len() + 64);
    let mut done = 0;
    for splice in splices {
        result.extend(&text[done..splice.span.start]);
        result.extend(&splice.text);
        done = splice.span.end;
    }
    result.extend(&text[done..]);
    result
}

impl Project {
    /// Reads the configuration, the sources, the files that they include, and the build files.
    pub fn load(store: &dyn Store) -> Result<Self> {
        let config = match store.read(Path::new(config::FILE_NAME), MAX_FILE_BYTES) {
            Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => {
                return Err(Error::in_file(Path::new(config::FILE_NAME), cause));
            }
            found => Config::parse(&found.unwrap_or_default())?,
        };
        super::features::check_conditions(&config)?;
        let entries = store.list()?;
        let read = |entry: &Entry, role: Role| -> Result<Arc<File>> {
            let foreign = entry.foreign || config.exclude.matches(&entry.path);
            let bytes = match store.read(&entry.path, MAX_FILE_BYTES) {
                Err(cause) if !foreign => return Err(Error::in_file(&entry.path, cause)),
                found => found.unwrap_or_default(),
            };
            Ok(Arc::new(File::new(entry.path.clone(), role, Arc::new(bytes), foreign)))
        };
        let roles: Vec<Option<Role>> = entries.iter().map(|entry| Role::of(&entry.path)).collect();
        let known = entries.par_iter().zip(&roles).filter_map(|(entry, role)| Some(read(entry, (*role)?)));
        let mut files = known.collect::<Result<Vec<_>>>()?;

        let others =
            entries.iter().zip(&roles).filter(|(entry, role)| role.is_none() && !is_other_language(&entry.path));
        let others: Vec<&Entry> = others.map(|(entry, _)| entry).collect();
        let index = HeaderIndex::new(others.iter().map(|entry| entry.path.as_path()), &[]);
        let (mut next, mut taken) = (0, FxHashSet::default());
        while next < files.len() {
            let named = files[next..].par_iter().flat_map_iter(|file| {
                let includes = file.outline.live().filter_map(|(_, directive)| directive.include(&file.bytes));
                includes.flat_map(|include| index.resolve(&file.path, file.spelling(include.header), include.quoted))
            });
            let named: Vec<usize> = named.collect();
            next = files.len();
            for other in named.into_iter().filter(|&other| taken.insert(other)) {
                // `#include <vector>` does not mean a program or a script that happens to have that name.
                let included = read(others[other], Role::Header)?;
                let is_script = included.bytes.starts_with(b"#!");
                if others[other].path.extension().is_some() || included.refusal().is_none() && !is_script {
                    files.push(included);
                }
            }
        }
        files = files.into_par_iter().filter(|file| !holds_fortran(file)).collect();
        let gaps = store.gaps();
        for path in gaps.files {
            let Some(role) = Role::of(&path).filter(|role| role.is_code()) else { continue };
            let foreign = config.exclude.matches(&path);
            files.push(Arc::new(File::not_checked_out(path, role, foreign)));
        }
        files.par_sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        let listed = Arc::new(entries.into_iter().map(|entry| entry.path).collect());
        let (config, lacks_submodule) = (Arc::new(config), gaps.lacks_submodule);
        Ok(Self { config, hints: Hints::default(), files, listed, lacks_submodule, shapes: Arc::default() })
    }

    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.index()]
    }

    pub fn files(&self) -> impl ExactSizeIterator<Item = (FileId, &File)> {
        self.files.iter().enumerate().map(|(index, file)| (FileId(index as u32), &**file))
    }

    pub fn par_files(&self) -> impl IndexedParallelIterator<Item = (FileId, &File)> {
        self.files.par_iter().enumerate().map(|(index, file)| (FileId(index as u32), &**file))
    }

    /// Whether a new file could not be given this path.
    pub fn has_path(&self, path: &Path) -> bool {
        self.listed.contains(path) || self.files.iter().any(|file| file.path == path)
    }

    /// Learning runs on the thread pool, so it must not be asked for first from a thread of that pool.
    pub fn shapes(&self) -> &Shapes {
        self.shapes.get_or_init(|| {
            let files: Vec<_> = self
                .files
                .iter()
                .map(|file| Text {
                    name: file.path.file_name().unwrap_or_default().as_encoded_bytes(),
                    bytes: &file.bytes,
                    outline: &file.outline,
                    is_header: file.role == Role::Header,
                })
                .collect();
            Shapes::learn(&files)
        })
    }

    /// The file's tokens and skeleton; empty if it is refused or holds no code.
    pub fn code(&self, id: FileId) -> &Arc<Code> {
        let file = self.file(id);
        file.code.get_or_init(|| {
            let scan = || Code::of_file(&file.bytes, &file.outline, self.shapes(), id.index());
            let scanned = file.has_code.then(scan).and_then(|code| code.map_err(|cause| file.refusal.set(cause)).ok());
            Arc::new(scanned.unwrap_or_else(|| Code::empty(&file.bytes)))
        })
    }

    /// A file is only skimmed if its code is not needed anyway. So is one that a full scan refuses, to index the same.
    pub(super) fn digest(&self, id: FileId, needs_code: bool) -> &Digest {
        let file = self.file(id);
        file.digest.get_or_init(|| {
            if let Some(code) = needs_code.then(|| self.code(id)).filter(|_| file.refusal().is_none()) {
                return Digest::new(code, &file.outline);
            }
            let skim = || Code::skimmed(&file.bytes, &file.outline, self.shapes(), id.index()).ok();
            Digest::new(&file.has_code.then(skim).flatten().unwrap_or_else(|| Code::empty(&file.bytes)), &file.outline)
        })
    }

    pub fn revised(&self, revision: &Revision) -> Self {
        let mut next = self.clone();
        let renew = |file: &File, path: &Path, bytes: Arc<Vec<u8>>| {
            Arc::new(File::new(path.to_owned(), Role::of(path).unwrap_or(file.role), bytes, file.foreign))
        };
        let splices: FxHashMap<FileId, &[Splice]> =
            revision.spliced.iter().map(|(id, splices)| (*id, &splices[..])).collect();
        for (id, splices) in &revision.spliced {
            let file = self.file(*id);
            next.files[id.index()] = renew(file, &file.path, Arc::new(spliced(&file.bytes, splices)));
        }
        for error in &mut next.hints.errors {
            error.span = splices.get(&error.file).map_or(error.span, |splices| moved(error.span, splices));
        }
        for (id, path) in &revision.renamed {
            next.files[id.index()] = renew(next.file(*id), path, next.file(*id).bytes.clone());
            next.hints.commands.remove(id);
        }
        for (path, bytes) in &revision.created {
            let role = Role::of(path).unwrap_or(Role::Header);
            next.files.push(Arc::new(File::new(path.clone(), role, Arc::new(bytes.clone()), false)));
        }
        let defines = |file: &File| {
            let lines = file.outline.live().filter(|(_, line)| line.kind == DirectiveKind::Define);
            // Keywords do not change the shape of a macro.
            let words = lines
                .flat_map(|(_, line)| words(&file.bytes, line.span))
                .filter(|word| !matches!(word.kind, Kind::Typename | Kind::Template));
            words.map(|word| word.text.into_owned()).collect::<Vec<_>>()
        };
        let changed = next
            .files
            .iter()
            .enumerate()
            .filter(|(index, file)| self.files.get(*index).is_none_or(|old| !Arc::ptr_eq(old, file)));
        if changed
            .into_iter()
            .any(|(index, file)| defines(file) != self.files.get(index).map_or_else(Vec::new, |old| defines(old)))
        {
            // A new or changed macro may change what is masked in any file.
            next.shapes = Arc::default();
            next.files = next.files.par_iter().map(|file| Arc::new(file.renewed())).collect();
        }
        next
    }

    /// How this project differs from an earlier state of itself, in the order of the paths.
    pub fn changes_since(&self, earlier: &Project) -> Vec<FileChange> {
        let version = |file: &Arc<File>| Version { path: file.path.clone(), bytes: file.bytes.clone() };
        let mut changes: Vec<FileChange> = (self.files.iter().enumerate())
            .map(|(index, file)| FileChange { before: earlier.files.get(index).map(version), after: version(file) })
            .filter(|change| change.before.as_ref() != Some(&change.after))
            .collect();
        changes.sort_by(|a, b| a.after.path.as_os_str().cmp(b.after.path.as_os_str()));
        changes
    }
}

/// Objective-C, Fortran, assembly and shaders use the preprocessor too, so an `#include` may name one.
fn is_other_language(path: &Path) -> bool {
    let suffixes = ["m", "mm", "f", "f77", "f90", "f95", "fh", "s", "asm", "glsl", "hlsl", "metal", "rc", "idl"];
    path.extension().is_some_and(|own| suffixes.iter().any(|suffix| own.eq_ignore_ascii_case(suffix)))
}

fn holds_fortran(file: &File) -> bool {
    matches!(file.role, Role::Header | Role::HeaderTemplate)
        && file.refusal().is_none()
        && is_fortran(&file.bytes, &file.outline)
}

/// Where a span lies after splices. It grows to hold what is put at either end of it.
fn moved(span: Span, splices: &[Splice]) -> Span {
    let shift = |offset: usize, passed: &dyn Fn(Span) -> bool| {
        let earlier = splices.iter().take_while(|splice| passed(splice.span));
        earlier.fold(offset, |shifted, splice| {
            shifted + splice.text.len() - (splice.span.end.min(offset) - splice.span.start)
        })
    };
    Span::new(shift(span.start, &|edit| edit.start < span.start), shift(span.end, &|edit| edit.start < span.end))
}
