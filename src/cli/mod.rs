//! The command line.

mod authoring;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};

use crate::engine::{Batch, Engine, Plan, Selection, Survey};
use crate::error::Result;
use crate::facts::Project;
use crate::store::WorkTree;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(Target),
    Fix(Target),
    #[command(flatten)]
    Authoring(authoring::Command),
}

#[derive(Args)]
struct Target {
    paths: Vec<PathBuf>,
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    #[arg(long, value_delimiter = ',')]
    skip: Vec<String>,
    #[arg(long, short)]
    verbose: bool,
    #[arg(long, hide = true)]
    ignore_triggers: bool,
    #[command(flatten)]
    rewrite: authoring::Rewrite,
}

pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(clean) => ExitCode::from(u8::from(!clean)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn run(cli: Cli) -> Result<bool> {
    let target = match &cli.command {
        Command::Check(target) | Command::Fix(target) => target,
        Command::Authoring(command) => return command.run(),
    };
    let tree = WorkTree::around(target.paths.first().map_or(".".as_ref(), PathBuf::as_path))?;
    let project = Project::load(&tree)?;
    let codemods = target.rewrite.codemods(&tree)?;
    let selection =
        Selection { only: target.only.clone(), skip: target.skip.clone(), ignore_triggers: target.ignore_triggers };
    let plan = Plan::new(&codemods, &project.config, &selection)?;
    let engine = Engine { plan: &plan, scope: None, progress: &|_| {} };
    let print = |project: &Project, survey: &Survey| {
        for finding in &survey.findings {
            println!(
                "{}: {} [{}]",
                project.file(finding.file).place(finding.span.start),
                finding.message,
                finding.codemod
            );
            for remedy in &finding.remedies {
                if let Err(blocked) = &remedy.fix {
                    println!("    {}: {}", remedy.codemod, blocked.0);
                }
            }
        }
        for doubt in survey.doubts.iter().filter(|_| target.verbose) {
            eprintln!("{}: {} [{}]", project.file(doubt.file).place(doubt.span.start), doubt.cause, doubt.codemod);
        }
        survey.notes.iter().for_each(|note| eprintln!("note: {note}"));
        survey.findings.is_empty()
    };
    if let Command::Check(_) = cli.command {
        return Ok(print(&project, &engine.survey(&project)?));
    }
    let outcome = engine.run(&project, &mut Batch::all(false))?;
    tree.write(&outcome.project.changes_since(&project))?;
    Ok(print(&outcome.project, &outcome.remaining))
}
