//! Which sources the build files hand to a device compiler, and what a fix does to their lists.

use crate::support::Project;

const HEADER: &str = "#pragma once\n__global__ void k(int* p) { p[threadIdx.x] = 1; }\n";
const LAUNCH: &str = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n";

fn check_with(commands: &str, code: i32) {
    let script =
        format!("project(p CXX CUDA)\nadd_executable(m main.cpp)\nadd_executable(g gpu/main.cpp)\n{commands}\n");
    let sources = [("k.h", HEADER), ("main.cpp", "#include \"k.h\"\n"), ("gpu/main.cpp", "int main() {}\n")];
    let project = Project::new(&sources);
    project.write("CMakeLists.txt", script);
    assert_eq!(project.run(&["check"]).code, Some(code), "{commands}");
}

#[test]
fn cmake_makes_a_source_cuda_in_many_spellings() {
    for commands in [
        "set_source_files_properties(main.cpp PROPERTIES LANGUAGE \"CUDA\")",
        "set_source_files_properties(main.cpp PROPERTIES LANGUAGE [[CUDA]])",
        "set_source_files_properties(main.cpp # (the driver)\n PROPERTIES\n LANGUAGE\n CUDA)",
        "set_source_files_properties(main.cpp PROPERTIES CUDA_SOURCE_PROPERTY_FORMAT OBJ)",
        "set_property(SOURCE main.cpp PROPERTY LANGUAGE CUDA)",
        "get_target_property(s m SOURCES)\nset_source_files_properties(${s} PROPERTIES LANGUAGE CUDA)",
        "target_compile_options(m PRIVATE -x cu)",
    ] {
        check_with(commands, 0);
    }
}

#[test]
fn cmake_leaves_the_other_sources_to_the_host() {
    for commands in [
        "set_source_files_properties(gpu/main.cpp PROPERTIES LANGUAGE CUDA)",
        "target_compile_options(g PRIVATE -x cu)",
        "target_compile_options(m PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-x cu>)",
        "set(s main.cpp gpu/main.cpp)\nlist(REMOVE_ITEM s main.cpp)\nset_property(SOURCE ${s} PROPERTY LANGUAGE CUDA)",
    ] {
        check_with(commands, 1);
    }
}

#[test]
fn a_renamed_source_joins_no_pattern_that_left_it_out() {
    let filtered = "file(GLOB S *.cc)\nlist(FILTER S EXCLUDE REGEX \"main\\\\.cc$\")\nadd_library(l ${S})\n";
    let excluded = "cc_library(name=\"l\", srcs=glob([\"*.cc\"], exclude=[\"main*.cc\"]))\n";
    for (script, library, program) in [
        ("CMakeLists.txt", filtered, "add_executable(m main.cc)\n"),
        ("BUILD", excluded, "cc_binary(name=\"m\", srcs=[\"main.cc\"])\n"),
    ] {
        let project = Project::new(&[("main.cc", LAUNCH), ("other.cc", "int x;\n")]);
        project.write(script, format!("{library}{program}"));
        let log = b"main.cc:1:1: error: '__global__' does not name a type\n";
        project.run_with_input(&["fix", "--only", "rename-to-cu", "--from-log", "-"], log).exits(0);
        assert_eq!(project.read(script), format!("{library}{}", program.replace("main.cc", "main.cu")));
    }
}

#[test]
fn a_blocked_declaration_does_not_hold_up_the_rest_of_its_header() {
    let blocked = "#include <cuda_runtime.h>\n__host__ __device__ inline int block() { return blockIdx.x; }\n";
    let kernel = "__global__ void k(int* p) { p[threadIdx.x] = 1; }\n";
    let project = Project::new(&[("main.cpp", "#include \"k.h\"\n"), ("k.h", &format!("{blocked}{kernel}"))]);
    project.run(&["fix"]).exits(1).says("`blockIdx` at k.h:2");
    assert_eq!(project.read("k.h"), format!("{blocked}#ifdef __CUDACC__\n{kernel}#endif  // __CUDACC__\n"));
}
