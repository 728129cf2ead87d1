//! A fix that spans files is whole or absent, in every workflow.
#![cfg(unix)]

use crate::support::terminal::Terminal;
use crate::support::{Project, Ran, binary};

const HEADER: &str = "#pragma once\n#if WITH_NCCL\n#include <nccl.h>\n#endif\n\n\
    struct Buffer {\n  int size;\n  ncclWindow_t window;\n};\n";
const SOURCE: &str = "#include \"../include/buffer.h\"\n\nBuffer make() {\n  return Buffer{1, nullptr};\n}\n";
const SETTINGS: &str = "[[feature]]\nname = \"nccl\"\ncondition = \"WITH_NCCL\"\nprefer = \"guard-field\"\n";

fn project() -> Project {
    Project::new(&[("include/buffer.h", HEADER), ("src/make.cpp", SOURCE), ("cxxmend.toml", SETTINGS)]).committed()
}

#[test]
fn it_stays_in_one_commit() {
    let project = project();
    project.run(&["fix", "--branch", "mend", "--split-by", "dir"]).exits(0).says("1 commit");
    assert_eq!(project.git(&["diff", "--name-only", "main", "mend"]), "include/buffer.h\nsrc/make.cpp\n");
}

#[test]
fn the_hook_reports_it_until_all_its_files_are_staged() {
    let project = project();
    project.run(&["hook", "install"]).exits(0);
    let commit = || Ran::of(project.command("git").args(["commit", "-qam", "Change"]), b"");
    project.write("include/buffer.h", format!("{HEADER}// edited\n"));
    commit().exits(1).says("src/make.cpp, which is not staged");
    assert_eq!(project.read("src/make.cpp"), SOURCE);
    project.write("src/make.cpp", format!("{SOURCE}// edited\n"));
    commit().exits(0);
    assert!(project.git(&["show", "HEAD:src/make.cpp"]).contains("#if WITH_NCCL"));
}

#[test]
fn the_session_shows_all_of_it() {
    let project = project();
    let mut terminal = Terminal::start(project.command(binary()).args(["fix", "-i"]));
    terminal.answer(&["1 of 1", "::: src/make.cpp"], 'y').exits(0);
    assert!(project.read("src/make.cpp").contains("#if WITH_NCCL"));
}

#[test]
fn init_writes_down_the_inferred_condition_and_the_presumed_sources() {
    let multi = "#include \"../include/buffer.h\"\nvoid reduce() { ncclGroupStart(); }\n";
    let project = Project::new(&[("include/buffer.h", HEADER), ("src/make.cpp", SOURCE), ("src/multi.cpp", multi)]);
    let before = project.run(&["diff"]).exits(1).stdout;
    project.run(&["init"]).exits(0);
    let settings = project.read("cxxmend.toml");
    assert!(settings.contains("condition = \"WITH_NCCL\"") && settings.contains("\"src/multi.cpp\""), "{settings}");
    assert_eq!(project.run(&["diff"]).exits(1).stdout, before);
}
