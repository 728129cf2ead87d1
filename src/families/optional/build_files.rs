//! What the build files say about a feature: its switch, whether they demand it, and the lines that link it.

use std::path::Path;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::Features;
use super::naming::names_feature;
use super::optionals::OptionalFeature;
use crate::config::Feature;
use crate::parse::is_macro_case;
use crate::project::{Command, File, FileId, Place, Role, build, macros_in, spelled};
use crate::text;

/// How many lines of build files a note names.
const MAX_LINES: usize = 6;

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
