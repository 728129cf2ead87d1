//! The commands and flags that are about codemods themselves.

mod folders;

use crate::codemod::Codemod;
use crate::error::Result;
use crate::store::WorkTree;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the codemods
    List,
}

impl Command {
    /// False if the exit code is 1.
    pub fn run(&self) -> Result<bool> {
        Codemod::built_in()?.iter().for_each(|codemod| println!("{}", codemod.name));
        Ok(true)
    }
}

#[derive(clap::Args)]
pub struct Rewrite {}

impl Rewrite {
    /// The codemods that a run chooses from.
    pub fn codemods(&self, tree: &WorkTree) -> Result<Vec<Codemod>> {
        folders::all_codemods(tree)
    }
}
