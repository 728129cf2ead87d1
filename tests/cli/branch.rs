//! `fix --branch`.

use crate::support::calls::{BROKEN, FIXED};
use crate::support::{Project, Ran, binary};

const BOTH: &str = "void g() {\n  old_call(1);\n  ancient(2);\n}\n";

fn two_codemods(files: &[(&str, &str)]) -> Project {
    let project = Project::with_calls(files);
    project.add_renaming("older", "ancient", "", &[("recent", "")]);
    project
}

/// Each commit of the branch `mend`, oldest first: its subject and its files.
fn commits(project: &Project) -> Vec<String> {
    let log = project.git(&["log", "--reverse", "--format=%x00%s:", "--name-only", "main..mend"]);
    log.split('\0').skip(1).map(|commit| commit.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn commits_come_from_head_and_a_dirty_checkout_stays() {
    let project = Project::with_calls(&[("src/a.cpp", BROKEN), ("b.cpp", FIXED)]).committed();
    project.git(&["update-index", "--chmod=+x", "src/a.cpp"]);
    project.git(&["commit", "-qm", "Make it executable"]);
    project.write("b.cpp", BROKEN);
    project.git(&["add", "b.cpp"]);
    project.write("src/a.cpp", "// unstaged\n");
    project.write("untracked.cpp", BROKEN);
    let state = || (project.contents(), std::fs::read(project.path(".git/index")).unwrap(), project.read(".git/HEAD"));
    let before = state();
    project.run(&["fix", "--branch", "mend"]).exits(0).says("1 commit");
    assert_eq!(state(), before);
    assert_eq!(commits(&project), ["Call new_call (modern): src/a.cpp"]);
    assert_eq!(project.git(&["show", "mend:src/a.cpp"]), FIXED);
    assert!(project.git(&["ls-tree", "mend", "src/a.cpp"]).starts_with("100755"));
    let message = project.git(&["log", "-1", "--format=%b", "mend"]);
    assert!(
        message.contains("has dropped `old_call`") && message.contains("src/a.cpp:2: `old_call` is gone"),
        "{message}"
    );
    project.git(&["fsck", "--strict"]);
}

#[test]
fn each_codemod_gets_a_commit_even_in_one_file() {
    let project = two_codemods(&[("a.cpp", BOTH), ("b.cpp", BROKEN)]).committed();
    project.run(&["fix", "--branch", "mend"]).exits(0);
    assert_eq!(commits(&project), ["Call new_call (modern): a.cpp b.cpp", "Call recent (older): a.cpp"]);
    assert_eq!(project.git(&["show", "mend~:a.cpp"]), BOTH.replace("old_call", "new_call"));
    project.run(&["fix"]).exits(0);
    assert_eq!(project.git(&["diff", "mend"]), "");
}

#[test]
fn split_by_dir() {
    let project =
        two_codemods(&[("a/x.cpp", BOTH), ("a/y.cpp", BROKEN), ("a/b/z.cpp", BROKEN), ("t.cpp", BROKEN)]).committed();
    project.run(&["fix", "--branch", "mend", "--split-by", "dir"]).exits(0);
    let expected = [
        "Apply modern, older in a: a/x.cpp a/y.cpp",
        "Call new_call in a/b (modern): a/b/z.cpp",
        "Call new_call in the top folder (modern): t.cpp",
    ];
    assert_eq!(commits(&project), expected);
}

#[test]
fn split_by_owner_follows_the_last_line_that_matches() {
    let files = ["gpu/k.cu", "net/a.cpp", "net/deep/k.cu", "net/free/f.cpp", "tools/t.cpp", "tools/more/m.cpp"];
    let project = Project::with_calls(&files.map(|path| (path, BROKEN))).committed();
    project.run(&["fix", "--branch", "mend", "--split-by", "owner"]).exits(2).says("CODEOWNERS");
    project.write(".github/CODEOWNERS", "# Teams\n/net/ @net # all of it\n*.cu @gpu\ntools/* @b @a\n/net/free\n");
    project.commit_all();
    project.run(&["fix", "--branch", "mend", "--split-by", "owner"]).exits(0);
    let expected = [
        "Call new_call for @a @b (modern): tools/t.cpp",
        "Call new_call for @gpu (modern): gpu/k.cu net/deep/k.cu",
        "Call new_call for @net (modern): net/a.cpp",
        "Call new_call for files without an owner (modern): net/free/f.cpp tools/more/m.cpp",
    ];
    assert_eq!(commits(&project), expected);
}

#[test]
fn an_existing_or_invalid_name_and_an_unborn_head_are_refused() {
    let project = Project::with_calls(&[("a.cpp", BROKEN)]);
    project.git(&["init", "-q"]);
    project.run(&["fix", "--branch", "mend"]).exits(2).says("no commit");
    project.commit_all();
    project.git(&["branch", "taken"]);
    for name in ["taken", "taken/below", "main", "a..b", "HEAD"] {
        project.run(&["fix", "--branch", name]).exits(2);
    }
    assert_eq!(project.git(&["rev-list", "--all", "--count"]), "1\n");
}

#[test]
fn nothing_to_fix_makes_no_branch() {
    let project = Project::with_calls(&[("a.cpp", FIXED)]).committed();
    project.run(&["fix", "--branch", "mend"]).exits(0);
    assert_eq!(project.git(&["branch", "--list", "mend"]), "");
}

#[test]
fn the_identity_is_the_one_that_git_would_use() {
    let project = Project::with_calls(&[("a.cpp", BROKEN)]).committed();
    project.git(&["config", "committer.name", "Committer"]);
    let variables = [("GIT_AUTHOR_NAME", "Author"), ("GIT_AUTHOR_DATE", "1700000000 -0330")];
    Ran::of(project.command(binary()).args(["fix", "--branch", "mend"]).envs(variables), b"").exits(0);
    let who = project.git(&["log", "-1", "--date=raw", "--format=%an %ae %ad %cn", "mend"]);
    assert_eq!(who, "Author tester@example.com 1700000000 -0330 Committer\n");

    std::fs::write(project.beside(".gitconfig"), "[user]\nuseConfigOnly = true\n").unwrap();
    project.run(&["fix", "--branch", "nameless"]).exits(2).says("user.email");
    assert_eq!(project.git(&["branch", "--list", "nameless"]), "");
}

#[test]
#[ignore = "needs ssh-keygen; .ci/run runs it"]
fn commits_are_signed_if_the_user_signs() {
    let project = Project::with_calls(&[("a.cpp", BROKEN)]).committed();
    let key = project.beside("key");
    for (name, value) in [("commit.gpgSign", "true"), ("gpg.format", "ssh"), ("user.signingKey", key.to_str().unwrap())]
    {
        project.git(&["config", name, value]);
    }
    project.run(&["fix", "--branch", "mend"]).exits(2);
    Ran::of(project.command("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(&key), b"").exits(0);
    project.run(&["fix", "--branch", "mend"]).exits(0);
    assert!(project.git(&["cat-file", "commit", "mend"]).contains("BEGIN SSH SIGNATURE"));
}

#[test]
fn it_works_without_the_git_program() {
    let project = Project::with_calls(&[("a.cpp", BROKEN)]).committed();
    Ran::of(project.command(binary()).args(["fix", "--branch", "mend"]).env("PATH", ""), b"").exits(0);
    assert_eq!(project.git(&["show", "mend:a.cpp"]), FIXED);
}

#[test]
fn git_takes_over_where_libgit2_cannot_open_the_repository() {
    for format in ["--object-format=sha256", "--ref-format=reftable"] {
        let project = two_codemods(&[("src/a.cpp", BOTH)]);
        let made = Ran::of(project.command("git").args(["init", "-q", format]), b"");
        // Git has had reftable only since 2.45.
        if format.contains("reftable") && made.code != Some(0) {
            continue;
        }
        project.commit_all();
        project.run(&["fix", "--branch", "mend"]).exits(0);
        project.run(&["fix", "--branch", "mend"]).exits(2).says("already exists");
        assert_eq!(commits(&project).len(), 2);
        assert_eq!(project.git(&["status", "--porcelain"]), "");
        project.run(&["fix"]).exits(0);
        assert_eq!(project.git(&["diff", "mend"]), "");
        project.run(&["undo"]).exits(0);
        assert_eq!(project.read("src/a.cpp"), BOTH);
    }
}

#[test]
fn a_filtered_file_is_reported_and_left() {
    let project =
        Project::with_calls(&[("a.cpp", BROKEN), ("b.cpp", BROKEN), (".gitattributes", "b.cpp filter=own\n")])
            .committed();
    project.run(&["fix", "--branch", "mend"]).exits(0).says("b.cpp: skipped: git stores it through a filter");
    assert_eq!(commits(&project), ["Call new_call (modern): a.cpp"]);
}

#[test]
fn undo_deletes_the_branch_unless_it_has_moved() {
    let project = Project::with_calls(&[("a.cpp", BROKEN)]).committed();
    project.run(&["fix", "--branch", "mend"]).exits(0);
    project.run(&["undo"]).exits(0).says("deleted the branch mend");
    project.run(&["fix", "--branch", "mend"]).exits(0);
    project.git(&["switch", "-q", "mend"]);
    project.commit_all();
    project.git(&["switch", "-q", "main"]);
    project.run(&["undo"]).exits(1).says("it has moved");
    assert_eq!(commits(&project).len(), 2);
}

/// Each branch below `mend/`: its name, its subject and its files. Each must be one commit on main.
fn separate_branches(project: &Project) -> Vec<String> {
    let describe = |name: &str| {
        assert_eq!(project.git(&["rev-parse", &format!("{name}~")]), project.git(&["rev-parse", "main"]));
        let commit = project.git(&["show", "--format=%s:", "--name-only", name]);
        format!("{name} {}", commit.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    project.git(&["for-each-ref", "--format=%(refname:short)", "refs/heads/mend/"]).lines().map(describe).collect()
}

#[test]
fn each_owner_gets_a_branch_from_head_and_undo_deletes_them_all() {
    let owners = "/a/ @org/core\n/b/ @Org-Core\n";
    let files = [("CODEOWNERS", owners), ("a/x.cpp", BROKEN), ("b/x.cpp", BROKEN), ("c.cpp", BROKEN)];
    let project = Project::with_calls(&files).committed();
    let arguments = ["fix", "--branch", "mend", "--split-by", "owner", "--separate", "-m", "Port {part}"];
    project.run(&arguments).exits(0).says("3 new branches");
    let expected = [
        "mend/org-core Port @Org-Core: b/x.cpp",
        "mend/org-core-2 Port @org/core: a/x.cpp",
        "mend/unowned Port unowned: c.cpp",
    ];
    assert_eq!(separate_branches(&project), expected);
    project.run(&arguments).exits(2).says("already exists");
    project.run(&["undo"]).exits(0);
    assert_eq!(project.git(&["branch"]), "* main\n");
}

#[test]
fn codemods_that_share_a_file_get_a_branch_each_unless_one_needs_the_other() {
    let project = two_codemods(&[("a.cpp", BOTH)]).committed();
    project.run(&["fix", "--branch", "mend", "--separate"]).exits(0);
    assert_eq!(project.git(&["show", "mend/modern:a.cpp"]), BOTH.replace("old_call", "new_call"));
    assert_eq!(project.git(&["show", "mend/older:a.cpp"]), BOTH.replace("ancient", "recent"));
    project.run(&["undo"]).exits(0);
    project.add_renaming("later", "new_call", "", &[("newest_call", "")]);
    project.run(&["fix", "--branch", "mend", "--separate", "-m", "Port"]).exits(0);
    assert_eq!(separate_branches(&project), ["mend/modern Port: a.cpp"]);
    assert!(project.git(&["show", "mend/modern:a.cpp"]).contains("newest_call(1);\n  recent(2);"));
}

#[test]
fn gitlabs_sections_give_default_owners_and_add_up() {
    let owners = "[Core team] @core\n/lib/\n/lib/own.cpp @me\n^[Review][2] @qa\n/lib/tested.cpp\n";
    let files =
        [(".gitlab/CODEOWNERS", owners), ("lib/a.cpp", BROKEN), ("lib/own.cpp", BROKEN), ("lib/tested.cpp", BROKEN)];
    let project = Project::with_calls(&files).committed();
    project.run(&["fix", "--branch", "mend", "--split-by", "owner", "-m", "{part}"]).exits(0);
    assert_eq!(commits(&project), ["@core: lib/a.cpp", "@core @qa: lib/tested.cpp", "@me: lib/own.cpp"]);
}

#[test]
#[cfg(unix)]
fn a_repository_that_a_group_shares_stays_open_to_it() {
    let project = Project::with_calls(&[("a.cpp", BROKEN)]);
    project.git(&["init", "-q", "--shared=group"]);
    project.commit_all();
    let script = "umask 022; \"$0\" fix --branch mend >&2 && find .git/objects .git/cxxmend -type d ! -perm -g+w";
    assert_eq!(Ran::of(project.command("sh").args(["-c", script, binary()]), b"").exits(0).stdout, "");
}
