//! What a CMake project needs for a new source.

use std::path::Path;

use super::conventions::CONVENTIONS;
use crate::project::{Command, Project, shown};

/// What the user must do, unless every build enables the device compiler.
pub fn language_note(project: &Project, source: &Path) -> Option<String> {
    let (cmake, language) = (project.cmake(), &CONVENTIONS.cmake_language);
    let enables = |command: &&Command| match command.name.as_str() {
        "project" => source.starts_with(&command.folder) && command.words().skip(1).any(|word| word == language),
        name => name == "enable_language" && command.has(language),
    };
    let place = |command: &Command| project.file(command.file).place(command.start);
    let source_name = shown(source);
    match cmake.commands.iter().filter(enables).min_by_key(|command| command.conditions.len()) {
        Some(command) if command.conditions.is_empty() => None,
        Some(command) => Some(format!(
            "CMake ignores {source_name} in a build that does not enable {language} at {}",
            place(command)
        )),
        None => {
            let place =
                cmake.projects(source).last().map_or_else(String::new, |command| format!(" at {}", place(command)));
            Some(format!(
                "CMake ignores {source_name} until {language} is enabled; add `enable_language({language})` after `project()`{place}"
            ))
        }
    }
}
