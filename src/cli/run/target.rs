//! The arguments that `check`, `diff` and `fix` share.

use std::path::PathBuf;

use crate::cli::authoring;

#[derive(Default, clap::Args)]
pub struct Target {
    /// Where to report findings [default: the whole project]
    pub paths: Vec<PathBuf>,
    /// Run only these codemods, even if they are off by default or need review
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Leave out these codemods
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub skip: Vec<String>,
    /// Turn on the codemods for a toolchain, such as cuda-13, c++20 or nccl-2.21; `cxxmend list` shows them
    #[arg(long = "target", value_name = "NAME", value_delimiter = ',')]
    pub targets: Vec<String>,
    /// Make a dependency optional under a condition for this run, as in mpi='defined(HAVE_MPI)'
    #[arg(long = "feature", value_name = "NAME=CONDITION")]
    pub features: Vec<String>,
    /// Also apply fixes that are marked for review
    #[arg(long = "unsafe")]
    pub(super) take_review: bool,
    /// Work on the staged content of the staged files
    #[arg(long, group = "changes")]
    pub(super) staged: bool,
    /// Report only in the files changed since this revision
    #[arg(long, value_name = "REV", group = "changes")]
    pub(super) since: Option<String>,
    /// With --staged or --since, keep only the findings on changed lines
    #[arg(long, requires = "changes")]
    pub(super) changed_lines: bool,
    /// Also take the findings that .cxxmend/baseline records
    #[arg(long)]
    pub no_baseline: bool,
    /// Take only the findings that the errors in a compiler's log point at; - is stdin
    #[arg(long, value_name = "FILE")]
    pub(super) from_log: Option<PathBuf>,
    /// How each source is compiled [default: compile_commands.json at the root or in build/]
    #[arg(long, value_name = "FILE")]
    pub compile_commands: Option<PathBuf>,
    /// List the files and sites that could not be judged
    #[arg(long, short)]
    pub(super) verbose: bool,
    /// Parse every declaration, to show that no trigger hides a finding
    #[arg(long, hide = true)]
    pub(super) ignore_triggers: bool,
    #[command(flatten)]
    pub(super) rewrite: authoring::Rewrite,
}
