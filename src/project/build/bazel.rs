//! Reads Bazel's rules.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::listing::{Glob, Listing, Purpose, glob_matcher};
use crate::project::file::{File, FileId, Role};
use crate::project::files::Project;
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

pub fn bazel_listings(project: &Project) -> Vec<Listing> {
    let files = project.files().filter(|(_, file)| file.role == Role::Bazel);
    files.flat_map(|(id, file)| entries_of(id, file)).collect()
}

fn entries_of(id: FileId, file: &File) -> Vec<Listing> {
    let bytes = &file.bytes[..];
    let tokens = TOKEN.find_iter(bytes).filter(|token| !token.as_bytes().starts_with(b"#"));
    let tokens: Vec<Span> = tokens.map(|token| Span::new(token.start(), token.end())).collect();
    let (mut entries, mut open): (Vec<Listing>, Vec<Group>) = (Vec::new(), Vec::new());
    for (index, &token) in tokens.iter().enumerate() {
        let previous = tokens[index.saturating_sub(1)];
        match token.of(bytes) {
            bracket @ (b"(" | b"[" | b"{") => {
                let (is_call, first_entry) = (bracket == b"(", entries.len());
                open.push(Group { callee: previous, keyword: None, is_call, sources: None, first_entry, name: b"" });
            }
            b")" | b"]" | b"}" => {
                let Some(group) = open.pop() else { continue };
                if group.callee.of(bytes) == b"glob" {
                    apply_exclusions(
                        &mut entries[group.first_entry..],
                        group.keyword.filter(|it| it.of(bytes) == b"exclude"),
                    );
                }
                if group.name.is_empty() {
                    continue;
                }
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

fn entry(id: FileId, file: &File, item: Span, label: &[u8], open: &[Group]) -> Option<Listing> {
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
    Some(Listing {
        file: id,
        list: open.first().map_or(item.start, |group| group.callee.start),
        item,
        tail: Span::new(item.end - 1 - name.len(), item.end - 1),
        path: text::lossy(name),
        glob: is_glob.then(|| Glob { matcher: glob_matcher(&base.join(&*name.to_str_lossy())), ..Glob::default() }),
        base: Some(base),
        takes_headers: is_in_list && keyword.is_none_or(|keyword| keyword.of(bytes) != b"exclude"),
        purpose,
        rule: String::new(),
    })
}

/// The listings of one `glob(...)` after the `exclude` keyword take files away from those before it.
fn apply_exclusions(listings: &mut [Listing], exclude: Option<Span>) {
    let Some(exclude) = exclude else { return };
    let (included, excluded) =
        listings.split_at_mut(listings.partition_point(|listing| listing.item.start < exclude.start));
    let matchers: Vec<_> =
        excluded.iter().filter_map(|listing| glob_matcher(&listing.base.as_ref()?.join(&listing.path))).collect();
    for glob in included.iter_mut().filter_map(|listing| listing.glob.as_mut()) {
        glob.excluded.extend(matchers.iter().cloned());
    }
}
