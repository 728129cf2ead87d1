//! `test`.

use std::path::{Path, PathBuf};

use crate::codemod::{Codemod, Origin, catalogue};
use crate::error::{Error, Result};
use crate::parse::MAX_FILE_BYTES;
use crate::report::output;
use crate::report::style::{self, paint};
use crate::snapshot::{self, Failure, Record, Wording};
use crate::store::{FileChange, Store, WorkTree, path_text};
use crate::text::{count, printable};

/// Only in cxxmend's own repository.
const BUILT_IN_SNAPSHOTS: &str = "snapshots";

#[derive(clap::Args)]
pub struct Test {
    /// Only the snapshots of these codemods, or single cases as NAME/CASE [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Accept what the codemods do now as what is expected
    #[arg(long)]
    update: bool,
}

#[derive(PartialEq)]
enum Verdict {
    Passed,
    Updated,
    Failed,
}

struct Case<'c> {
    codemod: &'c Codemod,
    folder: PathBuf,
    /// `NAME/CASE`
    label: String,
    wording: Wording,
}

impl Test {
    pub fn run(&self, tree: &WorkTree) -> Result<bool> {
        let codemods = catalogue::all(tree)?;
        let mut cases = cases(tree, &codemods)?;
        let is_named = |case: &Case, name: &String| [&case.label, &case.codemod.name].contains(&name);
        if let Some(name) = self.names.iter().find(|name| !cases.iter().any(|case| is_named(case, name))) {
            catalogue::find(&codemods, name.split('/').next().unwrap_or(name))?;
            return Err(Error::new(format!(
                "{0}/{name} has no snapshot; put some code in {0}/{name}/CASE/before/",
                snapshot::FOLDER
            )));
        }
        for codemod in codemods.iter().filter(|codemod| self.names.is_empty() && codemod.origin == Origin::Project) {
            if !cases.iter().any(|case| case.codemod.name == codemod.name) {
                output::note(&format!("{0} has no snapshot in {1}/{0}", codemod.name, snapshot::FOLDER));
            }
        }
        cases.retain(|case| self.names.is_empty() || self.names.iter().any(|name| is_named(case, name)));
        let verdicts = cases.iter().map(|case| self.run_case(tree, &codemods, case)).collect::<Result<Vec<_>>>()?;
        let [passed, updated, failed] = [Verdict::Passed, Verdict::Updated, Verdict::Failed]
            .map(|wanted| verdicts.iter().filter(|verdict| **verdict == wanted).count());
        let updated = if self.update { format!(", {updated} updated") } else { String::new() };
        output::say(&format!("{}: {passed} passed{updated}, {failed} failed.", count(cases.len(), "snapshot")));
        if cases.is_empty() {
            output::say("`cxxmend new NAME` starts a codemod with one.");
        } else if failed > 0 && !self.update {
            output::say("If the new behaviour is right, `cxxmend test --update` accepts it.");
        }
        Ok(failed == 0)
    }

    fn run_case(&self, tree: &WorkTree, codemods: &[Codemod], case: &Case) -> Result<Verdict> {
        let input = tree.read_all(&case.folder.join(snapshot::INPUT), MAX_FILE_BYTES)?;
        let beside = tree.read_all(&case.folder, MAX_FILE_BYTES)?.0.into_iter();
        let expected: Record = beside
            .filter_map(|(path, bytes)| Some((path.to_str().filter(|it| snapshot::is_recorded(it))?.to_owned(), bytes)))
            .collect();
        let mut details = Vec::new();
        let mut verdict = Verdict::Passed;
        match snapshot::observe(codemods, case.codemod, &input) {
            Err(cause) => details.push(format!("error: {cause}")),
            Ok(observed) => {
                let wording = if self.update { Wording::All } else { case.wording };
                let failures = snapshot::compare(&expected, &observed.record, wording);
                if self.update && !failures.is_empty() {
                    update(tree, &case.folder, &expected, &observed.record)?;
                    verdict = Verdict::Updated;
                } else {
                    details.extend(failures.iter().map(describe));
                }
                if failures.iter().any(|failure| matches!(failure, Failure::MissedMatch(_))) && !self.update {
                    details.extend(observed.doubts.iter().map(|doubt| format!("not judged: {doubt}")));
                }
                let faults = observed.trigger_faults.iter();
                details.extend(faults.map(|line| format!("missed match, which the trigger hides: {line}")));
            }
        }
        let verdict = if details.is_empty() { verdict } else { Verdict::Failed };
        let word = match verdict {
            Verdict::Passed => paint(style::NOTE, "ok"),
            Verdict::Updated => paint(style::WARNING, "updated"),
            Verdict::Failed => paint(style::ERROR, "FAILED"),
        };
        let lines = details.iter().flat_map(|detail| detail.lines()).map(|line| format!("  {}\n", printable(line)));
        output::text(&format!("{word} {}\n{}", printable(&case.label), lines.collect::<String>()))?;
        Ok(verdict)
    }
}

fn cases<'c>(tree: &WorkTree, codemods: &'c [Codemod]) -> Result<Vec<Case<'c>>> {
    let mut groups = tree.subfolders(Path::new(snapshot::FOLDER))?;
    if is_cxxmends_repository(tree) {
        groups.extend(tree.subfolders(Path::new(BUILT_IN_SNAPSHOTS))?);
    }
    let mut cases = Vec::new();
    for group in groups {
        let last_part = |path: &Path| path_text(path.file_name().unwrap_or_default().as_ref());
        let codemod = catalogue::find(codemods, &last_part(&group)).map_err(|cause| Error::in_file(&group, cause))?;
        let wording = if group.starts_with(BUILT_IN_SNAPSHOTS) {
            Wording::All
        } else if codemod.origin == Origin::Project {
            Wording::Messages
        } else {
            Wording::None
        };
        for folder in tree.subfolders(&group)? {
            if !tree.root.join(&folder).join(snapshot::INPUT).is_dir() {
                return Err(Error::in_file(&folder, format!("a case needs its input in `{}/`", snapshot::INPUT)));
            }
            cases.push(Case { codemod, label: format!("{}/{}", codemod.name, last_part(&folder)), folder, wording });
        }
    }
    Ok(cases)
}

fn is_cxxmends_repository(tree: &WorkTree) -> bool {
    let package = || {
        let manifest: toml::Table = toml::from_slice(&tree.read(Path::new("Cargo.toml"), MAX_FILE_BYTES).ok()?).ok()?;
        Some(manifest.get("package")?.get("name")?.as_str()?.to_owned())
    };
    package().is_some_and(|name| name == env!("CARGO_PKG_NAME"))
}

fn describe(failure: &Failure) -> String {
    match failure {
        Failure::MissedMatch(line) => format!("missed match: {line}"),
        Failure::FalseAlarm(line) => format!("false alarm: {line}"),
        Failure::WrongResult { file, difference } => {
            format!(
                "wrong result in {file}:\n{}",
                difference.lines().map(|line| format!("  {line}\n")).collect::<String>()
            )
        }
    }
}

fn update(tree: &WorkTree, folder: &Path, old: &Record, new: &Record) -> Result<()> {
    let changed = new.iter().filter(|(name, bytes)| old.get(*name) != Some(bytes));
    tree.write(
        &changed.map(|(name, bytes)| FileChange::of(folder.join(name), old.get(name), bytes)).collect::<Vec<_>>(),
    )?;
    old.keys().filter(|name| !new.contains_key(*name)).try_for_each(|name| tree.remove_file(&folder.join(name)))
}
