//! The Rust API.

use cxxmend::{Codemods, Project};

const SOURCE: &str = "template <class T> int first(T t) { return t.get<int>(); }\n";

#[test]
fn a_program_checks_fixes_and_applies_and_the_command_line_takes_it_back() {
    let folder = crate::support::Project::new(&[("a.cpp", SOURCE)]).committed();
    let project = Project::open(folder.path(".")).unwrap();
    let codemods = Codemods::of(&project).unwrap();

    let findings = project.check(&codemods).unwrap();
    let [finding] = &findings[..] else { panic!("{findings:?}") };
    assert_eq!(
        (finding.codemod(), finding.path().to_str(), finding.line(), finding.column()),
        ("template-keyword", Some("a.cpp"), 1, 46)
    );
    assert!(matches!(finding.fixes(), [fix] if fix.codemod() == "template-keyword" && !fix.needs_review()));

    let changes = project.fix(&codemods).unwrap();
    assert!(changes.remaining().is_empty());
    assert_eq!(folder.read("a.cpp"), SOURCE);
    changes.apply().unwrap();
    assert_eq!(folder.read("a.cpp"), SOURCE.replace("t.get", "t.template get"));
    folder.run(&["undo"]).exits(0);
    assert_eq!(folder.read("a.cpp"), SOURCE);
}

#[test]
fn a_selection_works_as_on_the_command_line() {
    let folder = crate::support::Project::new(&[("a.cpp", SOURCE)]).committed();
    let project = Project::open(folder.path(".")).unwrap();
    let all = || Codemods::of(&project).unwrap();
    assert!(project.fix(&all().skip(["template-keyword"])).unwrap().is_empty());
    let error = project.check(&all().only(["templat-keyword"])).unwrap_err();
    assert!(error.to_string().contains("did you mean `template-keyword`"), "{error}");
}

#[test]
fn the_compilation_database_is_read() {
    let guarded = "#ifdef USE_NCCL\n#include <nccl.h>\n#endif\n";
    let folder =
        crate::support::Project::new(&[("a.h", guarded), ("b.h", guarded), ("ring.cpp", "#include <nccl.h>\n")]);
    for (command, findings) in [("c++ -DUSE_NCCL -c ring.cpp", 0), ("c++ -c ring.cpp", 1)] {
        let entry = |file| serde_json::json!({ "directory": folder.root, "file": file, "command": command });
        folder.write("compile_commands.json", format!("[{}, {}]", entry("ring.cpp"), entry("gone.cpp")));
        let project = Project::open(&folder.root).unwrap();
        let codemods = Codemods::of(&project).unwrap();
        assert_eq!(project.check(&codemods).unwrap().len(), findings);
        let notes = project.fix(&codemods).unwrap().notes().join("\n");
        assert!(notes.contains("is stale") && notes.contains("nccl is optional"), "{notes}");
    }
}

#[cfg(unix)]
#[test]
fn what_is_blocked_or_not_judged_is_told_as_on_the_command_line() {
    let unknown = "#include \"generated.h\"\nuint32_t n;\n";
    let folder = crate::support::Project::new(&[
        ("a.cpp", crate::support::calls::BROKEN),
        ("binary.cpp", "\0"),
        ("c.cpp", unknown),
    ]);
    folder.add_renaming("unbalancing", "old_call", "", &[("f(", "")]);
    folder.write("cxxmend.toml", "enable = [\"missing-include\"]\n");
    std::os::unix::fs::symlink("nowhere", folder.path("link.cpp")).unwrap();
    let project = Project::open(&folder.root).unwrap();
    let codemods = Codemods::of(&project).unwrap();
    let lines =
        [project.unjudged(&codemods).unwrap(), project.check(&codemods).unwrap()[0].blocked().to_vec()].concat();
    let starts = ["binary.cpp: skipped", "link.cpp: skipped", "c.cpp:2: not judged", "Call f( [unbalancing]: it would"];
    assert!(lines.len() == 4 && lines.iter().zip(starts).all(|(line, start)| line.starts_with(start)), "{lines:#?}");
    lines.iter().fold(folder.run(&["check", "--verbose"]).exits(1), |ran, line| ran.says(line));
}

#[test]
fn git_applies_the_patch_of_a_project_below_the_top_of_its_repository() {
    let folder = crate::support::Project::new(&[("p/cxxmend.toml", ""), ("p/a.cpp", SOURCE)]).committed();
    let project = Project::open(folder.path("p")).unwrap();
    let patch = project.fix(&Codemods::of(&project).unwrap()).unwrap().patch();
    assert_eq!(patch, folder.run(&["diff", "p"]).exits(1).bytes);
    crate::support::Ran::of(folder.command("git").current_dir(project.root()).arg("apply"), &patch).exits(0);
    assert_eq!(folder.read("p/a.cpp"), SOURCE.replace("t.get", "t.template get"));
}

#[test]
fn nothing_is_written_if_a_file_is_read_only() {
    let folder = crate::support::Project::new(&[("a.cpp", SOURCE), ("b.cpp", SOURCE)]).committed();
    let mut permissions = folder.path("b.cpp").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("b.cpp"), permissions).unwrap();
    let project = Project::open(&folder.root).unwrap();
    let error = project.fix(&Codemods::of(&project).unwrap()).unwrap().apply().unwrap_err();
    assert!(error.to_string().contains("read-only"), "{error}");
    assert_eq!([folder.read("a.cpp"), folder.read("b.cpp")], [SOURCE; 2]);
}

#[test]
fn projects_can_be_checked_from_rayons_own_threads() {
    use rayon::prelude::*;
    let check = |_| {
        let project = cxxmend::Project::open(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/ringsum")).unwrap();
        project.check(&cxxmend::Codemods::of(&project).unwrap()).unwrap().len()
    };
    let counts: Vec<usize> = (0..4 * rayon::current_num_threads()).into_par_iter().map(check).collect();
    assert!(counts.iter().all(|&count| count == 4), "{counts:?}");
}
