//! `--reformat`, with the real clang-format.

use crate::support::{Project, Ran, binary};

/// The fix makes the call too long, and the last line was never formatted.
const BEFORE: &str = "void f() {\n  old_call(first_value, second_value);\n}\nint   untidy ;\n";
const AFTER: &str = "void f() {\n  much_newer_call(first_value,\n                  second_value);\n}\nint   untidy ;\n";

fn formatted() -> Project {
    let style = "BasedOnStyle: LLVM\nColumnLimit: 40\n";
    let project = Project::new(&[("src/a.cu", BEFORE), ("src/.clang-format", style)]);
    project.add_renaming("modern", "old_call", "", &[("much_newer_call", "")]);
    project.committed()
}

#[test]
#[ignore = "needs clang-format; .ci/run runs it"]
fn only_changed_lines_are_laid_out_in_the_patch_and_the_fix_and_undo_takes_all_back() {
    let project = formatted();
    let patch = project.run(&["diff", "--reformat"]).exits(1).bytes;
    project.run(&["fix", "--reformat"]).exits(0);
    assert_eq!(project.read("src/a.cu"), AFTER);
    project.run(&["undo"]).exits(0);
    assert_eq!(project.read("src/a.cu"), BEFORE);
    Ran::of(project.command("git").arg("apply"), &patch).exits(0);
    assert_eq!(project.read("src/a.cu"), AFTER);
}

#[test]
#[ignore = "needs clang-format; .ci/run runs it"]
fn what_remains_is_reported_at_its_new_line() {
    let project = formatted();
    project.add_renaming("reported", "ancient", "", &[]);
    project.write("src/a.cu", format!("{BEFORE}int n = ancient();\n"));
    project.run(&["fix", "--reformat"]).exits(1).says("src/a.cu:6:9").says("1 finding remains");
}

#[test]
#[ignore = "needs clang-format; .ci/run runs it"]
fn each_commit_of_a_branch_is_laid_out() {
    let project = formatted();
    project.add_renaming("older", "ancient", "", &[("recent", "")]);
    project.write("src/a.cu", format!("{BEFORE}int  n = ancient();\n"));
    project.commit_all();
    project.run(&["fix", "--reformat", "--branch", "mend"]).exits(0).says("2 commits");
    assert_eq!(project.git(&["show", "mend~:src/a.cu"]), format!("{AFTER}int  n = ancient();\n"));
    assert_eq!(project.git(&["show", "mend:src/a.cu"]), format!("{AFTER}int n = recent();\n"));
}

#[test]
#[ignore = "needs clang-format; .ci/run runs it"]
fn the_hook_lays_out_the_index_and_the_work_tree_and_no_unstaged_line() {
    let project = formatted();
    project.run(&["hook", "install", "--reformat"]).exits(0);
    project.write("src/b.cu", BEFORE);
    project.git(&["add", "src/b.cu"]);
    project.write("src/b.cu", format!("{BEFORE}int   mine ;\n"));
    project.git(&["commit", "-qm", "More"]);
    assert_eq!(project.git(&["show", "HEAD:src/b.cu"]), AFTER);
    assert_eq!(project.read("src/b.cu"), format!("{AFTER}int   mine ;\n"));
}

#[test]
#[cfg(unix)]
#[ignore = "needs clang-format; .ci/run runs it"]
fn a_bad_style_or_a_layout_that_fails_the_build_writes_nothing() {
    let project = formatted();
    project.run(&["fix", "--reformat", "--verify", "grep -q ', second' src/a.cu"]).exits(2).says("reformatted");
    project.write("src/.clang-format", "ColumnLimit: wide\n");
    project.run(&["fix", "--reformat"]).exits(2).says("clang-format failed");
    assert_eq!(project.read("src/a.cu"), BEFORE);
}

#[test]
fn without_the_program_nothing_is_written() {
    let project = formatted();
    for command in [&["fix"][..], &["diff"], &["fix", "--branch", "mend"], &["hook", "install"]] {
        let mut run = project.command(binary());
        run.args(command).arg("--reformat").env("CLANG_FORMAT", project.beside("absent"));
        Ran::of(&mut run, b"").exits(2).says("install clang-format");
    }
    assert_eq!(project.git(&["status", "--porcelain"]) + &project.git(&["branch"]), "* main\n");
    assert!(!project.path(".git/hooks/pre-commit").exists());
}
