use std::path::Path;

use super::*;
use crate::project::{Language, Project};
use crate::store::Memory;

fn project(files: &[(&str, &str)]) -> Project {
    Project::load(&Memory(files.iter().map(|(path, text)| (path.into(), text.as_bytes().to_vec())).collect())).unwrap()
}

fn read(project: &Project, log: &str) -> Log {
    Log::read(log.as_bytes(), project, Path::new("/home/me/p"), Path::new("/home/me/p")).unwrap()
}

/// The project's lines of each error, or why it has none.
fn places(project: &Project, log: &str) -> Vec<String> {
    let describe = |error: &LoggedError| {
        let lines = error.lines.iter().map(|(file, span)| project.file(*file).place(span.start));
        error.trouble.clone().unwrap_or_else(|| lines.collect::<Vec<_>>().join(" "))
    };
    read(project, log).errors.iter().map(describe).collect()
}

#[test]
fn foreign_paths_map_by_their_ends() {
    let text = "int n;\n";
    let project = project(&[("a/util.h", text), ("b/util.h", text), ("src/my core.h", text), ("time.h", text)]);
    let outside = "the file is not in the project";
    for (path, place) in [
        ("/ci/work/a/util.h", "a/util.h:1"),
        ("../../b/./util.h", "b/util.h:1"),
        (r"D:\Agent\SRC\My Core.h", "src/my core.h:1"),
        ("runner-7 | src/my core.h", "src/my core.h:1"),
        ("util.h", "the path is ambiguous: it may be a/util.h or b/util.h"),
        ("/usr/include/time.h", outside),
        ("/opt/dep/my core.h", outside),
        ("/home/me/p/build/time.h", outside),
    ] {
        assert_eq!(places(&project, &format!("{path}:1:1: error: expected ';'")), [place], "{path}");
    }
    assert_eq!(places(&project, "/opt/copy/my core.h:1:1: error: bad\n 1 | int n;"), ["src/my core.h:1"]);
}

#[test]
fn the_folder_that_make_is_in_settles_a_path() {
    let project = project(&[("a/util.h", "\n"), ("b/util.h", "\n")]);
    let log = "make: Entering directory '/ci'\nmake[1]: Entering directory '/ci/a'\nutil.h:1: error: one\n\
               make[1]: Entering directory '/ci/b'\nutil.h:1: error: two\n\
               make[1]: Leaving directory '/ci/a'\nutil.h:1: error: three\n";
    let ambiguous = "the path is ambiguous: it may be a/util.h or b/util.h";
    assert_eq!(places(&project, log), ["a/util.h:1", ambiguous, "b/util.h:1"]);
}

#[test]
fn an_old_log_follows_a_line_that_moved_and_drops_one_that_changed() {
    let project = project(&[("a.h", "// new\n\tint  moved;\nint edited;\n")]);
    let log =
        "a.h:1:1: error: one\n    1 |         int  moved;\na.h:2:1: error: two\n    2 | int old;\na.h:9: error: x";
    let stale = "a.h has changed since the log was written";
    assert_eq!(places(&project, log), ["a.h:2", stale, stale]);
}

#[test]
fn an_error_reaches_the_macros_that_it_came_through() {
    let project = project(&[("m.h", "#define IN(p) p.f<1>()\n#define OUT(p) IN(p)\n"), ("a.cu", "OUT(t);\n")]);
    let clang = "a.cu:1:1: error: x\nm.h:1:1: note: expanded from macro 'IN'\nm.h:2:1: note: declared here";
    assert_eq!(places(&project, clang), ["a.cu:1 m.h:1"]);
    assert_eq!(places(&project, "a.cu(1): error: expected an expression"), ["a.cu:1 m.h:2 m.h:1"]);
}

#[test]
fn an_error_is_kept_once_with_every_source_that_met_it() {
    let project = project(&[("h.h", "\n"), ("i.h", "\n"), ("a.cc", ""), ("b.cc", ""), ("c.cu", ""), ("d.cc", "")]);
    let log = "In file included from i.h:1,\n    from a.cc:1:\nh.h:1:1: error: bad\n\
               In file included from b.cc:1:\nIn file included from i.h:1:\nh.h:1:2: error: bad\n\
               h.h(1): error: bad\n1 error detected in the compilation of \"c.cu\".\n\
               d.cc\nh.h(1,1): error: bad\nh.h:1:1: warning: unused variable 'x'\n";
    let [error] = &read(&project, log).errors[..] else { panic!() };
    let sources: Vec<_> = error.sources.iter().map(|source| project.file(*source).name()).collect();
    assert_eq!(sources, ["a.cc", "b.cc", "c.cu", "d.cc"]);
}

#[test]
fn an_error_in_a_foreign_header_points_at_the_include() {
    let project = project(&[("h.h", "\n#include <sdk.h>\n"), ("a.cc", "#include \"h.h\"\n")]);
    let gcc = "In file included from /sdk/sdk.h:9,\n from h.h:2,\n from a.cc:1:\n/sdk/x.h:1:1: error: one\n\
               In file included from /sdk/sdk.h:10:\n/sdk/y.h:1:1: error: two\n";
    let clang = "In file included from a.cc:1:\nIn file included from h.h:2:\n/sdk/sdk.h:1:1: error: three\n";
    let other = "In file included from /else/b.cc:1:\n/sdk/sdk.h:1:1: error: four\n";
    let hints = read(&project, &[gcc, clang, other].concat()).hints(&project);
    let seen = hints.iter().map(|hint| (project.file(hint.file).place(hint.span.start), hint.source.is_some()));
    assert_eq!(seen.collect::<Vec<_>>(), vec![("h.h:2".to_owned(), true); 3]);
}

#[test]
fn a_flood_of_errors_does_not_hide_a_later_one() {
    let project = project(&[("a.h", "\n\n")]);
    let flood: String = (0..2000).map(|n| format!("/x/{n}.h:1: error: e\na.h:1: error: e{n}\n")).collect();
    let log = read(&project, &format!("{flood}a.h:2: error: last"));
    assert_eq!((log.errors.len(), log.omitted), (1017, 2984));
    assert_eq!(log.errors[1016].place.as_deref(), Some("a.h:2"));
}

#[test]
fn a_database_from_another_folder_still_gives_languages_and_include_paths() {
    let folder = tempfile::tempdir().unwrap();
    let mut project = project(&[("src/a.cpp", "")]);
    let entry = r#"{"directory": "/gone/p/build", "file": "../src/a.cpp",
        "arguments": ["nvcc", "-x", "cu", "-I../inc", "-I/usr/include"], "command": "g++"}"#;
    std::fs::write(folder.path().join("compile_commands.json"), format!("[{entry}, {entry}]")).unwrap();
    let warnings = read_compile_commands(&mut project, folder.path(), None).unwrap();
    assert!(warnings[0].starts_with("compile_commands.json is stale"), "{warnings:?}");
    assert_eq!(project.hints.include_folders, [Path::new("inc")]);
    let languages: Vec<_> = project.hints.commands.values().flatten().map(|command| command.language).collect();
    assert_eq!(languages, [Language::Device]);
}
