//! The commands and flags that are about codemods themselves.

mod manual;
mod new;
mod test;
mod tree;

use std::path::Path;

use crate::codemod::{Codemod, catalogue};
use crate::error::Result;
use crate::store::WorkTree;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the codemods
    List,
    /// Say what a codemod does, and when its fix needs care
    Explain {
        /// The codemod, as `list` names it
        name: String,
    },
    /// Start a codemod of your own, with a snapshot that passes
    New {
        /// Lowercase words with hyphens, such as `no-thread-sync`
        name: String,
    },
    /// Run the snapshots of the project's codemods
    Test(test::Test),
    /// Show the syntax tree as queries see it
    Tree {
        /// A source file, and optionally the one line to show
        #[arg(value_name = "FILE[:LINE]")]
        place: std::path::PathBuf,
    },
}

impl Command {
    /// False if the exit code is 1.
    pub fn run(&self) -> Result<bool> {
        let here = || WorkTree::around(Path::new("."));
        match self {
            Command::List => manual::list(&here()?)?,
            Command::Explain { name } => manual::explain(&here()?, name)?,
            Command::New { name } => new::create(&here()?, name)?,
            Command::Test(test) => return test.run(&here()?),
            Command::Tree { place } => tree::show(place)?,
        }
        Ok(true)
    }
}

#[derive(Default, clap::Args)]
pub struct Rewrite {
    /// Run this pattern in place of the codemods, such as 'f($X, $$$REST)'
    #[arg(long, short, allow_hyphen_values = true)]
    pattern: Option<String>,
    /// What the pattern's matches become, such as 'g($$$REST, $X)'
    #[arg(long, short, requires = "pattern", allow_hyphen_values = true)]
    replacement: Option<String>,
}

impl Rewrite {
    /// The codemods that a run chooses from.
    pub fn codemods(&self, tree: &WorkTree) -> Result<Vec<Codemod>> {
        let Some(pattern) = &self.pattern else { return catalogue::all(tree) };
        // The others do not run, but the configuration may name them.
        let mut codemods = catalogue::all(tree)?;
        codemods.push(Codemod::of_pattern(pattern, self.replacement.as_deref())?);
        Ok(codemods)
    }
}
