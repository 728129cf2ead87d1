//! A project in a temporary folder, and the real binary and git to run in it.
// Each test binary uses its own part of this.
#![allow(dead_code)]

pub mod calls;
pub mod families;
#[cfg(unix)]
pub mod terminal;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// A program that runs for longer is taken to hang. It is killed, and its test fails.
const TIME_LIMIT: Duration = Duration::from_secs(180);

/// The cxxmend under test: the one that `CXXMEND` names, or else the one that cargo built.
pub fn binary() -> &'static str {
    static PATH: LazyLock<PathBuf> = LazyLock::new(|| match std::env::var_os("CXXMEND") {
        Some(path) => std::path::absolute(path).unwrap(),
        None => env!("CARGO_BIN_EXE_cxxmend").into(),
    });
    PATH.to_str().unwrap()
}

/// Files by their paths.
pub type Tree = BTreeMap<PathBuf, Vec<u8>>;

/// Has a home, a state folder and a git configuration of its own, beside `root`.
pub struct Project {
    pub root: PathBuf,
    scratch: TempDir,
}

/// How a command ended. `stdout` and `stderr` are lossy; `bytes` is stdout as it was.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub bytes: Vec<u8>,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        let project = Self { root, scratch };
        let settings = "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n";
        fs::write(project.beside(".gitconfig"), settings).unwrap();
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    /// A writable copy of a folder.
    pub fn copy_of(folder: impl AsRef<Path>) -> Self {
        Self::of(&contents(folder.as_ref()))
    }

    pub fn of(tree: &Tree) -> Self {
        let project = Self::new(&[]);
        tree.iter().for_each(|(path, bytes)| project.write(path, bytes));
        project
    }

    /// Makes it a git repository with everything committed.
    pub fn committed(self) -> Self {
        self.git(&["init", "-q"]);
        self.commit_all();
        self
    }

    pub fn commit_all(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "--no-verify", "-m", "Work"]);
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    /// A path outside the project that goes when the project does.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.root.with_file_name(name)
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        String::from_utf8(fs::read(self.path(path)).unwrap()).unwrap()
    }

    /// Every file outside `.git`.
    pub fn contents(&self) -> Tree {
        contents(&self.root)
    }

    /// Adds a codemod to `.cxxmend/codemods`.
    pub fn add_codemod(&self, name: &str, query: &str, manifest: &str) {
        self.write(format!(".cxxmend/codemods/{name}/query.scm"), query);
        self.write(format!(".cxxmend/codemods/{name}/codemod.toml"), manifest);
    }

    /// A program that starts at the root and knows nothing of the user who runs the tests.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        let inherited = std::env::vars_os().map(|(name, _)| name);
        for name in inherited.filter(|name| name.to_string_lossy().starts_with("GIT_")) {
            command.env_remove(name);
        }
        for name in ["XDG_CONFIG_HOME", "PRE_COMMIT", "NO_COLOR", "CLICOLOR_FORCE", "VISUAL", "EDITOR", "EMAIL"] {
            command.env_remove(name);
        }
        command.env("HOME", self.scratch.path()).env("XDG_STATE_HOME", self.beside("state"));
        command.env("GIT_CONFIG_NOSYSTEM", "1").current_dir(&self.root);
        command
    }

    /// Runs cxxmend.
    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.run_with_input(arguments, b"")
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &[u8]) -> Ran {
        Ran::of(self.command(binary()).args(arguments), input)
    }

    /// Runs git, which must succeed, and gives its stdout.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        Ran::of(self.command("git").args(arguments), b"").exits(0).stdout
    }
}

impl Ran {
    #[track_caller]
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        Self::within(TIME_LIMIT, command, input)
    }

    #[track_caller]
    pub fn within(limit: Duration, command: &mut Command, input: &[u8]) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap_or_else(|cause| panic!("{:?}: {cause}", command.get_program()));
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_vec());
        // The program may end without reading it.
        thread::spawn(move || stdin.write_all(&input).ok());
        let stdout = read_in_background(child.stdout.take().unwrap());
        let stderr = read_in_background(child.stderr.take().unwrap());
        let started = Instant::now();
        let wait = |stream: Receiver<Vec<u8>>| stream.recv_timeout(limit.saturating_sub(started.elapsed()));
        let (Ok(stdout), Ok(stderr)) = (wait(stdout), wait(stderr)) else {
            child.kill().ok();
            child.wait().ok();
            panic!("still running after {limit:?}: {command:?}");
        };
        let lossy = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: child.wait().unwrap().code(), stdout: lossy(&stdout), stderr: lossy(&stderr), bytes: stdout }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Requires the words on stdout or stderr.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert!(said.contains(words), "expected {words:?} in:\n{said}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause} in:\n{}", self.stdout))
    }
}

/// Delivers all of a stream once it has ended.
fn read_in_background(mut stream: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        sender.send(bytes).ok();
    });
    receiver
}

/// The regular files under a folder, outside `.git`.
pub fn contents(root: &Path) -> Tree {
    let (mut files, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap).filter(|entry| entry.file_name() != ".git") {
            let (kind, path) = (entry.file_type().unwrap(), entry.path());
            if kind.is_dir() {
                folders.push(path);
            } else if kind.is_file() {
                files.insert(path.strip_prefix(root).unwrap().to_owned(), fs::read(&path).unwrap());
            }
        }
    }
    files
}
