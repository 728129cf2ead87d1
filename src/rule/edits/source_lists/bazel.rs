//! The paths in Bazel's rules.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::conventions::CONVENTIONS;
use super::entry::{Entry, Purpose};
use crate::change::Edit;
use crate::project::{File, FileId, Project, Role, shown};
use crate::text::{self, Span};

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?s-u)#[^\n]*|""".*?"""|'''.*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S"#;
    Regex::new(pattern).expect("the regex is valid")
});

/// Where a rule takes another source.
#[derive(Clone, Copy, PartialEq)]
pub enum SourcesAttribute {
    /// The first token of the value of `srcs`.
    Present(Span),
    /// The start of the attribute before which it belongs.
    Absent(usize),
}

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

/// An open bracket.
struct Group<'p> {
    /// The token before it.
    callee: Span,
    /// The keyword argument that is being read in it.
    keyword: Option<Span>,
    is_call: bool,
    sources: Option<Span>,
    first_entry: usize,
    name: &'p [u8],
}

pub fn entries(project: &Project) -> Vec<Entry> {
    let files = project.files().filter(|(_, file)| file.role == Role::Bazel);
    files.flat_map(|(id, file)| entries_of(id, file)).collect()
}

fn entries_of(id: FileId, file: &File) -> Vec<Entry> {
    let bytes = &file.bytes[..];
    let tokens = TOKEN.find_iter(bytes).filter(|token| !token.as_bytes().starts_with(b"#"));
    let tokens: Vec<Span> = tokens.map(|token| Span::new(token.start(), token.end())).collect();
    let (mut entries, mut open): (Vec<Entry>, Vec<Group>) = (Vec::new(), Vec::new());
    for (index, &token) in tokens.iter().enumerate() {
        let previous = tokens[index.saturating_sub(1)];
        match token.of(bytes) {
            bracket @ (b"(" | b"[" | b"{") => {
                let (is_call, first_entry) = (bracket == b"(", entries.len());
                open.push(Group { callee: previous, keyword: None, is_call, sources: None, first_entry, name: b"" });
            }
            b")" | b"]" | b"}" => {
                let Some(group) = open.pop().filter(|group| !group.name.is_empty()) else { continue };
                for entry in &mut entries[group.first_entry..] {
                    entry.rule = text::lossy(group.callee.of(bytes));
                    if let (Purpose::Headers(attribute), Some(value)) = (&mut entry.purpose, group.sources) {
                        *attribute = SourcesAttribute::Present(value);
                    }
                }
            }
            b"=" => {
                let (Some(group), Some(&value)) = (open.last_mut(), tokens.get(index + 1)) else { continue };
                group.keyword = Some(previous);
                match previous.of(bytes) {
                    b"srcs" => group.sources = Some(value),
                    b"name" => group.name = value.of(bytes),
                    _ => {}
                }
            }
            [b'"' | b'\'', label @ .., _] => entries.extend(entry(id, file, token, label, &open)),
            _ => {}
        }
    }
    entries
}

fn entry(id: FileId, file: &File, item: Span, label: &[u8], open: &[Group]) -> Option<Entry> {
    let bytes = &file.bytes[..];
    let (package, name) = label.rsplit_once_str(":").unwrap_or((b"", label));
    let base = match package {
        b"" => file.path.parent()?.to_owned(),
        _ => PathBuf::from(&*package.strip_prefix(b"//")?.to_str_lossy()),
    };
    let is_glob = open.iter().any(|group| group.callee.of(bytes) == b"glob") && name.contains(&b'*');
    if !is_glob && !Role::of(Path::new(&*name.to_str_lossy()))?.is_code() {
        return None;
    }
    let keyword = open.iter().rev().filter_map(|group| group.keyword).find(|it| it.of(bytes) != b"include");
    let is_in_list = open.last().is_some_and(|group| !group.is_call);
    let purpose = match keyword.map(|keyword| (keyword.start, keyword.of(bytes))) {
        Some((start, b"hdrs")) => Purpose::Headers(SourcesAttribute::Absent(start)),
        Some((_, b"srcs")) => Purpose::Sources,
        None if is_in_list && matches!(Role::of(Path::new(&*name.to_str_lossy())), Some(Role::Source(_))) => {
            Purpose::Sources
        }
        _ => Purpose::Other,
    };
    Some(Entry {
        file: id,
        list: open.first().map_or(item.start, |group| group.callee.start),
        item,
        tail: Span::new(item.end - 1 - name.len(), item.end - 1),
        base: Some(base),
        glob: is_glob.then_some(false),
        takes_headers: is_in_list && keyword.is_none_or(|keyword| keyword.of(bytes) != b"exclude"),
        purpose,
        rule: String::new(),
    })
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
