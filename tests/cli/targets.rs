//! `--target`, and what a log tells about a toolchain.

use crate::support::Project;

const OLD: (&str, &str) = ("a.cpp", "void f() { register int n = 0; cudaThreadExit(); cudaLaunchParams all; }\n");

#[test]
fn a_plain_run_is_quiet_and_statistics_count_by_target() {
    let project = Project::new(&[OLD]);
    project.run(&["check"]).exits(0);
    let all = project.run(&["check", "--target", "all", "--statistics"]).exits(1).stdout;
    for row in ["c++23: 1 finding, 1 fixable", "cuda-13: 2 findings, 1 fixable", "gcc: 0 findings"] {
        assert!(all.contains(&format!("--target {row}")), "{all}");
    }
    project.write("cxxmend.toml", "targets = [\"c++17\"]\n");
    let one = project.run(&["check", "--statistics"]).exits(1).stdout;
    assert!(one.contains("--target c++17: 1 finding") && !one.contains("cuda-13"), "{one}");
}

#[test]
fn an_error_that_needs_a_change_of_the_build_gets_advice_once() {
    let project = Project::new(&[("a.cpp", "#include <thrust/sort.h>\n#include <cuda/atomic>\n")]);
    for (log, advice) in [
        ("nvcc fatal   : Unsupported gpu architecture 'compute_70'\n", "CUDA 13 starts at 7.5"),
        ("/sdk/thrust/cpp_dialect.h:74:6: error: #error Thrust requires at least C++17.\n", "`-std=c++17`"),
        (
            "a.cpp:1:10: fatal error: thrust/sort.h: No such file or directory\n\
             a.cpp:2:10: fatal error: 'cuda/atomic' file not found\n",
            "`include/cccl`",
        ),
    ] {
        project.write("build.log", log);
        let said = project.run(&["check", "--from-log", "build.log"]).exits(1).stderr;
        assert_eq!(said.matches(advice).count(), 1, "{said}");
    }
}

#[test]
fn an_error_about_a_pasted_name_wakes_its_pack() {
    let source = "#define ENTRY(name) PFN_##name entry\nENTRY(cuInit);\nvoid f() { cudaThreadExit(); }\n";
    let log = "a.cpp:2:1: error: 'PFN_cuInit' does not name a type\n";
    let project = Project::new(&[("a.cpp", source), ("build.log", log)]);
    project.run(&["check", "--from-log", "build.log"]).exits(1).says("cudaDeviceReset").says("must paste `_v`");
}
