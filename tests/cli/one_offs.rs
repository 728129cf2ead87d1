//! Patterns and renames on the command line, and the codemods that are made of them.

use crate::support::Project;

const CALLS: &str = "int a = f(1, 2) + g(3);\n";

fn calls() -> Project {
    Project::new(&[("a.cpp", CALLS)])
}

#[test]
fn several_patterns_are_one_undo() {
    let project = calls();
    project.run(&["fix", "-p", "f($A, $B)", "-r", "f($B, $A)", "-p", "g($A)", "-r", "h($A)"]).exits(0);
    assert_eq!(project.read("a.cpp"), "int a = f(2, 1) + h(3);\n");
    project.run(&["undo"]).exits(0);
    assert_eq!(project.read("a.cpp"), CALLS);
}

#[test]
fn a_saved_swap_runs_only_when_it_is_named() {
    let project = calls();
    project.run(&["new", "swap", "-p", "f($A, $B)", "-r", "f($B, $A)"]).exits(0);
    project.run(&["test", "swap"]).exits(0);
    project.run(&["fix"]).exits(0);
    assert_eq!(project.read("a.cpp"), CALLS);
    project.run(&["fix", "--only", "swap"]).exits(0);
    assert_eq!(project.read("a.cpp"), "int a = f(2, 1) + g(3);\n");
}

#[test]
fn the_configuration_names_further_folders_of_codemods() {
    let project = calls();
    project.write("team/to-h/codemod.toml", "pattern = \"g($A)\"\nreplacement = \"h($A)\"\n");
    project.write("cxxmend.toml", "codemods = [\"team\"]\n");
    project.run(&["fix"]).exits(0);
    assert_eq!(project.read("a.cpp"), "int a = f(1, 2) + h(3);\n");
}

#[test]
fn a_bad_test_is_refused() {
    let refusals = [
        ("$A has-typ S", "did you mean `has-type`?"),
        ("$B external", "the pattern has no `$B`"),
        (r"$A matches \b$B\b", "the pattern has no `$B`"),
        ("$A matches (", "Invalid regex"),
    ];
    for (test, cause) in refusals {
        calls().run(&["check", "-p", "g($A)", "--where", test]).exits(2).says(cause);
    }
}

#[test]
fn two_names_cannot_get_the_same_one() {
    let project = Project::new(&[("a.cpp", "struct S { int a, b; };\n")]);
    project.run(&["fix", "--rename", "S::a=c", "--rename", "S::b=c"]).exits(2).says("cannot both become `c`");
}

#[test]
fn a_log_picks_one_call_of_a_line() {
    let classes = "struct Slice { int Text(); };\nstruct Status { int ToString(); };\n";
    let source = |call: &str| format!("{classes}int f(Slice k, Status s) {{ return k.{call}() + s.ToString(); }}\n");
    let project = Project::new(&[("a.cpp", &source("ToString"))]);
    let log = project.command("c++").args(["-fsyntax-only", "a.cpp"]).output().unwrap().stderr;
    project.run_with_input(&["fix", "--from-log", "-", "-p", "$X.ToString()", "-r", "$X.Text()"], &log).exits(0);
    assert_eq!(project.read("a.cpp"), source("Text"));
}
