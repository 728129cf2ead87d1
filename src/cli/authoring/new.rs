//! `new`: a codemod to start from.

use std::path::{Path, PathBuf};

use crate::change::Finding;
use crate::codemod::{Codemod, OneOff, Origin, catalogue};
use crate::config::Config;
use crate::engine::{Engine, Plan, Selection};
use crate::error::{Error, Result};
use crate::families::VOCABULARY;
use crate::project::{Facts, Project};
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

pub fn create(tree: &WorkTree, name: &str, one_off: &[OneOff]) -> Result<()> {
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
    let (definition, input) = if one_off.is_empty() {
        let texts = [
            ("query.scm", QUERY.to_owned()),
            ("codemod.toml", MANIFEST.to_owned()),
            ("README.md", format!("# {name}\n\n{MANUAL}")),
        ];
        (Vec::from(texts), Memory([(PathBuf::from("example.cpp"), EXAMPLE.into())].into()))
    } else {
        saved(tree, &folder, one_off)?
    };
    let record = observe(&folder, &definition, &input)?;
    let mut changes: Vec<_> =
        definition.iter().map(|(file, text)| FileChange::of(folder.join(file), None, text.as_bytes())).collect();
    changes
        .extend(input.0.iter().map(|(path, text)| FileChange::of(case.join(snapshot::INPUT).join(path), None, text)));
    changes.extend(record.iter().map(|(file, text)| FileChange::of(case.join(file), None, text)));
    tree.write(&changes)?;
    let created = changes.iter().map(|change| format!("created {}\n", path_text(&change.after.path)));
    output::text(&created.collect::<String>())?;
    output::say(&if one_off.is_empty() {
        format!("Edit the query and the example, then run `cxxmend test {name}`.")
    } else if record.is_empty() {
        format!(
            "Nothing in the project matches. Put an example in {}, then run `cxxmend test {name} --update`.",
            path_text(&case.join(snapshot::INPUT))
        )
    } else {
        format!("`cxxmend fix --only {name}` applies it, and `cxxmend test {name}` runs its snapshot.")
    });
    Ok(())
}

/// The files of a codemod's folder.
type Definition = Vec<(&'static str, String)>;

fn observe(folder: &Path, definition: &Definition, input: &Memory) -> Result<snapshot::Record> {
    let read =
        |wanted: &str| definition.iter().find(|(file, _)| *file == wanted).map(|(_, text)| text.as_bytes().to_vec());
    let mut queries = Queries::new(VOCABULARY);
    let codemods = [Codemod::load(folder, Origin::Project, &read, &[], &mut queries)?];
    queries.compile()?;
    Ok(snapshot::observe(&codemods, &codemods[0], input)?.record)
}

/// A one-off as a codemod, with an input for its snapshot. It runs only once if running it again would change more.
fn saved(tree: &WorkTree, folder: &Path, one_off: &[OneOff]) -> Result<(Definition, Memory)> {
    let input = smallest_example(tree, one_off)?;
    let summary = |table: &OneOff| match (&table.pattern, &table.replacement) {
        (Some(pattern), Some(replacement)) => format!("Rewrites `{pattern}` to `{replacement}`."),
        (Some(pattern), None) => format!("Finds `{pattern}`."),
        (None, _) => format!("Renames `{}`.", table.rename.as_deref().unwrap_or_default().replacen('=', "` to `", 1)),
    };
    let manual = format!(
        "# {}\n\n{}\n",
        folder.file_name().unwrap_or_default().display(),
        Vec::from_iter(one_off.iter().map(summary)).join("\n")
    );
    let [repeated, once] = [false, true]
        .map(|is_once| vec![("codemod.toml", OneOff::manifest(one_off, is_once)), ("README.md", manual.clone())]);
    let settles = one_off.iter().all(|table| table.rename.is_none())
        && observe(folder, &repeated, &input).ok() == Some(observe(folder, &once, &input)?);
    Ok((if settles { repeated } else { once }, input))
}

/// The project's smallest file with a match, and what that includes. Without one, the pattern with names for its holes.
fn smallest_example(tree: &WorkTree, one_off: &[OneOff]) -> Result<Memory> {
    let (project, codemods) = (Project::load(tree)?, [OneOff::codemod(one_off)?]);
    let plan = Plan::new(&codemods, &Config::default(), &Selection::default())?;
    let findings = Engine::new(&plan).survey(&project)?.findings;
    let facts = Facts::new(&project, None);
    let size = |finding: &&Finding| {
        (
            finding.proposal().is_none(),
            facts.included(finding.file).iter().map(|file| project.file(file).bytes.len()).sum::<usize>(),
        )
    };
    let Some(smallest) = findings.iter().min_by_key(size) else {
        let patterns = one_off.iter().filter_map(|table| table.pattern.as_ref());
        let statements: String =
            patterns.map(|pattern| format!("  {};\n", pattern.replace('$', "").trim_end_matches(';'))).collect();
        return Ok(Memory(
            [(PathBuf::from("example.cpp"), format!("void example() {{\n{statements}}}\n").into())].into(),
        ));
    };
    let files = facts.included(smallest.file).iter().map(|id| project.file(id));
    Ok(Memory(files.map(|file| (file.path.clone(), file.bytes.to_vec())).collect()))
}
