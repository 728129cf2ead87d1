//! One state of the project as analysis sees it: its files as texts, and the texts that macros make of them.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use super::build;
use super::cache::{ByType, Memo};
use super::file::{File, FileId};
use super::files::Project;
use super::includes::{Edge, FileSet, IncludeGraph};
use super::index::Occurrences;
use super::loc::{Loc, LocKey};
use super::macros::{Calls, Definition};
use super::source::{Origin, Place, Site, SiteKind, Source, SourceId};
use super::templated::Templated;
use crate::parse::{Code, DirectiveKind, Kind, Tok, words};
use crate::text::Span;

/// What is known of one state of the project. Threads share it, and it computes each answer when first asked.
pub struct Facts<'p> {
    pub project: &'p Project,
    /// The files whose tokens are sure to be needed; `None` for all.
    pub(super) searched: Option<&'p FileSet>,
    /// They are at least half of the code, so that a table about all of it pays.
    pub(super) is_wide: bool,
    files: Vec<OnceLock<Source>>,
    pub(super) derived: boxcar::Vec<Source>,
    fragments: Memo<Place, usize>,
    pub(super) calls: Calls,
    pub(super) expansions: Memo<(LocKey, Option<Definition>), Option<usize>>,
    pub(super) occurrences: Occurrences,
    pub(super) templated: Templated,
    tables: ByType,
}

pub type FileToken = (FileId, Tok);

impl<'p> Facts<'p> {
    pub fn new(project: &'p Project, searched: Option<&'p FileSet>) -> Self {
        let own_code = project.files().filter(|(_, file)| file.role.is_code() && !file.foreign).count();
        Self {
            project,
            searched,
            is_wide: searched.is_none_or(|searched| 2 * searched.len() >= own_code),
            files: project.files().map(|_| OnceLock::new()).collect(),
            derived: boxcar::Vec::new(),
            fragments: Memo::default(),
            calls: Calls::default(),
            expansions: Memo::default(),
            occurrences: Occurrences::default(),
            templated: Templated::default(),
            tables: ByType::default(),
        }
    }

    /// The tables of a later module for this state of the project.
    pub fn tables<T: Any + Default + Send + Sync>(&self) -> &T {
        self.tables.get()
    }

    pub fn file(&self, id: FileId) -> &'p File {
        self.project.file(id)
    }

    /// Whether the run reports findings in a file.
    pub fn is_searched(&self, file: FileId) -> bool {
        self.searched.is_none_or(|searched| searched.contains(file))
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
        self.project.by_directives.graph.get_or_init(|| IncludeGraph::new(self.project))
    }

    pub fn include_place(&self, edge: &Edge) -> Place {
        Place { file: edge.from, offset: self.file(edge.from).outline.directives[edge.directive].span.start }
    }

    /// A file and all that it includes, under any condition.
    pub fn included(&self, file: FileId) -> &FileSet {
        self.project.by_directives.included[file.index()].get_or_init(|| self.graph().closure([file], |_| true))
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

    /// An `#include` up to the end of its header's name; `None` if a macro gives that.
    pub fn include_site(&self, file: FileId, directive: usize) -> Option<Site<'_>> {
        let (source, line) = (self.source(file), &self.file(file).outline.directives[directive]);
        let span = Span::new(line.span.start, line.include(&self.file(file).bytes)?.header.end + 1);
        let next = source.code.token_from(line.span.end);
        Some(Site { source, kind: SiteKind::Directive(directive), tokens: next..next, span })
    }

    /// The directive with this number, if it is an `#error`.
    pub fn error_site(&self, file: FileId, directive: usize) -> Option<Site<'_>> {
        let line = Some(&self.file(file).outline.directives[directive]).filter(|it| it.kind == DirectiveKind::Error)?;
        let (source, span) = (self.source(file), line.span);
        let next = source.code.token_from(span.end);
        Some(Site { source, kind: SiteKind::Directive(directive), tokens: next..next, span })
    }

    /// The macros whose values an `#if` or `#elif` tests.
    pub fn tested_sites(&self, file: FileId, directive: usize) -> Vec<Site<'_>> {
        let (source, line) = (self.source(file), &self.file(file).outline.directives[directive]);
        if !matches!(line.kind, DirectiveKind::If | DirectiveKind::Elif) {
            return Vec::new();
        }
        let (all, next) =
            (words(&source.code.bytes, line.operand(&source.code.bytes)), source.code.token_from(line.span.end));
        let is_valued = |&at: &usize| {
            let before = all[..at].iter().rfind(|word| word.kind != Kind::LParen);
            all[at].kind == Kind::Ident
                && [Some(&all[at]), before].into_iter().flatten().all(|word| *word.text != *b"defined")
        };
        let site =
            |at: usize| Site { source, kind: SiteKind::Directive(directive), tokens: next..next, span: all[at].span };
        (0..all.len()).filter(is_valued).map(site).collect()
    }

    /// The name of a masked word.
    pub fn masked_site(&self, file: FileId, index: usize) -> Site<'_> {
        let source = self.source(file);
        let masked = source.code.masked[index];
        Site { source, kind: SiteKind::Masked(index), tokens: masked.before..masked.before, span: masked.name() }
    }

    fn fragment(&self, file: FileId, span: Span, origin: Origin) -> &Source {
        let read = || Code::of_fragment(&self.file(file).bytes, span, self.project.shapes(), file.index());
        let index = self.fragments.get(Place { file, offset: span.start }, || self.derive(file, read(), origin));
        &self.derived[index]
    }

    pub(super) fn derive(&self, file: FileId, code: Code, origin: Origin) -> usize {
        let code = Arc::new(code);
        self.derived.push_with(|index| Source { id: SourceId::Derived(index), file, code, origin })
    }

    /// Whether a build file has this text outside a comment.
    pub fn build_mentions(&self, text: &str) -> bool {
        build::mentions(self.project, text)
    }

    /// The year of the oldest C++ standard that the configuration or the build files name.
    pub fn standard(&self) -> Option<u32> {
        self.project
            .config
            .standard
            .or_else(|| *self.project.by_directives.standard.get_or_init(|| build::oldest_standard(self.project)))
    }
}
