//! Tests of the runner: a wrong case must not pass.

use libtest_mimic::Trial;

use crate::case::{self, Case};
use crate::file::File;
use crate::support::Project;
use crate::{builds, fixing, update};

const SHARED: &str = "=== call\n--- a.cpp\ntemplate <class T> int f(T t) { return t.get<int>(); }\n";

pub fn trials() -> Vec<Trial> {
    let tests: [(&str, fn()); 5] = [
        ("mistakes_are_rejected", mistakes_are_rejected),
        ("wrong_expectations_fail", wrong_expectations_fail),
        ("wrong_builds_fail", wrong_builds_fail),
        ("any_bytes_can_be_written_and_read", any_bytes_can_be_written_and_read),
        ("update_rewrites_only_what_is_stale", update_rewrites_only_what_is_stale),
    ];
    let trial = |(name, test): (&str, fn())| {
        Trial::test(format!("runner::{name}"), move || {
            test();
            Ok(())
        })
    };
    tests.into_iter().map(trial).collect()
}

fn load(body: &str) -> Result<Case, String> {
    let folder = Project::new(&[("shared.txt", SHARED), ("a.txt", &format!("=== one\n{body}\n"))]);
    Ok(case::load(&folder.root)?.remove(0))
}

#[track_caller]
fn fails_with<T>(result: Result<T, String>, words: &str) {
    let complaint = result.err().unwrap_or_default();
    assert!(complaint.contains(words), "expected {words:?} in {complaint:?}");
}

fn mistakes_are_rejected() {
    for (body, words) in [
        ("outcome: fixed\nbroke: cc a.c", "a.txt:1: unknown key `broke`"),
        ("outcome: fixed\nsays:", "expected `key: value`"),
        ("outcome: mended", "`outcome` must be"),
        ("outcome: reported", "needs a `reason`"),
        ("outcome: untouched\n--- a.c\n+int n;", "only a `fixed` case"),
        ("outcome: fixed\nuse: nothing", "no section `nothing`"),
        ("outcome: fixed\n--- a.c [crlf]", "unknown flag"),
        ("outcome: fixed\n--- a.c [new]\nint n;", "only `+` lines"),
        ("outcome: fixed\n--- a.c\n--- a.c", "given twice"),
        ("outcome: fixed\n--- ../a.c", "inside the project"),
        ("outcome: fixed\n=== one", "a.txt:3: the name `one` is taken"),
    ] {
        fails_with(load(body), words);
    }
}

fn wrong_expectations_fail() {
    for (body, words) in [
        ("use: call\noutcome: untouched", "`check` exits with 1"),
        ("use: call\noutcome: fixed", "another result"),
        ("outcome: untouched\nreason: the moon\n--- a.c", "expected the reason"),
        ("outcome: untouched\nsays: the moon\n--- a.c", "expected \"the moon\""),
        ("outcome: untouched\nnever: No findings\n--- a.c", "expected no"),
    ] {
        fails_with(fixing::judge(&load(body).unwrap()), words);
    }
}

fn wrong_builds_fail() {
    for (setting, words) in [
        ("broken: true", "passes before"),
        ("broken: false", "fails after"),
        ("working: test -f b.c", "fails before"),
        ("same_tokens: cat a.c", "changes what this prints"),
        ("broken: no-such-compiler a.c", "a program is missing"),
        ("working: ! no-such-compiler a.c", "a program is missing"),
    ] {
        let case = load(&format!("outcome: fixed\n{setting}\n--- a.c\n-int n;\n+intn;")).unwrap();
        fails_with(builds::judge(&case), words);
    }
}

fn any_bytes_can_be_written_and_read() {
    let sides: [Option<&[u8]>; 7] = [
        None,
        Some(b""),
        Some(b"a\n\n\n"),
        Some(b"+a\n-- b\n--- c\n=== d\n|e\n\\n\n"),
        Some(b"\xef\xbb\xbfa\r\n-\\x41 \"b\"\r\n"),
        Some(b"\xe9\0\ra"),
        Some("\u{e9}\t \n".as_bytes()),
    ];
    for before in sides {
        for after in sides {
            let file = File { path: "a b.c".into(), before: before.map(Vec::from), after: after.map(Vec::from) };
            let case = load(&format!("outcome: fixed\n{}", file.render())).unwrap();
            assert_eq!(case.section.files, [file]);
        }
    }
}

fn update_rewrites_only_what_is_stale() {
    let stale = "# Kept.\n\n=== stale\n# Kept too.\nuse: call\noutcome: fixed\n";
    let wrong = "\n=== wrong\nuse: call\noutcome: untouched\n";
    let folder = Project::new(&[("shared.txt", SHARED), ("a.txt", &format!("{stale}{wrong}"))]);
    update::rewrite(&case::load(&folder.root).unwrap());
    let result = "--- a.cpp\n-template <class T> int f(T t) { return t.get<int>(); }\n\
                  +template <class T> int f(T t) { return t.template get<int>(); }\n";
    assert_eq!(folder.read("a.txt"), format!("{stale}{result}{wrong}"));
    fixing::judge(&case::load(&folder.root).unwrap()[0]).unwrap();
}
