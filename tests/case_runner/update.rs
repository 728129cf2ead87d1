//! `--update`: writes what `fix` does now into the cases that expect something else.

use std::fs;
use std::path::PathBuf;

use rayon::prelude::*;

use crate::case::{Case, Outcome};
use crate::file::File;
use crate::fixing;
use crate::support::{Project, Tree};

/// Gives the names of the cases that it changed.
pub fn rewrite(cases: &[Case]) -> Vec<&str> {
    let mut updated = Vec::new();
    let results: Vec<Option<Tree>> = cases.par_iter().map(new_result).collect();
    for (case, result) in cases.iter().zip(results) {
        if let Some(after) = result {
            write(case, &after);
            updated.push(case.name.as_str());
        }
    }
    updated
}

/// A case that no longer has its outcome is left as it is, so that its test fails.
fn new_result(case: &Case) -> Option<Tree> {
    if case.outcome != Outcome::Fixed {
        return None;
    }
    let project = Project::of(&case.before).committed();
    fixing::fix(case, &project).ok()?;
    let after = project.contents();
    if after == case.after || after == case.before {
        return None;
    }
    Some(after)
}

/// Keeps the case's settings and the order of its files. A shared file that the fix changes becomes the case's own.
fn write(case: &Case, after: &Tree) {
    let mut paths: Vec<&PathBuf> = case.section.files.iter().map(|file| &file.path).collect();
    for path in case.before.keys().chain(after.keys()) {
        if case.before.get(path) != after.get(path) && !paths.contains(&path) {
            paths.push(path);
        }
    }
    let mut section = case.section.head.trim_end().to_owned() + "\n";
    for path in paths {
        let file = File { path: path.clone(), before: case.before.get(path).cloned(), after: after.get(path).cloned() };
        if file.before.is_some() || file.after.is_some() {
            section += &file.render();
        }
    }
    if case.section.text.ends_with("\n\n") {
        section.push('\n');
    }
    let text = fs::read_to_string(&case.path).unwrap();
    fs::write(&case.path, text.replacen(&case.section.text, &section, 1)).unwrap();
}
