//! The tables about the whole project. They belong to it, and outlive any edit that leaves their inputs alone.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::build::CMake;
use super::cache::Memo;
use super::conditions::Arms;
use super::file::FileId;
use super::includes::{Edge, FileSet, IncludeGraph};
use super::index::{DeclaringCall, Symbols};
use super::lasting::LastingTables;
use super::macros::{Definition, Definitions, Spelled};
use super::nearness::Copies;
use crate::parse::{Kinds, Shapes};

/// What follows from the paths, the directives and the build files.
#[derive(Default)]
pub(super) struct DirectiveTables {
    pub shapes: OnceLock<Shapes>,
    pub graph: OnceLock<IncludeGraph>,
    /// For each file, all that it includes.
    pub included: Vec<OnceLock<FileSet>>,
    /// The paths of the files that a fix has made or renamed.
    pub new_paths: OnceLock<FxHashSet<PathBuf>>,
    pub copies: OnceLock<Copies>,
    pub definitions: OnceLock<Definitions>,
    pub spelled: OnceLock<Spelled>,
    pub arms: Arms,
    pub common_macros: Memo<(u64, FileId), Vec<Definition>>,
    pub macro_words: Memo<u64, Arc<FxHashSet<u64>>>,
    pub lasting: LastingTables,
    pub cmake: OnceLock<CMake>,
    pub standard: OnceLock<Option<u32>>,
}

/// What also follows from the declarations outside function bodies.
#[derive(Default)]
pub(super) struct DeclarationTables {
    pub symbols: OnceLock<Symbols>,
    /// For each file, an include of it inside a class or a function.
    pub embeddings: Vec<OnceLock<Option<Edge>>>,
    pub member_kinds: Memo<u64, Kinds>,
    pub declaring_calls: Memo<Box<[u8]>, Arc<[DeclaringCall]>>,
}

impl DirectiveTables {
    pub fn new(files: usize) -> Arc<Self> {
        Arc::new(Self { included: vec![OnceLock::new(); files], ..Self::default() })
    }
}

impl DeclarationTables {
    pub fn new(files: usize) -> Arc<Self> {
        Arc::new(Self { embeddings: vec![OnceLock::new(); files], ..Self::default() })
    }
}
