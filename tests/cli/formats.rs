//! The formats for programs.

use serde_json::json;

use crate::support::Project;
use crate::support::calls::BROKEN;

/// Before the call are a BOM, a character of two bytes, and one of two UTF-16 units.
const WIDE: &str = "\u{feff}/*é😀*/ void f() { old_call(1); }\r\n";

#[test]
fn json_counts_characters_and_lists_the_edits() {
    let project = Project::with_calls(&[("a.cpp", WIDE)]);
    let edit = json!({ "kind": "replace", "path": "a.cpp", "start": 25, "end": 33, "text": "new_call" });
    let expected = json!([{
        "problem": "modern", "codemod": "modern",
        "path": "a.cpp", "line": 1, "column": 19, "end_line": 1, "end_column": 27, "also": [],
        "message": "`old_call` is gone",
        "fixes": [{ "codemod": "modern", "title": "Call new_call", "safety": "safe", "notes": [], "edits": [edit] }],
        "other_fixes": [], "blocked": [],
    }]);
    assert_eq!(project.run(&["check", "--format", "json"]).exits(1).json()["findings"], expected);
}

#[test]
fn every_format_puts_first_the_remedy_that_fix_takes() {
    for (flags, codemod, name) in [(&[][..], "careful", "safe_call"), (&["--unsafe"], "bold", "risky_call")] {
        let project = Project::new(&[("a.cpp", BROKEN)]);
        project.add_renaming("bold", "old_call", "problem = \"old\"", &[("risky_call", "safety = \"review\"")]);
        project.add_renaming("careful", "old_call", "problem = \"old\"", &[("safe_call", "")]);
        let check = |format: &str| project.run(&[&["check", "--format", format], flags].concat()).exits(1);
        let (title, finding) = (format!("Call {name}"), &check("json").json()["findings"][0]);
        assert_eq!((&finding["codemod"], &finding["fixes"][0]["title"]), (&json!(codemod), &json!(title)));
        assert_eq!(check("sarif").json()["runs"][0]["results"][0]["fixes"][0]["description"]["text"], title);
        check("github").says(&format!("Fix: {title}\n"));
        check("text").says(&format!("help: {title}\n"));
        project.run(&[&["fix"], flags].concat()).exits(0);
        assert_eq!(project.read("a.cpp"), BROKEN.replace("old_call", name));
    }
}

#[test]
fn json_has_the_problem_and_the_further_places_of_a_finding() {
    let project = Project::new(&[
        ("cxxmend.toml", "[[feature]]\nname = \"nccl\"\ncondition = \"WITH_NCCL\"\n"),
        ("a.cpp", "#if WITH_NCCL\n#include <nccl.h>\n#endif\nvoid f() {\n  ncclGroupStart();\n  ncclGroupEnd();\n}\n"),
    ]);
    let finding = &project.run(&["check", "--format", "json"]).exits(1).json()["findings"][0];
    assert_eq!((&finding["problem"], &finding["codemod"]), (&json!("feature-leak"), &json!("stub-function")));
    assert_eq!(finding["also"], json!([{ "line": 6, "column": 3, "end_line": 6, "end_column": 15 }]));
}

#[cfg(unix)]
#[test]
fn json_and_sarif_name_every_file_that_was_not_judged() {
    let project = Project::new(&[("binary.cpp", "\0")]);
    std::os::unix::fs::symlink("nowhere", project.path("link.cpp")).unwrap();
    let expected = json!([
        { "path": "binary.cpp", "reason": "it holds NUL bytes, so it is binary or UTF-16" },
        { "path": "link.cpp", "reason": "it is a broken link" },
    ]);
    assert_eq!(project.run(&["check", "--format", "json"]).exits(0).json()["unjudged"], expected);
    let log = project.run(&["check", "--format", "sarif"]).exits(0).json();
    let notified = log["runs"][0]["invocations"][0]["toolExecutionNotifications"].as_array().unwrap().iter();
    let named = notified.map(|it| {
        json!({ "path": it["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "reason": it["message"]["text"] })
    });
    assert_eq!(serde_json::Value::from_iter(named), expected);
}

#[test]
fn json_and_sarif_list_the_errors_that_no_codemod_explains() {
    let project = Project::new(&[("a.cpp", "int a = b;\n")]);
    let log = b"a.cpp:1:9: error: 'b' was not declared in this scope\n/usr/bin/ld: a.o: undefined reference to 'h'\n";
    let check =
        |format, log| project.run_with_input(&["check", "--format", format, "--from-log", "-"], log).exits(1).json();
    let expected = json!([
        { "path": "a.cpp", "line": 1, "message": "'b' was not declared in this scope" },
        { "message": "/usr/bin/ld: a.o: undefined reference to 'h'" },
    ]);
    assert_eq!(check("json", log)["unexplained"], expected);
    let first = &check("sarif", log)["runs"][0]["invocations"][0]["toolExecutionNotifications"][0];
    assert_eq!(first["message"]["text"], "unexplained: a.cpp:1: 'b' was not declared in this scope");
    let flood: String = (1..=1002).map(|line| format!("/elsewhere/b.cpp:{line}:1: error: no\n")).collect();
    assert_eq!(check("json", flood.as_bytes())["unexplained"][1000], json!({ "message": "2 more errors not listed" }));
}

#[test]
fn a_clean_project_still_gets_a_document() {
    let project = Project::with_calls(&[]);
    assert_eq!(project.run(&["check", "--format", "json"]).exits(0).json()["findings"], json!([]));
    assert_eq!(project.run(&["check", "--format", "sarif"]).exits(0).json()["runs"][0]["results"], json!([]));
    assert_eq!(project.run(&["check", "--format", "github"]).exits(0).stdout, "");
}

#[test]
fn sarif_has_what_code_scanning_requires() {
    let project = Project::with_calls(&[("my dir/é#.cpp", WIDE)]);
    let log = project.run(&["check", "--format", "sarif"]).exits(1).json();
    assert_eq!((&log["version"], log["$schema"].is_string()), (&json!("2.1.0"), true));
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!(run["columnKind"], "utf16CodeUnits");
    let region = json!({ "startLine": 1, "startColumn": 20, "endLine": 1, "endColumn": 28 });
    let location = json!({ "artifactLocation": { "uri": "my%20dir/%C3%A9%23.cpp" }, "region": region });
    assert_eq!(result["locations"][0]["physicalLocation"], location);
    let replacement = json!({ "deletedRegion": region, "insertedContent": { "text": "new_call" } });
    assert_eq!(result["fixes"][0]["artifactChanges"][0]["replacements"], json!([replacement]));
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!(rule["id"], result["ruleId"]);
    for key in ["shortDescription", "fullDescription", "help"] {
        assert!(rule[key]["text"].as_str().unwrap().contains("has dropped"), "{rule}");
    }
}

#[test]
fn github_commands_name_files_from_the_top_of_the_repository() {
    let project = Project::with_calls(&[("a.cpp", BROKEN), ("cxxmend.toml", "")]);
    project.git(&["init", "-q", ".."]);
    let ran = project.run(&["check", "--format", "github"]).exits(1).says("1 finding");
    let place = "file=project/a.cpp,line=2,col=3,endColumn=11";
    assert_eq!(ran.stdout, format!("::error {place},title=cxxmend modern::`old_call` is gone%0AFix: Call new_call\n"));
}

#[cfg(unix)]
#[test]
fn names_and_source_stay_text() {
    let name = "a,b:100%\n::error::\u{1b}]0;x\u{7}\u{9b}.cpp";
    let project = Project::with_calls(&[(name, "void f() { old_call(1); /* \u{1b}[2J \u{202e} */ }\n")]).committed();
    let is_text = |said: &str| !said.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']) && !said.contains("\n::");
    let github = project.run(&["check", "--format", "github"]).exits(1);
    assert!(
        github.stdout.starts_with("::error file=a%2Cb%3A100%25%0A%3A%3Aerror") && is_text(&github.stdout),
        "{github:?}"
    );
    assert_eq!(project.run(&["check", "--format", "json"]).json()["findings"][0]["path"], name);

    for arguments in
        [&["check"][..], &["check", "--format=json"], &["diff"], &["fix", "--branch", "b"], &["fix"], &["undo"]]
    {
        let mut terminal = crate::support::terminal::Terminal::start(
            project.command(crate::support::binary()).env("NO_COLOR", "1").args(arguments),
        );
        let said = terminal.exits(i32::from(["check", "diff"].contains(&arguments[0])));
        assert!(is_text(&said), "{arguments:?}: {said:?}");
    }
    assert!(is_text(&project.git(&["log", "-1", "--format=%B", "b"])));
    assert!(is_text(&project.run(&["check", &format!("missing{name}")]).exits(2).stderr));
}

#[cfg(unix)]
#[test]
fn colour_follows_the_terminal() {
    let project = Project::with_calls(&[("a.cpp", BROKEN)]);
    for verb in ["check", "diff"] {
        assert!(
            crate::support::terminal::Terminal::start(project.command(crate::support::binary()).arg(verb))
                .exits(1)
                .contains("\u{1b}[")
        );
        let piped = project.run(&[verb]);
        assert!(!piped.stdout.contains('\u{1b}') && !piped.stderr.contains('\u{1b}'));
    }
}

#[test]
fn concise_lines_statistics_and_exit_zero() {
    let project = Project::with_calls(&[("a.cpp", "int n = ancient();\n"), ("b.cpp", BROKEN), ("c.cpp", BROKEN)]);
    project.add_renaming("reported", "ancient", "", &[]);
    let lines = "a.cpp:1:9: error: `ancient` is gone [reported]\nb.cpp:2:3: error: `old_call` is gone [modern]\n\
                 c.cpp:2:3: error: `old_call` is gone [modern]\n";
    assert_eq!(project.run(&["check", "--format", "concise"]).exits(1).stdout, lines);
    let table = "2  modern    2 fixable\n1  reported  0 fixable\n";
    assert_eq!(
        project.run(&["check", "--statistics", "--exit-zero"]).exits(0).says("`cxxmend fix` mends").stdout,
        table
    );
    let both = project.run(&["check", "--statistics", "--format", "json"]).exits(1).says(table);
    assert_eq!(both.json()["findings"].as_array().unwrap().len(), 3);
    project.run(&["check", "--exit-zero", "--only", "absent"]).exits(2);
}

#[test]
fn places_that_one_fix_mends_are_one_finding_for_people() {
    let header = "#if WITH_NCCL\n#include <nccl.h>\n#endif\nstruct A { ncclComm_t a; };\nstruct B { ncclComm_t b; };\n";
    let project = Project::new(&[("a.h", header)]);
    let ran = project.run(&["check"]).exits(1).says("1 finding in").says("also on line 5");
    assert_eq!(ran.stdout.matches("error[").count(), 1);
    assert_eq!(project.run(&["check", "--format", "concise"]).stdout.lines().count(), 2);
}

#[test]
fn a_run_that_finds_nothing_says_what_else_to_try() {
    let project = Project::new(&[("a.cpp", "int n;\n")]);
    for verb in ["check", "diff", "fix"] {
        project.run(&[verb]).exits(0).says("--from-log");
    }
    project.write(".gitignore", "/*\n");
    project.run(&["check"]).exits(0).says(".gitignore");
}
