//! Predicates and actions in codemods that no built-in resembles, and the layout of what they add.

use crate::support::Project;

const NCCL: &str = "[[feature]]\nname = \"nccl\"\ncondition = \"ON\"\n";

fn with_codemod(source: &str, query: &str, steps: &str) -> Project {
    let project = Project::new(&[("a.cpp", source), ("cxxmend.toml", NCCL)]);
    let fix = if steps.is_empty() { String::new() } else { format!("[[fix]]\ntitle = \"Mend\"\nsteps = [{steps}]\n") };
    project.add_codemod("own", query, &format!("format = 1\nmessage = \"${{match}} of ${{match.feature}}\"\n{fix}"));
    project
}

#[test]
fn a_codemod_that_only_includes_is_done_once_the_header_is_there() {
    let query = "((identifier) @match (#eq? @match \"widen\"))";
    let project = with_codemod("int n = widen(1);\n", query, "{ do = \"include\", header = \"<wide.h>\" }");
    project.run(&["fix"]).exits(0);
    assert_eq!(project.read("a.cpp"), "#include <wide.h>\n\nint n = widen(1);\n");
    project.run(&["check"]).exits(0);
}

#[test]
fn guard_takes_whole_statements_and_keeps_the_flow_of_control() {
    let source = "ncclUniqueId id;\nvoid f(bool x) {\n  if (x)\n    ncclGroupEnd();\n  g();\n  if (ncclGroupStart())\n    g();\n}\n";
    let query = "([(identifier) (type_identifier)] @match (#not-available? @match))";
    let project = with_codemod(source, query, "{ do = \"guard\" }");
    project.run(&["fix", "--only", "own"]).exits(1);
    let guarded = source
        .replace("ncclUniqueId id;\n", "#if ON\nncclUniqueId id;\n#endif\n")
        .replace("    ncclGroupEnd();\n", "#if ON\n    ncclGroupEnd();\n#else\n    {}\n#endif\n");
    assert_eq!(project.read("a.cpp"), guarded);
    project.run(&["check", "--only", "own"]).exits(1).says("no statement or declaration that can go alone");
}

#[test]
fn a_property_without_a_value_leaves_the_rest_of_the_message() {
    let project = with_codemod("int n = 7;\n", "(number_literal) @match", "");
    assert_eq!(project.run(&["check", "--format", "json"]).exits(1).json()["findings"][0]["message"], "7 of ?");
}

#[test]
fn a_shift_is_one_token_to_the_predicates() {
    for (test, expected) in
        [("followed-by? @match \">>\"", "a"), ("followed-by? @match \">\"", "c"), ("preceded-by? @match \">>\"", "b")]
    {
        let project =
            with_codemod("int m = a >> b;\nint n = c > d;\n", &format!("((identifier) @match (#{test}))"), "");
        let report = project.run(&["check", "--format", "json"]).exits(1).json();
        let messages: Vec<_> = report["findings"].as_array().unwrap().iter().map(|found| &found["message"]).collect();
        assert_eq!(messages, [&format!("{expected} of ?")]);
    }
}

#[test]
fn new_directives_follow_the_habits_of_the_file() {
    let top = "#if DEBUG\n#  include <cassert>\n#endif // DEBUG\n";
    let project =
        Project::new(&[("cxxmend.toml", NCCL), ("a.cpp", &format!("{top}\nvoid f() {{\n  ncclGroupEnd();\n}}\n"))]);
    project.run(&["fix"]).exits(0);
    let expected = format!("{top}\n#if !ON\n#  include <stdexcept>\n#endif // ON\n\nvoid f() {{\n#if ON\n");
    assert!(project.read("a.cpp").starts_with(&expected), "{}", project.read("a.cpp"));
}

#[test]
fn an_include_that_moves_keeps_its_bytes() {
    let project = Project::new(&[("cxxmend.toml", NCCL), ("config.h", "#ifdef MULTI\n#define ON 1\n#endif\n")]);
    project.write("a.cpp", b"#include <nccl.h>\n#include \"config.h\" // caf\xe9\n");
    project.run(&["fix"]).exits(0);
    let fixed = std::fs::read(project.path("a.cpp")).unwrap();
    assert_eq!(fixed, b"#include \"config.h\" // caf\xe9\n#if ON\n#include <nccl.h>\n#endif\n");
}

#[test]
fn the_innermost_linkage_block_decides_whether_a_stub_may_throw() {
    for (blocks, failure) in [
        ("extern \"C\" { namespace ring {", "std::abort()"),
        ("extern \"C\" { extern \"C++\" {", "throw std::runtime_error"),
    ] {
        let source = format!("{blocks}\nvoid f() {{\n  ncclGroupEnd();\n}}\n}} }}\n");
        let project = Project::new(&[("cxxmend.toml", NCCL), ("a.cpp", &source)]);
        project.run(&["diff"]).exits(1).says(failure);
    }
}

#[test]
fn a_macro_for_a_brace_in_a_function_leaves_later_includes_at_file_scope() {
    let source = "#define TRY try {\n#define END }\nvoid f() { TRY g(); END catch (...) {} }\n#include \"part.inl\"\n";
    let project = Project::new(&[("a.cpp", source), ("part.inl", "inline int h() { return std::max(1, 2); }\n")]);
    project.run(&["diff", "--only", "missing-include"]).exits(1).says("+#include <algorithm>");
}
