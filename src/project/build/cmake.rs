//! Reads CMake's commands, with the conditions around them. It runs none.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;
use rustc_hash::FxHashMap;

use crate::project::file::{File, FileId, Role};
use crate::project::files::Project;
use crate::text::{self, Span};

/// Through how many variables a folder is followed.
const MAX_VARIABLE_DEPTH: usize = 8;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r##"(?s-u)#?\[=*\[.*?\]=*\]|#[^\n]*|"(?:\\.|[^"\\])*"|[()]|(?:\\.|[^\s()#"\\])+"##;
    Regex::new(pattern).expect("the regex is valid")
});

pub struct CMake {
    /// In the order of their files and places.
    pub commands: Vec<Command>,
    /// The positions of the commands that give each variable a value, or change it.
    setters: FxHashMap<String, Vec<usize>>,
}

pub struct Command {
    pub file: FileId,
    /// That of its file.
    pub folder: PathBuf,
    pub start: usize,
    /// In lower case.
    pub name: String,
    /// Each with its text, without quotes.
    pub arguments: Vec<(Span, String)>,
    /// The tests of the `if` arms around it, outermost first, and whether each holds there.
    pub conditions: Vec<(Vec<String>, bool)>,
    /// It stands in a `function` or a `macro`, which may never be called.
    pub is_in_function: bool,
}

impl Command {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().map(|(_, word)| word.as_str())
    }

    pub fn word(&self, index: usize) -> &str {
        self.words().nth(index).unwrap_or_default()
    }

    pub fn has(&self, word: &str) -> bool {
        self.words().any(|own| own == word)
    }

    /// The word after a keyword.
    pub fn value_of(&self, keyword: &str) -> Option<&str> {
        self.words().skip_while(|word| *word != keyword).nth(1)
    }

    /// Whether it gives sources to the target that it names first.
    pub fn is_target(&self) -> bool {
        let makes_target = ["add_library", "add_executable", "target_sources"].iter().any(|it| self.name.ends_with(it));
        makes_target && !self.has("INTERFACE") && !self.has("FILE_SET")
    }

    pub fn is_glob(&self) -> bool {
        self.name == "file" && self.word(0).starts_with("GLOB")
    }

    /// The variable that it puts values in.
    pub fn variable(&self) -> Option<&str> {
        match (self.name.as_str(), self.word(0)) {
            ("set", name) => Some(name),
            ("list", "APPEND" | "PREPEND" | "INSERT") => Some(self.word(1)),
            _ => self.is_glob().then(|| self.word(1)),
        }
    }
}

impl CMake {
    pub(in crate::project) fn read(project: &Project) -> Self {
        let scripts = project.files().filter(|(_, file)| file.role == Role::CMake);
        let commands: Vec<Command> = scripts.flat_map(|(id, file)| with_conditions(commands_of(id, file))).collect();
        let mut setters: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (index, command) in commands.iter().enumerate() {
            let changed = match command.name.as_str() {
                "list" => Some(command.word(1)),
                "foreach" | "get_target_property" | "option" => Some(command.word(0)),
                _ => command.variable(),
            };
            if let Some(name) = changed {
                setters.entry(name.to_owned()).or_default().push(index);
            }
        }
        Self { commands, setters }
    }

    /// The commands that may have given a variable its value for `user`: those of its file, else those above its folder.
    pub fn setters(&self, user: &Command, variable: &str) -> Vec<&Command> {
        let all = || self.setters.get(variable).into_iter().flatten().map(|&index| &self.commands[index]);
        let own: Vec<&Command> = all().filter(|setter| setter.file == user.file).collect();
        if own.is_empty() { all().filter(|setter| user.folder.starts_with(&setter.folder)).collect() } else { own }
    }

    /// The `project` commands in and above a folder, the outermost first.
    pub fn projects(&self, folder: &Path) -> Vec<&Command> {
        let mut found: Vec<_> =
            self.commands.iter().filter(|it| it.name == "project" && folder.starts_with(&it.folder)).collect();
        found.sort_by_key(|command| command.folder.components().count());
        found
    }

    /// The folder that a text with variables stands for.
    pub fn folder(&self, user: &Command, written: &str, depth: usize) -> Option<PathBuf> {
        let Some(rest) = written.strip_prefix("${") else {
            return (!written.contains('$')).then(|| user.folder.join(written));
        };
        let (name, rest) =
            rest.split_once('}').filter(|(_, rest)| !rest.contains('$') && depth < MAX_VARIABLE_DEPTH)?;
        let start = match name {
            "CMAKE_CURRENT_SOURCE_DIR" | "CMAKE_CURRENT_LIST_DIR" => user.folder.clone(),
            "CMAKE_SOURCE_DIR" => self.projects(&user.folder).first()?.folder.clone(),
            "PROJECT_SOURCE_DIR" => self.projects(&user.folder).last()?.folder.clone(),
            _ => {
                let mut sets = self.setters(user, name);
                sets.retain(|setter| setter.name == "set");
                let set = sets.iter().rfind(|set| set.file == user.file && set.start < user.start).or(sets.first())?;
                self.folder(set, set.word(1), depth + 1)?
            }
        };
        Some(start.join(rest.trim_start_matches('/')))
    }
}

fn commands_of(id: FileId, file: &File) -> Vec<Command> {
    let mut found: Vec<Command> = Vec::new();
    let (mut depth, mut name) = (0_usize, Span::default());
    for token in TOKEN.find_iter(&file.bytes) {
        let span = Span::new(token.start(), token.end());
        match (token.as_bytes(), depth) {
            ([b'#', ..], _) => {}
            (b"(", 0) => {
                found.push(Command {
                    file: id,
                    folder: file.path.parent().unwrap_or(Path::new("")).to_owned(),
                    start: name.start,
                    name: text::lossy(name.of(&file.bytes)).trim_start_matches('\u{feff}').to_ascii_lowercase(),
                    arguments: Vec::new(),
                    conditions: Vec::new(),
                    is_in_function: false,
                });
                depth = 1;
            }
            (b"(", _) => depth += 1,
            (b")", _) => depth = depth.saturating_sub(1),
            (_, 0) => name = span,
            (word, _) if let Some(command) = found.last_mut() => {
                command.arguments.push((span, unquoted(&text::lossy(word)).to_owned()))
            }
            _ => {}
        }
    }
    found
}

/// Without its quotes, or the brackets of `[=[text]=]`.
fn unquoted(word: &str) -> &str {
    let inner = word.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).map(|rest| rest.trim_matches('='));
    inner.and_then(|rest| rest.strip_prefix('[')?.strip_suffix(']')).unwrap_or(word.trim_matches('"'))
}

fn with_conditions(mut commands: Vec<Command>) -> Vec<Command> {
    // For each open `if`, the tests of its arms so far. The last one holds, and an `else` has an empty test.
    let mut groups: Vec<Vec<Vec<String>>> = Vec::new();
    let mut functions = 0_usize;
    for command in &mut commands {
        let test = || command.words().map(str::to_owned).collect();
        match command.name.as_str() {
            "if" => groups.push(vec![test()]),
            "elseif" if let Some(arms) = groups.last_mut() => arms.push(test()),
            "else" if let Some(arms) = groups.last_mut() => arms.push(Vec::new()),
            "endif" => drop(groups.pop()),
            "function" | "macro" => functions += 1,
            "endfunction" | "endmacro" => functions = functions.saturating_sub(1),
            _ => {}
        }
        let arms = groups
            .iter()
            .flat_map(|arms| arms.iter().enumerate().map(|(index, test)| (test.clone(), index + 1 == arms.len())));
        command.conditions = arms.filter(|(test, _)| !test.is_empty()).collect();
        command.is_in_function = functions > 0;
    }
    commands
}
