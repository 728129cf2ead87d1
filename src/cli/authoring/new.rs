//! `new`: a codemod to start from.

use std::path::{Path, PathBuf};

use crate::codemod::{Codemod, catalogue};
use crate::error::{Error, Result};
use crate::families::VOCABULARY;
use crate::report::output;
use crate::rule::Queries;
use crate::snapshot;
use crate::store::FileChange;
use crate::store::{Memory, WorkTree, path_text};

const QUERY: &str = r#"; Where: a tree-sitter query. `cxxmend tree FILE:LINE` shows the nodes of any line.
; @match is the place of the finding.
((call_expression function: (identifier) @match)
  (#eq? @match "old_function"))
"#;

const MANIFEST: &str = r#"format = 1
message = "`${match}` is deprecated"

# How. Several [[fix]] tables are alternatives.
[[fix]]
title = "Call new_function"
# "review" waits for --unsafe, --only or `fix -i`.
safety = "safe"
steps = [
  { do = "replace", at = "@match", text = "new_function" },
]
"#;

const MANUAL: &str = "Calls `new_function` in place of `old_function`.

`cxxmend list` shows the paragraph above, and `cxxmend explain` this whole file.
";

const EXAMPLE: &str = "int old_function(int);
int new_function(int);

// old_function(0) in a comment stays.
int twice(int n) { return 2 * old_function(n); }
";

pub fn create(tree: &WorkTree, name: &str) -> Result<()> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if !name.starts_with(|first: char| first.is_ascii_alphanumeric()) || !name.chars().all(is_allowed) {
        return Err(Error::new(format!("`{name}` cannot name a codemod; use letters, digits and hyphens")));
    }
    let (folder, case) =
        (Path::new(catalogue::FOLDER).join(name), Path::new(snapshot::FOLDER).join(name).join("example"));
    if tree.root.join(&folder).symlink_metadata().is_ok() {
        return Err(Error::in_file(&folder, "it exists already"));
    }
    if Codemod::built_in()?.iter().any(|codemod| codemod.name == name) {
        return Err(Error::new(format!("`{name}` is a built-in codemod; choose another name")));
    }
    let manual = format!("# {name}\n\n{MANUAL}");
    let definition = [("query.scm", QUERY), ("codemod.toml", MANIFEST), ("README.md", &manual)];
    let read =
        |wanted: &str| definition.iter().find(|(file, _)| *file == wanted).map(|(_, text)| text.as_bytes().to_vec());
    let mut queries = Queries::new(VOCABULARY);
    let codemods = [Codemod::load(&folder, &read, &[], &mut queries)?];
    queries.compile()?;
    let input = Memory([(PathBuf::from("example.cpp"), EXAMPLE.into())].into());
    let record = snapshot::observe(&codemods, &codemods[0], &input)?.record;

    let mut changes: Vec<_> =
        definition.iter().map(|(file, text)| FileChange::of(folder.join(file), None, text.as_bytes())).collect();
    changes
        .extend(input.0.iter().map(|(path, text)| FileChange::of(case.join(snapshot::INPUT).join(path), None, text)));
    changes.extend(record.iter().map(|(file, text)| FileChange::of(case.join(file), None, text)));
    tree.write(&changes)?;
    let created = changes.iter().map(|change| format!("created {}\n", path_text(&change.after.path)));
    output::text(&created.collect::<String>())?;
    output::say(&format!("Edit the query and the example, then run `cxxmend test {name}`."));
    Ok(())
}
