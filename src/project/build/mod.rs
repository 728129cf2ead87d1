//! What the build files say. They are read, and never run.

mod bazel;
mod cmake;
mod cmake_lists;
mod listing;
mod make;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use bazel::{SourcesAttribute, bazel_listings};
use bstr::ByteSlice;
pub use cmake::{CMake, Command};
pub use listing::{Listing, Purpose};
pub use make::make_variables;
use regex::bytes::Regex;

use super::file::{File, Language, Role};
use super::files::Project;
use crate::config::standard_year;
use crate::parse::is_name_byte;
use crate::text;

static STANDARD: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?-u)(?:std[=:](?:c|gnu)\+\+|cxx_std_|cuda_std_|(?:CXX|CUDA)_STANDARD[ "=]+)([0-9][0-9a-z])\b"#;
    Regex::new(pattern).expect("the regex is valid")
});

static FLAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)[-/]D ?(\w+)").expect("the regex is valid"));

static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)(?:-D)?(\w+)").expect("the regex is valid"));

static LIST_OF_MACROS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)compile_definitions|defines *=").expect("the regex is valid"));

/// Meson names the two files of its `configure_file`.
static CONFIGURE_FILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)configure_file\s*\(\s*input\s*:\s*'([^']+)'[\s,]+output\s*:\s*'([^']+)'")
        .expect("the regex is valid")
});

impl Project {
    pub fn cmake(&self) -> &CMake {
        self.by_directives.cmake.get_or_init(|| CMake::read(self))
    }

    /// Every path and pattern in the commands of CMake and the rules of Bazel.
    pub fn listings(&self) -> Vec<Listing> {
        [self.cmake().listings(self), bazel_listings(self)].concat()
    }
}

/// The lines of a build file that are no comments.
pub fn statements(file: &File) -> impl Iterator<Item = &[u8]> {
    file.bytes.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii_start().starts_with(b"#"))
}

/// Each place of a text in those lines, as the line and the offset in it.
pub fn places_of<'a>(file: &'a File, text: &'a [u8]) -> impl Iterator<Item = (&'a [u8], usize)> {
    let bytes = &file.bytes[..];
    bytes.find_iter(text).filter_map(move |at| {
        let start = bytes[..at].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        let line = bytes[start..].split_str("\n").next()?;
        (!line.trim_ascii_start().starts_with(b"#")).then_some((line, at - start))
    })
}

/// Whether one of those lines has the text.
pub fn says(file: &File, text: &str) -> bool {
    places_of(file, text.as_bytes()).next().is_some()
}

pub fn oldest_standard(project: &Project) -> Option<u32> {
    let build_files = project.files().filter(|(_, file)| file.role.is_build() && !file.foreign);
    let named = build_files.flat_map(|(_, file)| statements(file)).flat_map(|line| STANDARD.captures_iter(line));
    let year = |number: &[u8]| match number {
        b"0x" => Some(2011),
        b"1y" => Some(2014),
        b"1z" => Some(2017),
        b"2a" => Some(2020),
        b"2b" => Some(2023),
        b"2c" => Some(2026),
        digits => standard_year(std::str::from_utf8(digits).ok()?.parse().ok()?),
    };
    named.filter_map(|found| year(&found[1])).min()
}

/// `NAME=0`, or a value that the build computes.
pub fn may_define_as_zero(project: &Project, name: &[u8]) -> bool {
    let assigned = [name, b"="].concat();
    let files = project.files().filter(|(_, file)| file.role.is_build());
    let mut places = files.flat_map(|(_, file)| places_of(file, &assigned));
    places.any(|(line, at)| matches!(line.get(at + assigned.len()), Some(b'0' | b'$')))
}

/// A macro that a line of a build file gives to a compiler.
pub struct Given<'p> {
    pub name: &'p [u8],
    pub line: &'p [u8],
    /// No `if` of the build file is around it.
    pub is_always: bool,
}

/// `-DNAME`, or a name in one of CMake's commands for definitions or in Bazel's `defines`.
pub fn given_macros(project: &Project) -> Vec<Given<'_>> {
    let mut all = Vec::new();
    for command in &project.cmake().commands {
        let bytes = &project.file(command.file).bytes;
        let line = &bytes[command.start..command.arguments.last().map_or(command.start, |(last, _)| last.end)];
        let pattern = if LIST_OF_MACROS.is_match(line) { &NAME } else { &FLAG };
        let is_always = command.conditions.is_empty() && !command.is_in_function;
        let names = command
            .arguments
            .iter()
            .flat_map(|(span, _)| pattern.captures_iter(span.of(bytes)))
            .filter_map(|found| found.get(1));
        all.extend(names.map(|name| Given { name: name.as_bytes(), line, is_always }));
    }
    for (_, file) in project.files().filter(|(_, file)| matches!(file.role, Role::Bazel | Role::Script)) {
        let (mut depth, mut lists_names) = (0_usize, false);
        for line in statements(file) {
            let first = line.trim_ascii_start().split(|&byte| !is_name_byte(byte)).next().unwrap_or_default();
            match &first.to_ascii_lowercase()[..] {
                b"if" | b"ifeq" | b"ifneq" | b"ifdef" | b"ifndef" => depth += 1,
                b"endif" => depth = depth.saturating_sub(1),
                _ => {}
            }
            lists_names |= LIST_OF_MACROS.is_match(line);
            let pattern = if lists_names { &NAME } else { &FLAG };
            let names = pattern.captures_iter(line).filter_map(|found| found.get(1));
            let is_always = depth == 0 && file.role != Role::Bazel;
            all.extend(names.map(|name| Given { name: name.as_bytes(), line, is_always }));
            lists_names &= line.find_byteset(")]").is_none();
        }
    }
    all
}

/// The macros that the compile commands define.
pub fn commanded_macros(project: &Project, language: impl Fn(Language) -> bool) -> impl Iterator<Item = &[u8]> {
    let commands = project.hints.commands.values().flatten().filter(move |command| language(command.language));
    commands.flat_map(|command| &command.defines).map(|(name, _)| name.as_bytes())
}

/// Whether a compile command or a build file gives the compiler this macro.
pub fn defines(project: &Project, name: &[u8]) -> bool {
    let is_definition = |line: &[u8], at: usize| match (&line[..at], line.get(at + name.len())) {
        (_, Some(&next)) if is_name_byte(next) => false,
        ([.., b'-' | b'/', b'D'], _) | ([.., b' ' | b'"' | b'('], Some(b'=')) => true,
        _ => false,
    };
    let files = project.files().filter(|(_, file)| file.role.is_build());
    commanded_macros(project, |_| true).any(|defined| defined == name)
        || files.flat_map(|(_, file)| places_of(file, name)).any(|(line, at)| is_definition(line, at))
}

/// Where the build writes the header that it makes from a template, below the folders that variables name.
pub fn generated_as(project: &Project, template: &File) -> Option<PathBuf> {
    let name = template.path.file_name().filter(|_| template.is_template())?.to_str()?;
    let by_cmake = project.cmake().commands.iter().filter(|command| command.name == "configure_file");
    let by_cmake = by_cmake.map(|command| [0, 1].map(|index| command.word(index).to_owned()));
    let meson = project.files().filter(|(_, file)| file.path.ends_with("meson.build"));
    let by_meson = meson
        .flat_map(|(_, file)| CONFIGURE_FILE.captures_iter(&file.bytes))
        .map(|call| [1, 2].map(|index| text::lossy(&call[index])));
    let [_, output] = by_cmake.chain(by_meson).find(|[input, _]| input.rsplit('/').next() == Some(name))?;
    let output = output.rsplit('}').next()?.trim_start_matches('/');
    let output = Path::new(output.strip_prefix("include/").unwrap_or(output));
    (Role::of(output) == Some(Role::Header)).then(|| output.to_owned())
}

/// The path that includes are matched with. For a template it is that of its result, as if that lay beside it.
pub fn included_as(project: &Project, file: &File) -> PathBuf {
    let usual = if file.role == Role::HeaderTemplate { file.path.with_extension("") } else { file.path.clone() };
    match generated_as(project, file) {
        Some(output) if !usual.ends_with(&output) && !output.ends_with(&usual) => usual.with_file_name(output),
        _ => usual,
    }
}

/// Whether any build file has this text outside a comment.
pub fn mentions(project: &Project, text: &str) -> bool {
    project.files().any(|(_, file)| file.role.is_build() && !file.foreign && says(file, text))
}
