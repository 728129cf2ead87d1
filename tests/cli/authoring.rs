//! `new`, `test`, `list`, `explain` and `tree`, and the mistakes that loading a codemod reports.

use crate::support::Project;

const QUERY: &str = ".cxxmend/codemods/demo/query.scm";
const MANIFEST: &str = ".cxxmend/codemods/demo/codemod.toml";
const CASE: &str = ".cxxmend/snapshots/demo/example";

fn started() -> Project {
    let project = Project::new(&[]);
    project.run(&["new", "demo"]).exits(0).says(QUERY);
    edit(&project, MANIFEST, "deprecated\"\n", "deprecated\"\n\ntrigger = \"old_function\"\n");
    project
}

fn edit(project: &Project, path: &str, old: &str, new: &str) {
    let text = project.read(path);
    assert!(text.contains(old), "{old:?} is not in:\n{text}");
    project.write(path, text.replace(old, new));
}

#[test]
fn a_new_codemod_passes_its_snapshot_and_mends_the_project() {
    let project = started();
    project.run(&["test"]).exits(0).says("ok demo/example");
    project.write("a.cu", "__global__ void k() { old_function(1); }\n");
    project.run(&["fix"]).exits(0);
    assert_eq!(project.read("a.cu"), "__global__ void k() { new_function(1); }\n");
    project.run(&["test", "demo/example"]).exits(0).says("1 passed");
}

#[test]
fn new_refuses_a_bad_or_taken_name() {
    let project = started();
    let before = project.contents();
    for (name, cause) in [("demo", "exists already"), ("../up", "cannot name"), ("missing-include", "built-in")] {
        project.run(&["new", name]).exits(2).says(cause);
    }
    assert_eq!(project.contents(), before);
}

#[test]
fn each_way_to_fail_has_its_name_and_update_accepts_it() {
    let changes = [
        (QUERY, "\"old_function\"", "\"other\"", "missed match: example.cpp:5:31"),
        (
            QUERY,
            "(call_expression function: (identifier) @match)",
            "(identifier) @match",
            "false alarm: example.cpp:1:5",
        ),
        (MANIFEST, "text = \"new_function\"", "text = \"newer\"", "wrong result in fix-1.diff"),
        (MANIFEST, "is deprecated", "is old", "wrong result in findings.txt"),
    ];
    for (file, old, new, verdict) in changes {
        let project = started();
        edit(&project, file, old, new);
        let failed = project.run(&["test"]).exits(1).says(verdict);
        let kinds = ["missed match", "false alarm", "wrong result"];
        assert_eq!(kinds.iter().filter(|kind| failed.stdout.contains(**kind)).count(), 1, "{}", failed.stdout);
        project.run(&["test", "--update"]).exits(0).says("1 updated");
        project.run(&["test"]).exits(0);
    }
}

#[test]
fn a_case_with_only_its_input_expects_no_finding() {
    let project = started();
    project.write(".cxxmend/snapshots/demo/quiet/before/a.cpp", "int old_function(int);\n");
    project.run(&["test"]).exits(0).says("ok demo/quiet");
    project.write(".cxxmend/snapshots/demo/quiet/before/b.cpp", "int n = old_function(1);\n");
    project.run(&["test"]).exits(1).says("false alarm: b.cpp:1:9");
    project.write(".cxxmend/snapshots/demo/quiet/before/cxxmend.toml", "exclude = [\"b.cpp\"]\n");
    project.run(&["test"]).exits(0);
}

#[test]
fn each_alternative_has_its_diff_or_its_reason() {
    let project = started();
    let second = "[[fix]]\ntitle = \"Break it\"\nsteps = [{ do = \"replace\", text = \"f(\" }]\n";
    project.write(MANIFEST, project.read(MANIFEST) + second);
    project.run(&["test"]).exits(1).says("wrong result in fix-2.diff");
    project.run(&["test", "--update"]).exits(0);
    let reason = "blocked at example.cpp:5: it would unbalance the brackets at example.cpp:5\n";
    assert_eq!(project.read(format!("{CASE}/fix-2.diff")), reason);
    edit(&project, MANIFEST, second, "");
    project.run(&["test", "--update"]).exits(0);
    assert!(!project.path(format!("{CASE}/fix-2.diff")).exists());
}

#[test]
fn a_trigger_that_hides_a_finding_fails_even_an_update() {
    let project = started();
    edit(&project, MANIFEST, "trigger = \"old_function\"", "trigger = \"older_function\"");
    project.run(&["test", "--update"]).exits(1).says("which the trigger hides: example.cpp:5:31");
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    let project = started();
    let outside = project.beside("outside");
    std::fs::rename(project.path(".cxxmend/snapshots"), &outside).unwrap();
    std::os::unix::fs::symlink(&outside, project.path(".cxxmend/snapshots")).unwrap();
    let before = crate::support::contents(&outside);
    project.run(&["new", "second"]).exits(2).says("link");
    for (old, new) in [("\"new_function\"", "\"newer\""), ("trigger = \"old_function\"", "trigger = \"none\"")] {
        edit(&project, MANIFEST, old, new);
        project.run(&["test", "--update"]).exits(2).says("link");
    }
    assert_eq!(crate::support::contents(&outside), before);
}

#[test]
fn test_refuses_what_it_cannot_run() {
    let project = started();
    project.run(&["test", "dmeo"]).exits(2).says("did you mean `demo`?");
    project.write(".cxxmend/snapshots/demo/loose/a.cpp", "");
    project.run(&["test"]).exits(2).says("needs its input in `before/`");
}

#[test]
fn a_mistake_is_reported_on_loading_with_its_line_and_correction() {
    let mistakes = [
        (
            QUERY,
            "call_expression",
            "call_expresion",
            "query.scm:3: unknown node `call_expresion`; did you mean `call_expression`?",
        ),
        (QUERY, "function:", "fuction:", "query.scm:3: unknown field `fuction`; did you mean `function`?"),
        (QUERY, "(identifier)", "(for_statement)", "query.scm:3: the grammar has no such node"),
        (QUERY, "\"))", "\")", "query.scm:4: syntax error"),
        (QUERY, "#eq? @match", "#eq? @mach", "query.scm:4: unbound capture `@mach`; did you mean `match`?"),
        (
            QUERY,
            "#eq?",
            "#not-standard-nam?",
            "query.scm:4: unknown predicate `#not-standard-nam?`; did you mean `#not-standard-name?`?",
        ),
        (QUERY, "#eq?", "#eq", "query.scm:4: unknown predicate `#eq`; did you mean `#eq?`?"),
        (QUERY, "#eq?", "#standard-name?", "query.scm:4: `#standard-name?` takes a capture and nothing else"),
        (QUERY, "@match", "@name", "query.scm:3: each pattern must capture the place of its finding as `@match`"),
        (QUERY, "#eq? @match \"old_function\"", "#match? @match \"(\"", "query.scm:3: Invalid regex"),
        (QUERY, "(identifier)", "(comment)", "query.scm:3: queries see no comments"),
        (MANIFEST, "\"replace\"", "\"replcae\"", "codemod.toml:12: unknown action `replcae`; did you mean `replace`?"),
        (MANIFEST, "text =", "txet =", "codemod.toml:12: `replace` has no key `txet`; did you mean `text`?"),
        (MANIFEST, "\"@match\"", "\"@call\"", "codemod.toml:12: unbound capture `@call`; query.scm captures @match"),
        (MANIFEST, "${match}", "${matc}", "codemod.toml:2: unbound capture `@matc`; did you mean `match`?"),
        (
            MANIFEST,
            "${match}",
            "${match.header}",
            "codemod.toml:2: unknown property `header`; did you mean `standard-header`?",
        ),
        (MANIFEST, "${match}", "$match", "codemod.toml:2: write a capture as `${name}`"),
        (MANIFEST, "${match}", "${@match}", "codemod.toml:2: unbound capture"),
        (MANIFEST, "\"@match\"", "\"match\"", "codemod.toml:12: `at` names a capture; write `@match`"),
        (MANIFEST, "\"old_function\"", "{ named = \"device-code\", typo = 1 }", "codemod.toml:4: a regex, or"),
        (
            MANIFEST,
            "trigger = \"old_function\"",
            "problem = \"featur-leak\"",
            "codemod.toml:4: unknown problem `featur-leak`; did you mean `feature-leak`?",
        ),
        (MANIFEST, "trigger =", "triger =", "codemod.toml:4: unknown key `triger`; did you mean `trigger`?"),
        (MANIFEST, "\"old_function\"", "\"(\"", "codemod.toml:4: regex parse error"),
        (
            MANIFEST,
            "safety = \"safe\"",
            "safety = \"save\"",
            "codemod.toml:10: unknown value `save`; did you mean `safe`?",
        ),
        (MANIFEST, "format = 1", "format = 2", "codemod.toml:1: this version reads `format = 1`"),
    ];
    let project = started();
    for (file, old, new, message) in mistakes {
        let original = project.read(file);
        edit(&project, file, old, new);
        project.run(&["check"]).exits(2).says(message);
        project.write(file, original);
    }
    std::fs::remove_file(project.path(QUERY)).unwrap();
    project.run(&["check"]).exits(2).says("query.scm: a codemod needs this file");
}

#[test]
fn a_key_that_would_have_no_effect_is_a_mistake() {
    let project = started();
    edit(&project, MANIFEST, "trigger =", "replacement =");
    project.run(&["check"]).exits(2).says("codemod.toml:4: this `replacement` needs a `pattern`");
    std::fs::remove_file(project.path(QUERY)).unwrap();
    project.write(MANIFEST, "[[rewrite]]\nrename = \"old=new\"\nreview = \"it is public\"\n");
    project.run(&["check"]).exits(2).says("codemod.toml:2: a [[rewrite]] with `rename` takes no `review`");
}

/// The paths in which a run has findings.
fn found_in(project: &Project, options: &[&str]) -> Vec<String> {
    let report = project.run(&[&["check", "--format", "json"], options].concat()).json();
    report["findings"].as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn files_targets_and_once_choose_where_and_when_a_codemod_runs() {
    let call = "int n = old(1, 2);\n";
    let project = Project::new(&[("a.cpp", call), ("src/b.cpp", call), ("src/c.cu", call)]);
    let define = |keys: &str| project.write(MANIFEST, format!("pattern = 'old($A, $B)'\n{keys}\n"));
    define("files = ['src/**', '!*.cu']");
    assert_eq!(found_in(&project, &[]), ["src/b.cpp"]);

    define("files = ['a.cpp']\ntargets = ['c++17']");
    let runs = |options: &[&str]| !found_in(&project, options).is_empty();
    assert_eq!([runs(&[]), runs(&["--target", "gcc"]), runs(&["--target", "c++20"])], [false, false, true]);
    project.write("cxxmend.toml", "targets = ['all']\n");
    assert_eq!([runs(&[]), runs(&["--skip", "demo"])], [true, false]);

    define("once = true\nreplacement = 'old($B, $A)'");
    assert!(!runs(&[]));
    project.run(&["fix", "--only", "demo"]).exits(0);
    assert_eq!(project.read("a.cpp"), "int n = old(2, 1);\n");
}

#[test]
fn a_shared_codemod_runs_unless_the_project_has_one_of_its_name() {
    let project = Project::new(&[("a.cpp", "int n = old();\n"), ("cxxmend.toml", "codemods = ['../team']\n")]);
    project.write("../team/README.md", "");
    project.run(&["check"]).exits(2).says("cxxmend.toml:1: `../team` is no codemod");
    project.write("../team/demo/codemod.toml", "pattern = 'old()'\nmessage = 'from the team'\n");
    project.run(&["check"]).exits(1).says("from the team");
    project.write(MANIFEST, "pattern = 'old()'\nmessage = 'our own'\n");
    project.run(&["check"]).exits(1).says("our own");
}

#[test]
fn list_and_explain_show_built_in_and_own_codemods() {
    let project = started();
    let row = |name: &str| {
        let listed = project.run(&["list"]).exits(0).stdout;
        listed.lines().find(|line| line.starts_with(name)).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert!(row("demo").starts_with("demo on (project) Calls `new_function`"));
    assert!(row("missing-include").starts_with("missing-include off Adds"));
    project.write("cxxmend.toml", "enable = [\"missing-include\"]\nskip = [\"demo\"]\n");
    assert!(row("missing-include").starts_with("missing-include on") && row("demo").starts_with("demo off"));
    assert_eq!(project.run(&["explain", "demo"]).exits(0).stdout, project.read(".cxxmend/codemods/demo/README.md"));
    project.run(&["explain", "constructor-template-id"]).exits(0).says("C++20");
    project.run(&["explain", "missing-includes"]).exits(2).says("did you mean `missing-include`?");
    std::fs::remove_file(project.path(".cxxmend/codemods/demo/README.md")).unwrap();
    project.run(&["explain", "demo"]).exits(0).says("- Call new_function");
}

#[test]
fn a_projects_codemod_replaces_the_built_in_of_its_name() {
    let project = Project::new(&[("a.cpp", "template <class T> struct A { A<T>(); };\nint n = 7;\n")]);
    project.add_codemod("constructor-template-id", "(number_literal) @match", "format = 1\nmessage = \"a number\"\n");
    let report = project.run(&["check", "--format", "json"]).exits(1).json();
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(report["findings"][0]["message"], "a number");
}

#[test]
fn tree_shows_what_queries_see() {
    let source =
        "#include \"api.h\"\nAPI void run() {\n  int unrelated;\n  k<<<1, 2>>>(x);\n}\n#define TWICE(x) (x + x)\n";
    let project = Project::new(&[("api.h", "#define API __host__\n"), ("a.cu", source)]);
    let whole = project.run(&["tree", "a.cu"]).exits(0).says("(preproc_include").says("(binary_expression");
    assert!(whole.stdout.lines().any(|line| line.starts_with("(masked)") && line.ends_with("; 2:1 API")));
    assert!(!whole.stdout.contains("ERROR"));
    let line = project.run(&["tree", "a.cu:4"]).exits(0).says("function: (call_expression");
    assert!(!line.stdout.contains("unrelated"));
    project.run(&["tree", "a.cu:7"]).exits(2).says("no line 7");
    project.run(&["tree", "absent.cu:1"]).exits(2).says("absent.cu");
}
