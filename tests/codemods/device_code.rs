//! Device code that a host compiler reads.

use crate::support::Project;

const FIX: &[&str] = &["fix", "--only", "guard-device-code,host-device-macro"];

#[test]
fn a_note_names_an_include_that_may_mix_two_copies_of_a_toolkit_library() {
    let project = Project::new(&[
        ("cub/util_type.cuh", "#pragma once\nstruct NullType {};\n"),
        ("cub/search.cuh", "#pragma once\n#include <cub/util_type.cuh>\n"),
        ("main.cpp", "#include \"cub/search.cuh\"\n#include \"cub/util_type.cuh\"\n"),
    ]);
    project.run(&["check"]).exits(0).says("the toolkit also has the headers included at cub/search.cuh:2;");
}

/// g++ checks no constraint of an inline function that is never used, and clang checks them all.
#[test]
fn only_the_constraints_that_x86_lacks_are_hidden() {
    let accepted = "#include <cuda_runtime.h>\n__device__ inline void put(float x) { asm(\"\" : : \"f\"(x)); }\n";
    let rejected = "__device__ inline void get(float x) { asm(\"\" : \"=f\"(x)); }\n\
                    __device__ inline void change(float x) { asm(\"\" : \"+f\"(x)); }\n\
                    __device__ inline void narrow(short n) { asm(\"\" : : \"h\"(n)); }\n";
    let project = Project::new(&[("a.h", &format!("{accepted}{rejected}")), ("main.cpp", "#include \"a.h\"\n")]);
    project.run(FIX).exits(0);
    assert_eq!(project.read("a.h"), format!("{accepted}#ifdef __CUDACC__\n{rejected}#endif  // __CUDACC__\n"));
}

#[test]
fn device_options_are_presumed_off_where_a_module_makes_any_source_cuda() {
    let header = "#ifdef APP_USE_CUDA\n__global__ void scale() {}\n#endif\n";
    let project = Project::new(&[("a.h", header), ("main.cpp", "#include \"a.h\"\n")]);
    project.run(&["check"]).exits(0).says("could not be judged");
    project.write("CMakeLists.txt", "add_definitions(-DAPP_USE_CUDA)\n");
    project.run(&["check"]).exits(1);
    let module = "function(as_cuda target)\n  get_target_property(sources ${target} SOURCES)\n  \
                  set_source_files_properties(${sources} PROPERTIES LANGUAGE CUDA)\nendfunction()\n";
    project.write("cmake/cuda.cmake", module);
    project.write("backends/cuda/launch.cpp", "#include \"../../b.h\"\n");
    project.write("b.h", "__global__ void shift() {}\n");
    project.run(&["check"]).exits(0).says("cmake/cuda.cmake can make any source CUDA");
    let log = "In file included from main.cpp:1:\na.h:2:1: error: '__global__' does not name a type\n";
    project.run_with_input(&["fix", "--from-log", "-"], log.as_bytes()).exits(0);
    assert!(project.read("a.h").contains("__CUDACC__"));
}

#[test]
fn an_argument_that_the_toolkit_passes_to_one_side_is_not_judged() {
    let header = "#include <nv/target>\n#define ON_DEVICE(code) NV_IF_TARGET(NV_IS_DEVICE, (code;))\n\
                  inline void stop() { ON_DEVICE(__trap()) }\n";
    let project = Project::new(&[("a.h", header), ("main.cpp", "#include \"a.h\"\n")]);
    project.run(&["check"]).exits(0).says("could not be judged");
}
