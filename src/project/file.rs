//! One file of the project.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::index::Digest;
use super::paths::shown;
use crate::parse::{Code, Directive, DirectiveKind, Outline, Refusal, has_split_name, is_name_byte};
use crate::text::{Lines, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub(super) u32);

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
    /// CUDA or HIP.
    Device,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Source(Language),
    Header,
    /// `config.h.in`, which stands for the generated `config.h`.
    HeaderTemplate,
    CMake,
    Bazel,
    /// Makefiles and other scripts that hold compiler flags.
    Script,
}

impl Role {
    pub fn of(path: &Path) -> Option<Role> {
        let name = path.file_name()?.to_string_lossy();
        let suffix = name.rsplit_once('.').map_or("", |(_, suffix)| suffix);
        Some(match (suffix.to_ascii_lowercase().as_str(), &*name) {
            ("c", _) if suffix == "C" => Role::Source(Language::Cxx),
            ("c", _) => Role::Source(Language::C),
            ("cc" | "cpp" | "cxx" | "c++" | "cp" | "cppm" | "ixx", _) => Role::Source(Language::Cxx),
            ("cu" | "hip", _) => Role::Source(Language::Device),
            ("h" | "hh" | "hpp" | "hxx" | "h++" | "cuh" | "inl" | "ipp" | "tpp" | "tcc" | "txx" | "cuinl", _) => {
                Role::Header
            }
            ("in" | "cmake" | "meson", _)
                if name.rsplit_once('.').is_some_and(|(stem, _)| Role::of(Path::new(stem)) == Some(Role::Header)) =>
            {
                Role::HeaderTemplate
            }
            ("cmake", _) | (_, "CMakeLists.txt") => Role::CMake,
            ("bazel" | "bzl", _) | (_, "BUILD") => Role::Bazel,
            ("mk" | "mak" | "make" | "makefile" | "am" | "bazelrc", _)
            | (_, "meson.build" | "setup.py" | "configure.ac" | "configure.in" | "make.inc") => Role::Script,
            _ if matches!(name.split('.').next(), Some("Makefile" | "makefile" | "GNUmakefile")) => Role::Script,
            _ => return None,
        })
    }

    pub fn is_code(self) -> bool {
        matches!(self, Role::Source(_) | Role::Header)
    }

    pub fn is_build(self) -> bool {
        matches!(self, Role::CMake | Role::Bazel | Role::Script)
    }
}

#[derive(Debug)]
pub struct File {
    pub path: PathBuf,
    pub role: Role,
    pub bytes: Arc<Vec<u8>>,
    /// Excluded, or in a submodule: read, but never reported or changed.
    pub foreign: bool,
    /// Empty for a build file and for a refused one.
    pub outline: Outline,
    /// It is a source or a header, and its directives could be read.
    pub(super) has_code: bool,
    pub(super) refusal: OnceLock<Refusal>,
    pub(super) code: OnceLock<Arc<Code>>,
    pub(super) digest: OnceLock<Digest>,
    lines: OnceLock<Lines>,
    has_split_name: OnceLock<bool>,
    pub(super) looks_like_cxx: OnceLock<bool>,
}

impl File {
    pub(super) fn new(path: PathBuf, role: Role, bytes: Arc<Vec<u8>>, foreign: bool) -> Self {
        let scanned = match role {
            Role::HeaderTemplate => Outline::scan(&bytes).map(|outline| outline.into_template(&bytes)),
            _ if role.is_build() => Ok(Outline::default()),
            _ => Outline::scan(&bytes),
        };
        let refusal = scanned.as_ref().err().map_or_else(OnceLock::new, |&refusal| refusal.into());
        Self {
            path,
            role,
            bytes,
            foreign,
            has_code: role.is_code() && scanned.is_ok(),
            outline: scanned.unwrap_or_default(),
            refusal,
            code: OnceLock::new(),
            digest: OnceLock::new(),
            lines: OnceLock::new(),
            has_split_name: OnceLock::new(),
            looks_like_cxx: OnceLock::new(),
        }
    }

    /// A file that is known only by its path.
    pub(super) fn not_checked_out(path: PathBuf, role: Role, foreign: bool) -> Self {
        let empty = Self::new(path, role, Arc::default(), foreign);
        Self { has_code: false, refusal: Refusal::NotCheckedOut.into(), ..empty }
    }

    /// The same file with nothing cached.
    pub(super) fn renewed(&self) -> Self {
        match self.refusal() {
            Some(Refusal::NotCheckedOut) => Self::not_checked_out(self.path.clone(), self.role, self.foreign),
            _ => Self::new(self.path.clone(), self.role, self.bytes.clone(), self.foreign),
        }
    }

    /// Whether the build makes a header of it. Some projects give the two the same name.
    pub fn is_template(&self) -> bool {
        self.role == Role::HeaderTemplate
            || self.outline.directives.iter().any(|line| line.kind == DirectiveKind::Configured)
    }

    /// Why the file has no code. Some causes show only once its code has been asked for.
    pub fn refusal(&self) -> Option<Refusal> {
        self.refusal.get().copied()
    }

    pub(super) fn has_split_name(&self) -> bool {
        *self.has_split_name.get_or_init(|| has_split_name(&self.bytes))
    }

    /// The macro's or header's name that a directive has at this span.
    pub fn spelling(&self, name: Span) -> &[u8] {
        self.outline.spelling(&self.bytes, name)
    }

    /// The macro that a directive defines, removes or tests, or the first word of a `#pragma`.
    pub fn subject(&self, directive: &Directive) -> &[u8] {
        self.spelling(directive.name(&self.bytes))
    }

    /// Whether a directive has one of these words.
    pub fn names_any(&self, macros: &[impl AsRef<[u8]>]) -> bool {
        let mut lines = self.outline.live().map(|(_, line)| line.span.of(&self.bytes));
        lines.any(|line| {
            line.split(|&byte| !is_name_byte(byte)).any(|word| macros.iter().any(|name| name.as_ref() == word))
        })
    }

    pub fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::new(&self.bytes))
    }

    pub fn line(&self, offset: usize) -> usize {
        self.lines().number(offset)
    }

    /// The path with forward slashes.
    pub fn name(&self) -> String {
        shown(&self.path)
    }

    /// `path:line`, for messages.
    pub fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.name(), self.line(offset))
    }
}

/// A header that is written to be a piece of the file that includes it.
pub fn is_fragment(file: &File) -> bool {
    let is_once = |directive: &Directive| directive.kind == DirectiveKind::Pragma && file.subject(directive) == b"once";
    let is_guarded =
        file.outline.branches.iter().any(|branch| branch.include_guard) || file.outline.directives.iter().any(is_once);
    let suffix = file.path.extension().unwrap_or_default().to_ascii_lowercase();
    !is_guarded || !matches!(suffix.as_encoded_bytes(), [b'h', ..] | b"cuh" | b"")
}
