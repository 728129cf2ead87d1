//! Nothing is lost, and nothing is written outside the project: links, modes, kills, full disks and `undo`.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::calls::{BROKEN, FIXED};
use crate::support::{Project, Ran, binary};

fn many(files: usize) -> Project {
    let project = Project::with_calls(&[]);
    (0..files).for_each(|number| project.write(format!("d{}/f{number}.cpp", number % 10), BROKEN));
    project
}

#[test]
fn modes_and_links_are_kept() {
    let project = Project::with_calls(&[("a.cpp", BROKEN)]);
    fs::set_permissions(project.path("a.cpp"), Permissions::from_mode(0o750)).unwrap();
    symlink("a.cpp", project.path("link.cpp")).unwrap();
    for (arguments, text) in [(&["fix", "link.cpp"][..], FIXED), (&["undo"], BROKEN)] {
        project.run(arguments).exits(0);
        assert_eq!(project.read("a.cpp"), text);
        assert!(project.path("link.cpp").is_symlink());
        assert_eq!(project.path("a.cpp").metadata().unwrap().permissions().mode() & 0o777, 0o750);
    }
}

#[test]
fn read_only_and_hard_linked_files_are_reported_and_the_others_fixed() {
    let project = Project::with_calls(&[("a.cpp", BROKEN), ("frozen.cpp", BROKEN), ("shared.cpp", BROKEN)]);
    fs::set_permissions(project.path("frozen.cpp"), Permissions::from_mode(0o444)).unwrap();
    fs::hard_link(project.path("shared.cpp"), project.beside("other-name")).unwrap();
    project.run(&["fix"]).exits(2).says("frozen.cpp is read-only").says("shared.cpp has hard links");
    assert_eq!(["a.cpp", "frozen.cpp", "shared.cpp"].map(|path| project.read(path)), [FIXED, BROKEN, BROKEN]);
}

#[test]
fn no_link_leads_a_write_out_of_the_project() {
    let outside = Project::with_calls(&[("o.cpp", BROKEN)]).committed();
    let project = Project::with_calls(&[("a.cpp", "#include \"out/o.cpp\"\n")]);
    symlink(outside.path("o.cpp"), project.path("o.cpp")).unwrap();
    symlink(&outside.root, project.path("out")).unwrap();
    symlink(".", project.path("loop")).unwrap();
    let project = project.committed();
    for paths in [&[][..], &["o.cpp"], &["out"], &["out/o.cpp"]] {
        project.run(&[&["fix"], paths].concat()).exits(0).says("out of the project");
    }
    symlink(outside.path("new.toml"), project.path("cxxmend.toml")).unwrap();
    project.run(&["init"]).exits(2);
    assert_eq!(outside.git(&["status", "--porcelain"]), "");
}

#[test]
fn undo_follows_no_link_that_has_appeared_since() {
    let project = Project::with_calls(&[("src/a.cpp", BROKEN)]);
    project.run(&["fix"]).exits(0);
    fs::rename(project.path("src"), project.beside("moved")).unwrap();
    symlink(project.beside("moved"), project.path("src")).unwrap();
    project.run(&["undo"]).exits(1).says("left src/a.cpp alone");
    assert_eq!(project.read("src/a.cpp"), FIXED);
}

#[test]
fn a_fifo_is_named_and_never_opened() {
    let project = Project::with_calls(&[("a.cpp", &format!("#include \"pipe.h\"\n{BROKEN}"))]);
    Ran::of(project.command("mkfifo").arg("pipe.h"), b"").exits(0);
    project.run(&["check", "pipe.h"]).exits(0).says("pipe.h: skipped: it is not a regular file");
    project.run(&["fix"]).exits(0).says("fixed a.cpp");
    project.write("src/b.cpp", "");
    for name in ["cxxmend.toml", "src/.gitignore", ".gitignore"] {
        Ran::of(project.command("mkfifo").arg(name), b"").exits(0);
        project.run(&["check"]).exits(2).says(&format!("{name}: it is not a regular file"));
    }
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let project = many(3);
    for (arguments, code) in
        [(&["check"][..], 1), (&["diff"], 1), (&["completions", "bash"], 0), (&["fix"], 0), (&["undo"], 0)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status =
            project.command(binary()).args(arguments).stdout(writer.try_clone().unwrap()).stderr(writer).status();
        assert_eq!(status.unwrap().code(), Some(code), "{arguments:?}");
    }
}

#[test]
fn undo_leaves_and_names_a_file_that_was_edited_since() {
    let project = Project::with_calls(&[("a.cpp", BROKEN), ("b.cpp", BROKEN)]).committed();
    project.run(&["fix"]).exits(0);
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), " M a.cpp\n M b.cpp\n");
    project.write("b.cpp", "// mine\n");
    project.run(&["undo"]).exits(1).says("restored a.cpp").says("left b.cpp alone: it was edited");
    assert_eq!([project.read("a.cpp"), project.read("b.cpp")], [BROKEN, "// mine\n"]);
    project.run(&["undo"]).exits(1).says("Nothing to undo");
}

#[test]
fn undo_goes_back_fix_by_fix_and_an_idle_run_is_none() {
    let project = Project::with_calls(&[("a.cpp", BROKEN), ("src/b.cpp", BROKEN)]);
    let before = project.contents();
    for paths in [&["a.cpp"][..], &[], &[]] {
        project.run(&[&["fix"], paths].concat()).exits(0);
    }
    assert!(project.beside("state/cxxmend").is_dir());
    project.run(&["undo", "src"]).exits(0);
    assert_eq!([project.read("a.cpp"), project.read("src/b.cpp")], [FIXED, BROKEN]);
    project.run(&["undo"]).exits(0);
    assert_eq!(project.contents(), before);
}

#[test]
fn undo_works_where_the_fix_was_started() {
    let project = Project::with_calls(&[("a.cpp", BROKEN)]);
    let above =
        |arguments: &[&str]| Ran::of(project.command(binary()).current_dir(project.path("..")).args(arguments), b"");
    project.run(&["fix"]).exits(0);
    above(&["undo"]).exits(1).says("Nothing to undo");
    above(&["undo", "project"]).exits(0);
    above(&["fix", "project"]).exits(0);
    above(&["undo"]).exits(0);
    assert_eq!(project.read("a.cpp"), BROKEN);
}

#[test]
fn undo_in_a_copy_of_a_repository_changes_only_the_copy() {
    let project = Project::with_calls(&[("a.cpp", BROKEN)]).committed();
    project.run(&["fix"]).exits(0);
    Ran::of(project.command("cp").args(["-R", ".", "../copy"]), b"").exits(0);
    project.run(&["undo", "../copy"]).exits(0);
    assert_eq!([project.read("a.cpp"), project.read("../copy/a.cpp")], [FIXED, BROKEN]);
}

/// One repository with the projects `p` and `q`, each with a finding in `a.cpp`.
fn two_projects() -> Project {
    let project = Project::new(&[("p/cxxmend.toml", ""), ("q/cxxmend.toml", "")]);
    ["p/a.cpp", "q/a.cpp"].iter().for_each(|path| project.write(path, BROKEN));
    project.committed()
}

fn fix_in(project: &Project, folder: &str) {
    let arguments = ["fix", "-p", "old_call($X)", "-r", "new_call($X)"];
    Ran::of(project.command(binary()).current_dir(project.path(folder)).args(arguments), b"").exits(0);
}

#[test]
fn undo_leaves_the_other_projects_of_a_repository_alone() {
    let project = two_projects();
    fix_in(&project, "p");
    // More than the journal keeps of one project.
    for _ in 0..11 {
        project.write("q/a.cpp", BROKEN);
        fix_in(&project, "q");
    }
    let journal = crate::support::contents(&project.path(".git/cxxmend"));
    assert_eq!(journal.keys().filter(|name| !name.ends_with("lock")).count(), 1 + 10);
    project.run(&["undo"]).exits(1).says("Nothing to undo");
    project.run(&["undo", "p"]).exits(0);
    project.run(&["undo", "p"]).exits(1).says("Nothing to undo");
    assert_eq!([project.read("p/a.cpp"), project.read("q/a.cpp")], [BROKEN, FIXED]);
}

#[test]
fn undo_at_the_top_of_a_repository_takes_back_what_was_started_there() {
    let project = two_projects();
    project.run(&["fix", "p", "-p", "old_call($X)", "-r", "new_call($X)"]).exits(0);
    fix_in(&project, "q");
    project.run(&["undo"]).exits(0);
    assert_eq!([project.read("p/a.cpp"), project.read("q/a.cpp")], [BROKEN, FIXED]);
}

/// Every later release must pass this as it stands.
#[test]
fn an_entry_in_format_1_is_undone() {
    let files = [("é.cpp", "new\n"), ("made.h", "made\n"), ("b.cu", "b\n"), (".cxxmend-0ba731e3d541cefe.tmp", "ma")];
    let project = Project::new(&files).committed();
    let entry = concat!(
        r#"{"format":1,"root":"","started_in":"/elsewhere","files":["#,
        r#"{"before":{"path":"%C3%A9.cpp","size":6},"after":{"path":"%C3%A9.cpp","size":4}},"#,
        r#"{"before":null,"after":{"path":"made.h","size":5}},"#,
        r#"{"before":{"path":"b.cpp","size":2},"after":{"path":"b.cu","size":2}}],"staged":[],"branch":null}"#,
        "\nolder\nnew\nmade\nb\nb\n"
    );
    project.write(".git/cxxmend/01700000000000000000.fix", entry);
    project.run(&["undo"]).exits(0);
    assert_eq!(project.contents(), Project::new(&[("é.cpp", "older\n"), ("b.cpp", "b\n")]).contents());
}

#[test]
fn an_entry_in_a_newer_format_is_an_error_with_or_without_git() {
    for (project, journals) in [
        (Project::with_calls(&[("a.cpp", BROKEN)]), "../state/cxxmend"),
        (Project::with_calls(&[("a.cpp", BROKEN)]).committed(), ".git/cxxmend"),
    ] {
        project.run(&["fix"]).exits(0);
        let (name, bytes) = crate::support::contents(&project.path(journals)).into_iter().next().unwrap();
        let newer = String::from_utf8(bytes).unwrap().replace(r#""format":1"#, r#""format":2"#);
        for entry in [&newer, "no header"] {
            project.write(project.path(journals).join(&name), entry);
            project.run(&["undo"]).exits(2).says("another version of cxxmend");
        }
        fs::create_dir(project.beside("other")).unwrap();
        project.run(&["undo", "../other"]).exits(1).says("Nothing to undo");
    }
}

#[test]
fn a_damaged_journal_is_an_error() {
    let project = Project::with_calls(&[("a.cpp", BROKEN)]).committed();
    project.run(&["fix"]).exits(0);
    let (name, bytes) = crate::support::contents(&project.path(".git/cxxmend")).into_iter().next().unwrap();
    project.write(project.path(".git/cxxmend").join(name), &bytes[..bytes.len() - 1]);
    project.run(&["undo"]).exits(2).says("cut short");
    assert_eq!(project.read("a.cpp"), FIXED);
}

#[test]
fn after_a_kill_among_a_thousand_writes_every_file_is_whole_and_undo_restores_the_tree() {
    let project = many(1000);
    let before = project.contents();
    let is_fixed = |path: &str| project.read(path) == FIXED;
    // The run is stopped and resumed until it is caught in the middle; if it slips through, it is tried again.
    let caught = (0..20).any(|_| {
        let mut child =
            project.command(binary()).arg("fix").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let pid = Pid::from_raw(child.id().cast_signed());
        while child.try_wait().unwrap().is_none() {
            kill(pid, Signal::SIGSTOP).unwrap();
            kill(pid, if is_fixed("d0/f0.cpp") { Signal::SIGKILL } else { Signal::SIGCONT }).unwrap();
            std::thread::sleep(std::time::Duration::from_micros(500));
        }
        let after = project.contents();
        assert!(before.iter().all(|(path, old)| after[path] == *old || after[path] == FIXED.as_bytes()));
        let fixed = before.iter().filter(|(path, old)| after[*path] != **old).count();
        project.run(&["undo"]).exits(0);
        assert!(project.contents() == before, "undo left something after {fixed} writes");
        fixed < 1000
    });
    assert!(caught);
}

#[test]
fn when_a_write_fails_for_want_of_space_nothing_changes() {
    let project =
        Project::with_calls(&[("a.cpp", BROKEN), ("z.cpp", &format!("{BROKEN}{}", "// filler\n".repeat(9999)))]);
    let before = project.contents();
    let limited = ["-c", r#"trap '' XFSZ; ulimit -f 8; exec "$0" fix"#, binary()];
    Ran::of(project.command("sh").args(limited), b"").exits(2).says("no source was changed");
    assert!(project.contents() == before);
    project.run(&["undo"]).exits(1).says("Nothing to undo");
}

#[test]
fn a_second_run_waits_for_the_first() {
    let project = many(200).committed();
    let start = || project.command(binary()).arg("fix").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let outputs = [start(), start()].map(|child| child.wait_with_output().unwrap());
    assert!(outputs.iter().all(|output| output.status.success()));
    assert_eq!(outputs.iter().filter(|output| output.stdout.is_empty()).count(), 1);
    project.run(&["undo"]).exits(0);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}
