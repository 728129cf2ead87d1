//! `fix -i`, key by key, on a pseudo-terminal.
#![cfg(unix)]

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::calls::{BROKEN, FIXED};
use crate::support::terminal::{Terminal, plain};
use crate::support::{Project, binary};

const TWICE: &str = "void g() {\n  old_call(1);\n  old_call(2);\n}\n";

/// Two findings in a.cpp and one in b.cpp, each with two remedies.
fn three_findings() -> Project {
    let project = Project::new(&[("a.cpp", TWICE), ("b.cpp", BROKEN)]);
    project.add_renaming("modern", "old_call", "", &[("new_call", ""), ("slow_call", "trade_off = \"It is slower.\"")]);
    project
}

fn session(project: &Project, flags: &[&str]) -> Terminal {
    Terminal::start(project.command(binary()).args(["fix", "-i"]).args(flags))
}

fn with_editor(project: &Project, script: &str) -> Terminal {
    std::fs::write(project.beside("editor"), script).unwrap();
    Terminal::start(project.command(binary()).args(["fix", "-i"]).env("EDITOR", "sh ../editor"))
}

/// The names that are called, in a.cpp and then b.cpp.
fn calls(project: &Project) -> String {
    let text = project.read("a.cpp") + &project.read("b.cpp");
    text.lines().filter_map(|line| Some(line.trim().split_once("_call")?.0)).collect::<Vec<_>>().join(" ")
}

#[test]
fn y_accepts_and_n_leaves() {
    let project = three_findings();
    let mut terminal = session(&project, &[]);
    let screen =
        terminal.sees(&["1 of 3", "a.cpp:2", "`old_call` is gone", "2 -   old_call(1);", "2 +   new_call(1);"]);
    assert!(screen.contains("\u{1b}[7m\u{1b}[32mnew_call\u{1b}[0m"), "the changed word is marked in {screen:?}");
    assert!(plain(&screen).lines().all(|line| line.chars().count() <= 80), "{screen}");
    terminal.press('y').answer(&["2 of 3"], 'n').sees(&["3 of 3"]);
    assert_eq!(calls(&project), "old old old");
    let summary = plain(&terminal.press('y').exits(1));
    assert!(summary.contains("Applied 2 fixes to 2 files") && summary.contains("left  a.cpp:3"), "{summary}");
    assert_eq!(calls(&project), "new old new");
    project.run(&["undo"]).exits(0);
    assert_eq!(calls(&project), "old old old");
}

#[test]
fn a_number_shows_a_remedy_and_y_takes_the_one_shown() {
    let project = three_findings();
    let mut terminal = session(&project, &[]);
    terminal.answer(&["1 of 3"], '2').answer(&["1 of 3", "+   slow_call(1);", "It is slower."], 'y');
    terminal.answer(&["2 of 3"], '2').answer(&["slow_call(2)"], '9').answer(&["no such remedy"], '1');
    terminal.answer(&["+   new_call(2)"], 'y').answer(&["3 of 3"], 'y').exits(0);
    assert_eq!(calls(&project), "slow new new");
}

#[test]
fn the_remedy_shown_first_is_the_one_that_a_batch_run_takes() {
    for (flags, expected) in [(&[][..], "safe_call"), (&["--unsafe"], "risky_call")] {
        let project = Project::new(&[("a.cpp", BROKEN)]);
        project.add_renaming("modern", "old_call", "", &[("risky_call", "safety = \"review\""), ("safe_call", "")]);
        session(&project, flags).answer(&["1 of 1"], 'y').exits(0);
        assert_eq!(project.read("a.cpp"), BROKEN.replace("old_call", expected));
    }
}

#[test]
fn a_accepts_the_rest_of_that_codemod_only() {
    let project = three_findings();
    project.write("c.cpp", "void h() { ancient(); }\n");
    project.add_renaming("older", "ancient", "", &[("recent", "")]);
    session(&project, &[])
        .answer(&["1 of 4"], 'n')
        .answer(&[], '2')
        .answer(&[], 'a')
        .answer(&["4 of 4", "ancient"], 'n')
        .exits(1);
    assert_eq!(calls(&project), "old slow slow");
    assert!(project.read("c.cpp").contains("ancient"));
}

#[test]
fn s_skips_the_rest_of_the_file() {
    let project = three_findings();
    session(&project, &[]).answer(&["1 of 3"], 's').answer(&["3 of 3", "b.cpp"], 'y').exits(1);
    assert_eq!(calls(&project), "old old new");
}

#[test]
fn b_takes_back_the_last_answer() {
    let project = three_findings();
    let mut terminal = session(&project, &[]);
    terminal.answer(&["1 of 3"], 'b').answer(&["first finding"], 's').answer(&["3 of 3"], 'b');
    terminal.answer(&["1 of 3"], 'y').answer(&["2 of 3"], 'b').answer(&["1 of 3"], 'n');
    terminal.answer(&["2 of 3"], 'y').answer(&["3 of 3"], 'y').exits(1);
    assert_eq!(calls(&project), "old new new");
}

#[test]
fn a_finding_that_follows_from_a_fix_is_asked_and_b_goes_back_before_it() {
    let project = Project::with_calls(&[("a.cpp", BROKEN)]);
    project.add_renaming("newer", "new_call", "", &[("newest_call", "")]);
    let mut terminal = session(&project, &[]);
    terminal.answer(&["1 of 1"], 'y').answer(&["2 of 2", "`new_call` is gone"], 'b').answer(&["1 of 1"], 'y');
    terminal.answer(&["2 of 2"], 'y').exits(0);
    assert_eq!(project.read("a.cpp"), BROKEN.replace("old", "newest"));
}

#[test]
fn q_writes_what_was_accepted_and_a_question_mark_helps() {
    let project = three_findings();
    let mut terminal = session(&project, &[]);
    terminal.answer(&[], '?').answer(&["skip the rest of this file"], 'y').answer(&["2 of 3"], 'q').exits(1);
    assert_eq!(calls(&project), "new old old");
}

#[test]
fn e_edits_the_result_and_earlier_answers_hold() {
    let project = three_findings();
    let mut terminal =
        with_editor(&project, r#"(echo '// mine'; sed s/new_call/own_call/ "$1") >../text; cat ../text >"$1""#);
    terminal.answer(&["1 of 3"], 'n').answer(&["2 of 3"], 'e').sees(&["3 of 3", "b.cpp"]);
    assert_eq!(calls(&project), "old old old");
    assert!(plain(&terminal.press('y').exits(1)).contains("edited by hand"));
    assert_eq!(calls(&project), "old own new");
    assert!(project.read("a.cpp").starts_with("// mine\n"));
}

#[test]
fn b_takes_back_an_edit() {
    let project = three_findings();
    let mut terminal = with_editor(&project, r#"echo '// mine' >>"$1""#);
    terminal.answer(&["1 of 3"], 'e').answer(&["2 of 3"], 'b').answer(&["1 of 3"], 'q').exits(1);
    assert_eq!(project.read("a.cpp"), TWICE);
}

#[test]
fn an_editor_that_fails_changes_nothing() {
    let project = three_findings();
    let mut terminal = with_editor(&project, r#"echo rubbish >"$1"; exit 3"#);
    terminal.answer(&["1 of 3"], 'e').answer(&["failed", "1 of 3"], 'q').exits(1);
    assert_eq!(project.read("a.cpp"), TWICE);
}

#[test]
fn a_blocked_remedy_says_why_and_cannot_be_taken() {
    let project = Project::new(&[("a.cpp", BROKEN)]);
    project.add_renaming("modern", "old_call", "", &[("torn(", ""), ("new_call", "")]);
    project.run(&["check"]).says("blocked: Call torn( [modern]: it would unbalance the brackets at a.cpp:2");
    let mut terminal = session(&project, &[]);
    terminal
        .answer(&["1 Call torn( (blocked)", "> 2 Call new_call"], '1')
        .answer(&["Blocked: it would unbalance"], 'y');
    terminal.answer(&["is blocked"], '2').answer(&[], 'y').exits(0);
    assert_eq!(project.read("a.cpp"), FIXED);
}

#[test]
fn ctrl_c_writes_nothing_and_restores_the_terminal() {
    let project = three_findings();
    session(&project, &[]).answer(&["1 of 3"], 'y').answer(&["2 of 3"], '\x03').exits(130);
    let mut terminal = session(&project, &[]);
    terminal.answer(&["1 of 3"], 'y').sees(&["2 of 3"]);
    kill(Pid::from_raw(terminal.child.id().cast_signed()), Signal::SIGINT).unwrap();
    terminal.exits(130);
    assert_eq!(calls(&project), "old old old");
}

#[test]
fn a_file_that_changes_during_the_session_is_not_overwritten() {
    let project = three_findings();
    let mut terminal = session(&project, &[]);
    terminal.sees(&["1 of 3"]);
    project.write("b.cpp", "// rewritten meanwhile\n");
    assert!(plain(&terminal.press('a').exits(2)).contains("b.cpp: it has changed since it was read"));
    assert_eq!([project.read("a.cpp"), project.read("b.cpp")], [TWICE, "// rewritten meanwhile\n"]);
}

#[test]
fn the_accepted_fixes_can_go_on_a_branch() {
    let project = three_findings().committed();
    session(&project, &["--branch", "mend"]).answer(&["1 of 3"], 's').answer(&["3 of 3"], 'y').exits(1);
    assert_eq!(project.git(&["diff", "--name-only", "main", "mend"]), "b.cpp\n");
    assert_eq!(calls(&project), "old old old");
}

#[test]
fn without_a_terminal_it_names_the_command_to_use() {
    let project = three_findings();
    project.run_with_input(&["fix", "-i"], b"yyy").exits(2).says("`cxxmend fix`");
    assert_eq!(calls(&project), "old old old");
}

#[test]
fn two_findings_that_start_together_are_asked_apart() {
    for (keys, expected) in [(['y', 'n'], "a.g().f()"), (['n', 'y'], "a.f().g()"), (['y', 'y'], "a.g().g()")] {
        let project = Project::new(&[("a.cpp", "int x = a.f().f();\n")]);
        let mut terminal = session(&project, &["-p", "$X.f()", "-r", "$X.g()"]);
        terminal.answer(&["1 of 2"], keys[0]).answer(&["2 of 2"], keys[1]).exits(i32::from(keys.contains(&'n')));
        assert_eq!(project.read("a.cpp"), format!("int x = {expected};\n"));
    }
}

#[test]
fn f_accepts_the_rest_of_the_file() {
    let project = three_findings();
    session(&project, &[]).answer(&["1 of 3"], 'f').answer(&["3 of 3", "b.cpp"], 'n').exits(1);
    assert_eq!(calls(&project), "new new old");
}

#[test]
fn p_passes_over_all_blocked_findings() {
    let project = Project::with_calls(&[("a.cpp", "int a = ancient();\nint b = ancient();\n"), ("b.cpp", BROKEN)]);
    project.write("c.cpp", "int c = ancient();\n");
    project.add_renaming("torn", "ancient", "", &[("torn(", "")]);
    session(&project, &[]).answer(&["1 of 4", "Blocked"], 'p').answer(&["3 of 4", "b.cpp"], 'y').exits(1);
    assert_eq!(project.read("b.cpp"), FIXED);
}

#[test]
fn i_writes_a_comment_that_silences_the_finding() {
    let in_macro = "#define F() \\\n  old_call(1); \\\n  more()\n";
    let project = Project::with_calls(&[("a.cpp", TWICE), ("b.cpp", in_macro)]);
    let mut terminal = session(&project, &[]);
    terminal.answer(&["1 of 3"], 'i').answer(&["2 of 3"], 'b').answer(&["1 of 3"], 'y');
    terminal.answer(&["2 of 3"], 'i').answer(&["3 of 3"], 'i').exits(0);
    assert_eq!(project.read("a.cpp"), "void g() {\n  new_call(1);\n  // cxxmend: ignore[modern]\n  old_call(2);\n}\n");
    assert_eq!(project.read("b.cpp"), in_macro.replace("(1);", "(1); /* cxxmend: ignore[modern] */"));
    project.run(&["check"]).exits(0);
}

#[test]
fn a_fix_taller_than_the_screen_scrolls_below_its_problem() {
    let lines: String = (1..=70).map(|number| format!("\\n  step{number}();")).collect();
    let project = Project::new(&[("a.cpp", BROKEN)]);
    project.add_renaming("modern", "old_call", "", &[("new_call", "")]);
    let manifest = project.read(".cxxmend/codemods/modern/codemod.toml");
    project.write(
        ".cxxmend/codemods/modern/codemod.toml",
        manifest.replace("\"new_call\"", &format!("\"go();{lines} go\"")),
    );
    let mut terminal = session(&project, &[]);
    for (key, step) in [('j', "step1()"), ('j', "step30()"), ('k', "step50()"), ('y', "step30()")] {
        let screen = plain(&terminal.sees(&["`old_call` is gone", "2 |   old_call(1);", step, "Call new_call"]));
        assert!(screen.lines().count() <= 40 && !screen.contains("step70()"), "{screen}");
        terminal.press(key);
    }
    terminal.exits(0);
    assert!(project.read("a.cpp").contains("step70();"));
}
