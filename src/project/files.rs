//! The project's files in memory, and the overlay that edits make of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::conditions::is_valid;
use super::file::{File, FileId, Role};
use super::hints::Hints;
use super::includes::HeaderIndex;
use super::index::Digest;
use super::tables::{DeclarationTables, DirectiveTables};
use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::parallel;
use crate::parse::{Code, MAX_FILE_BYTES, Shapes, Text, is_fortran};
use crate::store::{Entry, Store};

/// Cheap to clone. A file keeps its id through edits and renames.
#[derive(Clone)]
pub struct Project {
    pub config: Arc<Config>,
    pub hints: Hints,
    pub(super) files: Vec<Arc<File>>,
    /// Every path of the store, whether or not it was read.
    pub(super) listed: Arc<FxHashSet<PathBuf>>,
    /// A submodule is not checked out, so a header that is not found may be one of its.
    pub lacks_submodule: bool,
    pub(super) by_directives: Arc<DirectiveTables>,
    pub(super) by_declarations: Arc<DeclarationTables>,
}

impl Project {
    /// Reads the configuration, the sources, the files that they include, and the build files.
    pub fn load(store: &dyn Store) -> Result<Self> {
        let entries = store.list()?;
        let config = crate::store::read_config(store, &entries, check_conditions)?;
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
        let (by_directives, by_declarations) = (DirectiveTables::new(files.len()), DeclarationTables::new(files.len()));
        Ok(Self { config, hints: Hints::default(), files, listed, lacks_submodule, by_directives, by_declarations })
    }

    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.index()]
    }

    pub fn files(&self) -> impl ExactSizeIterator<Item = (FileId, &File)> {
        self.files.iter().enumerate().map(|(index, file)| (FileId(index as u32), &**file))
    }

    /// The result for each file, computed on all cores.
    pub fn map_files<'a, R: Send>(&'a self, work: impl Fn(FileId, &'a File) -> R + Sync) -> Vec<R> {
        parallel::map(&self.files().collect::<Vec<_>>(), |&(id, file)| work(id, file))
    }

    /// The include path decides which file an `#include` means, so the tables start anew.
    pub fn set_hints(&mut self, hints: Hints) {
        self.hints = hints;
        self.forget_tables();
    }

    pub(super) fn forget_tables(&mut self) {
        self.by_directives = DirectiveTables::new(self.files.len());
        self.by_declarations = DeclarationTables::new(self.files.len());
    }

    /// Whether a new file could not be given this path.
    pub fn has_path(&self, path: &Path) -> bool {
        let unlisted = || self.files.iter().map(|file| &file.path).filter(|own| !self.listed.contains(*own)).cloned();
        self.listed.contains(path) || self.by_directives.new_paths.get_or_init(|| unlisted().collect()).contains(path)
    }

    pub fn shapes(&self) -> &Shapes {
        self.by_directives.shapes.get_or_init(|| {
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
}

/// Objective-C, Fortran, assembly and shaders use the preprocessor too, so an `#include` may name one.
fn is_other_language(path: &Path) -> bool {
    let suffixes = ["m", "mm", "f", "f77", "f90", "f95", "fh", "s", "asm", "glsl", "hlsl", "metal", "rc", "idl"];
    path.extension().is_some_and(|own| suffixes.iter().any(|suffix| own.eq_ignore_ascii_case(suffix)))
}

pub(super) fn holds_fortran(file: &File) -> bool {
    matches!(file.role, Role::Header | Role::HeaderTemplate)
        && file.refusal().is_none()
        && is_fortran(&file.bytes, &file.outline)
}

pub fn check_conditions(config: &Config) -> Result<()> {
    let mut conditions = config.features.iter().flat_map(|feature| feature.conditions());
    match conditions
        .find(|(text, _)| !is_valid(text.as_bytes()) || text.contains("//") || text.contains(char::is_control))
    {
        Some((text, line)) => {
            let cause = format!("`{}` is no valid #if expression", crate::text::printable(text));
            Err(if line == 0 { Error::new(cause) } else { Error::at_line(Path::new(config::FILE_NAME), line, cause) })
        }
        None => Ok(()),
    }
}
