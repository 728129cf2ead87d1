//! Lazy, memoised answers about the project. Nothing here edits, prints or knows a codemod.

mod answer;
mod features;
mod file;
mod hints;
mod includes;
mod project;
mod source;
mod standard;

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

pub use answer::Answer;
use dashmap::DashMap;
pub use file::{File, FileId, Language, Role};
pub use hints::{CompileCommand, CompilerError, Hints};
pub use includes::{Edge, FileSet, IncludeGraph, normalized};
pub use project::{Project, Revision, Splice, spliced};
use rustc_hash::FxBuildHasher;
pub use source::{Entity, Loc, LocKey, Origin, Place, Site, SiteKind, Source, SourceId};

use crate::scan::Code;
use crate::text::Span;

/// What is known of one state of the project, shared between threads.
///
/// The larger tables are built on rayon's pool when first asked for, so ask from other threads only.
pub struct Facts<'p> {
    pub project: &'p Project,
    files: Vec<OnceLock<Source>>,
    derived: boxcar::Vec<Source>,
    fragments: Memo<Place, usize>,
    graph: OnceLock<IncludeGraph>,
}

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
    pub fn new(project: &'p Project) -> Self {
        Self {
            project,
            files: project.files().map(|_| OnceLock::new()).collect(),
            derived: boxcar::Vec::new(),
            fragments: Memo::default(),
            graph: OnceLock::new(),
        }
    }

    pub fn file(&self, id: FileId) -> &'p File {
        self.project.file(id)
    }

    /// `path:line`, for messages.
    pub fn describe(&self, place: Place) -> String {
        self.file(place.file).place(place.offset)
    }

    pub fn graph(&self) -> &IncludeGraph {
        self.graph.get_or_init(|| IncludeGraph::new(self.project))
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
        let index = self
            .fragments
            .get(Place { file, offset: span.start }, || self.derive(file, &self.file(file).bytes, span, origin));
        &self.derived[index]
    }

    fn derive(&self, file: FileId, bytes: &Arc<Vec<u8>>, span: Span, origin: Origin) -> usize {
        let code = Arc::new(Code::of_fragment(bytes, span, self.project.shapes(), file.index()));
        self.derived.push_with(|index| Source { id: SourceId::Derived(index), file, code, origin })
    }

    /// What the user should know of how the project was read, one sentence each.
    pub fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    /// The features whose condition was inferred.
    pub fn inferences(&self) -> Vec<Inference> {
        Vec::new()
    }

    /// The year of the oldest C++ standard that the configuration or the build files name.
    pub fn standard(&self) -> Option<u32> {
        self.project.config.standard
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

/// One thread's view of the facts while it works on one file, with caches that end with it.
pub struct Analysis<'f> {
    facts: &'f Facts<'f>,
}

impl<'f> Analysis<'f> {
    pub fn new(facts: &'f Facts<'f>) -> Self {
        Self { facts }
    }

    /// Where a site is compiled: itself, or for one in a `#define`, its copies in the macro's expansions.
    pub fn instances(&self, site: &Site<'f>) -> Vec<Site<'f>> {
        vec![site.clone()]
    }

    /// The codemod that the configuration wants tried first at a site.
    pub fn preferred_codemod(&self, _site: &Site<'f>) -> Option<&'f str> {
        None
    }
}

impl<'f> std::ops::Deref for Analysis<'f> {
    type Target = &'f Facts<'f>;

    fn deref(&self) -> &Self::Target {
        &self.facts
    }
}
