//! Runs the cases in `tests/cases`. CONTRIBUTING.md describes their format.
//!
//! A case gives two tests. `FILE::NAME` requires that cxxmend turns the tree before into the tree after, and
//! `FILE::NAME::builds` has compilers judge both trees.

#[path = "../support/mod.rs"]
mod support;

mod builds;
mod case;
mod file;
mod fixing;
mod rows;
mod section;
mod self_tests;
mod update;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::{Arguments, Trial};

use case::Case;

fn main() -> ExitCode {
    run().unwrap_or_else(|mistake| {
        eprintln!("error: {mistake}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode, String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let arguments = Arguments::from_iter(std::env::args().filter(|word| word != "--update"));
    if std::env::args().any(|word| word == "--update") {
        let mut chosen = case::load(&folder)?;
        chosen.retain(|case| !arguments.is_filtered_out(&Trial::test(&case.name, || Ok(()))));
        for name in update::rewrite(&chosen) {
            eprintln!("updated {name}");
        }
    }
    let mut trials = self_tests::trials();
    trials.extend(rows::trials(&folder));
    trials.extend(case::load(&folder)?.into_iter().flat_map(trials_of));
    Ok(libtest_mimic::run(&arguments, trials).exit_code())
}

fn trials_of(case: Case) -> Vec<Trial> {
    let case = Arc::new(case);
    let trial = |name: String, judge: fn(&Case) -> Result<(), String>| {
        let case = Arc::clone(&case);
        Trial::test(name, move || judge(&case).map_err(|why| format!("{}: {why}", case.place()).into()))
    };
    let mut trials = vec![trial(case.name.clone(), fixing::judge)];
    if case.commands().next().is_some() {
        let needs_more = !case.commands().all(builds::needs_only_the_system_compiler);
        trials.push(trial(format!("{}::builds", case.name), builds::judge).with_ignored_flag(needs_more));
    }
    trials
}
