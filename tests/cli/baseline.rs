//! `baseline`, and the runs that heed it.

use crate::support::calls::{BROKEN, FIXED};
use crate::support::{Project, Ran};

const FILE: &str = ".cxxmend/baseline";

fn recorded(files: &[(&str, &str)]) -> Project {
    let project = Project::with_calls(files).committed();
    project.run(&["baseline"]).exits(0);
    project.commit_all();
    project
}

/// `path:line` of each finding.
fn found(project: &Project, arguments: &[&str]) -> Vec<String> {
    let listing = project.run(&[&["check", "--format", "concise"], arguments].concat()).stdout;
    listing.lines().map(|line| line.split(':').take(2).collect::<Vec<_>>().join(":")).collect()
}

#[test]
fn old_findings_are_counted_and_passed_over() {
    let project = recorded(&[("a.cpp", BROKEN), ("b.cpp", BROKEN)]);
    project.run(&["check"]).exits(0).says("passed over 2 findings in the baseline");
    assert_eq!(found(&project, &["--no-baseline"]), ["a.cpp:2", "b.cpp:2"]);
    project.write("c.cpp", BROKEN);
    assert_eq!(found(&project, &[]), ["c.cpp:2"]);
    assert!(!project.run(&["diff"]).exits(1).stdout.contains("a.cpp"));
    project.run(&["fix"]).exits(0).says("passed over 2");
    assert_eq!([project.read("a.cpp"), project.read("c.cpp")], [BROKEN, FIXED]);
    project.run(&["fix", "--no-baseline"]).exits(0);
    assert_eq!(project.read("a.cpp"), FIXED);
}

#[test]
fn a_finding_stays_old_when_its_line_or_its_file_moves_and_a_copy_is_new() {
    let project = recorded(&[("a.cpp", BROKEN), ("b.cpp", BROKEN)]);
    project.write("a.cpp", "// new\r\nvoid f(int) {\r\n\r\n\told_call( 1 );\r\n  more();\r\n}\r\n");
    project.git(&["mv", "b.cpp", "moved.cpp"]);
    project.run(&["check"]).exits(0);
    project.write("moved.cpp", format!("void g() {{\n  old_call(1);\n}}\n{BROKEN}"));
    project.write("copy.cpp", BROKEN.replace("f()", "h()"));
    assert_eq!(found(&project, &[]), ["copy.cpp:2", "moved.cpp:2"]);
}

#[test]
fn the_hook_mends_the_new_and_lets_the_old_through() {
    let project = Project::with_calls(&[("a.cpp", "void f() {\n  old_call(1);\n  ancient();\n}\n")]).committed();
    project.add_renaming("reported", "ancient", "", &[]);
    project.run(&["baseline"]).exits(0).says("Recorded 2 findings");
    project.run(&["hook", "install"]).exits(0);
    let old = project.read("a.cpp");
    project.write("a.cpp", format!("void g() {{ old_call(2); }}\n{old}"));
    Ran::of(project.command("git").args(["commit", "-qam", "More"]), b"").exits(0).says("passed over 2 findings");
    assert_eq!(project.git(&["show", "HEAD:a.cpp"]), format!("void g() {{ new_call(2); }}\n{old}"));
}

#[test]
fn pruning_drops_what_is_mended_and_adds_nothing() {
    let project = recorded(&[("a.cpp", BROKEN), ("b.cpp", BROKEN)]);
    project.write("a.cpp", FIXED);
    project.write("c.cpp", BROKEN);
    project.run(&["check"]).exits(1).says("no finding is left for 1 line of the baseline");
    project.run(&["baseline", "--prune"]).exits(0).says("Kept 1 finding");
    assert!(!project.read(FILE).contains("a.cpp"));
    assert_eq!(found(&project, &[]), ["c.cpp:2"]);
    project.run(&["undo"]).exits(0);
    assert!(project.read(FILE).contains("a.cpp"));
}

#[test]
fn recording_a_part_keeps_the_rest() {
    let project = recorded(&[("a.cpp", BROKEN)]);
    project.add_renaming("older", "ancient", "", &[("recent", "")]);
    project.write("b.cpp", BROKEN);
    project.write("c.cpp", "void f() {\n  old_call(1);\n  ancient();\n}\n");
    project.run(&["baseline", "b.cpp"]).exits(0);
    project.run(&["baseline", "--only", "older"]).exits(0);
    assert_eq!(found(&project, &[]), ["c.cpp:2"]);
}

#[test]
fn two_branches_that_each_shrink_it_merge() {
    let project = recorded(&[("a.cpp", BROKEN), ("b.cpp", BROKEN), ("c.cpp", BROKEN)]);
    for (branch, file) in [("one", "a.cpp"), ("two", "c.cpp")] {
        project.git(&["switch", "-qc", branch, "main"]);
        project.run(&["fix", "--no-baseline", file]).exits(0);
        project.run(&["baseline"]).exits(0);
        project.commit_all();
    }
    project.git(&["merge", "-q", "--no-edit", "one"]);
    let merged = project.read(FILE);
    project.run(&["baseline"]).exits(0).says("Recorded 1 finding");
    assert_eq!(project.read(FILE), merged);
}

#[test]
fn an_error_in_a_log_is_never_old() {
    let project = recorded(&[("a.cpp", BROKEN)]);
    let log = b"a.cpp:2:3: error: 'old_call' was not declared in this scope\n";
    project.run_with_input(&["fix", "--from-log", "-"], log).exits(0);
    assert_eq!(project.read("a.cpp"), FIXED);
}

#[test]
fn it_holds_in_a_project_inside_its_own() {
    let call = "template <class T> void h(T t) {\n  t.get<0>();\n}\n";
    let project = recorded(&[("inner/cxxmend.toml", ""), ("inner/a.h", call)]);
    project.run(&["check", "inner/a.h"]).exits(0).says("passed over 1 finding");
}

/// Every later release must pass this as it stands.
#[test]
fn a_baseline_in_format_1_is_read() {
    let project = Project::with_calls(&[("é #1.cpp", BROKEN)]);
    project.write(FILE, "# cxxmend baseline, format 1\r\n%C3%A9 %231.cpp\tmodern\told_call(1);\t00000000\r\n");
    project.run(&["check"]).exits(0).says("passed over 1 finding");
}

#[test]
fn a_newer_or_spoilt_file_is_an_error_that_recording_again_mends() {
    let project = Project::with_calls(&[("a.cpp", BROKEN)]);
    for (text, cause) in [("# cxxmend baseline, format 2\n", "another version"), ("<<<<<<< HEAD\n", "four fields")] {
        project.write(FILE, text);
        project.run(&["check"]).exits(2).says("baseline:1: ").says(cause);
        project.run(&["check", "--no-baseline"]).exits(1);
        project.run(&["baseline"]).exits(0);
        project.run(&["check"]).exits(0);
    }
}
