//! Device code that a host compiler reads, on the small projects of `device_code/cases.txt`.

use rayon::prelude::*;

use crate::support::{Project, Ran};

const FIX: &[&str] = &["fix", "--only", "guard-device-code,host-device-macro"];

struct Case {
    name: &'static str,
    /// Words of the report, if the fix is refused.
    refusal: Option<&'static str>,
    /// Each path with its text, in which lines are marked as added or removed.
    files: Vec<(&'static str, &'static str)>,
}

impl Case {
    fn all() -> Vec<Self> {
        let read = |text: &'static str| {
            let mut parts = text.split("\n--- ");
            let mut head = parts.next().unwrap().lines();
            let name = head.next().unwrap();
            let refusal = head.next().and_then(|line| line.strip_prefix("! "));
            let mut case = Self { name, refusal, files: parts.map(|part| part.split_once('\n').unwrap()).collect() };
            if !case.files.iter().any(|(path, _)| is_source(path)) {
                case.files.push(("main.cpp", "#include \"a.h\""));
            }
            case
        };
        include_str!("device_code/cases.txt").split("\n=== ").skip(1).map(read).collect()
    }

    fn project(&self) -> Project {
        let project = Project::new(&[]);
        self.files.iter().for_each(|(path, text)| project.write(path, without('+', text)));
        project
    }

    fn changes(&self) -> bool {
        self.files.iter().any(|(_, text)| without('+', text) != without('-', text))
    }

    fn sources(&self) -> impl Iterator<Item = &'static str> {
        self.files.iter().map(|(path, _)| *path).filter(|path| is_source(path))
    }
}

fn is_source(path: &str) -> bool {
    path.ends_with(".c") || path.ends_with(".cpp")
}

/// The text before or after the fix.
fn without(mark: char, text: &str) -> String {
    let kept = text.lines().filter(|line| !line.starts_with(mark));
    kept.map(|line| line.strip_prefix(['+', '-']).unwrap_or(line).to_owned() + "\n").collect()
}

#[test]
fn each_project_gets_its_fix_or_its_refusal() {
    Case::all().par_iter().for_each(|case| {
        let project = case.project();
        let ran = project.run(FIX);
        for (path, text) in &case.files {
            assert_eq!(project.read(path), without('-', text), "{path} in: {}", case.name);
        }
        assert_eq!(ran.code, Some(i32::from(case.refusal.is_some())), "{}: {ran:?}", case.name);
        ran.says(case.refusal.unwrap_or_default());
    });
}

#[test]
#[ignore = "needs the CUDA toolkit; .ci/run runs it"]
fn the_host_build_is_mended_and_the_device_build_sees_the_same_tokens() {
    Case::all().par_iter().for_each(|case| {
        let project = case.project();
        let compile = |flags: &[&str], source: &str| {
            let language = if source.ends_with(".c") { "c" } else { "c++" };
            Ran::of(project.command("g++-cuda-headers").args(flags).args(["-x", language, source]), b"")
        };
        let builds = || {
            let mut for_host = case.sources().filter(|source| !source.starts_with("gpu"));
            for_host.all(|source| compile(&["-fsyntax-only"], source).code == Some(0))
        };
        let device_tokens = || {
            let source = case.sources().next().unwrap();
            let flags = ["-E", "-D__LINE__=0", "-w", "-Xcompiler", "-P", "-x", "cu", source];
            let text = Ran::of(project.command("nvcc").args(flags), b"").exits(0).stdout;
            text.split_whitespace().collect::<String>()
        };
        assert_eq!(builds(), !case.changes() && case.refusal.is_none(), "before: {}", case.name);
        if case.changes() {
            let before = device_tokens();
            project.run(FIX).exits(0);
            assert!(builds(), "after: {}", case.name);
            assert!(device_tokens() == before, "nvcc sees a change: {}", case.name);
        }
    });
}

#[test]
fn a_note_names_an_include_that_may_mix_two_copies_of_a_toolkit_library() {
    let project = crate::support::Project::new(&[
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
