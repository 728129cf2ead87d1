//! `lsp`: the engine as a language server, which gives diagnostics and code actions and nothing else.

mod actions;
mod client;
mod diagnostics;
mod document;
mod edits;
mod inbox;
mod positions;
mod protocol;
mod server;
mod uri;
mod workspace;

use std::path::PathBuf;

use inbox::Inbox;
use server::Server;

use super::run::Target;
use crate::error::Result;

#[derive(clap::Args)]
pub struct Lsp {
    /// Run only these codemods, even if they are off by default or need review
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave out these codemods
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    skip: Vec<String>,
    /// Turn on the codemods for a toolchain, beside those that cxxmend.toml names
    #[arg(long = "target", value_name = "NAME", value_delimiter = ',')]
    targets: Vec<String>,
    /// Make a dependency optional under a condition, as in mpi='defined(HAVE_MPI)'
    #[arg(long = "feature", value_name = "NAME=CONDITION")]
    features: Vec<String>,
    /// Also show the findings that .cxxmend/baseline records
    #[arg(long)]
    no_baseline: bool,
    /// How each source is compiled [default: compile_commands.json at the root or in build/]
    #[arg(long, value_name = "FILE")]
    compile_commands: Option<PathBuf>,
    /// Changes nothing; VS Code's client adds it
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    /// False if the editor went away without asking for a shutdown.
    pub fn run(&self) -> Result<bool> {
        let mut target = Target::default();
        (target.only, target.skip, target.targets) = (self.only.clone(), self.skip.clone(), self.targets.clone());
        (target.no_baseline, target.compile_commands) = (self.no_baseline, self.compile_commands.clone());
        target.features = self.features.clone();
        let inbox = Inbox::listening_to_stdin();
        let is_cancelled = inbox.has_edit_waiting();
        Ok(Server::new(&target, &inbox, &is_cancelled).serve())
    }
}
