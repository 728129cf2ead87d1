//! What the engine does with any codemod's fixes: refusing, repeating, and adding includes.

use crate::support::Project;

/// A project whose one codemod runs these steps at each call of `old`, captured as `@match`, with its `@name`.
fn with_steps(files: &[(&str, &str)], steps: &str) -> Project {
    let project = Project::new(files);
    let query = "((call_expression function: (identifier) @name) @match (#eq? @name \"old\"))";
    project.add_codemod(
        "demo",
        query,
        &format!("format = 1\nmessage = \"old\"\n[[fix]]\ntitle = \"Mend\"\nsteps = [{steps}]\n"),
    );
    project
}

fn replacing(source: &str, text: &str) -> Project {
    with_steps(&[("a.cpp", source)], &format!("{{ do = \"replace\", text = \"{text}\" }}"))
}

#[test]
fn a_fix_that_breaks_the_syntax_is_refused() {
    let statement = "void f() {\n  old(1);\n}\n";
    let faults = [
        (statement, "fresh(1", "unbalance the brackets"),
        (statement, "fresh(1 +)", "add a syntax error"),
        (statement, "fresh(1) // why", "add a syntax error"),
        (statement, "#if X\\nfresh(1)", "unbalance #if"),
        (statement, "#endif\\n#if X\\nfresh(1)", "unbalance #if"),
        (statement, "#if X\\nfresh(1)\\n#endif", "line of a directive"),
        ("void f() { if (old(1)) { run(); } }\n", "1 +", "add a syntax error"),
        ("struct A { int n = old(1); };\n", "1 2", "add a syntax error"),
        ("#define N old(1)\n", "fresh(,)", "add a syntax error"),
    ];
    for (source, text, fault) in faults {
        let project = replacing(source, text);
        project.run(&["fix"]).exits(1).says(fault);
        assert_eq!(project.read("a.cpp"), source);
    }
}

#[test]
fn a_sound_fix_is_taken_whatever_the_grammar_makes_of_it() {
    for text in ["typename T::U{}", "a.template get(1)", "a.template f<1>(2)", "fresh(1, [] { return 2; })"] {
        let project = replacing("void f() {\n  int a = 1 +;\n  use(old(1));\n}\n", text);
        project.run(&["fix", "--only", "demo"]).exits(0);
        assert!(project.read("a.cpp").contains(text));
    }
    let steps = r##"{ do = "replace", text = "\n#if X\nfresh(1),\n#endif\n0" }"##;
    let project = with_steps(&[("a.cpp", "int a[] = {old(1), 2};\n")], steps);
    project.run(&["fix"]).exits(0);
    assert_eq!(project.read("a.cpp"), "int a[] = {\n#if X\nfresh(1),\n#endif\n0, 2};\n");
}

#[test]
fn one_refused_fix_does_not_hold_up_thousands() {
    let calls = "  use(old(1));\n".repeat(3000);
    let project = replacing(&format!("void f() {{\n{calls}  old(1).next();\n}}\n"), "{1, 2}");
    project.run(&["fix"]).exits(1).says("a.cpp:3002");
    assert_eq!(project.read("a.cpp").matches("use({1, 2})").count(), 3000);
}

#[test]
fn fixes_that_never_settle_write_nothing() {
    let project = replacing("int n = old(1);\n", "old(${match})");
    project.run(&["fix"]).exits(2).says("the fixes of demo do not settle");
    assert_eq!(project.read("a.cpp"), "int n = old(1);\n");
}

#[test]
fn an_include_is_added_once_where_it_is_not_yet() {
    let steps = r#"{ do = "replace", at = "@name", text = "fresh" }, { do = "include", header = "<lib/fresh.h>" }"#;
    let calls = "\nint a = old(1);\nint b = old(2);\n";
    let tops = [
        (
            "#include <lib/a.h>\n#include <lib/z.h>\n",
            "#include <lib/a.h>\n#include <lib/fresh.h>\n#include <lib/z.h>\n",
        ),
        (
            "#  include <lib/z.h>\n#  include <lib/a.h>\n",
            "#  include <lib/z.h>\n#  include <lib/a.h>\n#  include <lib/fresh.h>\n",
        ),
        ("#include \"own.h\"\n", "#include \"own.h\"\n\n#include <lib/fresh.h>\n"),
        ("#include <lib/fresh.h>\n", "#include <lib/fresh.h>\n"),
        ("#include \"has.h\"\n", "#include \"has.h\"\n"),
        (
            "#if X\n#include <lib/fresh.h>\n#endif\n",
            "#if X\n#include <lib/fresh.h>\n#endif\n\n#include <lib/fresh.h>\n",
        ),
    ];
    for (before, after) in tops {
        let project =
            with_steps(&[("a.cpp", &format!("{before}{calls}")), ("has.h", "#include <lib/fresh.h>\n")], steps);
        project.run(&["fix"]).exits(0);
        assert_eq!(project.read("a.cpp"), format!("{after}{}", calls.replace("old", "fresh")));
    }
}

#[test]
fn a_header_name_cannot_smuggle_in_other_lines() {
    let project = with_steps(&[("a.cpp", "int a = old(1);\n")], r#"{ do = "include", header = "<a.h>\nint b;" }"#);
    project.run(&["fix"]).exits(1).says("is no header in quotes or angle brackets");
}
