//! What counts as changed: `--changed-lines`, `--since` and merges.

use crate::support::calls::{BROKEN, FIXED};
use crate::support::{Project, Ran};

const NEW: &str = "void g() {\n  old_call(2);\n}\n";

fn commit(project: &Project) -> Ran {
    Ran::of(project.command("git").args(["commit", "-qam", "Change"]), b"")
}

#[test]
fn the_hook_keeps_to_the_lines_of_a_commit() {
    let old = "// a remark\nvoid f() {\n  old_call(1);\n  ancient();\n}\n";
    let project = Project::with_calls(&[("a.cpp", old)]);
    project.add_renaming("reported", "ancient", "", &[]);
    let project = project.committed();
    project.run(&["hook", "install", "--changed-lines"]).exits(0).says("--staged --changed-lines");
    let old = old.replace("a remark", "another remark");
    project.write("a.cpp", &old);
    commit(&project).exits(0).says("passed over 2 findings outside the changed lines");
    project.write("a.cpp", format!("{NEW}{old}"));
    commit(&project).exits(0).says("fixed a.cpp:2");
    assert_eq!(project.git(&["show", "HEAD:a.cpp"]), format!("{}{old}", NEW.replace("old_", "new_")));
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    project.write("a.cpp", old.replace("ancient()", "ancient(3)"));
    commit(&project).exits(1).says("`ancient` is gone");
    project.run(&["hook", "uninstall"]).exits(0);
}

#[test]
fn since_follows_a_rename_and_takes_all_of_a_new_file() {
    let old = format!("{}{BROKEN}", "// some lines that stay\n".repeat(9));
    let project = Project::with_calls(&[("a.cpp", &old)]).committed();
    project.git(&["switch", "-qc", "topic"]);
    project.git(&["mv", "a.cpp", "b.cpp"]);
    project.write("b.cpp", format!("{NEW}{old}"));
    project.commit_all();
    project.write("untracked.cpp", BROKEN);
    project.run(&["check", "--since", "main"]).exits(1).says("3 findings");
    project.run(&["fix", "--since", "main", "--changed-lines"]).exits(0);
    assert_eq!(project.read("b.cpp"), format!("{}{old}", NEW.replace("old_", "new_")));
    assert_eq!(project.read("untracked.cpp"), FIXED);
    project.run(&["check", "--changed-lines"]).exits(2).says("--staged");
}

#[test]
fn other_line_endings_in_the_work_tree_change_no_line() {
    let project = Project::with_calls(&[("a.cpp", BROKEN), (".gitattributes", "*.cpp text eol=crlf\n")]).committed();
    project.write("a.cpp", format!("// more\n{BROKEN}").replace('\n', "\r\n"));
    project.run(&["check", "--since", "HEAD", "--changed-lines"]).exits(0).says("passed over 1 finding");
}

#[test]
fn in_a_merge_the_hook_mends_only_what_neither_side_had() {
    let project = Project::with_calls(&[("both.cpp", "// start\n")]).committed();
    project.git(&["switch", "-qc", "theirs"]);
    project.write("theirs.cpp", BROKEN);
    project.write("both.cpp", BROKEN);
    project.commit_all();
    project.git(&["switch", "-q", "main"]);
    project.write("both.cpp", "// ours\n");
    project.commit_all();
    project.run(&["hook", "install"]).exits(0);
    Ran::of(project.command("git").args(["merge", "theirs"]), b"").exits(1);
    project.write("both.cpp", format!("{BROKEN}{NEW}"));
    commit(&project).exits(0);
    assert_eq!(project.git(&["show", "HEAD:theirs.cpp"]), BROKEN);
    assert_eq!(project.git(&["show", "HEAD:both.cpp"]), format!("{BROKEN}{}", NEW.replace("old_", "new_")));
}

#[test]
fn a_shallow_clone_that_lacks_the_fork_is_an_error() {
    let mut project = Project::with_calls(&[("a.cpp", BROKEN)]).committed();
    project.git(&["branch", "topic"]);
    project.write("a.cpp", format!("{BROKEN}// later\n"));
    project.commit_all();
    let origin = format!("file://{}", project.root.display());
    project.git(&["clone", "-q", "--depth=1", "--no-single-branch", "-b", "topic", &origin, "../clone"]);
    project.root = project.beside("clone");
    project.run(&["check", "--since", "origin/main"]).exits(2).says("shallow");
    project.git(&["fetch", "-q", "--unshallow"]);
    project.run(&["check", "--since", "origin/main"]).exits(0);
}
