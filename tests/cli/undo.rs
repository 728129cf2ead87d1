//! `undo` after later edits: a fix goes back whole or stays whole.

use crate::support::Project;
use crate::support::calls::{BROKEN, FIXED};

const SLOT: &str = "#pragma once\n#if WITH_NCCL\n#include <nccl.h>\n#endif\n\
                    struct Slot { int id; ncclResult_t status; long size; long spare; };\n";
const MAIN: &str = "#include \"slot.h\"\nint main() { Slot slot{1, {}, 3}; return slot.size != 3; }\n";

/// One fix in two files, and another in a third.
fn fixed() -> Project {
    let project = Project::with_calls(&[("slot.h", SLOT), ("main.cpp", MAIN), ("other.cpp", BROKEN)]).committed();
    project.run(&["fix"]).exits(0);
    assert_ne!(project.read("main.cpp"), MAIN);
    project
}

#[test]
fn a_fix_goes_back_around_later_edits() {
    let project = fixed();
    project.write("slot.h", format!("// above\n{}// below\n", project.read("slot.h")));
    project.run(&["undo"]).exits(0).says("restored slot.h, and kept later edits");
    assert_eq!([project.read("slot.h"), project.read("main.cpp")], [&format!("// above\n{SLOT}// below\n"), MAIN]);
}

#[test]
fn a_fix_that_was_edited_stays_in_all_its_files_until_the_edit_is_gone() {
    let project = fixed();
    let (slot, main) = (project.read("slot.h"), project.read("main.cpp"));
    project.write("slot.h", slot.replace("status", "state"));
    project.run(&["undo"]).exits(1).says("left main.cpp alone: it may share a fix with slot.h");
    assert_eq!([project.read("main.cpp"), project.read("other.cpp")], [&main, BROKEN]);
    project.write("slot.h", slot);
    project.run(&["undo"]).exits(0);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn an_undo_that_restores_nothing_keeps_its_entry_until_it_is_forgotten() {
    let project = Project::with_calls(&[("a.cpp", BROKEN), ("b.cpp", BROKEN)]).committed();
    project.run(&["fix", "a.cpp"]).exits(0);
    project.run(&["fix", "b.cpp"]).exits(0);
    project.write("b.cpp", "// mine\n");
    for _ in 0..2 {
        project.run(&["undo"]).exits(1).says("undo --forget");
        assert_eq!(project.read("a.cpp"), FIXED);
    }
    project.run(&["undo", "--forget"]).exits(0);
    project.run(&["undo"]).exits(0);
    assert_eq!([project.read("a.cpp"), project.read("b.cpp")], [BROKEN, "// mine\n"]);
}

#[test]
fn a_fix_that_comes_back_from_a_stash_can_still_be_undone() {
    let project = fixed();
    project.git(&["stash", "-q"]);
    project.run(&["undo"]).says("Nothing was left");
    project.git(&["stash", "pop", "-q"]);
    project.run(&["undo"]).exits(0);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

/// The first release did not record which files share a fix.
#[test]
fn the_files_of_an_entry_of_the_first_release_stay_together() {
    let project = Project::new(&[("a.h", "edited\n"), ("b.h", "new\n")]).committed();
    let entry = concat!(
        r#"{"format":1,"root":"","started_in":"/elsewhere","files":["#,
        r#"{"before":{"path":"a.h","size":4},"after":{"path":"a.h","size":4}},"#,
        r#"{"before":{"path":"b.h","size":4},"after":{"path":"b.h","size":4}}],"staged":[],"branch":null}"#,
        "\nold\nnew\nold\nnew\n"
    );
    project.write(".git/cxxmend/01700000000000000000.fix", entry);
    project.run(&["undo"]).exits(1);
    assert_eq!(project.read("b.h"), "new\n");
    project.write("a.h", "new\nmore\n");
    project.run(&["undo"]).exits(0);
    assert_eq!([project.read("a.h"), project.read("b.h")], ["old\nmore\n", "old\n"]);
}
