//! `init`: writes down what was inferred, so that it no longer has to be.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::config::FILE_NAME;
use crate::error::{Error, Result};
use crate::families::{Features, Inference};
use crate::project::{Facts, File, Project};
use crate::report::output;
use crate::sema::Sema;
use crate::store::{FileChange, Version, WorkTree};
use crate::text::printable;

const OPTIONS: &str = r#"# exclude = ["generated/**"]      # read, but never reported or changed
# enable = ["missing-include"]    # codemods that are off by default
# skip = ["dependent-base"]
"#;

const NO_FEATURE: &str = r#"# An optional dependency, whose uses must be guarded:
# [[feature]]
# name = "zlib"
# condition = "defined(HAVE_ZLIB)"
# headers = ["zlib.h"]
# symbols = ["z_*", "deflate*", "inflate*"]
"#;

#[derive(clap::Args)]
pub struct Init {
    /// A folder of the project
    #[arg(default_value = ".")]
    folder: PathBuf,
}

impl Init {
    pub fn run(&self) -> Result<bool> {
        let tree = WorkTree::around(&self.folder)?;
        let path = tree.root.join(FILE_NAME);
        if path.symlink_metadata().is_ok() {
            return Err(Error::in_file(&path, "it exists already, and stays as it is"));
        }
        let project = Project::load(&tree)?;
        let facts = Facts::new(&project, None);
        let inferences = Features::of(&Sema::new(&facts)).inferences();
        let standard = match facts.standard() {
            Some(year) => {
                format!("{:34}# the oldest C++ that the build files name", format!("standard = {}", year % 100))
            }
            None => format!("{:34}# the oldest C++ that the project supports", "# standard = 17"),
        };
        let features: Vec<String> = inferences.iter().map(|inference| feature(&facts, inference)).collect();
        let features = if features.is_empty() { NO_FEATURE.to_owned() } else { features.join("\n") };
        let text = format!("# Settings for cxxmend. Every key is optional.\n\n{standard}\n{OPTIONS}\n{features}");
        let after = Version { path: Path::new(FILE_NAME).to_owned(), bytes: Arc::new(text.into_bytes()) };
        tree.write(&[FileChange { before: None, after }])?;
        output::say(&format!("Wrote {}.", path.display()));
        for Inference { feature, condition, origin, .. } in &inferences {
            output::say(&format!(
                "It has the feature {feature} under `{condition}`, from {}.",
                facts.describe(*origin)
            ));
        }
        output::say("Check it against your build, and then run `cxxmend check`.");
        Ok(true)
    }
}

fn feature(facts: &Facts, inference: &Inference) -> String {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let (name, condition) = (quoted(&inference.feature), quoted(&inference.condition));
    let origin = printable(&facts.describe(inference.origin));
    let mut table = format!("[[feature]]\nname = {name}\n# Inferred from {origin}.\ncondition = {condition}\n");
    if !inference.presumed.is_empty() {
        let mut namesakes: FxHashMap<_, usize> = FxHashMap::default();
        for part in facts.project.files().flat_map(|(_, file)| &file.path) {
            *namesakes.entry(part).or_default() += 1;
        }
        table += "# Presumed to be built only with the feature. Remove any that every build compiles.\nonly_with = [\n";
        for file in inference.presumed.iter().map(|file| facts.file(*file)) {
            // A pattern without a slash matches in every folder.
            let anchor = if namesakes.get(file.path.as_os_str()) > Some(&1) { "/" } else { "" };
            table += &format!("    {},\n", quoted(&format!("{anchor}{}", pattern(file))));
        }
        table += "]\n";
    }
    table
}

/// The file's path, with nothing in it that gitignore's syntax would read as more.
fn pattern(file: &File) -> String {
    let escaped = |c: char| match c {
        '\\' | '*' | '?' | '[' | ']' | '{' | '}' | '!' | '#' => format!("\\{c}"),
        char::REPLACEMENT_CHARACTER => "*".to_owned(),
        _ => c.to_string(),
    };
    file.name().chars().map(escaped).collect()
}
