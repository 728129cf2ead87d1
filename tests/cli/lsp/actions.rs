//! Code actions leave the files as the command line does.

use serde_json::{Value, json};

use super::NONE;
use super::editor::Editor;
use crate::support::Project;
use crate::support::calls::{BROKEN, FIXED};
use crate::support::families::HEADER;

const KERNELS: &str =
    "#pragma once\ninline int size() { return 1; }\n__global__ void scale(int* p) { p[threadIdx.x] = 2; }\n";

fn titles(actions: &[Value]) -> Vec<&str> {
    actions.iter().map(|action| action["title"].as_str().unwrap()).collect()
}

/// Takes an action in one copy of a project and runs `fix` in another. The server gets the same `--only`.
fn assert_same_as_fix(project: &Project, capabilities: Value, (path, line, words): (&str, usize, &str), fix: &[&str]) {
    let (before, twin) = (project.contents(), Project::of(&project.contents()));
    twin.run(&[&["fix"], fix].concat());
    assert!(twin.contents() != before);
    let mut editor = Editor::start_with(project, if fix[0] == "--only" { fix } else { &[] }, capabilities);
    editor.open(path);
    editor.take_action(path, line, words);
    let lossy = |project: &Project| {
        Vec::from_iter(project.contents().into_iter().map(|(path, bytes)| (path, String::from_utf8(bytes))))
    };
    assert_eq!(lossy(project), lossy(&twin));
}

#[test]
fn every_remedy_is_offered_with_the_comment_and_fix_all() {
    let project = Project::new(&[("a.cpp", BROKEN)]);
    project.add_renaming("modern", "old_call", "", &[("risky_call", "safety = \"review\""), ("new_call", "")]);
    let mut editor = Editor::start(&project);
    editor.open("a.cpp");
    let actions = editor.actions("a.cpp", 1);
    let [safe, risky] = ["Call new_call (modern)", "Call risky_call (modern, needs review)"];
    assert_eq!(titles(&actions), [safe, risky, "Ignore modern here, with a comment", "Fix all in this file (cxxmend)"]);
    assert_eq!([&actions[0]["isPreferred"], &actions[1]["isPreferred"]], [true, false]);
    assert_eq!(titles(&editor.actions("a.cpp", 0)), NONE);
    assert_eq!(titles(&editor.actions_of_kinds("a.cpp", 0, json!(["source.fixAll"]))), titles(&actions[3..]));
    editor.take_action("a.cpp", 1, safe);
    assert_eq!(editor.text("a.cpp"), FIXED);
    assert_eq!(editor.codes("a.cpp"), NONE);
}

#[test]
fn the_comment_silences_the_finding() {
    let project = Project::with_calls(&[("a.cpp", &BROKEN.replace('\n', "\r\n"))]);
    let mut editor = Editor::start(&project);
    editor.open("a.cpp");
    editor.take_action("a.cpp", 1, "Ignore");
    assert_eq!(editor.text("a.cpp"), "void f() {\r\n  // cxxmend: ignore[modern]\r\n  old_call(1);\r\n}\r\n");
    assert_eq!(editor.codes("a.cpp"), NONE);
}

#[test]
fn a_quick_fix_reaches_a_closed_file_with_a_byte_order_mark() {
    for capabilities in [super::editor::capabilities(), json!({})] {
        let header = "#pragma once\n#if WITH_NCCL\n#include <nccl.h>\n#endif\nstruct S {\n  int n;\n  ncclWindow_t window;\n};\n";
        let source =
            "\u{feff}#include \"s.h\"\r\nvoid clear(S& s) {\r\n  /* 😀 */ s.n = 0; s.window = nullptr;\r\n}\r\n";
        let project = Project::new(&[("s.h", header), ("my source.cpp", source)]);
        assert_same_as_fix(&project, capabilities, ("s.h", 6, "(guard-field"), &["--only", "guard-field"]);
        assert!(project.read("my source.cpp").contains("#if WITH_NCCL"));
    }
}

#[test]
fn a_quick_fix_creates_and_renames_files() {
    let main = "#include \"kernels.h\"\nint main() { return size(); }\n";
    let launcher = "#include \"kernels.h\"\nvoid launch(int* p) { scale<<<1, 1>>>(p); }\n";
    let user = "#include \"kernels.h\"\nvoid launch(int* p) { scale<<<1, 1>>>(p); }\n";
    for (codemod, main, path, line) in
        [("split-device-header", main, "kernels.h", 2), ("rename-to-cu", user, "main.cpp", 1)]
    {
        let project = Project::new(&[("kernels.h", KERNELS), ("main.cpp", main), ("launch.cu", launcher)]);
        project.write("CMakeLists.txt", "project(p CXX CUDA)\nadd_executable(p main.cpp launch.cu)\n");
        let mut unable = Editor::start_with(&project, &["--only", codemod], json!({}));
        unable.open(path);
        let offered = titles(&unable.actions(path, line)).concat();
        assert!(offered.contains("Ignore") && !offered.contains(codemod), "{offered}");
        assert_same_as_fix(&project, super::editor::capabilities(), (path, line, codemod), &["--only", codemod]);
    }
}

#[test]
fn a_blocked_remedy_gives_its_reason() {
    let project =
        Project::new(&[("kernels.h", KERNELS), ("main.cpp", "#include \"kernels.h\"\nauto address = &scale;\n")]);
    let mut editor = Editor::start(&project);
    editor.open("kernels.h");
    assert!(editor.diagnostics("kernels.h")[0]["relatedInformation"].to_string().contains("main.cpp:2"));
    let actions = editor.actions("kernels.h", 2);
    let guard = actions.iter().find(|action| action["title"].to_string().contains("guard-device-code")).unwrap();
    assert!(guard["edit"].is_null() && guard["disabled"]["reason"].to_string().contains("main.cpp:2"), "{guard}");
}

#[test]
fn fix_all_is_fix_on_that_file() {
    for capabilities in [super::editor::capabilities(), json!({})] {
        let project = Project::with_header("all.h", HEADER);
        project.write("other.h", "template <class P> void run(P prims) { prims.process<1, 1>(0); }\n");
        assert_same_as_fix(&project, capabilities, ("all.h", 1, "Fix all"), &["all.h"]);
    }
}
