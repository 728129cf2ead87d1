//! Codemods as data: loading, validation, and the built-in ones.

pub mod catalogue;
mod load;
mod manifest;
mod one_off;
mod rows;
mod triggers;

use std::path::Path;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
pub use one_off::OneOff;

use crate::change::Safety;
use crate::config::FileFilter;
use crate::error::Result;
use crate::families::VOCABULARY;
use crate::rule::{Action, Clause, Queries, Template, Trigger};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/codemods");

/// The rows of a built-in pack are compiled only if it runs.
type Rows = LazyLock<Vec<Row>, Box<dyn FnOnce() -> Vec<Row> + Send>>;

pub struct Codemod {
    pub name: String,
    pub origin: Origin,
    /// Its README, which `explain` prints.
    pub manual: String,
    /// Findings of one problem at one place merge. It is the codemod's own name unless others share it.
    pub problem: String,
    /// Among the codemods of a problem, the lowest is tried first.
    pub order: i64,
    pub on_by_default: bool,
    /// Any of these turns it on.
    pub targets: Vec<String>,
    /// False if its fixes must not be applied unseen.
    pub unattended: bool,
    /// An error of a log points at a match only if it quotes it.
    pub named_in_errors: bool,
    /// With a log it keeps to the errors, and takes no part in turning on a whole pack.
    pub only_logged: bool,
    /// It runs only when named, and not on its own results.
    pub once: bool,
    pub files: FileFilter,
    pub trigger: Option<Trigger>,
    rows: Rows,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    BuiltIn,
    Project,
    /// It runs alone.
    CommandLine,
}

/// A query or a pattern, with what is said and done at its matches. At one place the first row counts.
pub struct Row {
    /// A match of any of them is a finding.
    pub clauses: Vec<Clause>,
    pub message: Template,
    /// What a report says once, however many matches there are.
    pub advice: Option<Template>,
    pub fixes: Vec<Transform>,
}

pub struct Transform {
    pub title: Template,
    pub trade_off: Option<String>,
    pub safety: Safety,
    /// Why it needs review.
    pub reason: Option<String>,
    pub steps: Vec<Step>,
}

pub struct Step {
    pub action: &'static Action,
    /// A capture's name.
    pub at: String,
    pub arguments: Vec<(&'static str, Template)>,
}

impl Codemod {
    pub fn built_in() -> Result<Vec<Codemod>> {
        let mut queries = Queries::new(VOCABULARY);
        let load = |folder: &Dir| {
            let read = |name: &str| folder.get_file(folder.path().join(name)).map(|file| file.contents().to_vec());
            Codemod::load(&Path::new("codemods").join(folder.path()), Origin::BuiltIn, &read, &[], &mut queries)
        };
        let all = BUILT_IN.dirs().map(load).collect::<Result<_>>()?;
        queries.compile()?;
        Ok(all)
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The first paragraph of its manual.
    pub fn summary(&self) -> String {
        let lines = self.manual.lines().skip_while(|line| line.is_empty() || line.starts_with('#'));
        lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }
}
