//! After any series of edits, the diagnostics are the findings of `check` on that text.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::editor::{Editor, offset};
use crate::support::Project;
use crate::support::families::HEADER;

const SEEDS: u64 = 6;
const STEPS: usize = 25;

const FILES: [(&str, &str); 6] = [
    ("all.h", HEADER),
    ("main.cpp", "#include \"all.h\"\n#include \"user.h\"\nint main ( ) {\n  return twice ( 1 ) ;\n}\n"),
    (
        "user.h",
        "#pragma once\r\n#include \"all.h\"\r\n#define CALL( x ) x . template get < 0 > ( )\r\n\
         template < class T > struct User : Base < T > {\r\n  int f ( T t ) {\r\n    /* 😀 */ return total + CALL ( t ) ;\r\n  }\r\n} ;\r\n",
    ),
    (
        "comm.cpp",
        "#if WITH_NCCL\n#include <nccl.h>\n#endif\n#include \"all.h\"\nvoid clear ( Buffer & b ) {\n  b . size = 0 ;\n}\n",
    ),
    ("piece.inc", "template < class T > void piece ( T t ) {\n  t . part < 1 > ( ) ;\n}\n"),
    ("CMakeLists.txt", "project(p CXX CUDA)\nadd_executable(p main.cpp comm.cpp)\n"),
];

/// They change bodies, declarations, directives and the build, so that each kind of table is outdated by some.
const LINES: &[&str] = &[
    "b . window = nullptr ;",
    "ncclGroupEnd ( ) ;",
    "flush ( 2 ) ;",
    "scale <<< 1 , 1 >>> ( 0 ) ;",
    "t . part < 2 > ( 1 ) ;",
    "int total ;",
    "ncclComm_t comm ;",
    "auto address = & scale ;",
    "__device__ int lane ( ) { return threadIdx . x ; }",
    "/* é😀 */",
    "// cxxmend: ignore[template-keyword]",
    "#include \"piece.inc\"",
    "#include \"user.h\"",
    "#include <nccl.h>",
    "#define __global__",
    "#define total 0",
    "#if WITH_NCCL",
    "#ifdef __CUDACC__",
    "#endif",
    "}",
    "set_source_files_properties(main.cpp PROPERTIES LANGUAGE CUDA)",
];

fn edit(editor: &mut Editor, path: &str, random: &mut fastrand::Rng) {
    let text = editor.text(path).to_owned();
    let separators: &[char] = if random.usize(..3) == 0 { &[' '] } else { &['\n'] };
    let mut starts = vec![0];
    starts.extend(text.match_indices(separators).map(|(at, _)| at + 1));
    let chosen = random.usize(..starts.len());
    let (start, end) = (starts[chosen], starts.get(chosen + 1).copied().unwrap_or(text.len()));
    match random.usize(..10) {
        0 => editor.splice(path, 0..text.len(), FILES.iter().find(|file| file.0 == path).unwrap().1),
        1..=3 => editor.splice(path, start..end, ""),
        _ => editor.splice(path, start..start, &format!("{}\n", LINES[random.usize(..LINES.len())])),
    }
}

/// Each place with its codemod and message.
fn shown(editor: &mut Editor, path: &str) -> Vec<String> {
    let diagnostics = editor.diagnostics(path);
    let place = |position: &Value| {
        let before = &editor.text(path)[..offset(editor.text(path), position)];
        [before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap().chars().count() + 1]
    };
    let line = |found: &Value| {
        let [start, end] = ["start", "end"].map(|side| place(&found["range"][side]));
        json!([start, end, found["code"], found["message"]]).to_string()
    };
    diagnostics.iter().map(line).collect()
}

fn checked(report: &Value, path: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for found in report["findings"].as_array().unwrap().iter().filter(|found| found["path"] == path) {
        for at in std::iter::once(found).chain(found["also"].as_array().unwrap()) {
            let (start, end) = ([&at["line"], &at["column"]], [&at["end_line"], &at["end_column"]]);
            lines.push(json!([start, end, found["codemod"], found["message"]]).to_string());
        }
    }
    lines
}

#[test]
fn the_diagnostics_are_the_findings_of_check() {
    let mut seen = BTreeSet::new();
    for seed in 0..SEEDS {
        let mut random = fastrand::Rng::with_seed(seed);
        let project = Project::with_header("all.h", HEADER);
        FILES.iter().for_each(|(path, text)| project.write(path, text));
        if seed % 2 == 1 {
            // The feature's condition is then inferred.
            project.write("cxxmend.toml", "");
        }
        let saved = Project::of(&project.contents());
        let mut editor = Editor::start(&project);
        FILES.iter().for_each(|(path, _)| editor.open(path));
        for step in 0..STEPS {
            for _ in 0..random.usize(1..3) {
                let path = FILES[random.usize(..FILES.len())].0;
                if random.usize(..12) == 0 {
                    editor.close(path);
                    editor.open(path);
                } else {
                    edit(&mut editor, path, &mut random);
                }
                saved.write(path, editor.text(path));
            }
            let report = saved.run(&["check", "--format", "json"]).json();
            for (path, _) in FILES {
                let expected = checked(&report, path);
                assert_eq!(shown(&mut editor, path), expected, "{path}, seed {seed}, step {step}: {:#?}", editor.texts);
                seen.extend(editor.codes(path));
            }
        }
    }
    assert!(seen.len() >= 9, "the edits reach only {seen:?}");
}
