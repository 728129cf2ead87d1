//! The Rust API.

mod support;

use cxxmend::{Codemods, Project};

const SOURCE: &str = "template <class T> int first(T t) { return t.get<int>(); }\n";

#[test]
fn a_program_checks_fixes_and_applies_and_the_command_line_takes_it_back() {
    let folder = support::Project::new(&[("a.cpp", SOURCE)]).committed();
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
    let folder = support::Project::new(&[("a.cpp", SOURCE)]).committed();
    let project = Project::open(folder.path(".")).unwrap();
    let all = || Codemods::of(&project).unwrap();
    assert!(project.fix(&all().skip(["template-keyword"])).unwrap().is_empty());
    let error = project.check(&all().only(["templat-keyword"])).unwrap_err();
    assert!(error.to_string().contains("did you mean `template-keyword`"), "{error}");
}
