//! The command line.

mod authoring;
mod baseline;
mod branch;
mod check;
mod fix;
mod hook;
mod init;
mod interactive;
mod interrupt;
mod logged;
mod lsp;
mod manual;
mod progress;
mod reformat;
mod replay;
mod revise;
mod run;
mod silence;
mod staged;
mod undo;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::Result;
use crate::parallel;
use crate::report::output;

const EXIT_CODES: &str = "Exit codes: 0 if nothing is left to do, 1 if there are findings, 2 after an error.";

/// Repairs C++ and CUDA code that builds in one configuration and breaks in another
#[derive(Parser)]
#[command(name = "cxxmend", version, after_help = EXIT_CODES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show the findings, with the change proposed for each
    Check(check::Check),
    /// Print the fixes as a patch for `git apply` or `patch -p1`
    Diff(check::Diff),
    /// Apply the fixes, and say what changed and what remains
    Fix(fix::Fix),
    /// Take back the last fix
    Undo(undo::Undo),
    /// Record today's findings, so that later runs take only new ones
    Baseline(baseline::Baseline),
    /// Write a cxxmend.toml from what was inferred
    Init(init::Init),
    /// Install or remove the commit hook
    #[command(subcommand)]
    Hook(hook::Hook),
    /// Serve an editor over stdio, by the Language Server Protocol
    Lsp(lsp::Lsp),
    #[command(flatten)]
    Authoring(authoring::Command),
    /// Print a shell's completion script
    Completions {
        /// The shell that it is for
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
}

/// The command line, for the binary alone.
pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    rayon::broadcast(|_| parallel::widen_heap());
    match command.run() {
        Ok(clean) => ExitCode::from(u8::from(!clean)),
        Err(error) => {
            output::error(&error);
            ExitCode::from(2)
        }
    }
}

impl Command {
    /// False if the exit code is 1.
    fn run(&self) -> Result<bool> {
        match self {
            Command::Check(check) => check.run(),
            Command::Diff(diff) => diff.run(),
            Command::Fix(fix) => fix.run(),
            Command::Undo(undo) => undo.run(),
            Command::Baseline(baseline) => baseline.run(),
            Command::Init(init) => init.run(),
            Command::Hook(hook) => hook.run(),
            Command::Lsp(lsp) => lsp.run(),
            Command::Authoring(command) => command.run(),
            Command::Completions { shell } => manual::completions(Cli::command(), *shell),
            Command::Man => manual::man(Cli::command()),
        }
    }
}
