//! The snapshots of the built-in codemods: as they are, from a user's folder, and through a compiler.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use regex::Regex;
use serde::Deserialize;

use crate::support::{Project, Ran, contents};

/// Marks cxxmend's own repository.
const MANIFEST: (&str, &str) = ("Cargo.toml", include_str!("../../Cargo.toml"));

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn folders(parent: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(parent).unwrap().map(|entry| entry.unwrap().path());
    let mut folders: Vec<PathBuf> = entries.filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}

fn cases() -> Vec<PathBuf> {
    folders(&repository().join("snapshots")).iter().flat_map(|codemod| folders(codemod)).collect()
}

/// Copies each codemod's folder of `kind` to the place that `to` gives for its name.
fn copy(project: &Project, kind: &str, to: impl Fn(&str) -> String) {
    for folder in folders(&repository().join(kind)) {
        let target = PathBuf::from(to(folder.file_name().unwrap().to_str().unwrap()));
        contents(&folder).iter().for_each(|(path, bytes)| project.write(target.join(path), bytes));
    }
}

/// `cxxmend test` also runs each case with the trigger off, and requires the same findings.
#[test]
fn every_snapshot_passes_with_and_without_triggers() {
    let project = Project::new(&[MANIFEST]);
    copy(&project, "snapshots", |name| format!("snapshots/{name}"));
    project.run(&["test"]).exits(0).says(&format!(": {} passed, 0 failed", cases().len()));
}

#[test]
fn every_built_in_works_from_a_users_folder_under_another_name() {
    let project = Project::new(&[]);
    for kind in ["codemods", "snapshots"] {
        copy(&project, kind, |name| format!(".cxxmend/{kind}/our-{name}"));
    }
    project.run(&["test"]).exits(0).says(&format!(": {} passed, 0 failed", cases().len()));
}

/// In these queries the second predicate implies `#not-available?`. That stays first to narrow the search, and to have an
/// unknown site counted.
const IMPLYING: [&str; 3] = ["guard-function", "serial-fallback", "serial-header"];

/// What the snapshots of a project's codemods would hold if they were written anew, with all of our wording.
fn recorded_anew(project: &Project) -> impl PartialEq + use<> {
    let folder = project.path(".cxxmend/snapshots");
    for case in folders(&folder).iter().flat_map(|codemod| folders(codemod)) {
        let results = fs::read_dir(case).unwrap().map(|entry| entry.unwrap().path());
        results
            .filter(|path| path.extension().is_some_and(|it| it == "diff"))
            .for_each(|path| fs::remove_file(path).unwrap());
    }
    (project.run(&["test", "--update"]).code, contents(&folder))
}

/// Where each predicate of a query stands, also one inside another.
fn predicates(query: &str) -> Vec<Range<usize>> {
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for token in Regex::new(r#";.*|"(?:[^"\\]|\\.)*"|[()]"#).unwrap().find_iter(query) {
        match token.as_str() {
            "(" => open.push(token.start()),
            ")" => found.push(open.pop().unwrap()..token.end()),
            _ => {}
        }
    }
    found.retain(|list| query[list.start..].starts_with("(#"));
    found
}

#[test]
fn deleting_any_predicate_of_a_built_in_fails_a_snapshot() {
    let (mut tried, mut needless) = (0, Vec::new());
    for folder in folders(&repository().join("codemods")) {
        let Ok(query) = fs::read_to_string(folder.join("query.scm")) else { continue };
        let (name, project) = (folder.file_name().unwrap().to_str().unwrap(), Project::new(&[]));
        for kind in ["codemods", "snapshots"] {
            let files = contents(&repository().join(kind).join(name));
            files
                .iter()
                .for_each(|(path, bytes)| project.write(Path::new(".cxxmend").join(kind).join(name).join(path), bytes));
        }
        project.run(&["test"]).exits(0);
        let whole = recorded_anew(&project);
        for place in predicates(&query) {
            let predicate = &query[place.clone()];
            if IMPLYING.contains(&name) && predicate.starts_with("(#not-available?") {
                continue;
            }
            project.write(
                format!(".cxxmend/codemods/{name}/query.scm"),
                [&query[..place.start], &query[place.end..]].concat(),
            );
            if recorded_anew(&project) == whole {
                needless.push(format!("{name}/query.scm:{}: {predicate}", query[..place.end].lines().count()));
            }
            tried += 1;
        }
    }
    assert!(tried >= 20 && needless.is_empty(), "of {tried}, no snapshot needs these:\n{}", needless.join("\n"));
}

#[test]
fn a_users_top_level_folders_are_not_taken_for_ours() {
    let project = Project::new(&[("Cargo.toml", "[package]\nname = \"mine\"\n")]);
    for kind in ["codemods", "snapshots"] {
        copy(&project, kind, |name| format!("{kind}/{name}"));
    }
    project.run(&["test"]).exits(0).says("0 snapshots");
}

#[test]
fn a_users_snapshot_holds_places_and_patches_but_not_our_wording() {
    const RESULT: &str = ".cxxmend/snapshots/demo/example/fix-1.diff";
    const BLOCKED: &str = ".cxxmend/snapshots/demo/example/fix-2.diff";
    const CODEMOD: &str = ".cxxmend/codemods/demo/codemod.toml";
    let project = Project::new(&[]);
    project.run(&["new", "demo"]).exits(0);
    let unbalancing = "[[fix]]\ntitle = \"Break it\"\nsteps = [{ do = \"replace\", text = \"f(\" }]\n";
    project.write(CODEMOD, project.read(CODEMOD) + unbalancing);
    let patch = project.read(RESULT);
    project.write(RESULT, format!("note: as an older release put it\n{patch}"));
    project.write(BLOCKED, "blocked at example.cpp:5: as an older release put it at example.cpp:1: so\n");
    project.run(&["test"]).exits(0);
    project.run(&["test", "--update"]).exits(0).says("1 updated");
    assert_eq!(project.read(RESULT), patch);
    for wrong in [project.read(BLOCKED).replacen(":5", ":4", 1), String::new()] {
        project.write(BLOCKED, wrong);
        project.run(&["test"]).exits(1).says("wrong result in fix-2.diff");
    }
}

#[test]
fn a_built_ins_wording_counts_only_in_our_own_snapshots() {
    for (folder, code) in [("snapshots", 1), (".cxxmend/snapshots", 0)] {
        for (file, old, new) in
            [("findings.txt", "is a template", "was a template"), ("fix-1.diff", "diff", "note: x\ndiff")]
        {
            let project = Project::new(&[MANIFEST]);
            let case = Path::new(folder).join("template-keyword/case");
            project.write(case.join("before/a.cpp"), "template <class T> int f(T t) { return t.get<int>(); }\n");
            project.run(&["test", "template-keyword", "--update"]).exits(0).says("1 updated");
            project.write(case.join(file), project.read(case.join(file)).replace(old, new));
            project.run(&["test"]).exits(code);
        }
    }
}

/// A case's `compile.toml`. Each entry is the arguments of one run of the C++ compiler in the case's tree.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Builds {
    /// Rejected before the fix, and accepted after it.
    broken: Vec<String>,
    /// Accepted before and after.
    working: Vec<String>,
    /// Like `working`, and the preprocessor gives the same tokens both times.
    same_tokens: Vec<String>,
}

impl Builds {
    fn of(case: &Path) -> Option<Self> {
        let text = fs::read_to_string(case.join("compile.toml")).ok()?;
        Some(toml::from_str(&text).unwrap_or_else(|cause| panic!("{}: {cause}", case.display())))
    }
}

fn compile(tree: &Project, compiler: &str, mode: &[&str], arguments: &str) -> Ran {
    Ran::of(tree.command(compiler).args(mode).args(arguments.split_whitespace()), b"")
}

/// The tree after each alternative that changes it, and whether that leaves no finding.
fn results(case: &Path) -> Vec<(String, Project, bool)> {
    let names = fs::read_dir(case).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let patches = names.filter(|name| name.starts_with("fix-")).filter_map(|name| {
        let patch = fs::read(case.join(&name)).unwrap();
        let text = String::from_utf8_lossy(&patch);
        text.contains("diff --git ").then(|| {
            let tree = Project::copy_of(case.join("before")).committed();
            Ran::of(tree.command("git").args(["apply", "--whitespace=nowarn"]), &patch).exits(0);
            (name, tree, !text.starts_with("blocked at "))
        })
    });
    patches.collect()
}

#[test]
fn the_results_compile() {
    let compiler = std::env::var("CXX").unwrap_or_else(|_| "c++".to_owned());
    let (mut compiled, mut failures) = (0, Vec::new());
    let mut accept = |tree: &Project, label: String, arguments: &str| {
        let ran = compile(tree, &compiler, &["-fsyntax-only"], arguments);
        failures.extend((ran.code != Some(0)).then(|| format!("{label}: {arguments}\n{}", ran.stderr)));
        compiled += 1;
    };
    let tokens = |tree: &Project, arguments: &str| {
        let text = compile(tree, &compiler, &["-E", "-P"], arguments).exits(0).stdout;
        text.split_whitespace().collect::<String>()
    };
    for (case, builds) in cases().into_iter().filter_map(|case| Builds::of(&case).map(|builds| (case, builds))) {
        let before = Project::copy_of(case.join("before"));
        let always = || builds.working.iter().chain(&builds.same_tokens);
        always().for_each(|arguments| accept(&before, format!("{}, before", case.display()), arguments));
        let results = results(&case);
        assert!(
            builds.broken.is_empty() || results.iter().any(|(.., whole)| *whole),
            "{} mends nothing",
            case.display()
        );
        for (name, after, is_whole) in results {
            let label = format!("{}, after {name}", case.display());
            let mended = builds.broken.iter().filter(|_| is_whole);
            always().chain(mended).for_each(|arguments| accept(&after, label.clone(), arguments));
            for arguments in &builds.same_tokens {
                assert!(tokens(&before, arguments) == tokens(&after, arguments), "{label}: {arguments} sees a change");
            }
        }
    }
    assert!(compiled > 0 && failures.is_empty(), "{}", failures.join("\n"));
}

/// Compilers differ in what they let pass, so this takes two that are known.
#[test]
#[ignore = "needs g++ and clang++-19; .ci/run runs it"]
fn the_broken_builds_are_broken() {
    for (case, builds) in cases().into_iter().filter_map(|case| Builds::of(&case).map(|builds| (case, builds))) {
        let before = Project::copy_of(case.join("before"));
        for arguments in &builds.broken {
            let rejects = |compiler| compile(&before, compiler, &["-fsyntax-only"], arguments).code != Some(0);
            assert!(["g++", "clang++-19"].into_iter().any(rejects), "{}: {arguments} builds as it is", case.display());
        }
    }
}
