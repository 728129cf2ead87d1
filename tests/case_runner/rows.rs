//! Requires that each row of a pack's tables matches in a case that an old and a new toolchain compile.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;
use toml::{Table, Value};

use crate::case;
use crate::support::Project;

/// The cases of a codemod are in this folder, in a file with its name.
const GROUP: &str = "toolchains";

pub fn trials(cases: &Path) -> Vec<Trial> {
    let codemods = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("codemods")).unwrap();
    let trial = |folder: fs::DirEntry| {
        let manifest: Table = fs::read_to_string(folder.path().join("codemod.toml")).ok()?.parse().unwrap();
        let (name, cases) = (folder.file_name().into_string().unwrap(), cases.to_owned());
        let has_table = manifest.contains_key("targets") && manifest.contains_key("rewrite");
        has_table
            .then(|| Trial::test(format!("{GROUP}/{name}::every-row"), move || Ok(judge(&name, manifest, &cases)?)))
    };
    codemods.flatten().filter_map(trial).collect()
}

/// Runs a copy of the codemod in which each row has its number for a message.
fn judge(name: &str, mut manifest: Table, cases: &Path) -> Result<(), String> {
    let mut unseen = Vec::new();
    for (number, row) in (1..).zip(manifest["rewrite"].as_array_mut().unwrap()) {
        unseen.extend(entries(row).iter().map(|entry| format!("row {number}: {entry}")));
        row.as_table_mut().unwrap().insert("message".to_owned(), format!("row {number}: ${{match}} ").into());
    }
    for case in case::load(cases)? {
        if case.name.starts_with(&format!("{GROUP}/{name}::")) && !case.broken.is_empty() && !case.working.is_empty() {
            let project = Project::of(&case.before);
            project.write(format!(".cxxmend/codemods/{name}/codemod.toml"), manifest.to_string());
            let report = project.run(&["check", "--only", name, "--format", "concise"]).exits(1).stdout;
            unseen.retain(|row| !report.contains(row));
        }
    }
    match unseen.is_empty() {
        true => Ok(()),
        false => Err(format!("no case with `broken` and `working` has these:\n{}", unseen.join("\n"))),
    }
}

/// The text that each entry of a row matches, with a space after it. It is empty where any text will do.
fn entries(row: &Value) -> Vec<String> {
    let listed: Vec<&str> = match row.get("names").or(row.get("pattern")) {
        Some(Value::Table(names)) => names.keys().map(String::as_str).collect(),
        Some(Value::Array(list)) => list.iter().filter_map(Value::as_str).collect(),
        _ => return vec![String::new()],
    };
    listed.iter().map(|entry| format!("{} ", entry.rsplit("::").next().unwrap())).collect()
}
