//! `tree`.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::parse::MAX_FILE_BYTES;
use crate::project::{Facts, Project};
use crate::report::output;
use crate::rule::trees;
use crate::store::{Located, Memory, Store};
use crate::text::Span;

pub fn show(place: &Path) -> Result<()> {
    let (given, line) = split(place);
    let located = Located::find(std::slice::from_ref(&given))?;
    let path =
        located.paths.first().ok_or_else(|| Error::in_file(&given, "a link leads from it out of the project"))?;
    // The project's macros decide what is masked.
    let mut project = Project::load(&located.tree)?;
    let mut found = project.files().find(|(_, file)| file.path == *path && file.role.is_code()).map(|(id, _)| id);
    if found.is_none() {
        // Such as the input of a snapshot, which is no part of the project.
        let bytes = located.tree.read(path, MAX_FILE_BYTES).map_err(|cause| Error::in_file(&given, cause))?;
        project = Project::load(&Memory([(PathBuf::from("alone.cpp"), bytes)].into()))?;
        found = project.files().next().map(|(id, _)| id);
    }
    let id = found.ok_or_else(|| Error::in_file(&given, "it is no source file"))?;
    let file = project.file(id);
    let focus = match line {
        None => Span::new(0, file.bytes.len()),
        Some(line) => (file.lines().span(&file.bytes, line).filter(|span| !span.is_empty()))
            .ok_or_else(|| Error::in_file(&given, format!("it has no line {line}")))?,
    };
    let facts = Facts::new(&project, None);
    let trees = trees(&facts, id, focus);
    if let Some(refusal) = file.refusal() {
        return Err(Error::in_file(&given, refusal));
    }
    if trees.is_empty() {
        output::note("queries see nothing there: no declaration, #include or macro body");
    }
    output::text(&trees.join("\n"))
}

/// A file whose own name ends like a line number is that file. A column, as in a finding's place, is ignored.
fn split(place: &Path) -> (PathBuf, Option<usize>) {
    let (mut path, mut line) = (place.to_owned(), None);
    for _ in 0..2 {
        let parts = path.to_str().filter(|_| !path.exists()).and_then(|text| text.rsplit_once(':'));
        if let Some((file, Ok(number))) = parts.map(|(file, number)| (file.to_owned(), number.parse())) {
            (path, line) = (file.into(), Some(number));
        }
    }
    (path, line)
}
