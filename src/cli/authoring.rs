//! The commands and flags that are about codemods themselves.

mod manual;
mod new;
mod rewrite;
mod test;
mod tree;

use std::path::Path;

pub use rewrite::Rewrite;

use crate::error::Result;
use crate::store::WorkTree;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the codemods and the targets
    List,
    /// Say what a codemod does, and when its fix needs care
    Explain {
        /// The codemod, as `list` names it
        name: String,
    },
    /// Start a codemod of your own, or save a -p or --rename as one, with a snapshot that passes
    New {
        /// Lowercase words with hyphens, such as `no-thread-sync`
        name: String,
        #[command(flatten)]
        rewrite: Rewrite,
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
            Command::New { name, rewrite } => new::create(&here()?, name, &rewrite.0)?,
            Command::Test(test) => return test.run(&here()?),
            Command::Tree { place } => tree::show(place)?,
        }
        Ok(true)
    }
}
