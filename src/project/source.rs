//! The texts that analysis reads (files, macro bodies, expansions), and places in them.

use std::sync::Arc;

use super::answer::Answer;
use super::file::FileId;
use super::loc::Loc;
use crate::parse::{Code, Kind, Tok, Toks};
use crate::text::Span;

/// A place in a file, by its offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub file: FileId,
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SourceId {
    File(FileId),
    Derived(usize),
}

/// For each token of an expansion that was written somewhere: its offset, and where.
pub type Spellings = Vec<(usize, Place)>;

#[derive(Debug)]
pub enum Origin {
    File,
    /// The body of the `#define` with this number.
    MacroBody(usize),
    /// The arguments of an attribute before this token of the file.
    Attribute(Tok),
    Expansion {
        call: (SourceId, Tok),
        /// The outermost call, which is in a file.
        place: Place,
        spellings: Spellings,
        /// The whole paths of its namespaces, with those around the call.
        namespaces: Vec<Box<[u8]>>,
    },
}

#[derive(Debug)]
pub struct Source {
    pub id: SourceId,
    pub file: FileId,
    pub code: Arc<Code>,
    pub origin: Origin,
}

impl Source {
    pub fn at(&self, at: Tok) -> Loc<'_> {
        Loc { source: self, at }
    }

    pub fn is_file(&self) -> bool {
        matches!(self.origin, Origin::File)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    Tokens,
    /// The masked word with this number.
    Masked(usize),
    /// The directive with this number.
    Directive(usize),
}

/// What a query captured.
#[derive(Clone, Debug)]
pub struct Site<'f> {
    pub source: &'f Source,
    pub kind: SiteKind,
    /// For a masked word or a directive, the empty range before the next token.
    pub tokens: Toks,
    pub span: Span,
}

impl<'f> Site<'f> {
    pub fn token(loc: Loc<'f>) -> Self {
        Self { source: loc.source, kind: SiteKind::Tokens, tokens: loc.at..loc.at + 1, span: loc.code().span(loc.at) }
    }

    pub fn file(&self) -> FileId {
        self.source.file
    }

    pub fn code(&self) -> &'f Code {
        &self.source.code
    }

    pub fn first(&self) -> Loc<'f> {
        self.source.at(self.tokens.start)
    }

    pub fn text(&self) -> &'f [u8] {
        self.span.of(&self.code().bytes)
    }

    pub fn place(&self) -> Place {
        match self.source.origin {
            Origin::Expansion { place, .. } => place,
            _ => Place { file: self.file(), offset: self.span.start },
        }
    }

    /// The answer for its name; no if it has none.
    pub fn ask(&self, question: impl FnOnce(Loc<'f>) -> Answer) -> Answer {
        self.name().map_or(Answer::No, question)
    }

    /// The name that it is, or the last part of the qualified name or member access that it is.
    pub fn name(&self) -> Option<Loc<'f>> {
        let last = match self.tokens.len() {
            0 => return None,
            1 => self.tokens.start,
            _ if self.first().kind() == Kind::Operator => self.tokens.start,
            _ => self.code().part_before(self.tokens.end)?,
        };
        Some(self.source.at(last)).filter(|name| name.kind().is_name() || name.kind() == Kind::Operator)
    }
}
