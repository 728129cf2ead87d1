//! The paths in CMake's commands.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::conventions::CONVENTIONS;
use super::entry::{Entry, Purpose};
use crate::project::{File, FileId, Project, Role, shown};
use crate::text::{self, Span};

const MAX_VARIABLE_DEPTH: usize = 8;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r##"(?s-u)#?\[=*\[.*?\]=*\]|#[^\n]*|"(?:\\.|[^"\\])*"|[()]|(?:\\.|[^\s()#"\\])+"##;
    Regex::new(pattern).expect("the regex is valid")
});

/// A path with a suffix. The first group is what leads up to the slash after its last variable.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?-u)(?:^|[";:,])([^";:,<>]*\}/)?([^";:,<>${}]*\.[\w+*]+)"#;
    Regex::new(pattern).expect("the regex is valid")
});

struct Command<'p> {
    id: FileId,
    file: &'p File,
    start: usize,
    name: String,
    arguments: Vec<Span>,
}

impl<'p> Command<'p> {
    fn words(&self) -> impl Iterator<Item = &'p [u8]> {
        self.arguments.iter().map(|span| span.of(&self.file.bytes).trim_with(|c| c == '"'))
    }

    fn word(&self, index: usize) -> &'p [u8] {
        self.words().nth(index).unwrap_or_default()
    }

    fn has(&self, word: &str) -> bool {
        self.words().any(|own| own == word.as_bytes())
    }

    fn folder(&self) -> &'p Path {
        self.file.path.parent().unwrap_or(Path::new(""))
    }

    fn is_target(&self) -> bool {
        let makes_target = ["add_library", "add_executable", "target_sources"].iter().any(|it| self.name.ends_with(it));
        makes_target && !self.has("INTERFACE") && !self.has("FILE_SET")
    }

    fn is_glob(&self) -> bool {
        self.name == "file" && self.word(0).starts_with(b"GLOB")
    }

    /// The variable that it puts paths in.
    fn variable(&self) -> Option<&'p [u8]> {
        match (self.name.as_str(), self.word(0)) {
            ("set", name) => Some(name),
            ("list", b"APPEND" | b"PREPEND" | b"INSERT") => Some(self.word(1)),
            _ => self.is_glob().then(|| self.word(1)),
        }
    }
}

fn commands(project: &Project) -> Vec<Command<'_>> {
    let mut found: Vec<Command> = Vec::new();
    for (id, file) in project.files().filter(|(_, file)| file.role == Role::CMake) {
        let (mut depth, mut name) = (0usize, Span::default());
        for token in TOKEN.find_iter(&file.bytes) {
            let span = Span::new(token.start(), token.end());
            match (token.as_bytes(), depth) {
                ([b'#', ..], _) => {}
                (b"(", 0) => {
                    let (start, name) = (name.start, text::lossy(name.of(&file.bytes)).to_ascii_lowercase());
                    let name = name.trim_start_matches('\u{feff}').to_owned();
                    found.push(Command { id, file, start, name, arguments: Vec::new() });
                    depth = 1;
                }
                (b"(", _) => depth += 1,
                (b")", _) => depth = depth.saturating_sub(1),
                (_, 0) => name = span,
                _ => found.last_mut().into_iter().for_each(|command| command.arguments.push(span)),
            }
        }
    }
    found
}

/// The `project` commands in and above a folder, the outermost first.
fn projects<'c, 'p>(all: &'c [Command<'p>], folder: &Path) -> Vec<&'c Command<'p>> {
    let mut found: Vec<_> = all.iter().filter(|it| it.name == "project" && folder.starts_with(it.folder())).collect();
    found.sort_by_key(|command| command.folder().components().count());
    found
}

/// The folder that a text with variables stands for.
fn folder(all: &[Command], user: &Command, written: &[u8], depth: usize) -> Option<PathBuf> {
    let Some(rest) = written.strip_prefix(b"${") else {
        return (!written.contains(&b'$')).then(|| user.folder().join(&*written.to_str_lossy()));
    };
    let (name, rest) = rest.split_once_str("}").filter(|(_, rest)| !rest.contains(&b'$'))?;
    let start = match name {
        b"CMAKE_CURRENT_SOURCE_DIR" | b"CMAKE_CURRENT_LIST_DIR" => user.folder().to_owned(),
        b"CMAKE_SOURCE_DIR" => projects(all, user.folder()).first()?.folder().to_owned(),
        b"PROJECT_SOURCE_DIR" => projects(all, user.folder()).last()?.folder().to_owned(),
        _ => {
            let sets = |it: &&Command| it.name == "set" && it.word(0) == name && user.folder().starts_with(it.folder());
            let own = all.iter().filter(sets).rfind(|it| it.id == user.id && it.start < user.start);
            let set = own.or_else(|| all.iter().find(sets)).filter(|_| depth < MAX_VARIABLE_DEPTH)?;
            folder(all, set, set.word(1), depth + 1)?
        }
    };
    Some(start.join(&*rest.trim_start_with(|c| c == '/').to_str_lossy()))
}

fn purpose(all: &[Command], command: &Command) -> Purpose {
    let has_source = || {
        let role = |word: &[u8]| Role::of(Path::new(&*word.to_str_lossy()));
        command.words().any(|word| matches!(role(word), Some(Role::Source(_))) || word.contains(&b';'))
    };
    let is_compiled = match command.variable() {
        _ if command.is_target() => true,
        Some(name) => {
            let used = [b"${", name, b"}"].concat();
            let users = || all.iter().filter(|user| user.words().any(|word| word == used));
            has_source() || users().any(Command::is_target) && users().all(|user| user.name != "install")
        }
        // The project's own function, or one of a package.
        None => {
            let is_builtin = command.name.starts_with("set_")
                || command.name.starts_with("add_custom")
                || ["install", "source_group"].contains(&command.name.as_str());
            command.name.contains('_') && !is_builtin && !command.name.ends_with("_file") && has_source()
        }
    };
    if is_compiled { Purpose::Sources } else { Purpose::Other }
}

pub fn entries(project: &Project) -> Vec<Entry> {
    let all = commands(project);
    let mut entries = Vec::new();
    for command in all.iter().filter(|command| command.name != "message") {
        let mut known = None;
        for &item in &command.arguments {
            let argument = item.of(&command.file.bytes);
            for found in PATH.captures_iter(argument) {
                let (Some(tail), lead) = (found.get(2), found.get(1).map_or(&b""[..], |it| it.as_bytes())) else {
                    continue;
                };
                let is_code = Role::of(Path::new(&*tail.as_bytes().to_str_lossy())).is_some_and(Role::is_code);
                let is_whole = argument.get(tail.end()).is_none_or(|next| b"\";>,".contains(next));
                if !(is_code || command.is_glob()) || !is_whole || lead.contains_str("BINARY_DIR") {
                    continue;
                }
                let purpose = known.get_or_insert_with(|| purpose(&all, command)).clone();
                entries.push(Entry {
                    file: command.id,
                    list: command.start,
                    item,
                    tail: Span::new(item.start + tail.start(), item.start + tail.end()),
                    base: folder(&all, command, lead, 0),
                    glob: command.is_glob().then(|| command.word(0) == b"GLOB_RECURSE"),
                    takes_headers: purpose == Purpose::Sources
                        || command.variable().is_some() && command.arguments.len() > 2
                        || ["install", "target_sources", "add_library"].contains(&command.name.as_str()),
                    purpose,
                    rule: String::new(),
                });
            }
        }
    }
    entries
}

/// What the user must add, if no command enables the device compiler.
pub fn language_note(project: &Project, source: &Path) -> Option<String> {
    let (all, language) = (commands(project), &CONVENTIONS.cmake_language);
    let enables = |command: &Command| {
        let skipped = match command.name.as_str() {
            "project" if source.starts_with(command.folder()) => 1,
            "enable_language" => 0,
            _ => return false,
        };
        command.words().skip(skipped).any(|word| word == language.as_bytes())
    };
    if all.iter().any(enables) {
        return None;
    }
    let place = projects(&all, source).last().map(|command| command.file.place(command.start));
    let place = place.map_or_else(String::new, |place| format!(" at {place}"));
    Some(format!(
        "CMake ignores {} until {language} is enabled; add `enable_language({language})` after `project()`{place}",
        shown(source)
    ))
}
