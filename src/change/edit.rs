//! What a fix asks for. A request says what must hold; it becomes text once, together with its neighbours.

use std::path::PathBuf;

use crate::project::FileId;
use crate::text::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub file: FileId,
    pub kind: EditKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum EditKind {
    /// An empty span inserts.
    Replace {
        span: Span,
        text: Vec<u8>,
    },
    /// Puts whole declarations, statements or directives under an `#if`, with `otherwise` as the lines of its `#else`.
    Wrap {
        span: Span,
        guard: Guard,
        otherwise: Vec<Line>,
    },
    /// Puts one item of a list under an `#if`, so that the commas are right in both builds.
    WrapItem {
        list: List,
        index: usize,
        guard: Guard,
    },
    /// Adds whole lines at the start of a line. Requests with the same place and frame share it, each line once.
    Lines {
        at: usize,
        frame: Frame,
        lines: Vec<Line>,
    },
    Rename {
        to: PathBuf,
    },
    /// A new file, which exists for the sake of the edit's own.
    Create {
        path: PathBuf,
        text: Vec<u8>,
    },
}

/// A new line, without its margin and its line break.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Line {
    /// `<name>` or `"name"`.
    Include(Vec<u8>),
    /// Any other directive, without its `#`.
    Directive(Vec<u8>),
    /// A tab in it stands for one level of the file's indentation.
    Code(Vec<u8>),
    /// Text of the file that keeps its own margin.
    Copied(Vec<u8>),
}

impl Line {
    pub fn code(text: impl Into<Vec<u8>>) -> Self {
        Self::Code(text.into())
    }
}

/// What stands around new lines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Frame {
    pub condition: Condition,
    pub blank_before: bool,
    pub blank_after: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Condition {
    /// That of the place.
    #[default]
    Same,
    /// With the lines of its `#else`, if it has one.
    New(Guard, Vec<Line>),
    /// A new `#else` for the group whose `#endif` is at the place.
    Otherwise,
    /// Those of these branches of the file, outermost first.
    Repeated(Vec<usize>),
}

impl Frame {
    pub fn under(condition: Condition) -> Self {
        Self { condition, ..Self::default() }
    }
}

/// The condition of a new `#if`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Guard {
    pub condition: String,
    /// Repeat the condition after `#endif` in a file that shows no habit of its own.
    pub labelled: bool,
}

/// Arguments, parameters, initialisers or aggregate elements.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct List {
    pub items: Vec<Span>,
    /// The offset of the comma after each item that has one.
    pub commas: Vec<usize>,
    /// The colon before member initialisers, which goes with the last of them.
    pub colon: Option<usize>,
}

impl Edit {
    pub fn replace(file: FileId, span: Span, text: impl Into<Vec<u8>>) -> Self {
        Self { file, kind: EditKind::Replace { span, text: text.into() } }
    }

    pub fn insert(file: FileId, at: usize, text: impl Into<Vec<u8>>) -> Self {
        Self::replace(file, Span::at(at), text)
    }

    pub fn wrap(file: FileId, span: Span, guard: &Guard, otherwise: Vec<Line>) -> Self {
        Self { file, kind: EditKind::Wrap { span, guard: guard.clone(), otherwise } }
    }

    pub fn lines(file: FileId, at: usize, frame: Frame, lines: Vec<Line>) -> Self {
        Self { file, kind: EditKind::Lines { at, frame, lines } }
    }

    /// The span that it wraps, if its `#else` has a copy of that text.
    pub fn copied_span(&self) -> Option<Span> {
        let EditKind::Wrap { span, otherwise, .. } = &self.kind else { return None };
        otherwise.iter().any(|line| matches!(line, Line::Copied(_))).then_some(*span)
    }

    /// The bytes of the file that it concerns.
    pub fn span(&self) -> Option<Span> {
        match &self.kind {
            EditKind::Replace { span, .. } | EditKind::Wrap { span, .. } => Some(*span),
            EditKind::WrapItem { list, index, .. } => list.items.get(*index).copied(),
            EditKind::Lines { at, .. } => Some(Span::at(*at)),
            EditKind::Rename { .. } | EditKind::Create { .. } => None,
        }
    }
}
