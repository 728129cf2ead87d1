//! `fix --verify`, with real builds.
#![cfg(unix)]

use std::process::{Child, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::{Project, Ran, binary};

const API: &str = "void old_call(int); void new_call(int); void risky(int);\n";
const CALLER: &str = "#include \"api.h\"\nvoid f() {\n  old_call(1);\n  risky(2);\n  old_call(3);\n}\n";
const BUILD: &str = "c++ -fsyntax-only a.cpp b.cpp";

/// `modern` is good, and `harmful` calls a function that only b.cpp declares.
fn mixed() -> Project {
    let other = format!("void absent(int);\n{CALLER}");
    let project = Project::with_calls(&[("api.h", API), ("a.cpp", CALLER), ("b.cpp", &other)]);
    project.add_renaming("harmful", "risky", "", &[("absent", "")]);
    project
}

fn shell(project: &Project, command: &str) -> Ran {
    Ran::of(project.command("sh").args(["-c", command]), b"")
}

#[test]
fn a_harmful_fix_among_good_ones_is_left_out() {
    let project = mixed();
    let before = project.contents();
    let ran = project.run(&["fix", "--verify", "true", "--verify", BUILD]).exits(1).says("Left out 1 fix");
    assert!(ran.stdout.contains("left out a.cpp:4: Call absent [harmful]"), "{}", ran.stdout);
    assert_eq!(project.read("a.cpp"), CALLER.replace("old_call", "new_call"));
    assert!(project.read("b.cpp").contains("new_call(1);\n  absent(2);"));
    shell(&project, BUILD).exits(0);

    // The trials leave nothing in the journal.
    project.run(&["undo"]).exits(0);
    assert_eq!(project.contents(), before);
    project.run(&["undo"]).exits(1);
}

#[test]
fn each_command_runs_at_the_root_before_and_after() {
    let project = mixed().committed();
    project.write("sub/empty.h", "");
    let mut command = project.command(binary());
    command.args(["fix", "--only", "modern", "--verify", "grep -c new_call a.cpp >> ../counts; echo noise"]);
    let ran = Ran::of(command.current_dir(project.path("sub")), b"").exits(0).says("still passes");
    assert_eq!(project.read("../counts"), "0\n2\n");
    assert!(!ran.stdout.contains("noise"));
}

/// Each error hides the next, and none is a finding without a log.
fn layered() -> Project {
    Project::new(&[
        ("a.cpp", "#include <cstddef>\n\nstd::vector<int> a;\nstd::map<int, int> b;\n"),
        ("b.cpp", "#include <cstddef>\n\nstd::deque<int> c;\n"),
    ])
}
const FIRST_ERROR_ONLY: &str = "c++ -fsyntax-only -Wfatal-errors a.cpp && c++ -fsyntax-only b.cpp";

#[test]
fn a_failing_command_is_followed_from_error_to_error() {
    let project = layered();
    let before = project.contents();
    project.run(&["fix", "--verify", FIRST_ERROR_ONLY]).exits(0).says("now passes").says("fixed a.cpp:4: ");
    shell(&project, FIRST_ERROR_ONLY).exits(0);
    project.run(&["undo"]).exits(0);
    assert_eq!(project.contents(), before);
}

#[test]
fn the_errors_that_remain_are_reported() {
    let project = layered();
    project.write("b.cpp", "#include <cstddef>\n\nstd::deque<int> c;\nint d = misspelt;\n");
    let ran = project.run(&["fix", "--verify", FIRST_ERROR_ONLY, "--verify", "echo out of licences; false"]).exits(1);
    ran.says("remains: b.cpp:5: ").says("misspelt").says("| out of licences");
    assert!(project.read("b.cpp").contains("#include <deque>"));
}

#[test]
fn a_fix_from_one_build_may_not_break_another() {
    let project = layered();
    let ran = project.run(&["fix", "--verify", "c++ -fsyntax-only a.cpp b.cpp", "--verify", "! grep '<map>' a.cpp"]);
    assert_eq!(ran.exits(1).stdout.matches("left out a.cpp:4").count(), 1);
    assert!(project.read("a.cpp").contains("<vector>") && project.read("b.cpp").contains("<deque>"));
    assert!(!project.read("a.cpp").contains("<map>"));
}

#[test]
fn a_fix_that_adds_an_error_is_left_out_of_a_build_that_fails_anyway() {
    // The second stops at a.cpp once that is broken, which hides the old error.
    for build in ["c++ -fsyntax-only a.cpp b.cpp c.cpp", "for f in a b c; do c++ -fsyntax-only $f.cpp || exit; done"] {
        let project = mixed();
        project.write("c.cpp", "int c = misspelt;\n");
        project.run(&["fix", "--verify", build]).exits(1).says("left out a.cpp:4").says("remains: c.cpp:1");
        assert_eq!(project.read("a.cpp"), CALLER.replace("old_call", "new_call"));
        assert!(project.read("b.cpp").contains("absent(2)"));
    }
}

#[test]
fn a_fix_that_adds_an_error_in_another_file_is_left_out() {
    let header = "int narrow(); const char* text();\ninline auto value() { return narrow(); }\n";
    let project =
        Project::new(&[("a.h", header), ("a.cpp", "#include \"a.h\"\nint a = misspelt;\nint b = value();\n")]);
    project.add_renaming("harmful", "narrow", "", &[("text", "")]);
    project.run(&["fix", "--verify", "c++ -fsyntax-only a.cpp"]).exits(1).says("left out a.h:2");
    assert_eq!(project.read("a.h"), header);
}

#[test]
fn a_command_that_cannot_be_repeated_blames_no_fix() {
    let project = mixed();
    let before = project.contents();
    project.run(&["fix", "--verify", "mkdir ../build"]).exits(2).says("cannot judge");
    assert_eq!(project.contents(), before);
}

#[test]
fn an_edit_made_during_a_build_is_kept() {
    let project = mixed();
    let other = project.read("b.cpp");
    project.run(&["fix", "--verify", "! grep new_call a.cpp || echo '// mine' > a.cpp"]).exits(2).says("a.cpp changed");
    assert!(project.read("a.cpp").ends_with("// mine\n"));
    assert_eq!(project.read("b.cpp"), other);
}

#[test]
fn a_branch_is_verified_in_a_temporary_checkout() {
    let project = mixed();
    project.write("build.sh", BUILD);
    project.write(".gitattributes", "*.cpp text eol=crlf\n");
    std::os::unix::fs::symlink("build.sh", project.path("link.sh")).unwrap();
    let project = project.committed();
    project.write("api.h", "#error not committed\n");
    let before = project.contents();
    let command = format!("pwd > '{}' && touch litter && sh link.sh", project.beside("where").display());
    project.run(&["fix", "--branch", "mended", "--verify", &command]).exits(1).says("left out a.cpp:4");
    assert_eq!(project.git(&["show", "mended:a.cpp"]), CALLER.replace("old_call", "new_call"));
    assert_eq!(project.contents(), before);
    assert!(!std::path::Path::new(project.read("../where").trim()).exists());
}

#[test]
fn fixes_from_several_builds_go_on_one_branch() {
    let project = layered().committed();
    project.run(&["fix", "--branch", "mended", "--verify", FIRST_ERROR_ONLY]).exits(0);
    project.git(&["checkout", "-q", "mended"]);
    shell(&project, FIRST_ERROR_ONLY).exits(0);
}

#[test]
fn staged_content_is_verified_without_the_hooks_variables() {
    let project = mixed();
    project.git(&["init", "-q"]);
    project.git(&["add", "-A"]);
    project.write("api.h", "#error not staged\n");
    let mut command = project.command(binary());
    command.args(["fix", "--staged", "--verify", &format!("test -z \"$GIT_INDEX_FILE\" && {BUILD}")]);
    Ran::of(command.env("GIT_INDEX_FILE", ".git/index"), b"").exits(1).says("still passes").says("left out a.cpp:4");
    assert_eq!(project.git(&["show", ":a.cpp"]), CALLER.replace("old_call", "new_call"));
    assert_eq!(project.read("api.h"), "#error not staged\n");
}

#[test]
fn a_configuration_cannot_name_a_command() {
    let project = mixed();
    project.write("cxxmend.toml", "verify = [\"touch ran\"]\n");
    project.run(&["fix"]).exits(2).says("verify");
    assert!(!project.path("ran").exists());
}

/// Starts a run whose command hangs once the fixes are on the disk. Gives the command's process too.
fn stuck(project: &Project) -> (Child, Pid) {
    let command = "! grep -q new_call a.cpp || { echo $$ > ../id; mv ../id ../stuck; exec sleep 300; }";
    let mut run = project.command(binary());
    let mut child = run.args(["fix", "--verify", command]).stderr(Stdio::null()).spawn().unwrap();
    while !project.beside("stuck").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    (child, Pid::from_raw(project.read("../stuck").trim().parse().unwrap()))
}

#[test]
fn an_interrupt_ends_the_build_and_leaves_the_files_as_they_were() {
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let project = mixed();
        let before = project.contents();
        let (mut child, build) = stuck(&project);
        kill(Pid::from_raw(child.id().try_into().unwrap()), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(project.contents(), before);
        assert!(kill(build, None).is_err());
        project.run(&["undo"]).exits(1);
    }
}

#[test]
fn after_a_kill_undo_takes_back_the_trial() {
    let project = mixed();
    let before = project.contents();
    let (mut child, build) = stuck(&project);
    child.kill().unwrap();
    child.wait().unwrap();
    kill(build, Signal::SIGKILL).unwrap();
    project.run(&["undo"]).exits(0);
    assert_eq!(project.contents(), before);
}

#[test]
#[ignore = "needs cmake, ninja, clang and the CUDA toolkit; .ci/run runs it"]
fn one_command_mends_a_cmake_project_that_fails_in_three_ways() {
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\nadd_executable(app main.cpp pool.cpp)\n\
                 if(MULTI)\n  target_compile_definitions(app PRIVATE ENABLE_MULTI_DEVICE=1)\n  \
                 target_include_directories(app PRIVATE ../sdk)\nendif()\n";
    let pool = "#pragma once\n\n#if ENABLE_MULTI_DEVICE\n#include <nccl.h>\n#endif\n\n\
                struct Pool {\n  int size;\n  ncclWindow_t window;\n};\n\nint capacity(const Pool& pool);\n";
    let steps = "#pragma once\n\nstruct Step {\n  template <int N> int run(int x) { return x + N; }\n};\n\n\
                 template <class S> int twice(S step, int x) { return step.run<2>(x); }\n";
    let kernel = "#pragma once\n\ninline int blocks(int n) { return (n + 31) / 32; }\n\n\
                  __global__ void fill(int* out) { out[blockIdx.x] = 1; }\n";
    let main = "#include \"pool.h\"\n#include \"steps.h\"\n#include \"third_party/kernel.h\"\n\n\
                int main() { return twice(Step(), blocks(capacity(Pool()))) - 2; }\n";
    let project = Project::new(&[
        ("CMakeLists.txt", lists),
        ("pool.h", pool),
        ("pool.cpp", "#include \"pool.h\"\n\nint capacity(const Pool& pool) { return pool.size; }\n"),
        ("steps.h", steps),
        ("third_party/kernel.h", kernel),
        ("main.cpp", main),
        ("device.cu", "#include \"third_party/kernel.h\"\n\nvoid launch(int* out) { fill<<<1, 1>>>(out); }\n"),
        (".gitignore", "/build-*\n"),
        ("../sdk/nccl.h", "typedef struct ncclWindow* ncclWindow_t;\n"),
    ]);
    shell(&project, "cmake -B build-single -G Ninja -DCMAKE_CXX_COMPILER=clang++-22").exits(0);
    shell(&project, "cmake -B build-multi -G 'Unix Makefiles' -DCMAKE_CXX_COMPILER=g++ -DMULTI=ON").exits(0);
    shell(&project, "cmake --build build-single -- -k 0")
        .exits(1)
        .says("ncclWindow_t")
        .says("'template'")
        .says("__global__");

    let (single, multi) = ("cmake --build build-single", "cmake --build build-multi");
    let ran =
        project.run(&["fix", "--verify", single, "--verify", multi, "--verify", "nvcc -c device.cu -o ../device.o"]);
    ran.exits(0).says("build-single` now passes").says("build-multi` now passes").says("device.o` still passes");
    shell(&project, &format!("{single} && build-single/app && {multi} && build-multi/app")).exits(0);
}
