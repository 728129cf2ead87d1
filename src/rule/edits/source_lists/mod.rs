//! Keeps the source lists of CMake and Bazel right when a file is renamed or added, and says what else a build needs.

mod bazel;
mod cmake;
mod conventions;
mod entry;

use std::cmp::Reverse;
use std::path::Path;

use bstr::ByteSlice;
pub use conventions::CONVENTIONS;

use crate::change::{Edit, Fix};
use crate::project::{File, FileId, Listing, Project, Purpose, Role, relative, shown};
use crate::text::Span;

pub struct SourceLists<'p> {
    project: &'p Project,
    entries: Vec<Listing>,
    edits: Vec<Edit>,
    notes: Vec<String>,
}

impl<'p> SourceLists<'p> {
    pub fn read(project: &'p Project) -> Self {
        Self { project, entries: project.listings(), edits: Vec::new(), notes: Vec::new() }
    }

    fn naming(&self, path: &Path) -> Vec<Listing> {
        self.entries.iter().filter(|entry| entry.means(self.project, path)).cloned().collect()
    }

    /// A source gets the suffix of the device compiler.
    pub fn rename(&mut self, from: &Path, to: &Path) {
        let entries = self.relist(from, to);
        let is_in_script = self.note_scripts(from, &format!("compile {} as {}", shown(to), CONVENTIONS.cmake_language));
        if entries.is_empty() && !is_in_script {
            let (from, to) = (shown(from), shown(to));
            self.notes.push(format!("no CMake or Bazel source list names {from}; make the build compile {to} instead"));
        }
        entries
            .iter()
            .filter(|entry| entry.purpose == Purpose::Sources)
            .for_each(|entry| self.note_language(entry, to));
    }

    pub fn move_file(&mut self, from: &Path, to: &Path) {
        self.relist(from, to);
        if Role::of(from) == Some(Role::Header) {
            self.respell_in_scripts(from, to);
        }
        self.note_scripts(from, &format!("name {}", shown(to)));
    }

    /// A script derives no other name from that of a header, so a word that is its whole path can simply change.
    fn respell_in_scripts(&mut self, from: &Path, to: &Path) {
        let is_delimiter =
            |byte: Option<&u8>| byte.is_none_or(|byte| byte.is_ascii_whitespace() || b"\"'=:,\\".contains(byte));
        for (id, file) in self.project.files().filter(|(_, file)| file.role == Role::Script && !file.foreign) {
            let folder = file.path.parent().unwrap_or(Path::new(""));
            let [old, new] = [from, to].map(|path| shown(&relative(folder, path)));
            let spans = file.bytes.find_iter(&old).map(|start| Span::new(start, start + old.len()));
            let words = spans.filter(|it| {
                is_delimiter(file.bytes.get(it.start.wrapping_sub(1))) && is_delimiter(file.bytes.get(it.end))
            });
            self.edits.extend(words.map(|span| Edit::replace(id, span, new.clone())));
        }
    }

    /// Makes the lists that have one path have another, and gives their entries.
    fn relist(&mut self, from: &Path, to: &Path) -> Vec<Listing> {
        let entries = self.naming(from);
        for entry in &entries {
            let is_needed = |(_, other): (FileId, &File)| {
                other.path != from && entry.is_pattern() && entry.means(self.project, &other.path)
            };
            if entry.is_pattern() && (entry.purpose != Purpose::Sources || self.is_covered(entry, to)) {
                continue;
            }
            let edit = match self.project.files().any(is_needed) {
                true => entry.followed_by(self.project, to),
                false => entry.replaced_by(self.project, to).or_else(|| entry.moved(from, to)),
            };
            if edit.is_none() {
                let place = self.project.file(entry.file).place(entry.item.start);
                self.notes.push(format!("{place} lists {}; change it to {}", shown(from), shown(to)));
            }
            self.edits.extend(edit);
        }
        entries
    }

    /// Lists a new source for the device compiler wherever the first of its siblings that is listed at all is. If none
    /// is, it joins each list that has one of the sources that need it.
    pub fn add_source(&mut self, new: &Path, siblings: &[&Path], users: &[&Path]) {
        let lists = |path: &&Path| {
            let mut entries = self.naming(path);
            entries.retain(|entry| entry.purpose != Purpose::Other);
            entries
        };
        let mut of_users: Vec<Listing> = users.iter().flat_map(lists).collect();
        of_users.sort_by_key(|entry| (entry.file, entry.list, Reverse(entry.item.start)));
        of_users.dedup_by_key(|entry| (entry.file, entry.list));
        let mut served = Vec::new();
        for entries in std::iter::once(&new).chain(siblings).map(lists).chain([of_users]).collect::<Vec<_>>() {
            let earlier = served.clone();
            for entry in entries {
                // A project may have both builds.
                let role = self.project.file(entry.file).role;
                if earlier.contains(&role) {
                    continue;
                }
                let edit = match &entry.purpose {
                    _ if self.is_covered(&entry, new) => None,
                    Purpose::Headers(sources) => sources.add(self.project, entry.file, new),
                    _ => entry.followed_by(self.project, new),
                };
                if edit.is_some() || self.is_covered(&entry, new) {
                    self.edits.extend(edit);
                    self.note_language(&entry, new);
                    served.push(role);
                }
            }
        }
        if served.is_empty() {
            let names: Vec<String> = siblings.iter().map(|path| shown(path)).collect();
            self.notes.push(format!(
                "no CMake or Bazel source list names {}; add {} to the build, compile it as CUDA and link it",
                names.join(" or "),
                shown(new)
            ));
            let is_above = |role: Role| {
                let mut files = self.project.files().map(|(_, file)| file);
                files.any(|file| file.role == role && file.path.parent().is_some_and(|folder| new.starts_with(folder)))
            };
            if is_above(Role::CMake) {
                self.notes.extend(cmake::language_note(self.project, new));
            }
        }
    }

    /// Lists a new header wherever the one that it came from is.
    pub fn add_header(&mut self, new: &Path, sibling: &Path) {
        for entry in self.naming(sibling) {
            if entry.takes_headers && !self.is_covered(&entry, new) {
                self.edits.extend(entry.followed_by(self.project, new));
            }
        }
    }

    /// Whether the list that holds an entry has the path as it is.
    fn is_covered(&self, entry: &Listing, path: &Path) -> bool {
        let is_beside = |other: &&Listing| (other.file, other.list) == (entry.file, entry.list);
        self.entries.iter().filter(is_beside).any(|other| other.means(self.project, path))
    }

    fn note_language(&mut self, entry: &Listing, source: &Path) {
        let file = self.project.file(entry.file);
        let note = match (file.role, &entry.rule) {
            (Role::CMake, _) => cmake::language_note(self.project, source),
            (_, rule) => bazel::rule_note(&file.place(entry.list), rule, &shown(source)),
        };
        self.notes.extend(note.filter(|note| !self.notes.contains(note)));
    }

    /// Makefiles and the like are programs, which only their author can change.
    fn note_scripts(&mut self, from: &Path, change: &str) -> bool {
        let name = |path: &Path| path.file_name().unwrap_or_default().as_encoded_bytes().to_vec();
        let names = [name(from), name(&from.with_extension("o"))];
        let is_part =
            |byte: Option<&u8>| byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let before = self.notes.len();
        for (id, file) in self.project.files().filter(|(_, file)| file.role == Role::Script && !file.foreign) {
            let is_edited = |at: usize| {
                self.edits.iter().any(|edit| edit.file == id && edit.span().is_some_and(|span| span.contains(at)))
            };
            let found = names.iter().find_map(|name| {
                let is_whole = |&at: &usize| {
                    !is_part(file.bytes.get(at.wrapping_sub(1))) && !is_part(file.bytes.get(at + name.len()))
                };
                file.bytes.find_iter(name).filter(is_whole).find(|&at| !is_edited(at))
            });
            self.notes
                .extend(found.map(|at| format!("{} builds {}; change it to {change}", file.place(at), shown(from))));
        }
        self.notes.len() > before
    }

    /// The edits to the code, with those to the build.
    pub fn finish(mut self, mut edits: Vec<Edit>) -> Fix {
        for edit in std::mem::take(&mut self.edits) {
            let file = self.project.file(edit.file);
            let span = edit.span().unwrap_or_default();
            let is_same_place = |other: &&mut Edit| other.file == edit.file && other.span() == Some(span);
            if file.foreign {
                self.notes.push(format!("{} is excluded, so update its list by hand", file.place(span.start)));
            } else if let Some(earlier) = edits.iter_mut().find(is_same_place) {
                entry::join(earlier, edit, &mut self.notes, file);
            } else {
                edits.push(edit);
            }
        }
        self.notes.into_iter().fold(Fix::new(edits), Fix::with_note)
    }
}
