//! What the targets in `.fuzz/` call. It exists only under `cargo fuzz`.

use std::path::Path;
use std::sync::LazyLock;

use crate::codemod::{Codemod, OneOff};
use crate::engine::{Batch, Engine, Plan, Selection};
use crate::evidence::Log;
use crate::parse;
use crate::project::Project;
use crate::store::Memory;
use crate::text::Span;

const SETTINGS: &[u8] = b"[[feature]]\nname = \"nccl\"\ncondition = \"ON\"\n";
const SAMPLE: &[u8] = b"#define CALL(x) f(x, 1)\nstruct Box { int size; };\n\
    template <class T> int g(T a, Box* b) {\n  if (a) f(a + 1, b->size);\n  return CALL(a.get<0>(2));\n}\n";

static BUILT_IN: LazyLock<Vec<Codemod>> = LazyLock::new(|| Codemod::built_in().expect("the built-ins are valid"));

fn project(files: &[(&str, &[u8])]) -> Project {
    let tree = Memory(files.iter().map(|(path, bytes)| (path.into(), bytes.to_vec())).collect());
    Project::load(&tree).expect("no source is an error")
}

/// An error, such as fixes that never settle, is an answer too.
fn fix(codemods: &[Codemod], project: &Project) {
    let selection = Selection { take_review: true, ..Selection::default() };
    let plan = Plan::new(codemods, &project.config, &selection).expect("no codemod is named");
    Engine::new(&plan).run(project, &mut Batch::all()).ok();
}

/// Tokens lie in order within the text, and directives and declarations can be found in any bytes.
pub fn lexer(bytes: &[u8]) {
    let mut end = 0;
    for word in parse::words(bytes, Span::new(0, bytes.len())) {
        assert!(end <= word.span.start && word.span.start < word.span.end && word.span.end <= bytes.len());
        end = word.span.end;
    }
    let project = project(&[("a.cpp", bytes)]);
    for (id, file) in project.files() {
        parse::Code::skimmed(&file.bytes, &file.outline, project.shapes(), id.index()).ok();
        project.code(id);
    }
}

/// The bytes as a macro's value and as the guard of a leak.
pub fn condition(bytes: &[u8]) {
    let text = [b"#define DERIVED ", bytes, b"\n#if ", bytes, b"\n#elif DERIVED\n#include <nccl.h>\n#endif\n"].concat();
    fix(&BUILT_IN, &project(&[("cxxmend.toml", SETTINGS), ("a.cpp", &text)]));
}

/// The first line is a pattern, and the rest its replacement.
pub fn pattern(text: &str) {
    let (pattern, replacement) = text.split_once('\n').map_or((text, None), |(first, rest)| (first, Some(rest)));
    let table =
        OneOff { pattern: Some(pattern.to_owned()), replacement: replacement.map(str::to_owned), ..OneOff::default() };
    if let Ok(codemod) = OneOff::codemod(&[table]) {
        fix(&[codemod], &project(&[("a.cpp", SAMPLE)]));
    }
}

/// Every error that a log yields lies within a file of the project.
pub fn log(bytes: &[u8]) {
    static PROJECT: LazyLock<Project> = LazyLock::new(|| project(&[("src/a.cpp", SAMPLE), ("src/a.h", SAMPLE)]));
    let log = Log::read(bytes, &PROJECT, Path::new("/project"), Path::new("/project")).expect("a slice can be read");
    for error in log.hints(&PROJECT) {
        assert!(error.span.end <= PROJECT.file(error.file).bytes.len());
    }
}
