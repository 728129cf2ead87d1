//! `check`, `diff` and `fix` on the work tree: what they print, where they look, and how they exit.

use crate::support::calls::{BROKEN, FIXED};
use crate::support::{Project, Ran, binary};

fn paths(ran: &Ran) -> Vec<String> {
    ran.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["path"].as_str().unwrap().to_owned())
        .collect()
}

fn found(project: &Project, arguments: &[&str]) -> Vec<String> {
    paths(&project.run(&[&["check", "--format", "json"], arguments].concat()))
}

fn run_in(project: &Project, folder: &str, arguments: &[&str]) -> Ran {
    Ran::of(project.command(binary()).current_dir(project.path(folder)).args(arguments), b"")
}

#[test]
fn check_shows_the_place_the_change_and_the_other_remedy() {
    let project = Project::new(&[("src/a.cpp", BROKEN)]);
    project.add_renaming("modern", "old_call", "", &[("new_call", ""), ("other_call", "")]);
    let ran = project.run(&["check"]).exits(1);
    let expected = "\
error[modern]: `old_call` is gone
 --> src/a.cpp:2:3
  |
2 |   old_call(1);
  |   ^^^^^^^^
help: Call new_call
2 -   old_call(1);
2 +   new_call(1);
  = or: Call other_call (fix -i)

";
    assert_eq!(ran.stdout, expected);
    assert!(ran.stderr.contains("1 finding") && ran.stderr.contains("cxxmend fix"), "{}", ran.stderr);
    assert_eq!(project.read("src/a.cpp"), BROKEN);
}

#[test]
fn a_clean_project_has_no_output_and_exit_code_zero() {
    let project = Project::with_calls(&[("a.cpp", FIXED)]);
    for verb in ["check", "diff", "fix"] {
        assert_eq!(project.run(&[verb]).exits(0).says("1 file").stdout, "");
    }
}

#[test]
fn fix_says_what_changed_and_what_remains() {
    let project = Project::with_calls(&[("a.cpp", BROKEN), ("b.cpp", "void g() { doomed(); }\n")]);
    project.add_renaming("doomed", "doomed", "", &[]);
    let ran = project.run(&["fix"]).exits(1).says("fixed a.cpp:2: Call new_call [modern]").says("--> b.cpp:1:12");
    ran.says("1 finding remains").says("cxxmend undo");
    assert_eq!(project.read("a.cpp"), FIXED);
    project.run(&["diff"]).exits(0).says("The patch leaves 1 finding");
}

#[test]
fn a_review_fix_needs_unsafe_or_its_name() {
    for flags in [&["--unsafe"][..], &["--only", "risky"]] {
        let project = Project::new(&[("a.cpp", BROKEN)]);
        project.add_renaming("risky", "old_call", "", &[("new_call", "safety = \"review\"")]);
        project.run(&["fix"]).exits(1).says("--unsafe");
        assert_eq!(project.read("a.cpp"), BROKEN);
        project.run(&[&["fix"], flags].concat()).exits(0);
        assert_eq!(project.read("a.cpp"), FIXED);
    }
}

#[test]
fn only_and_skip_take_lists() {
    let project = Project::with_calls(&[("a.cpp", BROKEN), ("b.cpp", "void g() { second(); }\n")]);
    project.add_renaming("second", "second", "", &[("third", "")]);
    project.run(&["check", "--format", "json", "--only", "second", "b.cpp"]).says("`cxxmend fix --only second b.cpp`");
    assert_eq!(found(&project, &["--only", "second"]), ["b.cpp"]);
    assert_eq!(found(&project, &["--only", "second,modern"]), ["a.cpp", "b.cpp"]);
    assert_eq!(found(&project, &["--skip", "second", "--skip", "modern"]), [""; 0]);
}

#[test]
fn bad_usage_exits_two_with_the_cause_and_writes_nothing() {
    let project = Project::with_calls(&[("a.cpp", BROKEN)]);
    project.run(&["fix", "a.cpp", "missing.cpp"]).exits(2).says("missing.cpp");
    project.run(&["fix", "--only", "modren"]).exits(2).says("`modern`");
    project.run(&["fix", "--nonsense"]).exits(2).says("--nonsense");
    project.run(&["fix", "--split-by", "dir"]).exits(2).says("--branch");
    for flags in [&["--staged"][..], &["--since", "HEAD"], &["--branch", "x"]] {
        project.run(&[&["fix"], flags].concat()).exits(2).says("not a git repository");
    }
    project.write("cxxmend.toml", "\nexclud = []\n");
    project.run(&["fix"]).exits(2).says("cxxmend.toml:2").says("`exclude`");
    assert_eq!(project.read("a.cpp"), BROKEN);
}

#[test]
fn paths_narrow_the_report_and_the_root_stays() {
    let project = Project::with_calls(&[("a/x.cpp", BROKEN), ("ab/y.cpp", BROKEN), ("z.cpp", BROKEN)]).committed();
    assert_eq!(found(&project, &["a"]), ["a/x.cpp"]);
    assert_eq!(found(&project, &["./ab/../z.cpp", project.path("ab").to_str().unwrap()]), ["ab/y.cpp", "z.cpp"]);
    assert_eq!(paths(&run_in(&project, "a", &["check", "--format=json", "."])), ["a/x.cpp"]);
    assert_eq!(paths(&run_in(&project, "a", &["check", "--format=json"])).len(), 3);
    assert_eq!(paths(&run_in(&project, "..", &["check", "--format=json", "project/a/x.cpp"])), ["a/x.cpp"]);
}

#[test]
fn without_a_marker_the_root_is_the_named_folder_or_the_current_one() {
    let project = Project::with_calls(&[("a/x.cpp", BROKEN)]);
    assert_eq!(found(&project, &["a/x.cpp"]), ["a/x.cpp"]);
    assert_eq!(paths(&run_in(&project, "..", &["check", "--format=json", "project"])), ["a/x.cpp"]);
}

#[test]
fn a_project_inside_a_repository_gets_a_patch_that_applies_at_its_own_root() {
    let project = Project::with_calls(&[("a.cpp", BROKEN), ("cxxmend.toml", "")]);
    project.git(&["init", "-q", ".."]);
    let patch = project.run(&["diff"]).exits(1).bytes;
    Ran::of(project.command("git").arg("apply"), &patch).exits(0);
    assert_eq!(project.read("a.cpp"), FIXED);
}

#[test]
fn ignored_and_excluded_files_stay_even_when_named() {
    let files = [".hidden/h.cpp", "build/b.cpp", "build/tracked.cpp", "sdk/s.cpp", "third_party/t.cpp"];
    let project = Project::with_calls(&files.map(|path| (path, BROKEN)));
    project.write(".gitignore", "build/\n");
    project.write("cxxmend.toml", "exclude = [\"sdk\"]\n");
    assert_eq!(found(&project, &[]), [".hidden/h.cpp", "third_party/t.cpp"]);
    let project = project.committed();
    project.git(&["add", "-f", "build/tracked.cpp"]);
    for index in ["--no-split-index", "--split-index"] {
        project.git(&["update-index", index]);
        assert_eq!(found(&project, &[]), [".hidden/h.cpp", "build/tracked.cpp", "third_party/t.cpp"]);
    }
    project.run(&["fix", "build/b.cpp", "sdk/s.cpp"]).exits(0).says("git-ignored").says("excluded");
    assert_eq!([project.read("build/b.cpp"), project.read("sdk/s.cpp")], [BROKEN; 2]);
}

#[test]
fn a_submodule_stays_even_when_named() {
    let library = Project::with_calls(&[("l.cpp", BROKEN)]).committed();
    let project = Project::with_calls(&[]).committed();
    project.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root.to_str().unwrap(), "lib"]);
    project.run(&["fix"]).exits(0);
    project.run(&["fix", "--staged"]).exits(0);
    project.run(&["fix", "lib/l.cpp"]).exits(0).says("submodule");
    assert_eq!(project.read("lib/l.cpp"), BROKEN);
    run_in(&project, "lib", &["check"]).exits(1);
}

#[test]
fn since_covers_committed_edited_and_new_files_of_this_side() {
    let project =
        Project::with_calls(&["old.cpp", "committed.cpp", "edited.cpp"].map(|path| (path, BROKEN))).committed();
    let touched = format!("{BROKEN}// touched\n");
    project.write("old.cpp", &touched);
    project.commit_all();
    project.git(&["switch", "-qc", "topic", "HEAD~"]);
    project.write("committed.cpp", &touched);
    project.commit_all();
    project.write("edited.cpp", &touched);
    project.write("new.cpp", BROKEN);
    assert_eq!(found(&project, &["--since", "main"]), ["committed.cpp", "edited.cpp", "new.cpp"]);
    assert_eq!(found(&project, &["--since", "HEAD", "edited.cpp", "old.cpp"]), ["edited.cpp"]);
    project.run(&["check", "--since", "nowhere"]).exits(2).says("`nowhere`");
    project.run(&["check", "--since=--output=x"]).exits(2);
}

#[test]
fn comments_silence_findings() {
    let source =
        "void f() {\n  old_call(); // cxxmend: ignore[modern]\n  // cxxmend: ignore[modern]\n  old_call();\n}\n";
    let project = Project::with_calls(&[("a.cpp", source), ("b.cpp", &format!("// cxxmend: ignore-file\n{BROKEN}"))]);
    project.run(&["check"]).exits(0);
}

#[test]
fn only_a_well_formed_comment_silences() {
    let check = |text: &str| {
        Project::with_calls(&[("a.cpp", &format!("void f() {{\n  old_call(); {text}\n}}\n"))]).run(&["check"])
    };
    for comment in [
        "// cxxmend: ignore",
        "// cxxmend: ignore for now\r",
        "/*cxxmend:ignore*/",
        "/* cxxmend: ignore-file[modern]*/",
        "// cxxmend: ignore [template-keyword, modern] for now",
        "g(\"\\\"\", '\"'); // NOLINT // cxxmend: ignore",
    ] {
        assert!(!check(comment).exits(0).stderr.contains("note"), "{comment}");
    }
    for form in ["(modern)", "-next-line", "-files", "d", "[modern", " [modern", " [modern]x", "-file=modern"] {
        check(&format!("// cxxmend: ignore{form}")).exits(1).says("a.cpp:2: this comment silences nothing");
    }
    for text in [
        "// cxxmend: ignore [template-keyword]",
        "g(\"// cxxmend: ignore \");",
        "g(R\"(\n// cxxmend: ignore-file\n)\");",
        "\n#define TEXT \"/* cxxmend: ignore-file */\"",
    ] {
        assert!(!check(text).exits(1).stderr.contains("note"), "{text}");
    }
    check("// cxxmend: ignore[modren]")
        .exits(1)
        .says("a.cpp:2: the comment names the unknown codemod `modren`; did you mean `modern`?");
    let healthy = Project::with_calls(&[("a.cpp", "// cxxmend: ignore-file[modren]\n")]);
    healthy.run(&["check"]).exits(0).says("did you mean `modern`?");
}

#[test]
fn a_name_silences_its_problem_whichever_codemods_run() {
    for (name, code) in [("guard-include", 0), ("stub-function", 0), ("feature-leak", 0), ("device-code", 1)] {
        let project = Project::new(&[
            ("cxxmend.toml", "[[feature]]\nname = \"nccl\"\ncondition = \"WITH_NCCL\"\n"),
            ("a.cpp", &format!("struct S {{\n  ncclComm_t comm;  // cxxmend: ignore[{name}]\n}};\n")),
        ]);
        project.run(&["check"]).exits(code);
        project.run(&["check", "--skip", "guard-include,stub-function"]).exits(code);
    }
}

#[test]
fn a_file_that_cannot_be_judged_is_named_and_the_others_are_fixed() {
    let project = Project::with_calls(&[("a.cpp", BROKEN), ("deep.cpp", &"#if A\n".repeat(300))]);
    project.run(&["fix"]).exits(0).says("deep.cpp: skipped").says("1 file could not be judged");
    assert_eq!(project.read("a.cpp"), FIXED);
}

#[test]
fn init_writes_a_configuration_that_loads_and_never_overwrites() {
    let project = Project::with_calls(&[("src/a.cpp", FIXED)]).committed();
    run_in(&project, "src", &["init"]).exits(0);
    assert!(project.read("cxxmend.toml").contains("exclude"));
    project.run(&["check"]).exits(0);
    project.write("cxxmend.toml", "# mine\n");
    project.run(&["init"]).exits(2).says("exists");
    assert_eq!(project.read("cxxmend.toml"), "# mine\n");
}

#[test]
fn the_configuration_takes_only_what_is_documented() {
    for (settings, complaint) in [
        ("standard = 3", ":1: `standard` must be 98, 11"),
        ("standard = 2017", ":1: `standard` must be 98, 11"),
        (
            "[[feature]]\nname = \"nccl\"\nprefer = \"template-keyword\"",
            ":3: `template-keyword` is no remedy for a leak",
        ),
        ("[[feature]]\nname = \"nccl\"\n[[feature]]\nname = \"NCCL\"", ":4: a second feature is named `NCCL`"),
    ] {
        Project::new(&[("cxxmend.toml", settings)]).run(&["check"]).exits(2).says(&format!("cxxmend.toml{complaint}"));
    }
}

#[test]
fn the_configuration_takes_the_documented_wildcards_and_a_preset_in_any_case() {
    let settings = "standard = 98\nexclude = [\"{x,y}.cpp\"]\n\
                    [[feature]]\nname = \"NCCL\"\ncondition = \"A\"\nprefer = \"guard-type\"\n\
                    [[feature]]\nname = \"z\"\ncondition = \"B\"\nheaders = [\"{y,z}li?.h\", \"[!a-y]*f.h\"]\n";
    let project = Project::new(&[("cxxmend.toml", settings)]);
    for (source, header) in [("a", "nccl"), ("b", "zlib"), ("c", "z/conf"), ("d", "xlib"), ("y", "zlib")] {
        project.write(format!("{source}.cpp"), format!("#include <{header}.h>\n"));
    }
    assert_eq!(found(&project, &[]), ["a.cpp", "b.cpp", "c.cpp"]);
}

#[test]
fn completions_and_the_manual_know_the_commands_and_flags() {
    let project = Project::new(&[]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        project.run(&["completions", shell]).exits(0).says("split-by").says("uninstall");
    }
    project.run(&["completions", "cmd"]).exits(2);
    project.run(&["man"]).exits(0).says(".TH cxxmend 1").says(".SS cxxmend hook install").says(r"split\-by");
}

#[test]
fn untracked_files_are_ignored_as_git_ignores_them() {
    let project = Project::with_calls(&[(".gitignore", "build/\n{a,c}\n")]).committed();
    ["Build/made.h", "local.h", "a/x.h"].iter().for_each(|path| project.write(path, BROKEN));
    project.write("../ignored", "local.h\n");
    project.git(&["config", "core.excludesFile", project.beside("ignored").to_str().unwrap()]);
    project.git(&["config", "core.ignoreCase", "true"]);
    project.run(&["fix"]).exits(0).says("Applied 1 fix").says("fixed a/x.h:2");
}

#[test]
fn git_applies_the_patch_of_a_file_whose_ident_is_filled_in() {
    let files = [(".gitattributes", "*.cpp ident\n"), ("a.cpp", &format!("// $Id$\n{BROKEN}"))];
    let project = Project::with_calls(&files).committed();
    std::fs::remove_file(project.path("a.cpp")).unwrap();
    project.git(&["checkout", "-q", "a.cpp"]);
    Ran::of(project.command("git").arg("apply"), &project.run(&["diff"]).exits(1).bytes).exits(0);
    assert!(project.read("a.cpp").ends_with(FIXED));
}

#[test]
#[cfg(unix)]
fn a_patch_below_the_top_keeps_the_mode_of_a_renamed_file() {
    use std::os::unix::fs::PermissionsExt;
    let source = "__global__ void k(int* p) { p[threadIdx.x] = 1; }\nint main() { k<<<1, 1>>>(nullptr); }\n";
    let lists = "add_executable(m m.cpp)\n";
    let project = Project::new(&[("cxxmend.toml", ""), ("m.cpp", source), ("CMakeLists.txt", lists)]);
    project.git(&["init", "-q", ".."]);
    std::fs::set_permissions(project.path("m.cpp"), PermissionsExt::from_mode(0o755)).unwrap();
    let log = b"m.cpp:1:1: error: '__global__' does not name a type\n";
    let patch = project.run_with_input(&["diff", "--only", "rename-to-cu", "--from-log", "-"], log).bytes;
    Ran::of(project.command("git").arg("apply"), &patch).exits(0);
    assert_ne!(project.path("m.cu").metadata().unwrap().permissions().mode() & 0o100, 0);
    assert_eq!(project.read("CMakeLists.txt"), lists.replace("m.cpp", "m.cu"));
}
