//! A file that cxxmend cannot read may still declare or use a name, so no fix may depend on its being empty.
#![cfg(unix)]

use crate::support::{Project, Ran};

/// `limit` means the global. With `this->` before it, the program would return 7.
const SHELF: &str = "\
#include \"../b/limits.h\"
template <class T> struct Store { int limit = 7; };
template <class T> struct Shelf : Store<T> { int get() { return limit; } };
int main() { return Shelf<int>().get(); }
";

fn shelf() -> Project {
    Project::new(&[("a/main.cpp", SHELF), ("b/limits.h", "constexpr int limit = 0;\n")])
}

fn build(project: &Project, source: &str) -> Ran {
    Ran::of(project.command("c++").args(["-std=c++17", source, "-o", "../app"]), b"")
}

fn run_program(project: &Project) -> Ran {
    Ran::of(&mut project.command(project.beside("app")), b"")
}

#[test]
fn a_header_outside_a_sparse_checkout_keeps_its_names() {
    let project = shelf().committed();
    project.git(&["sparse-checkout", "set", "a"]);
    project.run(&["fix"]);
    project.git(&["sparse-checkout", "disable"]);
    build(&project, "a/main.cpp").exits(0);
    run_program(&project).exits(0);
}

#[test]
fn a_header_that_git_stores_filtered_keeps_its_names_on_a_branch() {
    let project = shelf();
    project.git(&["init", "-q"]);
    project.git(&["config", "filter.pack.clean", "base64"]);
    project.git(&["config", "filter.pack.smudge", "base64 -d"]);
    project.write(".gitattributes", "limits.h filter=pack\n");
    project.commit_all();
    project.run(&["fix", "--branch", "mended"]);
    if !project.git(&["branch", "--list", "mended"]).is_empty() {
        project.git(&["checkout", "-q", "mended"]);
    }
    build(&project, "a/main.cpp").exits(0);
    run_program(&project).exits(0);
}

#[test]
fn no_field_goes_from_under_an_initialiser_in_a_utf16_source() {
    let header = "#pragma once\n#if WITH_NCCL\n#include <nccl.h>\n#endif\n\
                  struct Slot { int id; ncclResult_t status; long size; long spare; };\n";
    let source = "#include \"../a/slot.h\"\nint main() { Slot slot{1, {}, 3}; return slot.size != 3; }\n";
    let utf16: Vec<u8> = format!("\u{feff}{source}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let project = Project::new(&[("a/slot.h", header)]);
    project.git(&["init", "-q"]);
    project.write("b/main.cpp", &utf16);
    project.run(&["fix"]);
    assert_eq!(std::fs::read(project.path("b/main.cpp")).unwrap(), utf16);
    project.write("b/main.cpp", source);
    // To refuse is sound. A program that builds and computes something else is not.
    if build(&project, "b/main.cpp").code == Some(0) {
        run_program(&project).exits(0);
    }
}
