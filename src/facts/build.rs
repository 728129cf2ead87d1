//! What the build files say. They are searched as text and never run.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::{File, Project};
use crate::config::standard_year;

static STANDARD: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?-u)(?:std[=:](?:c|gnu)\+\+|cxx_std_|cuda_std_|(?:CXX|CUDA)_STANDARD[ "=]+)([0-9][0-9a-z])\b"#;
    Regex::new(pattern).expect("the regex is valid")
});

/// The lines of a build file that are no comments.
pub(super) fn statements(file: &File) -> impl Iterator<Item = &[u8]> {
    file.bytes.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii_start().starts_with(b"#"))
}

pub(super) fn oldest_standard(project: &Project) -> Option<u32> {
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
pub(super) fn may_define_as_zero(project: &Project, name: &[u8]) -> bool {
    let assigned = [name, b"="].concat();
    let lines = project.files().filter(|(_, file)| file.role.is_build()).flat_map(|(_, file)| statements(file));
    lines
        .into_iter()
        .any(|line| line.find_iter(&assigned).any(|at| matches!(line.get(at + assigned.len()), Some(b'0' | b'$'))))
}

/// Whether any build file has this text outside a comment.
pub(super) fn mentions(project: &Project, text: &str) -> bool {
    let files =
        project.files().filter(|(_, file)| file.role.is_build() && !file.foreign && file.bytes.contains_str(text));
    files.flat_map(|(_, file)| statements(file)).any(|line| line.contains_str(text))
}
