//! What the build files say about a feature: its switch, the sources of every build, and the lines that link it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;
use rustc_hash::FxHashSet;

use super::Features;
use super::naming::names_feature;
use super::optionals::OptionalFeature;
use crate::config::Feature;
use crate::parse::is_macro_case;
use crate::project::{Command, File, FileId, FileSet, Place, Role, build, macros_in, normalized, spelled};
use crate::text;

/// How many lines of build files a note names.
const MAX_LINES: usize = 6;
/// Folders may add each other in a circle.
const MAX_FOLDERS: usize = 32;

static AC_DEFINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)AC_DEFINE\(\[?(\w+)").expect("the regex is valid"));

impl<'f> Features<'_, 'f> {
    /// The macro that a build gives only together with the library, as a condition.
    pub(super) fn switch_of_build(&self, feature: &Feature) -> Option<(String, Place)> {
        let project = self.facts.project;
        let commands = &project.cmake().commands;
        let finds_it = |it: &&Command| {
            it.name == "find_package"
                && it.word(0).eq_ignore_ascii_case(&feature.name)
                && !project.file(it.file).foreign
        };
        let given = build::given_macros(project);
        let (name, origin) = if commands.iter().any(|it| finds_it(&it)) {
            let is_demanded = |find: &Command| {
                find.conditions.is_empty() && find.has("REQUIRED") && find.folder.as_os_str().is_empty()
            };
            let find = commands.iter().filter(finds_it).find(|it| !it.conditions.is_empty());
            let find = find.filter(|_| !commands.iter().filter(finds_it).any(is_demanded))?;
            let options = find
                .conditions
                .iter()
                .filter(|(_, holds)| *holds)
                .filter_map(|(test, _)| <&[_; 1]>::try_from(&test[..]).ok());
            let option =
                options.map(|[option]| option.as_bytes()).find(|option| given.iter().any(|it| it.name == *option));
            let beside = commands.iter().filter(|it| {
                it.file == find.file && it.conditions == find.conditions && it.name.ends_with("definitions")
            });
            let mut names = beside
                .flat_map(Command::words)
                .map(|word| word.trim_start_matches("-D").split('=').next().unwrap_or(word).as_bytes());
            (
                option.or_else(|| names.find(|name| is_macro_case(name) && names_feature(feature, name)))?,
                Place { file: find.file, offset: find.start },
            )
        } else {
            let scripts = || project.files().filter(|(_, file)| file.role == Role::Script && !file.foreign);
            let probed =
                scripts().flat_map(|(_, file)| AC_DEFINE.captures_iter(&file.bytes)).filter_map(|found| found.get(1));
            let optional = given.iter().filter(|it| !it.is_always).map(|it| it.name);
            let mut names = optional.chain(probed.map(|name| name.as_bytes()));
            let name = names.find(|name| names_feature(feature, name) && self.own_test_of(name).is_some())?;
            (name, scripts().find_map(|(file, text)| Some(Place { file, offset: text.bytes.find(name)? }))?)
        };
        let by_value = || build::may_define_as_zero(project, name).then(|| text::lossy(name));
        Some((
            self.own_test_of(name).or_else(by_value).unwrap_or_else(|| format!("defined({})", text::lossy(name))),
            origin,
        ))
    }

    /// How the project's first `#if` that tests just this macro is spelled.
    fn own_test_of(&self, name: &[u8]) -> Option<String> {
        let testers =
            self.facts.project.files().filter(|(id, file)| !file.foreign && self.facts.names_any(*id, &[name]));
        let mut tests =
            testers.flat_map(|(_, file)| (0..file.outline.branches.len()).filter_map(|arm| spelled(file, arm)));
        tests.find(|test| macros_in(test.as_bytes()) == [name] && !test.contains(['!', '<', '=']))
    }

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

    /// A `find_package` that every configuration needs to pass: in the top list, or in a module that it always includes.
    pub(super) fn demand_of_build(&self, feature: &Feature) -> Option<Place> {
        let (project, commands) = (self.facts.project, &self.facts.project.cmake().commands);
        let plain = || commands.iter().filter(|it| it.conditions.is_empty() && !it.is_in_function);
        let is_top = |command: &Command| project.file(command.file).path == Path::new("CMakeLists.txt");
        let is_included = |module: &File| {
            let mut includes = plain().filter(|it| it.name == "include" && is_top(it));
            includes.any(|it| Path::new(it.word(0)).file_stem() == module.path.file_stem())
        };
        let finds = plain().filter(|it| it.name == "find_package" && it.word(0).eq_ignore_ascii_case(&feature.name));
        let demand =
            finds.filter(|it| it.has("REQUIRED")).find(|it| is_top(it) || is_included(project.file(it.file)))?;
        Some(Place { file: demand.file, offset: demand.start })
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

    /// After `--feature`: the lines of the build files that still demand the library, unless the compiler sets the macro.
    pub(super) fn build_lines_note(&self, optional: &OptionalFeature) -> Option<String> {
        let feature = self.feature(optional);
        feature.condition.as_ref().filter(|(_, line)| *line == 0 && feature.newer_part_of.is_none())?;
        if feature.switches.iter().any(|switch| optional.is_named_by_condition(switch.as_bytes())) {
            return None;
        }
        let name = feature.name.to_ascii_lowercase();
        let is_about_it = |line: &[u8]| {
            let line = line.to_ascii_lowercase();
            let mut words = line.split(|byte| !byte.is_ascii_alphanumeric());
            let is_tool = |word: &[u8]| word.starts_with(name.as_bytes()) || word.get(1..) == Some(name.as_bytes());
            !line.trim_ascii_start().starts_with(b"#") && words.any(is_tool)
        };
        let places = |(id, file): (FileId, &'f File)| {
            let starts = file
                .bytes
                .lines_with_terminator()
                .scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)));
            starts
                .filter(|(_, line)| is_about_it(line))
                .map(move |(offset, _)| self.facts.describe(Place { file: id, offset }))
        };
        let lines: Vec<String> = self
            .facts
            .project
            .files()
            .filter(|(_, file)| file.role.is_build() && !file.foreign)
            .flat_map(places)
            .collect();
        let more =
            if lines.len() > MAX_LINES { format!(" and {} more", lines.len() - MAX_LINES) } else { String::new() };
        let wanted = format!("a build with {} must now make `{}` true", feature.name, optional.condition);
        Some(match lines.is_empty() {
            true => wanted,
            false => format!(
                "{wanted}, and these lines need that option: {}{more}",
                lines[..lines.len().min(MAX_LINES)].join(", ")
            ),
        })
    }
}

/// Whether an option's name says that it turns something off.
fn is_opt_out(option: &str) -> bool {
    option.split('_').any(|word| ["NO", "DISABLE", "WITHOUT"].iter().any(|it| word.eq_ignore_ascii_case(it)))
}
