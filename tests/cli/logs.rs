//! `--from-log`, with the logs of real compilers and build tools.
#![cfg(unix)]

use crate::support::{Project, Ran, binary};

/// The build uses only the first header.
const USED: &str = "\
#pragma once
#define PUT(p) p.put<int>(2)
struct Port { using Id = int; template <class U> int get() { return 0; } template <class U> void put(U) {} };
template <class T> int first(T port) {
  T::Id id = 0;
  PUT(port);
  return port.get<int>() + id;
}
";
const UNUSED: &str = "template <class T> int second(T port) { return port.get<int>(); }\n";
const MAIN: &str = "#include \"used.h\"\nint main() { return first(Port()); }\n";

fn sample(source: &str) -> Project {
    Project::new(&[
        ("my inc/used.h", USED),
        ("my inc/unused.h", UNUSED),
        (source, MAIN),
        (".gitignore", "/build\n*.o\n"),
    ])
}

fn shell(project: &Project, command: &str) -> Ran {
    Ran::of(project.command("sh").args(["-c", &format!("({command}) 2>&1")]), b"")
}

fn fix(project: &Project, log: impl AsRef<[u8]>) -> Ran {
    project.run_with_input(&["fix", "--from-log", "-"], log.as_ref())
}

#[track_caller]
fn assert_mended(project: &Project) {
    let mended = USED.replace("p.put", "p.template put").replace("port.get", "port.template get");
    assert_eq!(project.read("my inc/used.h"), mended.replace("T::Id", "typename T::Id"));
    assert_eq!(project.read("my inc/unused.h"), UNUSED);
}

const COMPILE: &str = "c++ -std=c++17 -fsyntax-only -I'my inc' src/main.cpp";

#[test]
fn a_pipe_from_the_compiler_mends_only_what_it_names() {
    let project = sample("src/main.cpp");
    shell(&project, &format!("{COMPILE} 2>&1 | '{}' fix --from-log -", binary())).exits(0);
    assert_mended(&project);
    shell(&project, COMPILE).exits(0);
}

#[test]
fn check_and_diff_take_a_log_too() {
    let project = sample("src/main.cpp");
    std::fs::write(project.beside("build.log"), shell(&project, COMPILE).bytes).unwrap();
    let found = project.run(&["check", "--from-log", "../build.log", "--format", "json"]).exits(1).json();
    let lines: Vec<_> = found["findings"].as_array().unwrap().iter().map(|finding| finding["line"].clone()).collect();
    assert_eq!(lines, [2, 5, 7]);
    let patch = project.run(&["diff", "--from-log", "../build.log"]).exits(1);
    Ran::of(project.command("git").arg("apply"), &patch.bytes).exits(0);
    assert_mended(&project);
    project.run(&["check", "--from-log", "../absent.log"]).exits(2).says("absent.log");
}

#[test]
fn a_log_may_be_coloured_stamped_in_utf16_and_from_another_machine() {
    let built = sample("src/main.cpp");
    let command = "c++ -std=c++17 -fsyntax-only -fdiagnostics-color=always -I\"$PWD/my inc\" \"$PWD/src/main.cpp\"";
    let log = shell(&built, command).stdout.replace(built.root.to_str().unwrap(), "/home/runner/work/p");
    assert!(log.contains('\x1b'));
    let stamped: String = log.lines().map(|line| format!("2025-03-01T10:00:00.1234567Z {line}\r\n")).collect();
    let utf16: Vec<u8> = format!("\u{feff}{stamped}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for log in [stamped.into_bytes(), utf16] {
        let project = sample("src/main.cpp");
        fix(&project, log).exits(0);
        assert_mended(&project);
    }
}

#[test]
#[ignore = "needs cmake, ninja, make, clang and nvcc; .ci/run runs it"]
fn logs_of_each_compiler_through_ninja_and_make() {
    for generator in ["Ninja", "Unix Makefiles"] {
        for compiler in ["g++", "clang++-19", "clang++-22", "nvcc"] {
            let (source, language, flags) = match compiler {
                // As a custom command, because CMake's own CUDA support needs a toolkit that can link.
                "nvcc" => ("src/main.cu", "NONE", String::new()),
                _ => ("src/main.cpp", "CXX", format!("-DCMAKE_CXX_COMPILER={compiler}")),
            };
            let target = match compiler {
                "nvcc" => {
                    "add_custom_target(app ALL nvcc -c \"-I${CMAKE_SOURCE_DIR}/my inc\" ${CMAKE_SOURCE_DIR}/src/main.cu VERBATIM)"
                }
                _ => "add_executable(app src/main.cpp)\ntarget_include_directories(app PRIVATE \"my inc\")",
            };
            let project = sample(source);
            project.write(
                "CMakeLists.txt",
                format!("cmake_minimum_required(VERSION 3.20)\nproject(p {language})\n{target}\n"),
            );
            shell(&project, &format!("cmake -B build -G '{generator}' {flags}")).exits(0);
            let failed = shell(&project, "cmake --build build");
            assert_ne!(failed.code, Some(0));
            println!("{}", failed.stdout);
            fix(&project, failed.bytes).exits(0);
            assert_mended(&project);
            shell(&project, "cmake --build build").exits(0);
        }
    }
}

#[test]
fn logs_in_the_formats_of_msvc_and_bazel() {
    let msvc = r"Build started...
  1>main.cpp
  1>D:\a\P\My Inc\used.h(5,6): error C7510: 'Id': use of dependent type name must be prefixed with 'typename' [D:\b\p.vcxproj]
  1>D:\a\P\My Inc\used.h(6): Fehler C7510: 'put': Die Verwendung eines Vorlagennamens erfordert 'template'.
  1>D:\a\P\My Inc\used.h(7,15): error C7510: 'get': use of dependent template name must be prefixed with 'template'
  1>D:\a\P\src\main.cpp(2,21): note: see reference to function template instantiation 'int first<Port>(T)' being compiled
";
    let bazel = "ERROR: /w/BUILD:1:10: Compiling src/main.cpp failed: (Exit 1): gcc failed: error executing CppCompile command
Use --sandbox_debug to see verbose messages from the sandbox
In file included from src/main.cpp:1:
./my inc/used.h:5:3: error: need 'typename' before 'T::Id' because 'T' is a dependent scope
bazel-out/k8-fastbuild/bin/_virtual_includes/lib/used.h:2:22: error: expected primary-expression before 'int'
    2 | #define PUT(p) p.put<int>(2)
/root/.cache/bazel/_bazel_root/1f/sandbox/linux-sandbox/3/execroot/_main/my inc/used.h:7:19: error: expected ';' before 'int'
Target //:app failed to build
ERROR: Build did NOT complete successfully
";
    for log in [msvc, bazel] {
        let project = sample("src/main.cpp");
        fix(&project, log).exits(0);
        assert_mended(&project);
    }
}

#[test]
fn a_log_runs_codemods_that_are_off_by_default() {
    let project =
        Project::new(&[("a.cpp", "#include <cstddef>\n\nint f() {\n  std::vector<int> v;\n  return v.size();\n}\n")]);
    project.run(&["check"]).exits(0);
    let log = shell(&project, "c++ -fsyntax-only a.cpp").exits(1);
    fix(&project, log.bytes).exits(0).says("missing-include");
    shell(&project, "c++ -fsyntax-only a.cpp").exits(0);
}

#[test]
fn an_error_settles_a_site_that_the_source_leaves_unknown() {
    let project =
        Project::new(&[("a.cpp", "#include <sdk.h>\ntemplate <class T> void f() { sdk::box<T::Thing> b; }\n")]);
    std::fs::write(project.beside("sdk.h"), "namespace sdk { template <class> struct box {}; }\n").unwrap();
    project.run(&["check"]).exits(0).says("could not be judged");
    let log = shell(&project, "c++ -fsyntax-only -I.. a.cpp").exits(1);
    fix(&project, log.bytes).exits(0);
    shell(&project, "c++ -fsyntax-only -I.. a.cpp").exits(0);
}

#[test]
fn an_error_overrules_the_presumption_that_a_source_needs_its_feature() {
    let project = Project::new(&[
        ("a.h", "#ifdef USE_NCCL\n#include <nccl.h>\n#endif\n"),
        ("b.h", "#ifdef USE_NCCL\n#include <nccl.h>\n#endif\n"),
        ("ring.cpp", "#include <nccl.h>\nint size() { return 1; }\n"),
    ]);
    project.run(&["check"]).exits(0);
    let log = shell(&project, "c++ -nostdinc -fsyntax-only ring.cpp").exits(1);
    fix(&project, log.bytes).exits(0);
    shell(&project, "c++ -nostdinc -fsyntax-only ring.cpp").exits(0);
}

#[test]
fn errors_that_no_codemod_explains_are_listed_once() {
    let project = sample("src/main.cpp");
    project.write("src/main.cpp", format!("{MAIN}int g() {{ return misspelt; }}\n"));
    let log =
        shell(&project, &format!("{COMPILE}; {COMPILE}; echo \"/usr/bin/ld: a.o: undefined reference to 'h'\"")).bytes;
    for verb in ["check", "diff", "fix"] {
        let ran =
            project.run_with_input(&[verb, "--from-log", "-"], &log).exits(1).says("No codemod explains 2 errors");
        assert_eq!(ran.stderr.matches("unexplained: src/main.cpp:3: ").count(), 1, "{}", ran.stderr);
    }
    assert_mended(&project);
}

#[test]
fn errors_that_follow_from_a_finding_are_not_unexplained() {
    let source = "#ifdef USE_NCCL\n#include <nccl.h>\n#endif\n#define HANDLE ncclComm_t\nusing Window = ncclWindow_t;\n\
                  struct Mesh {\n  Window window;\n  HANDLE comm;\n};\nbool f(Mesh& m) { return m.window || m.comm; }\n";
    let project = Project::new(&[("a.cpp", source)]);
    let log = shell(&project, "c++ -fsyntax-only a.cpp").exits(1).bytes;
    project.run_with_input(&["fix", "-v", "--from-log", "-"], &log).exits(0);
    shell(&project, "c++ -fsyntax-only a.cpp").exits(0);
}

#[test]
fn what_the_compiler_loses_with_a_mended_declaration_only_follows() {
    let source = "#include <cstddef>\nstruct Id {\n  Id(uint32_t raw, uint32_t more);\n};\nenum class Kind : uint8_t { A };\n\
                  Id id(1, 2);\nint f() {\n  Kind kind = Kind::A;\n  return kind == Kind::A;\n}\n";
    let project = Project::new(&[("a.cpp", source)]);
    fix(&project, shell(&project, "c++ -fsyntax-only a.cpp").exits(1).bytes).exits(0);
    shell(&project, "c++ -fsyntax-only a.cpp").exits(0);

    let project =
        Project::new(&[("a.h", "template <class T> void f(T t) {\n  t.get<int,\n        2>();\n  t.x y;\n}\n")]);
    let log = "a.h(2): error: type name is not allowed\na.h(3): error: expected an identifier\na.h(4): error: expected a \";\"\n";
    fix(&project, log).exits(1).says("unexplained: a.h:4").says("No codemod explains 1 error");
}

#[test]
fn an_error_about_another_name_selects_nothing() {
    let project = Project::new(&[("a.h", UNUSED)]);
    fix(&project, "a.h:1:9: error: 'second' was not declared in this scope\n").exits(1).says("unexplained: a.h:1");
    assert_eq!(project.read("a.h"), UNUSED);
}

#[test]
fn an_ambiguous_path_is_a_message() {
    let project = Project::new(&[("a/x.h", UNUSED), ("b/x.h", UNUSED)]);
    let before = project.contents();
    fix(&project, "/ci/x.h:1:53: error: expected an expression\n").exits(1).says("ambiguous: it may be a/x.h or b/x.h");
    assert_eq!(project.contents(), before);
}

#[test]
fn a_log_is_only_text() {
    let project = sample("src/main.cpp");
    let before = project.contents();
    let ran = fix(&project, b"$(touch ran).h:1: error: `touch ran` \x1b]0;title\x07\x1bc\xff\0\ntouch ran\n").exits(1);
    assert!(!ran.stderr.contains('\x1b'));
    assert_eq!(project.contents(), before);
    fix(&project, "").exits(0).says("no compiler errors");
}

#[test]
#[cfg(target_os = "linux")]
fn a_log_of_100_mb_streams() {
    use std::io::Write;
    use std::process::Stdio;

    let project = sample("src/main.cpp");
    let log = shell(&project, COMPILE).bytes;
    let mut command = project.command(binary());
    let mut child = command
        .args(["fix", "--from-log", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    for step in 0..10_000 {
        let noise = format!("[{step}/10000] c++ {}\n/sdk/{step}.h:1:1: warning: unused\n", "-DFLAG ".repeat(720));
        input.write_all(noise.as_bytes()).unwrap();
    }
    (0..50).for_each(|_| input.write_all(&vec![b'x'; 1 << 20]).unwrap());
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")).unwrap();
    input.write_all(&[b"\n", &log[..]].concat()).unwrap();
    drop(input);
    assert!(child.wait().unwrap().success());
    assert!(peak.parse::<usize>().unwrap() < 45_000, "{peak} kB");
    assert_mended(&project);
}

#[test]
fn logs_as_people_paste_them() {
    let source = "template <class T> void h(T t) {\n  t.get<0>();\n}\n";
    let lower = |project: &Project| project.path("lib/proj/Ring.h").to_str().unwrap().to_lowercase().replace('/', "\\");
    for log in [
        "lib/proj/Ring.h:2:5: \nerror: missing 'template' keyword prior to dependent template name 'get'\n",
        "lib/proj/Ring.h:2:5: error:\n  missing 'template' keyword prior to dependent template name 'get'\n",
        "Ring.h:40:5: error: use 'template' keyword to treat 'get' as a\n  dependent template name\n t.get<0>();\n  ^\n",
        "lib/proj/Ring.h:2:5 Missing 'template' keyword prior to dependent template name 'get'\n",
        "lib/proj/Ring.h:2:5:{2:8-2:11}: error: missing 'template' keyword prior to dependent template name 'get'\n",
        "/usr/local/cuda-samples/lib/proj/Ring.h:2:5: error: expected expression\n",
        "cargo:warning=lib/proj/Ring.h(2): error: expected an expression\n",
        "bazel-out/bin/_virtual_includes/x/proj/Ring.h(2): error: expected an expression\n  t.get<0>();\n   ^\n",
        "LOWER(2): error: expected an expression\n",
    ] {
        let project = Project::new(&[("lib/proj/Ring.h", source)]);
        fix(&project, log.replace("LOWER", &lower(&project))).exits(0);
        assert!(project.read("lib/proj/Ring.h").contains("t.template get"), "{log}");
    }
}

#[test]
fn an_error_may_quote_a_neighbour_of_the_name_at_fault() {
    for (source, said, mended) in [
        ("struct C { uint32_t n; };", "a.h(1,21): error C3646: 'n': unknown override specifier", "<cstdint>"),
        ("std::uint32_t f();", "a.h:1:1: error: use of undeclared identifier 'std'", "<cstdint>"),
        ("template <class T> struct A { A<T>(T side); };", "a.h:1:37: error: expected ')' before 'side'", "{ A(T"),
    ] {
        let project = Project::new(&[("a.h", &format!("{source}\n"))]);
        fix(&project, said).exits(0);
        assert!(project.read("a.h").contains(mended), "{said}");
    }
}

#[test]
fn a_log_that_speaks_of_an_error_in_no_known_form_is_not_clean() {
    let project = sample("src/main.cpp");
    for log in ["error: 'T' is unknown\n", "make: *** [all] Error 2\n", "ERROR in used.h, line 5\n"] {
        fix(&project, log).exits(1).says(&format!("unexplained: {}", log.trim()));
    }
    fix(&project, "c++ -Werror -Wno-error=unused -c error.cpp src/error/a.cpp\n    0 Error(s)\n").exits(0);
}
