//! Seeded properties over odd files: the patch equals the fix, a second fix is idle, and `undo` restores every byte.

use std::path::PathBuf;

use fastrand::Rng;

use crate::support::{Project, Ran};

const SEEDS: u64 = 12;

const LINES: [&[u8]; 9] = [
    b"void f() { old_call(1); }",
    b"void g() { old_call(old_call(2)); grows(); }",
    b"\tint x;  ",
    b"",
    b"// caf\xE9 \x83\x65",
    b"/* \xC3\xA9 \x0c */",
    b"// -- a/x",
    b"-- y;",
    b"// \\ No newline at end of file",
];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn name(random: &mut Rng, number: usize) -> PathBuf {
    let portable = ["a", "with space", "é中", "-dash", "deep/er/b", "a dir/c", "it's"];
    let stem = pick(
        random,
        if cfg!(unix) && number % 2 == 1 { &["tab\t", "q\"uote", "back\\slash", "new\nline"] } else { &portable },
    );
    let name = format!("{stem}{number}.{}", pick(random, &["cpp", "H", "cu"]));
    #[cfg(target_os = "linux")]
    if number == 0 {
        let bytes = [b"\xE9/", name.as_bytes()].concat();
        return <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into();
    }
    name.into()
}

fn project(seed: u64) -> Project {
    let random = &mut Rng::with_seed(seed);
    let project = Project::with_calls(&[]);
    project.add_renaming("grows", "grows", "", &[("first();\\n  second", "")]);
    for number in 0..8 {
        let endings = pick::<&[&str]>(random, &[&["\n"], &["\r\n"], &["\r"], &["\n", "\r\n", "\r"]]);
        let mut text = Vec::from(pick(random, &["", "\u{feff}"]));
        for _ in 0..random.usize(..30) {
            text.extend(pick(random, &LINES).iter().chain(pick(random, endings).as_bytes()));
        }
        text.extend(pick(random, &[&b""[..], LINES[0], LINES[4]]));
        project.write(name(random, number), text);
    }
    if seed.is_multiple_of(2) { project.committed() } else { project }
}

fn patch_equals_fix(tool: &[&str]) {
    for seed in 0..SEEDS {
        let (patched, fixed) = (project(seed), project(seed));
        let patch = patched.run(&["diff"]).exits(1).bytes;
        Ran::of(patched.command(tool[0]).args(&tool[1..]), &patch).exits(0);
        fixed.run(&["fix"]).exits(0);
        assert!(patched.contents() == fixed.contents(), "seed {seed}");
    }
}

#[test]
fn git_apply_gives_what_fix_gives() {
    patch_equals_fix(&["git", "apply"]);
}

#[test]
#[ignore = "needs patch; .ci/run runs it"]
fn patch_gives_what_fix_gives() {
    patch_equals_fix(&["patch", "-p1"]);
}

#[test]
fn a_second_fix_changes_nothing_and_undo_restores_every_byte() {
    for seed in 0..SEEDS {
        let project = project(seed);
        let before = project.contents();
        project.run(&["check"]).exits(1);
        project.run(&["fix"]).exits(0);
        let after = project.contents();
        project.run(&["fix"]).exits(0);
        assert!(after != before && project.contents() == after, "seed {seed}");
        project.run(&["undo"]).exits(0);
        assert!(project.contents() == before, "seed {seed}");
    }
}

#[test]
fn a_branch_and_the_index_get_what_fix_gives() {
    for seed in (0..SEEDS).step_by(2) {
        let project = project(seed);
        project.run(&["fix", "--branch", "mend"]).exits(0);
        project.git(&["switch", "-q", "--detach"]);
        project.git(&["checkout", "-q", "--orphan", "fresh"]);
        project.run(&["fix", "--staged"]).exits(0);
        project.run(&["check"]).exits(0);
        assert_eq!([project.git(&["diff", "--cached", "mend"]), project.git(&["diff"])], ["", ""], "seed {seed}");
    }
}
