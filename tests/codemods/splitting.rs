//! The remedies that move device code out of a host compiler's way: when they run, and that their results link.

use std::path::Path;

use crate::support::{Project, Ran};

fn scaler() -> Project {
    let lists = "cmake_minimum_required(VERSION 3.18)\nproject(scale LANGUAGES CXX CUDA)\n\n\
                 add_library(scale\n  scale.h\n  log.cc\n)\nadd_executable(app main.cc)\ntarget_link_libraries(app scale)\n";
    let header = "#pragma once\n\nvoid log_scale();\n\n\
                  __global__ void scale_kernel(float* items) { items[threadIdx.x] *= 2; }\n\n\
                  inline void scale(float* items, int n = 32) { scale_kernel<<<1, n>>>(items); }\n";
    Project::new(&[
        ("CMakeLists.txt", lists),
        ("scale.h", header),
        ("log.cc", "void log_scale() {}\n"),
        ("main.cc", "#include \"scale.h\"\n\nint main() {\n  scale(nullptr);\n  log_scale();\n}\n"),
    ])
}

#[test]
fn a_default_run_moves_nothing() {
    let project = scaler();
    project.write("launch.cc", "__global__ void idle() {}\nvoid wake() { idle<<<1, 1>>>(); }\n");
    let before = project.contents();
    let ran = project.run(&["fix", "--unsafe", "--verbose"]).exits(1).says("split-device-header");
    assert!(ran.stderr.contains("launch.cc:2") && !ran.stdout.contains("launch.cc"), "{ran:?}");
    assert_eq!(project.contents(), before);
}

#[test]
fn a_log_chooses_the_split_and_undo_takes_it_back() {
    let project = scaler();
    let before = project.contents();
    let log = "In file included from main.cc:1:\nscale.h:5:52: error: 'threadIdx' was not declared in this scope\n";
    project.run_with_input(&["fix", "--from-log", "-"], log.as_bytes()).exits(0);
    assert!(project.read("scale.cu").contains("void scale(float* items, int n) {"));
    assert!(project.read("CMakeLists.txt").contains("  scale.h\n  scale.cu\n"));
    project.run(&["undo"]).exits(0);
    assert_eq!(project.contents(), before);
}

#[test]
fn a_log_chooses_the_rename_for_a_launch_in_a_source() {
    let project = Project::new(&[("wake.cc", "void idle();\nvoid wake() { idle<<<1, 1>>>(); }\n")]);
    let log = "wake.cc:2:21: error: expected primary-expression before '<' token\n";
    project.run_with_input(&["fix", "--from-log", "-"], log.as_bytes()).exits(0).says("compile wake.cu instead");
    assert_eq!(project.contents().into_keys().collect::<Vec<_>>(), [Path::new("wake.cu")]);
}

#[test]
#[ignore = "needs cmake, g++ and nvcc; .ci/run runs it"]
fn a_cmake_project_builds_once_its_header_is_split() {
    let project = scaler();
    let cmake = |arguments: &[&str]| Ran::of(project.command("cmake").args(arguments), b"");
    cmake(&["-B", "../build", "-DCMAKE_CXX_COMPILER=g++", "-DCMAKE_CUDA_ARCHITECTURES=75"]).exits(0);
    assert_ne!(cmake(&["--build", "../build"]).code, Some(0));
    project.run(&["fix", "--only", "split-device-header"]).exits(0);
    cmake(&["--build", "../build"]).exits(0).says("scale.cu");
}

/// nvcc gives a source with a host suffix to the host compiler, with the toolkit's headers on its path.
#[test]
#[ignore = "needs g++ and nvcc; .ci/run runs it"]
fn every_split_in_the_snapshots_links() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots/split-device-header");
    for case in std::fs::read_dir(cases).unwrap().map(|entry| entry.unwrap().path()) {
        if case.ends_with("blocked") || !case.join("findings.txt").exists() {
            continue;
        }
        let project = Project::copy_of(case.join("before"));
        let build = || {
            let is_source =
                |path: &std::path::PathBuf| path.extension().is_some_and(|it| it == "c" || it == "cc" || it == "cu");
            let mut sources: Vec<_> = project.contents().into_keys().filter(is_source).collect();
            sources.sort_by_key(|path| path.extension().is_some_and(|it| it == "cu"));
            project.command("nvcc").args(["-Iinclude", "-o", "../app"]).args(sources).output().unwrap()
        };
        assert!(!build().status.success(), "{} builds as it is", case.display());
        project.run(&["fix", "--only", "split-device-header"]).exits(0);
        let built = build();
        assert!(built.status.success(), "{}: {}", case.display(), String::from_utf8_lossy(&built.stderr));
    }
}

#[test]
fn moved_code_takes_the_line_endings_of_its_new_file() {
    let project = scaler();
    project.write("scale.h", project.read("scale.h").replace("{ items", "{\r\n  items"));
    project.write("scale.cu", "#include \"scale.h\"\r\n");
    project.run(&["fix", "--only", "split-device-header"]).exits(0);
    let moved = project.read("scale.cu");
    assert!(moved.contains("{\r\n  items") && !moved.replace("\r\n", "").contains(['\r', '\n']), "{moved:?}");
}
