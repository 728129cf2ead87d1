//! Lazy, memoised answers about the project. Nothing here edits, prints or knows a codemod.

mod analysis;
mod answer;
mod build;
mod comments;
mod conditions;
mod device;
mod features;
mod file;
mod hints;
mod include_order;
mod includes;
pub mod inclusion;
mod macros;
mod names;
mod nearness;
mod paths;
mod project;
mod source;
mod standard;
mod templates;
mod unread;

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

pub use analysis::Analysis;
pub use answer::Answer;
pub use build::{generated_as, included_as};
pub use comments::is_legal_notice;
pub use conditions::{macros_in, negation, simple as simple_condition};
use dashmap::DashMap;
pub use device::{DEVICE_WORDS, Obstacle, Rejected, Rejection, Space, Unit};
pub use features::{Leak, Optional};
pub use file::{File, FileId, Language, Role};
pub use hints::{CompileCommand, CompilerError, Hints};
pub use includes::{Edge, FileSet, IncludeGraph};
pub use macros::Definition;
pub use names::{Accepts, constructor_name, signature};
pub use paths::{normalized, relative, shown};
pub use project::{Project, Revision, Splice, spliced};
use rustc_hash::{FxBuildHasher, FxHashSet};
pub use source::{Entity, Loc, LocKey, Origin, Place, Site, SiteKind, Source, SourceId};
pub use standard::habits::{holds_alternatives, only_modifies};
pub use standard::{header_year, is_standard_header};

use crate::scan::{Code, Tok};
use crate::text::Span;

/// What is known of one state of the project, shared between threads.
///
/// The larger tables are built on rayon's pool when first asked for, so ask from other threads only.
pub struct Facts<'p> {
    pub project: &'p Project,
    /// The files whose tokens are sure to be needed; `None` for all.
    searched: Option<&'p FileSet>,
    files: Vec<OnceLock<Source>>,
    derived: boxcar::Vec<Source>,
    fragments: Memo<Place, usize>,
    graph: OnceLock<IncludeGraph>,
    included: Vec<OnceLock<FileSet>>,
    embeddings: Vec<OnceLock<Option<Edge>>>,
    copies: OnceLock<nearness::Copies>,
    definitions: OnceLock<macros::Definitions>,
    calls: macros::Calls,
    spelled: OnceLock<macros::Spelled>,
    declaring_calls: Memo<Box<[u8]>, Arc<[(FileId, u32)]>>,
    arms: conditions::Arms,
    common_macros: Memo<(u64, FileId), Vec<Definition>>,
    /// The first folders of the includes that lead to the project's own headers.
    own_folders: OnceLock<FxHashSet<u64>>,
    macro_words: Memo<u64, Arc<FxHashSet<u64>>>,
    expansions: Memo<(LocKey, Option<Definition>), Option<usize>>,
    symbols: OnceLock<names::Symbols>,
    member_kinds: Memo<u64, names::Kinds>,
    standard: OnceLock<Option<u32>>,
    occurrences: Memo<Box<[u8]>, Arc<[FileToken]>>,
    optionals: OnceLock<Vec<Optional>>,
    stand_in_notes: boxcar::Vec<String>,
    host: OnceLock<device::Host>,
    cuda_scripts: OnceLock<Vec<FileId>>,
    uses_hip: OnceLock<bool>,
    hidden_from_host: OnceLock<FxHashSet<Box<[u8]>>>,
    rejections: Memo<FileId, Arc<[device::Rejection]>>,
    spread: OnceLock<device::Spread>,
}

type FileToken = (FileId, Tok);

/// A cache that threads share. Two may compute one value at once; the first to finish decides.
struct Memo<K, V>(DashMap<K, V, FxBuildHasher>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.get(&key) {
            return known.clone();
        }
        let value = compute();
        self.0.entry(key).or_insert(value).clone()
    }
}

impl<K: Eq + Hash, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(DashMap::default())
    }
}

impl<'p> Facts<'p> {
    pub fn new(project: &'p Project, searched: Option<&'p FileSet>) -> Self {
        Self {
            project,
            searched,
            files: project.files().map(|_| OnceLock::new()).collect(),
            derived: boxcar::Vec::new(),
            fragments: Memo::default(),
            graph: OnceLock::new(),
            included: project.files().map(|_| OnceLock::new()).collect(),
            embeddings: project.files().map(|_| OnceLock::new()).collect(),
            copies: OnceLock::new(),
            definitions: OnceLock::new(),
            calls: Default::default(),
            spelled: OnceLock::new(),
            declaring_calls: Memo::default(),
            arms: Default::default(),
            common_macros: Memo::default(),
            own_folders: OnceLock::new(),
            macro_words: Memo::default(),
            expansions: Memo::default(),
            symbols: OnceLock::new(),
            member_kinds: Memo::default(),
            standard: OnceLock::new(),
            occurrences: Memo::default(),
            optionals: OnceLock::new(),
            stand_in_notes: boxcar::Vec::new(),
            host: OnceLock::new(),
            cuda_scripts: OnceLock::new(),
            uses_hip: OnceLock::new(),
            hidden_from_host: OnceLock::new(),
            rejections: Memo::default(),
            spread: OnceLock::new(),
        }
    }

    pub fn file(&self, id: FileId) -> &'p File {
        self.project.file(id)
    }

    /// `path:line`, for messages.
    pub fn describe(&self, place: Place) -> String {
        self.file(place.file).place(place.offset)
    }

    /// "`name` at path:line", for messages.
    pub fn mention(&self, loc: Loc) -> String {
        self.mention_site(&Site::token(loc))
    }

    pub fn mention_site(&self, site: &Site) -> String {
        format!("`{}` at {}", crate::text::lossy(site.text()), self.describe(site.place()))
    }

    pub fn graph(&self) -> &IncludeGraph {
        self.graph.get_or_init(|| IncludeGraph::new(self.project))
    }

    pub fn include_place(&self, edge: &Edge) -> Place {
        Place { file: edge.from, offset: self.file(edge.from).outline.directives[edge.directive].span.start }
    }

    /// A file and all that it includes, under any condition.
    pub fn included(&self, file: FileId) -> &FileSet {
        self.included[file.index()].get_or_init(|| self.graph().closure([file], |_| true))
    }

    pub fn source(&self, file: FileId) -> &Source {
        self.files[file.index()].get_or_init(|| Source {
            id: SourceId::File(file),
            file,
            code: self.project.code(file).clone(),
            origin: Origin::File,
        })
    }

    pub fn loc(&self, (source, at): LocKey) -> Loc<'_> {
        match source {
            SourceId::File(file) => self.source(file).at(at),
            SourceId::Derived(index) => self.derived[index].at(at),
        }
    }

    /// The body of a `#define` as code.
    pub fn macro_body(&self, file: FileId, directive: usize) -> Option<&Source> {
        let define = self.file(file).outline.directives[directive].define(&self.file(file).bytes)?;
        Some(self.fragment(file, define.body, Origin::MacroBody(directive)))
    }

    /// The arguments of a masked word of a file as code, if it has any.
    pub fn attribute_arguments(&self, file: FileId, masked: usize) -> Option<&Source> {
        let masked = self.source(file).code.masked[masked];
        let arguments = Span::new(masked.name().end, masked.span().end);
        let is_call = arguments.of(&self.file(file).bytes).ends_with(b")");
        is_call.then(|| self.fragment(file, arguments, Origin::Attribute(masked.before)))
    }

    fn fragment(&self, file: FileId, span: Span, origin: Origin) -> &Source {
        let read = || Code::of_fragment(&self.file(file).bytes, span, self.project.shapes(), file.index());
        let index = self.fragments.get(Place { file, offset: span.start }, || self.derive(file, read(), origin));
        &self.derived[index]
    }

    fn derive(&self, file: FileId, code: Code, origin: Origin) -> usize {
        let code = Arc::new(code);
        self.derived.push_with(|index| Source { id: SourceId::Derived(index), file, code, origin })
    }

    /// What the user should know of how the project was read, one sentence each.
    pub fn notes(&self) -> Vec<String> {
        self.feature_notes().into_iter().chain(self.second_copy_note()).chain(self.blanket_note()).collect()
    }

    /// The features whose condition was inferred.
    pub fn inferences(&'p self) -> Vec<Inference> {
        let inference = |optional: &'p Optional| {
            let (condition, presumed) = (optional.condition.clone(), self.presumed_sources(optional));
            Some(Inference {
                feature: self.feature(optional).name.clone(),
                condition,
                origin: optional.origin?,
                presumed,
            })
        };
        self.optionals().iter().filter_map(inference).collect()
    }

    /// Whether a build file has this text outside a comment.
    pub fn build_mentions(&self, text: &str) -> bool {
        build::mentions(self.project, text)
    }

    /// The year of the oldest C++ standard that the configuration or the build files name.
    pub fn standard(&self) -> Option<u32> {
        self.project.config.standard.or_else(|| *self.standard.get_or_init(|| build::oldest_standard(self.project)))
    }
}

/// A feature's condition as the project's own guards suggest it.
pub struct Inference {
    pub feature: String,
    pub condition: String,
    /// The `#if` that it came from.
    pub origin: Place,
    /// The sources that are presumed to be built only with the feature.
    pub presumed: Vec<FileId>,
}
