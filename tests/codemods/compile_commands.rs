//! `compile_commands.json` sharpens the facts, and is never required.

use serde_json::json;

use crate::support::{Project, Ran};

fn write_database(project: &Project, path: &str, commands: &[(&str, &str)]) {
    let entry = |(file, command): &(&str, &str)| json!({"directory": project.root, "file": file, "command": command});
    project.write(path, serde_json::Value::from_iter(commands.iter().map(entry)).to_string());
}

const GUARDED: &str = "#ifdef USE_NCCL\n#include <nccl.h>\n#endif\n";
const RING: &str = "#include <nccl.h>\nint size() { return 1; }\n";

#[test]
fn it_tells_which_sources_are_compiled_without_a_feature() {
    for (place, arguments) in [
        ("compile_commands.json", &["check"][..]),
        ("build/compile_commands.json", &["check"]),
        ("out/db.json", &["check", "--compile-commands", "out/db.json"]),
    ] {
        let files = [("a.h", GUARDED), ("b.h", GUARDED), ("ring.cpp", RING), (".gitignore", "/build\n")];
        let project = Project::new(&files);
        write_database(&project, place, &[("ring.cpp", "c++ -DUSE_NCCL -c ring.cpp")]);
        project.run(arguments).exits(0);
        write_database(&project, place, &[("ring.cpp", "c++ -c ring.cpp")]);
        project.run(arguments).exits(1).says("ring.cpp:1");
    }
}

#[test]
fn it_tells_which_header_an_include_means() {
    let project = Project::new(&[
        ("one/base.h", "#include <cstddef>\n"),
        ("two/base.h", "#include <vector>\n"),
        ("a.cpp", "#include <base.h>\nstd::vector<int> numbers;\n"),
    ]);
    write_database(&project, "compile_commands.json", &[("a.cpp", "c++ -Itwo -c a.cpp")]);
    project.run(&["check", "--only", "missing-include"]).exits(0);
    project.write("flags.rsp", "-I one");
    write_database(&project, "compile_commands.json", &[("a.cpp", "c++ @flags.rsp -c a.cpp")]);
    project.run(&["check", "--only", "missing-include"]).exits(1).says("<vector>");
}

#[test]
fn a_stale_or_broken_one_is_a_warning() {
    let project = Project::new(&[("a.cpp", "int a;\n")]);
    write_database(&project, "compile_commands.json", &[("a.cpp", "touch ran"), ("gone.cpp", "c++ gone.cpp")]);
    project.run(&["check"]).exits(0).says("warning: compile_commands.json is stale").says("gone.cpp");
    write_database(&project, "compile_commands.json", &[("a.cpp", "c++ 'open")]);
    project.run(&["check"]).exits(0).says("warning: compile_commands.json has no readable command");
    assert!(!project.path("ran").exists());
    for broken in ["[{\"file\": ", "{}", "[1]", ""] {
        project.write("compile_commands.json", broken);
        project.run(&["check"]).exits(0).says("warning: compile_commands.json is ignored");
    }
    project.run(&["check", "--compile-commands", "absent.json"]).exits(2).says("absent.json");
}

#[test]
#[ignore = "needs cmake; .ci/run runs it"]
fn the_one_that_cmake_writes_is_read() {
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\nfile(GLOB ALL *.cpp)\nadd_library(ring ${ALL})\n\
                 if(NCCL)\n  target_compile_definitions(ring PRIVATE USE_NCCL)\nendif()\n";
    let files =
        [("a.h", GUARDED), ("b.h", GUARDED), ("ring.cpp", RING), ("CMakeLists.txt", lists), (".gitignore", "/build\n")];
    let project = Project::new(&files);
    for (option, code) in [("-DNCCL=ON", 0), ("-DNCCL=OFF", 1)] {
        Ran::of(project.command("cmake").args(["-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", option]), b"")
            .exits(0);
        assert!(!project.run(&["check"]).exits(code).stderr.contains("compile_commands.json is"));
    }
}

#[test]
fn a_value_switches_a_feature_on_or_off_however_it_is_spelled() {
    let by_value = "#if USE_NCCL\n#include <nccl.h>\n#endif\n";
    let project = Project::new(&[("a.h", by_value), ("ring.cpp", RING)]);
    for (flags, exit) in [("true", 0), ("0x1", 0), ("'(1)'", 0), ("1,OTHER=0", 0), ("0", 1), ("false", 1)] {
        write_database(
            &project,
            "compile_commands.json",
            &[("ring.cpp", &format!("nvcc -DUSE_NCCL={flags} -c ring.cpp"))],
        );
        project.run(&["check"]).exits(exit);
    }
}
