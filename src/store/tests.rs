//! New and renamed files on their way to the disk, the index and a branch, and back.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use super::*;

struct Fixture {
    folder: TempDir,
    tree: WorkTree,
}

fn version(path: &str, text: &str) -> Version {
    Version { path: path.into(), bytes: Arc::new(text.into()) }
}

fn changes() -> Vec<FileChange> {
    vec![
        FileChange { before: Some(version("a.h", "a\n")), after: version("a.h", "A\n") },
        FileChange { before: None, after: version("new/made.cu", "made\n") },
        FileChange { before: Some(version("old/b.cpp", "b\n")), after: version("b.cu", "B\n") },
    ]
}

impl Fixture {
    fn new(format: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let fixture = Self { tree: WorkTree::at(&folder.path().canonicalize().unwrap()), folder };
        fixture.git(&["init", "-q", "--object-format", format]);
        let settings = [("user.name", "Tester"), ("user.email", "t@example.com"), ("commit.gpgSign", "false")];
        settings.iter().for_each(|(name, value)| drop(fixture.git(&["config", name, value])));
        fixture.write("a.h", "a\n");
        fixture.write("old/b.cpp", "b\n");
        fixture.git(&["add", "-A"]);
        fixture.git(&["commit", "-qm", "Start"]);
        fixture
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.current_dir(&self.tree.root).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        let output = git.args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn status(&self) -> String {
        self.git(&["status", "--porcelain", "--no-renames", "-uall"])
    }

    fn apply(&self, staged: Vec<FileChange>) -> Result<()> {
        Journal::lock(&self.tree, &|| {})?.apply(&Record {
            files: changes(),
            staged,
            linked: Some(Vec::new()),
            ..Record::default()
        })
    }

    /// The names of what it leaves alone.
    fn undo(&self) -> Vec<String> {
        undo(&self.tree.root, &|| {}).unwrap().unwrap().left.into_iter().map(|(name, _)| name).collect()
    }
}

#[test]
fn undo_takes_them_back_from_the_disk_and_the_index() {
    let fixture = Fixture::new("sha1");
    fixture.apply(changes()).unwrap();
    assert_eq!(fixture.status(), "M  a.h\nA  b.cu\nA  new/made.cu\nD  old/b.cpp\n");
    assert_eq!((fixture.undo(), fixture.status()), (Vec::new(), String::new()));
    assert!(!fixture.tree.root.join("new").exists());
}

#[test]
fn undo_leaves_those_that_were_edited() {
    let fixture = Fixture::new("sha1");
    fixture.apply(Vec::new()).unwrap();
    fixture.write("b.cu", "mine\n");
    fixture.write("new/made.cu", "mine\n");
    assert_eq!(fixture.undo().len(), 2);
    assert_eq!(fixture.status(), " D old/b.cpp\n?? b.cu\n?? new/made.cu\n");
}

#[test]
fn undo_ends_a_rename_that_got_halfway() {
    let fixture = Fixture::new("sha1");
    fixture.apply(Vec::new()).unwrap();
    fixture.write("old/b.cpp", "b\n");
    assert_eq!((fixture.undo(), fixture.status()), (Vec::new(), String::new()));
}

#[test]
fn a_file_in_the_way_or_a_draft_that_fails_stops_every_write() {
    for obstacle in ["b.cu", "new"] {
        let fixture = Fixture::new("sha1");
        fixture.write(obstacle, "mine\n");
        assert!(fixture.apply(changes()).unwrap_err().to_string().contains("nothing was written"));
        assert_eq!(fixture.status(), format!("?? {obstacle}\n"));
    }
}

#[test]
fn no_path_leaves_the_project() {
    let fixture = Fixture::new("sha1");
    let tree = WorkTree::at(&fixture.tree.root.join("old"));
    for path in ["../x.h", fixture.tree.root.join("x.h").to_str().unwrap(), ".git/hooks/pre-commit"] {
        assert!(tree.write(&[FileChange { before: None, after: version(path, "") }]).is_err(), "{path}");
    }
    assert_eq!(fixture.status(), "");
}

#[test]
fn libgit2_and_git_commit_them_alike() {
    for format in ["sha1", "sha256"] {
        let fixture = Fixture::new(format);
        let commit = Commit { message: "Mend\n".to_owned(), changes: changes(), is_cumulative: false };
        let head = Head::open(&fixture.tree).unwrap();
        let commit = head.write_commits(&[commit]).unwrap().remove(0);
        head.create_branch(&Branch { name: "mend".to_owned(), commit }).unwrap();
        assert_eq!(fixture.git(&["ls-tree", "-rt", "--name-only", "mend"]), "a.h\nb.cu\nnew\nnew/made.cu\n");
        assert_eq!(fixture.git(&["show", "mend:a.h", "mend:b.cu"]), "A\nB\n");
    }
}
