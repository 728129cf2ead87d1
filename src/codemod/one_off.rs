//! `-p`, `-r`, `--where` and `--rename` as the text of a codemod.

use std::collections::BTreeMap;
use std::path::Path;

use super::load::MANIFEST;
use super::{Codemod, Origin};
use crate::error::{Error, Result};
use crate::families::VOCABULARY;
use crate::rule::Queries;

/// One `[[rewrite]]` table.
#[derive(Clone, Default)]
pub struct OneOff {
    pub pattern: Option<String>,
    pub tests: Vec<String>,
    pub replacement: Option<String>,
    pub rename: Option<String>,
}

impl OneOff {
    pub fn manifest(all: &[Self], is_once: bool) -> String {
        let mut text = format!(
            "format = 1\n{}",
            if is_once { "# It runs only with --only, and not on its own results.\nonce = true\n" } else { "" }
        );
        for table in all {
            text += "\n[[rewrite]]\n";
            let tests = (!table.tests.is_empty()).then(|| toml::Value::from(table.tests.clone()));
            let [pattern, replacement, rename] =
                [&table.pattern, &table.replacement, &table.rename].map(|it| it.clone().map(toml::Value::from));
            for (key, value) in
                [("pattern", pattern), ("where", tests), ("replacement", replacement), ("rename", rename)]
            {
                text.extend(value.map(|value| format!("{key} = {value}\n")));
            }
        }
        text
    }

    pub fn codemod(all: &[Self]) -> Result<Codemod> {
        let mut results = BTreeMap::new();
        for (old, new) in all.iter().filter_map(|table| table.rename.as_ref()?.split_once('=')) {
            let scope = old.trim_start_matches(':').rsplit_once("::").map_or("", |(scope, _)| scope);
            let result = (scope, new.rsplit("::").next().unwrap_or(new));
            if let Some(other) = results.insert(result, old).filter(|&other| other != old) {
                return Err(Error::new(format!("`{other}` and `{old}` cannot both become `{new}`")));
            }
        }
        let name = if all.iter().all(|table| table.rename.is_some()) { "rename" } else { "pattern" };
        let files =
            [(MANIFEST, Self::manifest(all, true)), ("README.md", "What the command line asks for.".to_owned())];
        let read =
            |wanted: &str| files.iter().find(|(file, _)| *file == wanted).map(|(_, text)| text.clone().into_bytes());
        let loaded = Codemod::load(Path::new(name), Origin::CommandLine, &read, &[], &mut Queries::new(VOCABULARY));
        // There is no such file, so its place says nothing.
        loaded.map_err(|error| Error::new(error.to_string().split_once(": ").map_or("", |(_, cause)| cause)))
    }
}
