//! Runs what the README, the example project and the codemods' pages show.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use crate::support::{Project, Ran, binary};

const EXAMPLE: &str = "examples/ringsum";
const BUILD_LIMIT: Duration = Duration::from_secs(20 * 60);

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn page(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap_or_else(|cause| panic!("{path}: {cause}")).replace("\r\n", "\n")
}

fn blocks<'p>(page: &'p str, language: &str) -> Vec<&'p str> {
    let fenced = page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    fenced.filter(|(info, _)| *info == language).map(|(_, text)| text).collect()
}

/// The words of each line of a page's shell blocks.
fn commands(path: &str) -> Vec<Vec<String>> {
    blocks(&page(path), "sh").into_iter().flat_map(str::lines).map(|line| shlex::split(line).unwrap()).collect()
}

fn readme_command(start: &[&str]) -> Vec<String> {
    commands("README.md").into_iter().find(|words| words.iter().take(start.len()).eq(start)).unwrap()
}

fn example() -> Project {
    Project::copy_of(repository().join(EXAMPLE))
}

fn built_ins() -> Vec<String> {
    let list = Project::new(&[]).run(&["list"]).exits(0).stdout;
    // The targets follow after an empty line.
    list.lines()
        .take_while(|line| !line.is_empty())
        .filter_map(|line| line.split(' ').next())
        .map(str::to_owned)
        .collect()
}

#[test]
fn the_first_command_prints_the_patch_of_the_readme() {
    let words = readme_command(&["cargo", "run"]);
    let arguments = words.iter().skip_while(|word| *word != "--").skip(1);
    let ran = Ran::of(example().command(binary()).current_dir(repository()).args(arguments), b"").exits(1);
    let patch: Vec<&str> = ran.stdout.lines().filter(|line| !line.starts_with("diff --git")).collect();
    assert_eq!(patch.join("\n"), blocks(&page("README.md"), "diff")[0]);
}

#[test]
fn the_other_commands_of_the_readme_work_in_their_order() {
    let project = example();
    let mut codes = Vec::new();
    for words in commands("README.md") {
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            // These are the tests around this one.
            ["cargo", "run" | "test" | "install", ..] | ["pip", "install", ..] => {}
            ["cxxmend", "fix", "-i"] => {
                #[cfg(unix)]
                crate::support::terminal::Terminal::start(project.command(binary()).args(&words[1..]))
                    .answer(&["1 of 4"], 'q')
                    .exits(1);
            }
            ["cxxmend", ref arguments @ ..] => codes.extend(project.run(arguments).code),
            _ => panic!("no test runs {words:?}"),
        }
    }
    assert_eq!(codes, [1, 1, 0, 0, 0]);
    assert!(project.contents() == example().contents());
}

/// Runs a command that builds the crate, in a build folder that these tests share.
fn build(words: &[&str]) -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("install");
    let mut command = std::process::Command::new(words[0]);
    // Unoptimised, because the optimiser would take most of the time.
    command.args(&words[1..]).env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0").env("CARGO_PROFILE_RELEASE_LTO", "off");
    Ran::within(BUILD_LIMIT, command.env("CARGO_TARGET_DIR", &target).current_dir(repository()), b"").exits(0);
    target
}

/// Runs an installing command that ends in the option for its folder, and then what it installed.
fn installs(words: &[&str]) {
    // Each build writes the same binary before it is copied.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let project = example();
    let folder = project.beside("installed");
    build(&[words, &[folder.to_str().unwrap()]].concat());
    Ran::of(project.command(folder.join("bin/cxxmend")).arg("fix"), b"").exits(0);
    assert!(project.read("src/ring.h").contains("prims.template process"));
}

fn installs_as_the_readme_says(start: &[&str], options: &[&str]) {
    let words = readme_command(start);
    installs(&words.iter().map(String::as_str).chain(options.iter().copied()).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs a crate registry and a build of its own; .ci/run runs it"]
fn cargo_installs_it() {
    installs_as_the_readme_says(&["cargo", "install"], &["--root"]);
}

#[test]
#[ignore = "needs a crate registry and a build of its own; .ci/run runs it"]
fn cargo_installs_it_from_git() {
    let clone = Project::new(&[]);
    for path in clone.git(&["-C", repository().to_str().unwrap(), "ls-files", "-z"]).split_terminator('\0') {
        clone.write(path, fs::read(repository().join(path)).unwrap());
    }
    let clone = clone.committed();
    installs(&["cargo", "install", "--locked", "--git", &format!("file://{}", clone.root.display()), "--root"]);
}

#[test]
#[ignore = "needs a crate registry and a build of its own; .ci/run runs it"]
fn cargo_installs_it_from_its_package() {
    let name = concat!("cxxmend-", env!("CARGO_PKG_VERSION"));
    let target = build(&["cargo", "package", "--locked", "--allow-dirty", "--no-verify"]);
    let unpacked = Project::new(&[]);
    Ran::of(unpacked.command("tar").arg("xzf").arg(target.join(format!("package/{name}.crate"))), b"").exits(0);
    installs(&["cargo", "install", "--locked", "--path", unpacked.path(name).to_str().unwrap(), "--root"]);
}

#[test]
#[ignore = "needs pip and its index; .ci/run runs it"]
fn pip_installs_it() {
    installs_as_the_readme_says(&["pip", "install"], &["--no-cache-dir", "--target"]);
}

#[test]
fn the_example_builds_and_runs_only_once_it_is_fixed() {
    let project = example();
    let run = |words: &Vec<String>| {
        let program = match words[0].as_str() {
            "cxxmend" => binary().into(),
            "c++" => "c++".into(),
            built => project.path(built),
        };
        Ran::of(project.command(program).args(&words[1..]), b"")
    };
    let runs: Vec<Ran> = commands(&format!("{EXAMPLE}/README.md")).iter().map(run).collect();
    assert_eq!(runs.iter().flat_map(|ran| ran.code).collect::<Vec<_>>(), [1, 0, 0, 0], "{runs:#?}");
    assert_eq!(runs[3].stdout.trim(), "12");
}

#[test]
fn every_built_in_has_a_page_a_snapshot_and_a_row_in_the_readme() {
    let readme = page("README.md");
    for name in built_ins() {
        let path = format!("codemods/{name}/README.md");
        assert!(page(&path).starts_with(&format!("# {name}\n\n")), "{path}");
        assert!(readme.contains(&format!("[`{name}`]({path})")), "the README lacks {name}");
        let recorded = crate::support::contents(&repository().join("snapshots").join(&name));
        let expected = if page(&path).contains("It changes nothing.") { "findings.txt" } else { "fix-1.diff" };
        assert!(recorded.keys().any(|path| path.ends_with(expected)), "{name} has no snapshot with a {expected}");
    }
}

/// A diff without file names is of a header that a host source includes, in a project that has NCCL as an option.
#[test]
fn the_diffs_on_the_codemods_pages_are_real() {
    let settings = "[[feature]]\nname = \"nccl\"\ncondition = \"WITH_NCCL\"\n\
                    [[feature]]\nname = \"mpi\"\ncondition = \"defined(HAVE_MPI)\"\n";
    for name in built_ins() {
        let is_for_cuda_sources = page(&format!("codemods/{name}/codemod.toml")).contains("clang-cuda");
        let page = page(&format!("codemods/{name}/README.md"));
        let is_of_one_file = |diff: &&str| !diff.contains("+++ ") && !diff.contains("rename from ");
        for diff in blocks(&page, "diff").into_iter().filter(is_of_one_file) {
            let side = |other: char| -> String {
                let kept = diff.lines().filter(|line| !line.starts_with(other));
                kept.flat_map(|line| [line.get(1..).unwrap_or(""), "\n"]).collect()
            };
            let source = "#include \"example.h\"\n";
            let main = if is_for_cuda_sources { "main.cu" } else { "main.cpp" };
            let project = Project::new(&[("example.h", &side('+')), (main, source), ("cxxmend.toml", settings)]);
            project.run(&["fix", "--only", &name]).exits(0);
            assert_eq!(project.read("example.h"), side('-'), "{name}");
        }
    }
}

#[test]
fn the_sample_configuration_loads_and_takes_effect() {
    let project = example();
    project.write("cxxmend.toml", blocks(&page("docs/configuration.md"), "toml")[0]);
    project.write("include/nodes.h", "#include <numa.h>\nvoid bind(nodemask_t nodes);\n");
    project.run(&["fix"]).exits(0);
    assert!(project.read("src/buffer.h").contains("#if ENABLE_MULTI_DEVICE\n  ncclWindow_t window;"));
    assert!(project.read("include/nodes.h").contains("using nodemask_t = unsigned long;"));
}
