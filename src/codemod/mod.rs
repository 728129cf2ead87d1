//! Codemods as data: loading, validation, and the built-in ones.

pub mod catalogue;
mod compile;
mod load;
mod pattern;
mod template;

use std::path::Path;
use std::sync::OnceLock;

use include_dir::{Dir, include_dir};
pub use template::{Captures, Template};

use crate::change::Safety;
use crate::error::{Error, Result};
use crate::syntax::Query;
use crate::vocabulary::{Action, Predicate, Trigger};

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
    pub filter: Filter,
    pub fixes: Vec<Transform>,
    /// Absent if it was compiled at once.
    definition: Option<compile::Definition>,
    compiled: OnceLock<Result<CompiledQuery>>,
}

/// What a declaration must hold to be parsed at all.
pub enum Filter {
    Anything,
    Regex(regex::bytes::Regex),
    Named(&'static Trigger),
    Tokens(pattern::RequiredTokens),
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

pub struct CompiledQuery {
    pub query: Query,
    /// The semantic predicates of each pattern.
    pub requirements: Vec<Vec<Requirement>>,
}

pub struct Requirement {
    pub predicate: &'static Predicate,
    pub negated: bool,
    pub capture: String,
    pub arguments: Vec<String>,
}

impl Codemod {
    pub fn built_in() -> Result<Vec<Codemod>> {
        let load = |folder: &Dir| {
            let read = |name: &str| folder.get_file(folder.path().join(name)).map(|file| file.contents().to_vec());
            Codemod::load(&Path::new("codemods").join(folder.path()), &read, &[])
        };
        BUILT_IN.dirs().map(load).collect()
    }

    /// Compiled on first use, because that takes as long as scanning megabytes.
    pub fn query(&self) -> std::result::Result<&CompiledQuery, &Error> {
        let compile = || self.definition.as_ref().ok_or_else(|| Error::new("the codemod has no query"))?.compile();
        self.compiled.get_or_init(compile).as_ref()
    }

    /// The first paragraph of its manual.
    pub fn summary(&self) -> String {
        let lines = self.manual.lines().skip_while(|line| line.is_empty() || line.starts_with('#'));
        lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }
}
