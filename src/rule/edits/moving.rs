//! `move-file`: gives a file another path, in the includes and the build's lists too.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::source_lists::SourceLists;
use crate::change::{Blocked, Edit, EditKind, Fix};
use crate::parse::{Directive, DirectiveKind};
use crate::project::{Edge, Facts, FileId, normalized, relative, shown};
use crate::rule::vocabulary::Context;
use crate::text;

pub fn move_file(context: &Context, from: &str, to: &str) -> Result<Fix, Blocked> {
    let (facts, project) = (context.facts, context.facts.project);
    let inside =
        |path: &str| normalized(Path::new(path)).ok_or_else(|| Blocked(format!("{path} is outside the project")));
    let (from, to) = (inside(from)?, inside(to)?);
    let Some((id, _)) = project.files().find(|(_, file)| file.path == from && file.role.is_code()) else {
        return if project.has_path(&to) {
            Ok(Fix::default())
        } else {
            Err(Blocked(format!("there is no source {}", shown(&from))))
        };
    };
    if project.has_path(&to) {
        return Err(Blocked(format!("{} exists already", shown(&to))));
    }
    let mut obstacles = Vec::from_iter(context.sema.why_uses_are_unknown([id]));
    let mut edits = vec![Edit { file: id, kind: EditKind::Rename { to: to.clone() } }];
    let path_of = |file: FileId| if file == id { to.clone() } else { facts.file(file).path.clone() };
    for edge in facts.graph().to(id).iter().chain(facts.graph().from(id)) {
        if facts.graph().targets(edge.from, edge.directive).count() == 1 {
            edits.extend(respelled(facts, edge, &path_of(edge.from), &path_of(edge.to)));
        } else if edge.to == id {
            obstacles
                .push(format!("the include at {} may mean another file", facts.describe(facts.include_place(edge))));
        }
    }
    obstacles.extend(directives_naming(facts, &from).map(|place| format!("the directive at {place} may name it")));
    let mut lists = SourceLists::read(project);
    lists.move_file(&from, &to);
    super::renaming::despite(context, obstacles, lists.finish(edits))
}

/// The places where `__has_include` or a macro has the end of a path between quotes or angles.
fn directives_naming<'a>(facts: &'a Facts, path: &'a Path) -> impl Iterator<Item = String> + 'a {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    let files = facts.project.files().map(|(_, file)| file);
    files.filter(move |file| file.role.is_code() && file.bytes.contains_str(name)).flat_map(move |file| {
        let names_it = move |line: &&Directive| {
            let mut quoted = line.span.of(&file.bytes).split(|byte| b"\"<>".contains(byte)).skip(1);
            matches!(line.kind, DirectiveKind::If | DirectiveKind::Elif | DirectiveKind::Define)
                && quoted.any(|written| {
                    written.ends_with(name) && path.ends_with(text::lossy(written).trim_start_matches(['.', '/']))
                })
        };
        file.outline.live().map(|(_, line)| line).filter(names_it).map(|line| file.place(line.span.start))
    })
}

/// The edit after which an include in `includer` means `header`. It starts from the same folder as before if it can.
fn respelled(facts: &Facts, edge: &Edge, includer: &Path, header: &Path) -> Option<Edit> {
    let (file, old) = (facts.file(edge.from), &facts.file(edge.to).path);
    let include = file.outline.directives[edge.directive].include(&file.bytes)?;
    let written = PathBuf::from(text::lossy(file.spelling(include.header)));
    let is_beside = include.quoted && normalized(&file.path.parent()?.join(&written)).as_ref() == Some(old);
    let search_folder =
        old.ancestors().nth(written.components().count()).filter(|_| !is_beside && old.ends_with(&written));
    let from_search_folder = search_folder.and_then(|folder| header.strip_prefix(folder).ok());
    let new = from_search_folder.map_or(relative(includer.parent()?, header), Path::to_owned);
    match (include.quoted, from_search_folder) {
        _ if new == written => None,
        (false, None) => {
            let operand = text::Span::new(include.header.start - 1, include.header.end + 1);
            Some(Edit::replace(edge.from, operand, format!("\"{}\"", shown(&new))))
        }
        _ => Some(Edit::replace(edge.from, include.header, shown(&new))),
    }
}
