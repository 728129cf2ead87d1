//! What a Bazel rule needs for a new source.

use std::path::Path;

use super::conventions::CONVENTIONS;
use crate::change::Edit;
use crate::project::{FileId, Project, SourcesAttribute, shown};
use crate::text;

impl SourcesAttribute {
    pub fn add(&self, project: &Project, id: FileId, path: &Path) -> Option<Edit> {
        let file = project.file(id);
        let bytes = &file.bytes[..];
        let item = format!("\"{}\"", shown(path.strip_prefix(file.path.parent()?).ok()?));
        let gap = |at: usize| match text::starts_line(bytes, at) {
            true => text::lossy(&[text::line_break_near(bytes, at), text::indentation(bytes, at)].concat()),
            false => " ".to_owned(),
        };
        Some(match *self {
            Self::Absent(at) => Edit::insert(id, at, format!("srcs = [{item}],{}", gap(at))),
            Self::Present(value) if value.of(bytes) == b"[" => {
                let next = bytes.len() - bytes[value.end..].trim_ascii_start().len();
                let is_empty = bytes.get(next) == Some(&b']');
                Edit::insert(id, next, if is_empty { item } else { format!("{item},{}", gap(next)) })
            }
            Self::Present(value) => Edit::insert(id, value.start, format!("[{item}] + ")),
        })
    }
}

/// What the user must change, unless the rule compiles device code.
pub fn rule_note(place: &str, rule: &str, source: &str) -> Option<String> {
    let wanted = &CONVENTIONS.bazel_rule;
    let load = format!("load(\"{}\", \"{wanted}\")", CONVENTIONS.bazel_load);
    Some(match rule {
        _ if rule.contains(&CONVENTIONS.cmake_language.to_ascii_lowercase()) => return None,
        "cc_library" => format!("`{rule}` at {place} cannot compile {source}; make it a `{wanted}`, after `{load}`"),
        "cc_binary" | "cc_test" => format!(
            "`{rule}` at {place} cannot compile {source}; move that file to a `{wanted}` in its `deps`, after `{load}`"
        ),
        _ => format!("the list at {place} has {source}, which needs a `{wanted}` in place of a `cc_library`"),
    })
}
