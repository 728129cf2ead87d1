//! The commit hook, through real `git commit`.
#![cfg(unix)]

use std::path::Path;

use crate::support::calls::{BROKEN, FIXED};
use crate::support::{Project, Ran, binary};

fn hooked() -> Project {
    let project = Project::with_calls(&[("a.cpp", "// a\n"), ("b.cpp", "// b\n")]).committed();
    project.run(&["hook", "install"]).exits(0);
    project
}

fn stage(project: &Project, path: &str, text: &str) {
    project.write(path, text);
    project.git(&["add", path]);
}

fn commit(project: &Project, arguments: &[&str]) -> Ran {
    Ran::of(project.command("git").args(["commit", "-qm", "Change"]).args(arguments), b"")
}

fn status(project: &Project) -> String {
    project.git(&["status", "--porcelain"])
}

#[test]
fn the_staged_content_is_fixed_and_the_commit_goes_on() {
    let project = hooked();
    stage(&project, "a.cpp", BROKEN);
    project.git(&["update-index", "--chmod=+x", "a.cpp"]);
    project.git(&["checkout", "a.cpp"]);
    commit(&project, &[]).exits(0).says("fixed a.cpp:2");
    assert_eq!(project.git(&["show", "HEAD:a.cpp"]), FIXED);
    assert!(project.git(&["ls-tree", "HEAD", "a.cpp"]).starts_with("100755"));
    assert_eq!(status(&project), "");

    stage(&project, "b.cpp", FIXED);
    assert_eq!(commit(&project, &[]).exits(0).stderr, "");
}

#[test]
fn unstaged_edits_stay_unstaged_and_intact() {
    let cases = [
        // On the next line, where a merge would conflict; with a finding of their own.
        ("void f() {\n  old_call(1);\n  old_call(9);\n}\n", "void f() {\n  new_call(1);\n  old_call(9);\n}\n"),
        // On the same line, and of the same length as the staged text.
        ("void f() {\n  old_call(2);\n}\n", "void f() {\n  new_call(2);\n}\n"),
        ("// moved down\nvoid f() {\n  new_call(1);\n}\n", "// moved down\nvoid f() {\n  new_call(1);\n}\n"),
        ("// all gone\n", "// all gone\n"),
    ];
    for (edited, expected) in cases {
        let project = hooked();
        stage(&project, "a.cpp", BROKEN);
        project.write("a.cpp", edited);
        project.write("b.cpp", BROKEN);
        let said = commit(&project, &[]).exits(0).stderr;
        assert_eq!(said.contains("the work tree keeps them"), edited == expected, "{said}");
        assert_eq!(project.git(&["show", "HEAD:a.cpp"]), FIXED);
        assert_eq!([project.read("a.cpp"), project.read("b.cpp")], [expected, BROKEN]);
        assert_eq!(status(&project), " M a.cpp\n M b.cpp\n");
    }
}

#[test]
fn a_staged_file_that_was_deleted_stays_deleted() {
    let project = hooked();
    stage(&project, "a.cpp", BROKEN);
    std::fs::remove_file(project.path("a.cpp")).unwrap();
    commit(&project, &[]).exits(0);
    assert_eq!((project.git(&["show", "HEAD:a.cpp"]), status(&project)), (FIXED.to_owned(), " D a.cpp\n".to_owned()));
}

#[test]
fn commit_all() {
    let project = hooked();
    project.write("a.cpp", BROKEN);
    commit(&project, &["-a"]).exits(0);
    assert_eq!((project.git(&["show", "HEAD:a.cpp"]), status(&project)), (FIXED.to_owned(), String::new()));
}

#[test]
fn commit_path_leaves_no_revert_in_the_index() {
    let project = hooked();
    stage(&project, "b.cpp", BROKEN);
    project.write("a.cpp", BROKEN);
    commit(&project, &["a.cpp"]).exits(0);
    assert_eq!(project.git(&["show", "HEAD:a.cpp"]), FIXED);
    assert_eq!(status(&project), "M  b.cpp\n");
    assert_eq!(project.read("b.cpp"), BROKEN);
}

#[test]
fn autocrlf_keeps_each_side_its_own_line_endings() {
    let project = hooked();
    project.git(&["config", "core.autocrlf", "true"]);
    stage(&project, "a.cpp", &BROKEN.replace('\n', "\r\n"));
    commit(&project, &[]).exits(0);
    assert_eq!(
        [project.git(&["show", "HEAD:a.cpp"]), project.read("a.cpp")],
        [FIXED.to_owned(), FIXED.replace('\n', "\r\n")]
    );
    assert_eq!(status(&project), "");
}

#[test]
fn a_linked_worktree_from_a_subfolder() {
    let mut project = hooked();
    let main = project.root.clone();
    project.git(&["worktree", "add", "-q", "../linked"]);
    project.root = project.beside("linked");
    stage(&project, "src/c.cpp", BROKEN);
    project.git(&["-C", "src", "commit", "-qm", "Change"]);
    project.write("a.cpp", BROKEN);
    commit(&project, &["a.cpp"]).exits(0);
    assert_eq!(project.git(&["show", "HEAD:src/c.cpp", "HEAD:a.cpp"]), FIXED.repeat(2));
    assert_eq!(status(&project), "");
    project.root = main;
    assert_eq!((project.read("a.cpp"), status(&project)), ("// a\n".to_owned(), String::new()));
}

#[test]
fn the_first_commit_with_a_hooks_path_and_a_project_in_a_subfolder() {
    let project = Project::with_calls(&[("a.cpp", BROKEN), ("cxxmend.toml", "")]);
    project.git(&["init", "-q", ".."]);
    project.git(&["config", "core.hooksPath", "my hooks"]);
    project.run(&["hook", "install"]).exits(0);
    assert!(project.beside("my hooks/pre-commit").is_file());
    project.git(&["add", "."]);
    commit(&project, &[]).exits(0);
    assert_eq!(project.git(&["show", "HEAD:project/a.cpp"]), FIXED);
}

#[test]
fn a_split_index_a_sparse_checkout_and_an_intent_to_add() {
    for setting in [&["update-index", "--split-index"][..], &["sparse-checkout", "set", "--sparse-index", ".cxxmend"]] {
        let project = hooked();
        project.write("away/c.cpp", BROKEN);
        project.commit_all();
        project.git(setting);
        project.write("later.cpp", BROKEN);
        project.git(&["add", "-N", "later.cpp"]);
        stage(&project, "a.cpp", BROKEN);
        commit(&project, &[]).exits(0);
        assert_eq!(project.git(&["show", "--name-only", "--format="]), "a.cpp\n");
        assert_eq!([project.git(&["show", "HEAD:a.cpp"]), project.read("later.cpp")], [FIXED, BROKEN]);
        assert_eq!(status(&project), " A later.cpp\n");
    }
}

#[test]
fn a_conflict_stays_unresolved() {
    let project = hooked();
    for (branch, text) in [("theirs", BROKEN), ("ours", "// other\n")] {
        project.git(&["switch", "-qc", branch, "main"]);
        project.write("a.cpp", text);
        project.commit_all();
    }
    Ran::of(project.command("git").args(["merge", "theirs"]), b"").exits(1);
    let before = project.contents();
    project.run(&["fix", "--staged"]).exits(0).says("a.cpp: skipped: it has a merge conflict");
    assert_eq!((status(&project), project.contents()), ("UU a.cpp\n".to_owned(), before));
}

#[test]
fn a_codemod_that_opts_out_is_reported_and_stops_the_commit() {
    let project = hooked();
    project.add_renaming("modern", "old_call", "unattended = false", &[("new_call", "")]);
    stage(&project, "a.cpp", BROKEN);
    commit(&project, &[]).exits(1).says("does not take modern unseen").says("--no-verify");
    assert_eq!([project.git(&["show", ":a.cpp"]), project.read("a.cpp")], [BROKEN; 2]);
}

#[test]
fn check_and_diff_read_the_index_and_undo_restores_it() {
    let project = hooked();
    stage(&project, "a.cpp", BROKEN);
    project.write("a.cpp", "// fine\n");
    project.run(&["check"]).exits(0);
    project.run(&["check", "--staged"]).exits(1);
    project.run(&["diff", "--staged"]).exits(1).says("+  new_call(1);");
    project.write("a.cpp", BROKEN);
    project.run(&["fix", "--staged"]).exits(0);
    project.run(&["undo"]).exits(0);
    assert_eq!([project.git(&["show", ":a.cpp"]), project.read("a.cpp")], [BROKEN; 2]);
}

#[test]
fn a_locked_index_leaves_the_work_tree_as_it_was() {
    let project = hooked();
    stage(&project, "a.cpp", BROKEN);
    project.write(".git/index.lock", "");
    project.run(&["fix", "--staged"]).exits(2).says("nothing was written");
    assert_eq!([project.git(&["show", ":a.cpp"]), project.read("a.cpp")], [BROKEN; 2]);
}

#[test]
fn a_fix_that_restores_head_warns_of_an_empty_commit() {
    let project = Project::with_calls(&[("a.cpp", FIXED)]).committed();
    stage(&project, "a.cpp", BROKEN);
    project.run(&["fix", "--staged"]).exits(0).says("would be empty");
}

#[test]
fn somebody_elses_hook_is_never_touched() {
    let project = hooked();
    project.run(&["hook", "install"]).exits(0);
    let extended = project.read(".git/hooks/pre-commit") + "make lint\n";
    project.run(&["hook", "uninstall"]).exits(0);
    assert!(!project.path(".git/hooks/pre-commit").exists());
    for script in ["#!/bin/sh\nmake lint\n", &extended] {
        project.write(".git/hooks/pre-commit", script);
        project.run(&["hook", "install"]).exits(2).says("cxxmend fix --staged");
        project.run(&["hook", "uninstall"]).exits(2);
        assert_eq!(project.read(".git/hooks/pre-commit"), script);
    }
}

/// Every later release must pass this as it stands.
#[test]
fn the_hook_of_another_release_is_replaced_or_removed_unless_it_was_edited() {
    const HOOK: &str = ".git/hooks/pre-commit";
    let other = "#!/bin/sh\n# cxxmend checksum: 5621364d62bad532\nexec cxxmend fix --staged\n";
    let project = hooked();
    let current = project.read(HOOK);
    project.write(HOOK, other);
    project.run(&["hook", "install"]).exits(0);
    assert_eq!(project.read(HOOK), current);
    for edited in [other.replace("--staged", "--staged -v"), other.replace("/sh", "/bash")] {
        project.write(HOOK, edited);
        project.run(&["hook", "uninstall"]).exits(2).says("has been edited");
    }
    project.write(HOOK, other);
    project.run(&["hook", "uninstall"]).exits(0);
    assert!(!project.path(HOOK).exists());
}

/// Every later release must pass this as it stands.
#[test]
fn the_hook_and_the_configuration_of_the_first_release_work() {
    let hook = r#"#!/bin/sh
# cxxmend checksum: 286a879109ba9d4c
# Written by `cxxmend hook install`; `cxxmend hook uninstall` removes it.
program='/gone/cxxmend'
project='./'
[ -x "$program" ] || program=cxxmend
[ -d "$project" ] || exit 0
"$program" fix --staged -- "$project" && exit 0
echo 'cxxmend stopped the commit; "git commit --no-verify" goes on without it.' >&2
exit 1
"#;
    let settings = r#"# Settings for cxxmend. Every key is optional.

# standard = 17                   # the oldest C++ that the project supports
# exclude = ["generated/**"]      # read, but never reported or changed
# enable = ["missing-include"]    # codemods that are off by default
# skip = ["dependent-base"]

[[feature]]
name = "nccl"
# Inferred from src/buffer.h:2.
condition = "ENABLE_MULTI_DEVICE"
"#;
    let project = hooked();
    project.write(".git/hooks/pre-commit", hook);
    stage(&project, "cxxmend.toml", settings);
    stage(&project, "a.cpp", BROKEN);
    let path = format!("{}:{}", Path::new(binary()).parent().unwrap().display(), std::env::var("PATH").unwrap());
    Ran::of(project.command("git").args(["commit", "-qm", "Change"]).env("PATH", path), b"").exits(0);
    assert_eq!(project.git(&["show", "HEAD:a.cpp"]), FIXED);
    project.run(&["hook", "uninstall"]).exits(0).says("Removed");
}

#[test]
fn under_pre_commit_the_index_is_not_written() {
    let project = hooked();
    stage(&project, "a.cpp", BROKEN);
    Ran::of(project.command(binary()).args(["fix", "--staged"]).env("PRE_COMMIT", "1"), b"").exits(1);
    assert_eq!([project.git(&["show", ":a.cpp"]), project.read("a.cpp")], [BROKEN, FIXED]);
}

#[test]
#[ignore = "needs pre-commit, pip's index and a crate registry; .ci/run runs it"]
fn pre_commit_builds_the_published_hook() {
    let (repository, published) = (Path::new(env!("CARGO_MANIFEST_DIR")), Project::new(&[]));
    for path in published.git(&["-C", repository.to_str().unwrap(), "ls-files", "-z"]).split_terminator('\0') {
        published.write(path, std::fs::read(repository.join(path)).unwrap());
    }
    let published = published.committed();
    let project = Project::with_calls(&[]).committed();
    stage(&project, "a.cpp", BROKEN);
    // With the real home, which holds the toolchain and the addresses of the registries.
    let mut try_repo = std::process::Command::new("pre-commit");
    try_repo.arg("try-repo").arg(&published.root).arg("cxxmend").current_dir(&project.root);
    try_repo.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("hook"));
    // Unoptimised, because the optimiser would take most of the time.
    try_repo.env("CARGO_PROFILE_HOOK_OPT_LEVEL", "0");
    Ran::within(std::time::Duration::from_secs(30 * 60), &mut try_repo, b"").exits(1).says("fixed a.cpp:2");
    assert!(Path::new(env!("CARGO_TARGET_TMPDIR")).join("hook/hook").is_dir(), "it was built in another profile");
}

#[test]
#[ignore = "needs pre-commit; .ci/run runs it"]
fn the_published_hook_runs_under_pre_commit() {
    let published =
        Project::new(&[(".pre-commit-hooks.yaml", include_str!("../../.pre-commit-hooks.yaml"))]).committed();
    let project = Project::with_calls(&[("old.cpp", BROKEN)]).committed();
    let names = ["-x.cpp", "k.cu", "k.CUH", "t.tcc"];
    names.iter().for_each(|name| project.write(name, BROKEN));
    project.git(&["add", "-A"]);
    let path = format!("{}:{}", Path::new(binary()).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut try_repo = project.command("pre-commit");
    try_repo.arg("try-repo").arg(&published.root).arg("cxxmend-system").env("PATH", path);
    Ran::of(&mut try_repo, b"").exits(1).says("files were modified by this hook");
    assert_eq!(names.map(|name| project.read(name)), [FIXED; 4]);
    assert_eq!(project.read("old.cpp"), BROKEN);
    project.git(&["add", "-A"]);
    Ran::of(&mut try_repo, b"").exits(0);
}
