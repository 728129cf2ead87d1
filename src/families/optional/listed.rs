//! Which sources the build files list for every build, and which only with a feature.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::Features;
use super::naming::names_feature;
use crate::config::Feature;
use crate::project::{Command, File, FileId, FileSet, Role, build, normalized};

/// Folders may add each other in a circle.
const MAX_FOLDERS: usize = 32;

impl<'f> Features<'_, 'f> {
    /// The sources that CMake lists for a target outside of any `if`.
    pub(super) fn always_built(&self) -> &'f FileSet {
        self.lasting().always_built.get_or_init(|| self.read_always_built())
    }

    fn read_always_built(&self) -> FileSet {
        let (project, cmake) = (self.facts.project, self.facts.project.cmake());
        let is_plain = |command: &&Command| command.conditions.is_empty() && !command.is_in_function;
        let mut folders = vec![PathBuf::new()];
        let mut paths = FxHashSet::default();
        for next in 0..MAX_FOLDERS {
            let Some(list) = folders.get(next).map(|folder| folder.join("CMakeLists.txt")) else { break };
            let own = cmake.commands.iter().filter(|command| project.file(command.file).path == list);
            for command in own.take_while(|command| command.name != "return").filter(is_plain) {
                if command.name == "add_subdirectory" && !command.has("EXCLUDE_FROM_ALL") {
                    folders.extend(cmake.folder(command, command.word(0), 0).as_deref().and_then(normalized));
                } else if command.is_target() && !command.has("EXCLUDE_FROM_ALL") {
                    let variables = command.words().filter_map(|word| word.strip_prefix("${")?.strip_suffix('}'));
                    let setters = variables
                        .map(|name| cmake.setters(command, name))
                        .filter(|all| all.iter().all(|it| it.variable().is_some()));
                    let lists = setters
                        .flatten()
                        .filter(is_plain)
                        .filter(|setter| setter.name != "file" && setter.file == command.file)
                        .chain([command]);
                    let words = lists.flat_map(|list| list.words().filter_map(|word| cmake.folder(command, word, 0)));
                    paths.extend(words.filter_map(|path| normalized(&path)));
                }
            }
        }
        project.files().filter(|(_, file)| paths.contains(&file.path)).map(|(id, _)| id).collect()
    }

    /// The files that CMake names only under a test of an option for the feature, or in a folder that it adds only so.
    pub(super) fn listed_only_with(&self, feature: &Feature) -> FileSet {
        let (project, cmake) = (self.facts.project, self.facts.project.cmake());
        let asks_for_it = |(test, holds): &(Vec<String>, bool)| {
            *holds
                && !test.iter().any(|word| matches!(word.as_str(), "NOT" | "OR") || word.contains("EQUAL"))
                && test.iter().any(|word| names_feature(feature, word.as_bytes()) && !is_opt_out(word))
        };
        let is_guarded = |command: &Command| command.conditions.iter().any(asks_for_it);
        let path_of = |command: &Command, word: &str| cmake.folder(command, word, 0).as_deref().and_then(normalized);
        let added = cmake.commands.iter().filter(|it| it.name == "add_subdirectory" && is_guarded(it));
        let folders: Vec<PathBuf> = added.filter_map(|command| path_of(command, command.word(0))).collect();
        let (mut with, mut without) = (FxHashSet::default(), FxHashSet::default());
        for command in &cmake.commands {
            // A list of tests to skip says nothing of what is built.
            if command.variable().is_some_and(|name| name.contains("SKIP")) || command.word(1).contains("SKIP") {
                continue;
            }
            let adds = !command.name.contains("propert") && !command.word(0).starts_with("REMOVE");
            let is_for_it = || is_guarded(command) || folders.iter().any(|it| command.folder.starts_with(it));
            let sources = command.words().filter(|word| matches!(Role::of(Path::new(word)), Some(Role::Source(_))));
            for path in sources.filter_map(|word| path_of(command, word)) {
                if adds && is_for_it() {
                    with.insert(path)
                } else {
                    without.insert(path)
                };
            }
        }
        let is_only_with = |file: &File| with.contains(&file.path) && !without.contains(&file.path);
        project.files().filter(|(_, file)| !with.is_empty() && is_only_with(file)).map(|(id, _)| id).collect()
    }

    /// Whether the Makefile beside a source lists it, outside of any `if`, among sources of which most need no feature.
    pub(super) fn is_listed_by_make(
        &self,
        feature: &Feature,
        id: FileId,
        needs_feature: impl Fn(FileId) -> bool,
    ) -> bool {
        let (project, path) = (self.facts.project, &self.facts.file(id).path);
        let folder = path.parent().unwrap_or(path).as_os_str().as_encoded_bytes();
        let below = project.files().filter(|(_, file)| file.path.as_os_str().as_encoded_bytes().starts_with(folder));
        let siblings: Vec<(FileId, &File)> = below.filter(|(_, file)| file.path.parent() == path.parent()).collect();
        let beside = || siblings.iter().copied();
        let is_makefile = |file: &File| {
            file.path.file_stem().is_some_and(|stem| stem == "Makefile")
                && file.path.extension().is_none_or(|it| it == "in" || it == "am")
        };
        let source_named = |word: &[u8]| {
            let word = Path::new(str::from_utf8(word).ok()?);
            let is_it = |file: &File| {
                file.path.ends_with(word)
                    || word.extension().is_some_and(|it| it == "o") && file.path.file_stem() == word.file_stem()
            };
            beside().find(|(_, file)| matches!(file.role, Role::Source(_)) && is_it(file)).map(|(id, _)| id)
        };
        // The others are made from `Makefile.am`, without its `if`s.
        let makefile = beside()
            .map(|(_, file)| file)
            .filter(|file| is_makefile(file))
            .min_by_key(|file| file.path.extension().is_none_or(|it| it != "am"));
        let lists: Vec<(&[u8], bool, Vec<FileId>)> = makefile
            .into_iter()
            .flat_map(build::make_variables)
            .map(|variable| {
                (variable.name, variable.is_always, variable.value.fields().filter_map(source_named).collect())
            })
            .collect();
        lists.iter().any(|(name, is_always, sources)| {
            let is_variant = |other: &Vec<FileId>| {
                !other.contains(&id) && 2 * other.iter().filter(|it| sources.contains(it)).count() > sources.len()
            };
            *is_always
                && sources.contains(&id)
                && !names_feature(feature, name)
                && !name.starts_with(b"EXTRA")
                && 2 * sources.iter().filter(|&&other| needs_feature(other)).count() < sources.len()
                && !lists.iter().any(|(.., other)| is_variant(other))
                && ["OBJ", "SOURCES", "SRC", "CPP", "CXX", "FILES"].iter().any(|word| name.contains_str(word))
        })
    }
}

/// Whether an option's name says that it turns something off.
fn is_opt_out(option: &str) -> bool {
    option.split('_').any(|word| ["NO", "DISABLE", "WITHOUT"].iter().any(|it| word.eq_ignore_ascii_case(it)))
}
