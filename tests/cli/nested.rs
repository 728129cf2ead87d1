//! Settings for a part of a project: `skip_in`, and a `cxxmend.toml` below the root.

use crate::support::Project;

const CALL: &str = "template <class T> void h(T t) {\n  t.get<0>();\n}\n";

#[test]
fn a_codemod_is_skipped_by_path() {
    let settings = "[skip_in]\ntemplate-keyword = [\"legacy/**\"]\n";
    let project = Project::new(&[("cxxmend.toml", settings), ("legacy/a.h", CALL), ("b.h", CALL)]);
    project.run(&["fix"]).exits(0).says("fixed b.h:2");
    assert_eq!(project.read("legacy/a.h"), CALL);
    project.run(&["check", "--only", "template-keyword"]).exits(1).says("legacy/a.h:2");
    project.write("cxxmend.toml", settings.replace("keyword", "keywrd"));
    project.run(&["check"]).exits(2).says("cxxmend.toml:2: unknown codemod");
}

#[test]
fn a_file_has_the_same_findings_whichever_others_are_named() {
    let inner = "skip = [\"template-keyword\"]\nenable = [\"missing-include\"]\nexclude = [\"/made.h\"]\n\
                 [[feature]]\nname = \"nccl\"\ncondition = \"MULTI\"\nonly_with = [\"/multi.cpp\"]\n";
    let source = format!("#include <nccl.h>\nstd::vector<int> v;\n{CALL}");
    let files = ["top.cpp", "in/a.cpp", "in/made.h", "in/multi.cpp"].map(|name| (name, source.as_str()));
    let project = Project::new(&[&files[..], &[("in/cxxmend.toml", inner)]].concat()).committed();
    let found = |paths: &[&str]| {
        let report = project.run(&[&["check", "--format", "json"], paths].concat()).json();
        let describe = |it: &serde_json::Value| format!("{} {}", it["path"], it["problem"]).replace(['"'], "");
        report["findings"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>()
    };
    let alone = found(&["in"]);
    assert!(alone.contains(&"a.cpp feature-leak".to_owned()) && !alone.contains(&"multi.cpp feature-leak".to_owned()));
    let mut expected: Vec<String> = alone.iter().map(|finding| format!("in/{finding}")).collect();
    expected.push("top.cpp template-keyword".to_owned());
    assert_eq!(found(&["in", "top.cpp"]), expected);
    assert_eq!(found(&[]), expected);
    project.run(&["fix"]).exits(0);
    assert!(project.read("in/a.cpp").contains("#if MULTI") && project.read("in/a.cpp").ends_with(CALL));
    assert!(project.read("top.cpp").contains("t.template get") && !project.read("top.cpp").contains("MULTI"));
}

#[test]
fn a_mistake_in_an_inner_file_is_named_and_stops_nothing() {
    let project = Project::new(&[("in/cxxmend.toml", "\nskipp = []\n"), ("in/a.h", CALL)]).committed();
    project.run(&["check"]).exits(1).says("warning: in/cxxmend.toml:2: ").says("in/a.h:2");
}
