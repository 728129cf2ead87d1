//! `cxxmend lsp`: diagnostics, what steers them, and the protocol.

mod actions;
mod editor;
mod neovim;
mod random_edits;

use std::fs;

use editor::Editor;
use lsp_server::ErrorCode;
use serde_json::{Value, json};

use crate::support::Project;
use crate::support::calls::{BROKEN, FIXED};

const RING: &str = "template <class P> void run(P prims) {\n  prims.template process<1, 1>(0);\n}\n";
const NONE: [&str; 0] = [];

#[test]
fn unsaved_text_gets_diagnostics_and_closing_takes_them_away() {
    let project = Project::new(&[("ring.h", RING)]);
    let mut editor = Editor::start(&project);
    editor.open("ring.h");
    assert_eq!(editor.codes("ring.h"), NONE);
    editor.replace("ring.h", ".template ", ".");
    editor.wait_for_codes("ring.h", &["template-keyword"]);
    assert_eq!(editor.diagnostics("ring.h")[0]["range"]["start"], json!({ "line": 1, "character": 8 }));
    editor.close("ring.h");
    editor.wait_for_codes("ring.h", &[]);
    assert_eq!(project.read("ring.h"), RING);
}

#[test]
fn an_edit_changes_the_findings_of_another_open_file_until_it_is_discarded() {
    let derived = "#include \"base.h\"\ntemplate <class T> struct D : B<T> { int f() { return count; } };\n";
    let project = Project::new(&[("base.h", "template <class T> struct B { int other; };\n"), ("derived.h", derived)]);
    let mut editor = Editor::start(&project);
    editor.open("derived.h");
    editor.open("base.h");
    assert_eq!(editor.codes("derived.h"), NONE);
    editor.replace("base.h", "other", "count");
    editor.wait_for_codes("derived.h", &["dependent-base"]);
    editor.close("base.h");
    editor.wait_for_codes("derived.h", &[]);
}

#[test]
fn a_file_that_was_never_saved_counts_and_an_ignored_one_does_not() {
    let project = Project::with_calls(&[("a.cpp", FIXED), (".gitignore", "build\n"), ("build/made.cpp", BROKEN)]);
    let mut editor = Editor::start(&project);
    editor.open("a.cpp");
    assert_eq!(editor.codes("a.cpp"), NONE);
    editor.open_with("new folder/é.cpp", BROKEN);
    editor.open("build/made.cpp");
    assert_eq!(editor.codes("new folder/é.cpp"), ["modern"]);
    assert_eq!(editor.codes("build/made.cpp"), NONE);
}

#[test]
fn a_file_with_an_unusual_suffix_counts_while_it_is_included() {
    let project = Project::with_calls(&[("a.cpp", "\n"), ("piece.inc", BROKEN)]);
    let mut editor = Editor::start(&project);
    editor.open("a.cpp");
    editor.open("piece.inc");
    assert_eq!(editor.codes("piece.inc"), NONE);
    editor.replace("a.cpp", "\n", "#include \"piece.inc\"\n");
    assert_eq!(editor.codes("piece.inc"), ["modern"]);
    editor.replace("a.cpp", "piece.inc", "vector");
    assert_eq!(editor.codes("piece.inc"), NONE);
}

#[test]
fn columns_count_utf_16_whatever_the_line_breaks_and_the_byte_order_mark() {
    let text = "void e() { /* 😀é */ old_call(0); }\r\nvoid f() {\r  /* 😀😀 */ old_call(1);\n}\r\n";
    let project = Project::with_calls(&[("a.cpp", &format!("\u{feff}{text}"))]);
    for (mark, width) in [("", 0), ("\u{feff}", 1)] {
        let mut editor = Editor::start(&project);
        editor.open_with("a.cpp", &format!("{mark}{text}"));
        let range = |line, from: usize| json!({ "start": { "line": line, "character": from }, "end": { "line": line, "character": from + 8 } });
        let ranges = Vec::from_iter(editor.diagnostics("a.cpp").iter().map(|found| found["range"].clone()));
        assert_eq!(ranges, [range(0, 21 + width), range(2, 13)]);
    }
}

#[test]
fn it_follows_sources_on_disk() {
    let derived = "#include \"base.h\"\ntemplate <class T> struct D : B<T> { int f() { return count; } };\n";
    let base = "template <class T> struct B { int count; };\n";
    let project = Project::new(&[("derived.h", derived)]);
    let mut editor = Editor::start(&project);
    editor.open("derived.h");
    assert_eq!(editor.codes("derived.h"), NONE);
    project.write("include/base.h", base);
    editor.wait_for_codes("derived.h", &["dependent-base"]);
    project.write("include/base.h", base.replace("count", "other"));
    editor.wait_for_codes("derived.h", &[]);
    project.write("draft.txt", base);
    fs::rename(project.path("draft.txt"), project.path("include/base.h")).unwrap();
    editor.wait_for_codes("derived.h", &["dependent-base"]);
    fs::remove_dir_all(project.path("include")).unwrap();
    editor.wait_for_codes("derived.h", &[]);
}

#[test]
fn it_follows_the_projects_codemods_its_configurations_and_its_baseline() {
    let project = Project::new(&[("cxxmend.toml", ""), ("lib/a.cpp", BROKEN)]);
    let mut editor = Editor::start(&project);
    editor.open("lib/a.cpp");
    assert_eq!(editor.codes("lib/a.cpp"), NONE);
    project.add_renaming("modern", "old_call", "", &[("new_call", "")]);
    editor.wait_for_codes("lib/a.cpp", &["modern"]);
    for settings in ["cxxmend.toml", "lib/cxxmend.toml"] {
        project.write(settings, "skip = [\"modern\"]\n");
        editor.wait_for_codes("lib/a.cpp", &[]);
        project.write(settings, "");
        editor.wait_for_codes("lib/a.cpp", &["modern"]);
    }
    project.run(&["baseline"]).exits(0);
    editor.wait_for_codes("lib/a.cpp", &[]);
    editor.replace("lib/a.cpp", "}", "}\nvoid g() { old_call(2); }");
    assert_eq!(editor.codes("lib/a.cpp"), ["modern"]);
}

#[test]
fn a_target_comes_from_the_configuration_or_an_option() {
    let project = Project::new(&[("cxxmend.toml", ""), ("a.cpp", BROKEN)]);
    project.add_renaming(
        "modern",
        "old_call",
        "enabled_by_default = false\ntargets = [\"lib-2\"]",
        &[("new_call", "")],
    );
    let mut told = Editor::start_with(&project, &["--target", "lib-2"], json!({}));
    told.open("a.cpp");
    assert_eq!(told.codes("a.cpp"), ["modern"], "{:?}", told.shown);
    let mut editor = Editor::start(&project);
    editor.open("a.cpp");
    assert_eq!(editor.codes("a.cpp"), NONE);
    project.write("cxxmend.toml", "targets = [\"lib-2\"]\n");
    editor.wait_for_codes("a.cpp", &["modern"]);
}

#[test]
fn a_broken_configuration_is_reported_once_and_the_server_recovers() {
    for (settings, cause) in [("skip = [", "cxxmend.toml:1"), ("skip = [\"moden\"]", "unknown codemod `moden`")] {
        let project = Project::with_calls(&[("cxxmend.toml", settings), ("a.cpp", BROKEN)]);
        let mut editor = Editor::start(&project);
        editor.open("a.cpp");
        assert_eq!(editor.codes("a.cpp"), NONE);
        editor.replace("a.cpp", "1", "2");
        assert_eq!(editor.codes("a.cpp"), NONE);
        assert!(matches!(&editor.shown[..], [only] if only.contains(cause)), "{:?}", editor.shown);
        project.write("cxxmend.toml", "");
        editor.wait_for_codes("a.cpp", &["modern"]);
    }
}

#[test]
fn malformed_messages_are_reported_and_do_not_end_it() {
    let project = Project::with_calls(&[("a.cpp", BROKEN)]);
    let mut editor = Editor::start(&project);
    editor.send_bytes(b"Content-Length: 5\r\n\r\n{\"a\":");
    editor.send_bytes(b"Content-Length: 2\r\n\r\n\xff\xfe");
    editor.send_bytes(b"Content-Length: 2\r\n\r\n[]");
    editor.send_bytes(b"Content-Length: many\r\n\r\n{}");
    editor.notify("textDocument/didOpen", json!({ "textDocument": 1 }));
    assert_eq!(editor.request("textDocument/codeAction", json!([])).unwrap_err().code, ErrorCode::InvalidParams as i32);
    assert_eq!(editor.request("textDocument/hover", json!({})).unwrap_err().code, ErrorCode::MethodNotFound as i32);
    assert_eq!(editor.shown.iter().filter(|shown| shown.contains("malformed")).count(), 5, "{:?}", editor.shown);

    let untitled = json!({ "uri": "untitled:1", "version": 1, "text": BROKEN });
    editor.notify("textDocument/didOpen", json!({ "textDocument": untitled }));
    editor.open("a.cpp");
    let beyond = json!({ "start": { "line": u64::MAX, "character": 9 }, "end": { "line": 0, "character": 99 } });
    let changes = json!([{ "range": beyond, "text": BROKEN }]);
    let document = json!({ "uri": editor.uri("a.cpp"), "version": 1 });
    editor.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    assert_eq!(editor.codes("a.cpp"), ["modern", "modern"]);
}

#[test]
fn a_newer_edit_cancels_the_work_on_an_older_text() {
    // So large that the edits have all come long before one search could end.
    let project = Project::with_calls(&[("a.cpp", &BROKEN.repeat(3000))]);
    let mut editor = Editor::start(&project);
    editor.open("a.cpp");
    editor.ask("textDocument/codeAction", editor.action_request("a.cpp", 1, Value::Null));
    for _ in 0..20 {
        editor.splice("a.cpp", 0..0, " ");
    }
    assert_eq!(editor.answer().unwrap_err().code, ErrorCode::ContentModified as i32);
    assert_eq!(editor.diagnostics("a.cpp").len(), 3000);
    assert_eq!(editor.published_versions, [21]);
}

#[test]
fn it_keeps_to_the_protocols_life_cycle_and_offers_nothing_of_clangds() {
    let project = Project::new(&[]);
    let mut editor = Editor::connect(&project, &["--stdio"]);
    assert_eq!(editor.request("shutdown", Value::Null).unwrap_err().code, ErrorCode::ServerNotInitialized as i32);
    let answer = editor.request("initialize", json!({ "rootUri": null, "capabilities": {} })).unwrap();
    let offered = Vec::from_iter(answer["capabilities"].as_object().unwrap().keys());
    assert_eq!(offered, ["codeActionProvider", "textDocumentSync"]);
    editor.request("shutdown", Value::Null).unwrap();
    assert_eq!(editor.request("shutdown", Value::Null).unwrap_err().code, ErrorCode::InvalidRequest as i32);
    assert_eq!(editor.exit(), Some(0));
    assert_eq!(Editor::start(&project).exit(), Some(1));
    project.run(&["lsp"]).exits(1);
}
