//! The codemods for a dependency that is switched off, on small projects, with the compiler as the judge.
//!
//! Each file in `optional_dependencies/` holds projects. `=== title` starts one, and `--- path` one of its files.
//! These settings may follow the title:
//!
//! - `expect`: `fixed` (the default), `reported` or `untouched`.
//! - `only`: the codemod to run. `infer`: there is no `cxxmend.toml`.
//! - `on` and `off`: the compiler's options with and without the feature.
//! - `says` and `never`: words that the output or the patch must have, or must not.
//!
//! Unless a project is `reported`, it must then build without warnings and run, and the other build must see no change.

use std::collections::BTreeMap;

use crate::support::{Project, Ran};

const COMMON: &str = include_str!("optional_dependencies/common.txt");

struct Case {
    settings: BTreeMap<&'static str, &'static str>,
    sources: Vec<&'static str>,
    project: Project,
}

/// What precedes the files, and each file's path and text.
fn split(text: &'static str) -> (&'static str, Vec<(&'static str, &'static str)>) {
    let mut parts = text.split("\n--- ");
    (parts.next().unwrap(), parts.map(|part| part.split_once('\n').unwrap_or((part, ""))).collect())
}

impl Case {
    fn new(text: &'static str) -> Self {
        let (head, files) = split(text);
        let settings: BTreeMap<_, _> = head.lines().skip(1).filter_map(|line| line.split_once(": ")).collect();
        let project = Project::new(&[]);
        for (path, text) in split(COMMON).1.iter().chain(&files) {
            if *path != "cxxmend.toml" || !settings.contains_key("infer") {
                project.write(path, format!("{text}\n").replace("\\r\n", "\r\n"));
            }
        }
        let paths = files.iter().map(|(path, _)| *path);
        Self {
            settings,
            sources: paths.filter(|path| path.ends_with(".cpp") || path.ends_with(".c")).collect(),
            project,
        }
    }

    fn setting(&self, key: &str, default: &'static str) -> &'static str {
        self.settings.get(key).copied().unwrap_or(default)
    }

    fn compile(&self, options: &str) -> Ran {
        let (compiler, standard) =
            if self.sources[0].ends_with(".c") { ("cc", "-std=c99") } else { ("c++", "-std=c++20") };
        let mut command = self.project.command(compiler);
        command.args([standard, "-Wall", "-Wextra", "-Werror", "-Wno-missing-field-initializers", "-I."]);
        Ran::of(command.args(options.split_whitespace()).args(&self.sources), b"").exits(0)
    }

    fn seen_with_feature(&self) -> String {
        let options = format!("-E -P -Isdk {}", self.setting("on", "-DUSE_NCCL=1"));
        self.compile(&options).stdout.split_whitespace().collect()
    }

    fn run(&self, command: &str) -> Ran {
        let only = self.settings.get("only").into_iter().flat_map(|codemod| ["--only", codemod]);
        self.project.run(&[command].into_iter().chain(only).collect::<Vec<_>>())
    }

    fn judge(&self) {
        let expected = self.setting("expect", "fixed");
        let (before, seen) = (self.project.contents(), self.seen_with_feature());
        let patch = self.run("diff").stdout;
        let ran = self.run("fix").exits(i32::from(expected == "reported"));
        let said = [patch, ran.stdout, ran.stderr].concat();
        assert!(said.contains(self.setting("says", "")), "{said}");
        assert!(!self.settings.get("never").is_some_and(|words| said.contains(words)), "{said}");
        assert_eq!(self.project.contents() != before, expected == "fixed", "{said}");
        if expected != "reported" {
            assert!(self.seen_with_feature() == seen, "the build with the feature sees a change:\n{said}");
            self.compile(&format!("-o app {}", self.setting("off", "")));
            Ran::of(&mut self.project.command(self.project.path("app")), b"").exits(0);
        }
    }
}

fn judge_all(text: &'static str) {
    let cases = text.strip_prefix("=== ").unwrap().split("\n=== ");
    let fails = |case: &&'static str| std::panic::catch_unwind(|| Case::new(case).judge()).is_err();
    let failed: Vec<&str> = cases.filter(fails).filter_map(|case| case.lines().next()).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn conditions_and_fallbacks() {
    judge_all(include_str!("optional_dependencies/conditions.txt"));
}

#[test]
fn fields() {
    judge_all(include_str!("optional_dependencies/fields.txt"));
}

#[test]
fn stubs() {
    judge_all(include_str!("optional_dependencies/stubs.txt"));
}

#[test]
fn types() {
    judge_all(include_str!("optional_dependencies/types.txt"));
}

#[test]
fn several_remedies_together() {
    judge_all(include_str!("optional_dependencies/together.txt"));
}

#[test]
fn a_condition_that_cannot_be_calculated_is_known_by_its_spelling() {
    let conditions = [
        ("ENABLED(NCCL)", "!ENABLED( NCCL )"),
        ("FLAGS & 4", "!(FLAGS&4)"),
        ("BACKEND == BACKEND_NCCL", "BACKEND != BACKEND_NCCL"),
        ("A + B > 1", "A + B <= 1"),
        ("GPU && HAS(nccl)", "!GPU || !HAS(nccl)"),
    ];
    for (condition, opposite) in conditions {
        let guarded = format!(
            "#if {condition}\n#include <nccl.h>\n#define MULTI 1\n#endif\nstruct Box {{\n\
             #if {opposite}\n  int none;\n#else\n  ncclComm_t comm;\n#endif\n#if MULTI\n  ncclComm_t other;\n#endif\n"
        );
        for settings in [String::new(), format!("[[feature]]\nname = \"nccl\"\ncondition = \"{condition}\"\n")] {
            let header = format!("{guarded}  ncclUniqueId id;\n}};\n");
            let project =
                Project::new(&[("cxxmend.toml", &settings), ("a.h", &header), ("a.cpp", "#include \"a.h\"\n")]);
            project.run(&["fix"]).exits(0);
            assert_eq!(project.read("a.h"), format!("{guarded}#if {condition}\n  ncclUniqueId id;\n#endif\n}};\n"));
        }
    }
}

#[test]
fn no_condition_is_inferred_from_a_guard_that_cannot_be_read() {
    let header = format!("#if {}USE_NCCL\n#include <nccl.h>\n#endif\n", "!".repeat(1000));
    Project::new(&[("a.h", &header)]).run(&["check"]).exits(0);
}
