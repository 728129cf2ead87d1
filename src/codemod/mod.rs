//! Codemods as data: loading, validation, and the built-in ones.

pub mod catalogue;
mod load;
mod pattern;
mod triggers;

use std::path::Path;

use include_dir::{Dir, include_dir};

use crate::change::Safety;
use crate::error::Result;
use crate::families::VOCABULARY;
use crate::rule::{Action, Clause, Queries, Template, Trigger};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/codemods");

pub struct Codemod {
    pub name: String,
    /// Its README, which `explain` prints.
    pub manual: String,
    pub message: Template,
    /// Findings of one problem at one place merge. It is the codemod's own name unless others share it.
    pub problem: String,
    /// Among the codemods of a problem, the lowest is tried first.
    pub order: i64,
    pub on_by_default: bool,
    /// False if its fixes must not be applied unseen.
    pub unattended: bool,
    /// An error of a log points at a match only if it quotes it.
    pub named_in_errors: bool,
    /// It comes from the command line: it runs alone, and not on its own results.
    pub one_off: bool,
    /// A match of any of them is a finding.
    pub clauses: Vec<Clause>,
    pub trigger: Option<Trigger>,
    pub fixes: Vec<Transform>,
}

pub struct Transform {
    pub title: Template,
    pub trade_off: Option<String>,
    pub safety: Safety,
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
            Codemod::load(&Path::new("codemods").join(folder.path()), &read, &[], &mut queries)
        };
        let all = BUILT_IN.dirs().map(load).collect::<Result<_>>()?;
        queries.compile()?;
        Ok(all)
    }

    /// The first paragraph of its manual.
    pub fn summary(&self) -> String {
        let lines = self.manual.lines().skip_while(|line| line.is_empty() || line.starts_with('#'));
        lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }
}
