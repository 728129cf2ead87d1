//! `compile_commands.json`: how each source is compiled. It sharpens the facts, and is never required.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::arguments::{self, Invocation};
use super::paths::{ForeignPath, PathIndex, Resolution};
use crate::error::{Error, Result};
use crate::project::{Hints, Language, Project, Role};
use crate::store::external;
use crate::text::count;

const FILE_NAME: &str = "compile_commands.json";

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    directory: String,
    file: String,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// Adds the named database to the project's hints, else the one at the root or in `build/`. Returns warnings.
pub fn read_compile_commands(project: &mut Project, root: &Path, named: Option<&Path>) -> Result<Vec<String>> {
    let path = match named {
        Some(folder) if external::is_folder(folder) => Some(folder.join(FILE_NAME)),
        Some(file) => Some(file.to_owned()),
        None => {
            [root.join(FILE_NAME), root.join("build").join(FILE_NAME)].into_iter().find(|path| external::is_file(path))
        }
    };
    let Some(path) = path else { return Ok(Vec::new()) };
    let entries = match external::open(&path) {
        Err(cause) if named.is_some() => return Err(Error::in_file(&path, cause)),
        Err(cause) => Err(cause.to_string()),
        Ok(file) => serde_json::from_reader::<_, Vec<Entry>>(file).map_err(|cause| cause.to_string()),
    };
    let faults = match entries {
        Ok(entries) => {
            let absolute = std::path::absolute(&path).map_err(|cause| Error::in_file(&path, cause))?;
            let (hints, faults) = gather(entries, project, root, absolute.parent().unwrap_or(root));
            project.set_hints(Hints { errors: project.hints.errors.clone(), ..hints });
            faults
        }
        Err(cause) => vec![format!("is ignored, because it cannot be read: {cause}")],
    };
    let shown = path.strip_prefix(root).unwrap_or(&path).display();
    Ok(faults.into_iter().map(|fault| format!("{shown} {fault}")).collect())
}

/// `home` holds the database. The faults are the ends of sentences about it.
fn gather(entries: Vec<Entry>, project: &Project, root: &Path, home: &Path) -> (Hints, Vec<String>) {
    let index = PathIndex::new(project, root);
    let (mut hints, mut known_folders) = (Hints::default(), FxHashSet::default());
    let (mut missing, mut unreadable) = (Vec::new(), Vec::new());
    let folder_of = |entry: &Entry| ForeignPath::local(home).join(&ForeignPath::new(&entry.directory));
    let exact = |entry: &Entry| {
        index.exact(&folder_of(entry).join(&ForeignPath::new(&entry.file))).or_else(|| {
            let real = external::real_path(&home.join(&entry.directory).join(&entry.file)).ok()?;
            index.exact(&ForeignPath::local(&real))
        })
    };
    // Otherwise the checkout has moved, or the build saw it under another path, as in a container.
    let was_made_here = entries.iter().any(|entry| exact(entry).is_some());
    for entry in entries {
        let (folder, local_folder) = (folder_of(&entry), home.join(&entry.directory));
        let path = folder.join(&ForeignPath::new(&entry.file));
        // A source in the build's own folder may be one that it has yet to generate.
        let is_generated = || {
            path.below(&folder).is_some() && index.root().below(&folder).is_none() && external::is_folder(&local_folder)
        };
        if !external::exists(&local_folder.join(&entry.file)) && index.exact(&path).is_none() && !is_generated() {
            missing.push(entry.file.clone());
        }
        let found = exact(&entry).or_else(|| match index.resolve(&path) {
            Resolution::File(file) if !was_made_here => Some(file),
            _ => None,
        });
        let Some(id) = found else { continue };
        let Some(words) = entry.arguments.or_else(|| arguments::split(&entry.command?, folder.windows)) else {
            unreadable.push(entry.file);
            continue;
        };
        let file = project.file(id);
        let language = if let Role::Source(language) = file.role { language } else { Language::Cxx };
        let invocation = Invocation::read(words, language, &local_folder, folder.windows);

        // The source's path tells where the root was for the build.
        let mut their_root = path.clone();
        their_root.parts.truncate(path.parts.len().saturating_sub(file.path.components().count()));
        for written in &invocation.include_folders {
            let included = folder.join(&ForeignPath::new(written));
            let inner = included.below(&their_root).map(PathBuf::from_iter);
            hints.include_folders.extend(inner.filter(|inner| known_folders.insert(inner.clone())));
        }
        let commands = hints.commands.entry(id).or_default();
        if !commands.contains(&invocation.command) {
            commands.push(invocation.command);
        }
    }
    let stale = missing.first().map(|example| {
        format!("is stale: it names {} that cannot be found, such as {example}", count(missing.len(), "file"))
    });
    let broken = unreadable
        .first()
        .map(|example| format!("has no readable command for {}, such as {example}", count(unreadable.len(), "file")));
    (hints, stale.into_iter().chain(broken).collect())
}
