//! Runs the examples of the pages on writing codemods.

use std::path::Path;

use crate::support::{Project, Ran, binary};

/// A fenced block: what follows its opening fence, and its text.
struct Block {
    info: String,
    text: String,
}

fn page(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name))
        .unwrap()
        .replace("\r\n", "\n")
}

fn blocks(page: &str) -> Vec<Block> {
    let fenced = page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    fenced.map(|(info, text)| Block { info: info.to_owned(), text: format!("{text}\n") }).collect()
}

/// Whether the lines are the expected ones, where `...` stands for any number and runs of spaces are alike.
fn fits(expected: &[&str], actual: &[&str]) -> bool {
    match (expected, actual) {
        (["...", rest @ ..], _) => (0..=actual.len()).any(|skipped| fits(rest, &actual[skipped..])),
        ([line, rest @ ..], [other, others @ ..]) => {
            line.split_whitespace().eq(other.split_whitespace()) && fits(rest, others)
        }
        _ => expected.is_empty() && actual.is_empty(),
    }
}

/// From an empty folder, saves each `file=` block and runs each `console` block. Gives the number of commands.
fn follow(name: &str) -> usize {
    let project = Project::new(&[]);
    let mut commands = 0;
    for block in blocks(&page(name)) {
        if let Some((_, path)) = block.info.split_once("file=") {
            project.write(path, &block.text);
        }
        for session in format!("\n{}", block.text).split("\n$ ").skip(1).filter(|_| block.info == "console") {
            let lines: Vec<&str> = session.lines().collect();
            let words = shlex::split(lines[0]).unwrap();
            let program = if words[0] == "cxxmend" { binary() } else { &words[0] };
            let ran = Ran::of(project.command(program).args(&words[1..]), b"");
            let said = ran.stdout + &ran.stderr;
            assert!(
                ran.code != Some(2) && fits(&lines[1..], &said.lines().collect::<Vec<_>>()),
                "$ {session}\ngave:\n{said}"
            );
            commands += 1;
        }
    }
    commands
}

#[test]
fn the_tutorial_works_from_an_empty_folder() {
    assert!(follow("tutorial.md") >= 10);
}

#[test]
fn the_commands_of_the_page_on_patterns_work() {
    assert!(follow("patterns.md") >= 10);
}

#[test]
fn the_recipes_work() {
    assert!(follow("cookbook.md") >= 15);
}

/// An example is a `scheme example` block, any `file=` blocks, perhaps a `toml` block of steps, and a `diff` block.
/// A `toml example` block is a whole `codemod.toml`, in the place of the query and the steps.
#[test]
fn the_examples_of_the_reference_work() {
    let blocks = blocks(&page("codemod-format.md"));
    let starts: Vec<usize> = (0..blocks.len()).filter(|&index| blocks[index].info.ends_with(" example")).collect();
    assert!(!starts.is_empty());
    for start in starts {
        let project = Project::new(&[]);
        let (query, mut steps) = (&blocks[start].text, None);
        let rest = &blocks[start + 1..];
        let diff = rest.iter().position(|block| block.info.starts_with("diff")).unwrap();
        for block in &rest[..diff] {
            match block.info.split_once("file=") {
                Some((_, path)) => project.write(path, &block.text),
                None => steps = Some(block.text.as_str()),
            }
        }
        let side = |other: char| -> String {
            let kept = rest[diff].text.lines().filter(|line| !line.starts_with(other));
            kept.flat_map(|line| [line.get(1..).unwrap_or(""), "\n"]).collect()
        };
        let path = rest[diff].info.split_once("file=").map_or("example.cpp", |(_, path)| path);
        project.write(path, side('+'));
        let fix = steps.map_or_else(String::new, |steps| format!("[[fix]]\ntitle = \"Mend\"\n{steps}"));
        let is_manifest = blocks[start].info == "toml example";
        if is_manifest {
            project.write(".cxxmend/codemods/example/codemod.toml", query);
        } else {
            project.add_codemod("example", query, &format!("format = 1\nmessage = \"here\"\n{fix}"));
        }
        let result = if steps.is_some() || is_manifest {
            assert_ne!(project.run(&["fix", "--only", "example"]).code, Some(2), "{query}");
            project.read(path)
        } else {
            marked(&project, path)
        };
        assert_eq!(result, side('-'), "{query}");
    }
}

/// The file with `/*!*/` before each finding.
fn marked(project: &Project, path: &str) -> String {
    let report = project.run(&["check", "--only", "example", "--format", "json", path]).exits(1).json();
    let mut lines: Vec<String> = project.read(path).split_inclusive('\n').map(str::to_owned).collect();
    for finding in report["findings"].as_array().unwrap().iter().rev() {
        let index = |key: &str| usize::try_from(finding[key].as_u64().unwrap()).unwrap() - 1;
        lines[index("line")].insert_str(index("column"), "/*!*/");
    }
    lines.concat()
}

#[test]
fn the_reference_has_every_word_of_the_vocabulary() {
    let sources = crate::support::contents(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let sources = String::from_utf8(sources.into_values().flatten().collect()).unwrap().replace("\r\n", "\n");
    let reference = page("codemod-format.md");
    let section =
        |title: &str| reference.split_once(&format!("## {title}\n")).unwrap().1.split("\n## ").next().unwrap();
    let has_example = |title: &str, word: &str| {
        let mut entries = section(title).split("\n#### ").filter_map(|entry| entry.split_once('\n'));
        entries.any(|(heading, text)| heading.contains(&format!("`{word}`")) && text.contains("```scheme example"))
    };
    let definition = regex::Regex::new(r#"(Predicate|Action|Property)::new\(\s*"([^"]+)""#).unwrap();
    let mut words: Vec<[&str; 2]> = definition.captures_iter(&sources).map(|found| found.extract().1).collect();
    // The rule model has some words of its own, and the named triggers are a table.
    let list = |name: &str| sources.split_once(&format!("const {name}: ")).unwrap().1.split("];\n").next().unwrap();
    let quoted = regex::Regex::new(r#"(?m)(?:[\[(]|, |^ +)"([a-z-]+)""#).unwrap();
    words.extend(quoted.captures_iter(list("STRUCTURAL")).map(|found| ["Predicate", found.extract::<1>().1[0]]));
    words.extend(quoted.captures_iter(list("NAMED")).map(|found| ["Trigger", found.extract::<1>().1[0]]));
    let is_missing = |[kind, name]: &&[&str; 2]| match *kind {
        "Predicate" => !has_example("Predicates", &format!("#{name}?")),
        "Action" => !has_example("Actions", name),
        "Property" => !has_example("Properties", name),
        _ => !section("Triggers").contains(&format!("\n| `{name}` |")),
    };
    let missing: Vec<_> = words.iter().filter(is_missing).collect();
    assert!(words.len() >= 65 && missing.is_empty(), "of {} words, these are missing: {missing:?}", words.len());
}
