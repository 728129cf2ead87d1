//! Runs a case's commands on its trees. cxxmend takes no part: this shows that the expected result is right.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::case::{Case, Outcome};
use crate::support::{Project, Ran, Tree};

/// Whether each program of the command is `c++`, `cc` or one that they built.
pub fn needs_only_the_system_compiler(command: &str) -> bool {
    let mut programs = command.split(['&', '|', ';', '(', '`']).filter_map(|part| part.split_whitespace().next());
    programs.all(|program| program == "c++" || program == "cc" || program.starts_with("./"))
}

pub fn judge(case: &Case) -> Result<(), String> {
    for command in &case.broken {
        if shell(command, &case.before)?.code == Some(0) {
            return Err(format!("passes before the fix: {command}"));
        }
    }
    for command in &case.working {
        must_pass(command, &case.before, "before")?;
    }
    if case.outcome != Outcome::Fixed {
        return Ok(());
    }
    for command in case.broken.iter().chain(&case.working) {
        must_pass(command, &case.after, "after")?;
    }
    for command in &case.same_tokens {
        let before = must_pass(command, &case.before, "before")?;
        let after = must_pass(command, &case.after, "after")?;
        if !tokens(&before).eq(tokens(&after)) {
            return Err(format!("the fix changes what this prints: {command}"));
        }
    }
    Ok(())
}

/// Runs in a copy of its own, so that no command sees what another built.
fn shell(command: &str, tree: &Tree) -> Result<Ran, String> {
    // A pipe or a `!` hides the status 127, but not the shell's complaint.
    static NOT_FOUND: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^sh: .*not found$").unwrap());
    let project = Project::of(tree);
    let ran = Ran::of(project.command("sh").args(["-c", command]).env("LC_ALL", "C"), b"");
    if ran.code == Some(127) || NOT_FOUND.is_match(ran.stderr.as_bytes()) {
        return Err(format!("a program is missing (tools/toolchain installs compilers): {command}\n{}", ran.stderr));
    }
    Ok(ran)
}

/// Gives what the command prints.
fn must_pass(command: &str, tree: &Tree, when: &str) -> Result<Vec<u8>, String> {
    let ran = shell(command, tree)?;
    if ran.code != Some(0) {
        return Err(format!("fails {when} the fix: {command}\n{:.4000}", ran.stderr));
    }
    Ok(ran.bytes)
}

fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(?-u)"(?:\\.|[^"\\])*"|\w+|\S"#).unwrap());
    TOKEN.find_iter(text).map(|token| token.as_bytes())
}
