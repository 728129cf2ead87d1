//! What a build tells us about the project. None of it is required.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::file::{FileId, Language};
use crate::text::Span;

#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub errors: Vec<CompilerError>,
    /// A source may be compiled more than once.
    pub commands: FxHashMap<FileId, Vec<CompileCommand>>,
    /// Root-relative folders on any include path, in the order of their first use.
    pub include_folders: Vec<PathBuf>,
}

/// A place that a compiler rejected. It follows its text through edits.
#[derive(Clone, Debug)]
pub struct CompilerError {
    pub file: FileId,
    /// The whole line, or the body of a macro that the line uses.
    pub span: Span,
    /// The tokens of the line that its columns are at, if the log has any that fit.
    pub points: Vec<usize>,
    /// The names and headers that the message quotes.
    pub names: Vec<String>,
    /// The source that was being compiled, if the log says.
    pub source: Option<FileId>,
    /// The target whose compiler reported it, if the log says.
    pub target: Option<&'static str>,
    /// The name or header that the compiler says it does not know. Such an error is about that name alone.
    pub undeclared: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileCommand {
    pub language: Language,
    /// The `-D` options: each name with its value, which is `1` if none is given.
    pub defines: Vec<(String, String)>,
    /// False if a forced include or a missing response file may define more, so that absence proves nothing.
    pub lists_every_define: bool,
}

impl Hints {
    pub fn errors_at(&self, file: FileId, span: Span) -> impl Iterator<Item = &CompilerError> {
        self.errors.iter().filter(move |error| error.file == file && error.span.overlaps(span))
    }
}
