//! Findings as plain data. Every span refers to the state of the project that they were found in.

use std::sync::Arc;

use super::edit::Edit;
use crate::project::FileId;
use crate::text::Span;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Safety {
    #[default]
    Safe,
    Review,
}

/// Edits that are applied together or not at all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fix {
    pub edits: Arc<Vec<Edit>>,
    /// What the user must know or do once it is applied, one sentence each.
    pub notes: Vec<String>,
    /// Why it needs review here, although its codemod is safe elsewhere.
    pub doubt: Option<String>,
}

impl Fix {
    pub fn new(edits: Vec<Edit>) -> Self {
        Self { edits: Arc::new(edits), notes: Vec::new(), doubt: None }
    }

    pub fn with_note(mut self, note: String) -> Self {
        self.notes.push(note);
        self
    }

    /// The files that it changes, each once.
    pub fn files(&self) -> Vec<FileId> {
        let mut files: Vec<FileId> = self.edits.iter().map(|edit| edit.file).collect();
        files.sort();
        files.dedup();
        files
    }
}

/// Why a remedy cannot be applied: a sentence that names the symbol and the place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Blocked(pub String);

#[derive(Clone, Debug)]
pub struct Remedy {
    pub codemod: String,
    pub title: String,
    /// What choosing it costs, in a line.
    pub trade_off: Option<String>,
    pub safety: Safety,
    /// False if it must not be applied unseen, as by a commit hook.
    pub unattended: bool,
    /// False if its codemod does not run, so that only a person can choose it.
    pub enabled: bool,
    /// The user named its codemod or gave `--unsafe`.
    pub review_waived: bool,
    pub fix: Result<Fix, Blocked>,
}

impl Remedy {
    pub fn awaits_review(&self) -> bool {
        self.safety == Safety::Review && !self.review_waived
    }

    /// Whether a batch run takes it, unless it is blocked.
    pub fn is_automatic(&self) -> bool {
        self.enabled && !self.awaits_review()
    }

    /// The lowest is proposed first. `None` if it is blocked or its codemod does not run.
    pub fn rank(&self) -> Option<u8> {
        (self.enabled && self.fix.is_ok()).then_some(u8::from(self.awaits_review()))
    }
}

/// Tells a finding apart across rounds and runs: its problem, and its place in the text as it was first read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FindingId {
    pub file: FileId,
    pub offset: usize,
    pub problem: String,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub id: FindingId,
    pub codemod: String,
    pub file: FileId,
    pub span: Span,
    /// Further places in the same declaration that have the same remedies.
    pub also: Vec<Span>,
    pub message: String,
    /// Alternatives, the preferred one first.
    pub remedies: Vec<Remedy>,
}

impl Finding {
    /// The fixes on offer, in the order in which they are proposed: those that await review come last.
    pub fn offers(&self) -> Vec<(&Remedy, &Fix)> {
        let ranked = self.remedies.iter().filter(|remedy| remedy.rank().is_some());
        let mut offers: Vec<_> = ranked.filter_map(|remedy| Some((remedy, remedy.fix.as_ref().ok()?))).collect();
        offers.sort_by_key(|(remedy, _)| remedy.rank());
        offers
    }

    pub fn proposal(&self) -> Option<(&Remedy, &Fix)> {
        self.offers().first().copied()
    }

    /// The proposal, if a batch run takes it.
    pub fn automatic_remedy(&self) -> Option<&Remedy> {
        self.proposal().map(|(remedy, _)| remedy).filter(|remedy| remedy.is_automatic())
    }
}
