//! Patches that `git apply` and `patch -p1` take.

use std::path::Path;

use bstr::ByteSlice;
use rayon::prelude::*;
use similar::{Algorithm, DiffTag};

use super::style::{self, paint};
use crate::store::{FileChange, Repository, Version, WorkTree, path_bytes};
use crate::text;

const CONTEXT_LINES: usize = 3;

/// The patch that `git apply` takes at the tree's root.
pub fn patch_for(tree: &WorkTree, changes: &[FileChange]) -> Vec<u8> {
    let Some(repository) = Repository::around(tree) else { return patch(changes) };
    let mut changes = repository.without_idents(changes);
    if repository.top == tree.root {
        return patch(&changes);
    }
    // Only git's own header can keep a mode, and its paths start at the top.
    let moves_a_program = |change: &mut FileChange| change.renamed_from().is_some_and(|old| tree.is_executable(old));
    let from_top = |version: Version| Version { path: repository.prefix.join(&version.path), ..version };
    let programs: Vec<FileChange> = (changes.extract_if(.., moves_a_program))
        .map(|change| FileChange { before: change.before.map(from_top), after: from_top(change.after) })
        .collect();
    [plain_patch(&changes), patch(&programs)].concat()
}

/// The changes as one patch, with paths from the project's root.
pub fn patch(changes: &[FileChange]) -> Vec<u8> {
    changes.par_iter().map(file_patch).collect::<Vec<_>>().concat()
}

/// A patch without git's headers, for a project below the top of its repository. With them, `git apply` would read
/// the paths from that top, and skip every file without a word.
fn plain_patch(changes: &[FileChange]) -> Vec<u8> {
    let section = |old: Option<&Version>, new: Option<&Version>| {
        let name =
            |prefix: &str, version: Option<&Version>| version.map(|version| quoted(prefix, &version.path, false));
        let [before, after] = [old, new].map(|version| version.map_or(&[][..], |version| &version.bytes));
        with_names(name("a/", old).as_ref(), name("b/", new).as_ref(), hunks(before, after))
    };
    let sections = changes.par_iter().map(|change| match change.renamed_from() {
        Some(_) => [section(change.before.as_ref(), None), section(None, Some(&change.after))].concat(),
        None => section(change.before.as_ref(), Some(&change.after)),
    });
    sections.collect::<Vec<_>>().concat()
}

/// A patch in colour, with stand-ins for the bytes that would steer a terminal.
pub fn patch_for_terminal(patch: &[u8]) -> String {
    let mut in_header = false;
    let painted = patch.lines().map(|line| {
        in_header = line.starts_with(b"diff ") || line.starts_with(b"--- a/") || in_header && !line.starts_with(b"@@");
        let style = match line.first() {
            _ if in_header => style::STRONG,
            Some(b'@') => style::HELP,
            Some(b'+') => style::ADDED,
            Some(b'-') => style::REMOVED,
            _ => style::PLAIN,
        };
        paint(style, &text::lossy(line)) + "\n"
    });
    painted.collect()
}

fn file_patch(change: &FileChange) -> Vec<u8> {
    let (old_path, new_path) = (&change.before.as_ref().unwrap_or(&change.after).path, &change.after.path);
    let hunks = hunks(change.before.as_ref().map_or(&[], |before| &before.bytes), &change.after.bytes);
    // Without hunks, `patch` has only the first line to read the names from, and splits it at spaces.
    let name = |prefix: &str, path: &Path| quoted(prefix, path, old_path != new_path || hunks.is_empty());
    let (old, new) = (name("a/", old_path), name("b/", new_path));
    let mut header = format!("diff --git {old} {new}\n");
    if change.before.is_none() {
        header += "new file mode 100644\n";
    } else if old_path != new_path {
        header += &format!("rename from {}\nrename to {}\n", name("", old_path), name("", new_path));
    }
    [header.into_bytes(), with_names(change.before.is_some().then_some(&old), Some(&new), hunks)].concat()
}

/// The hunks under their `---` and `+++` lines. A missing name is a file that does not exist.
fn with_names(old: Option<&String>, new: Option<&String>, hunks: Vec<u8>) -> Vec<u8> {
    let ended = |name: Option<&String>| match name {
        // Without the tab, `patch` takes what follows a space for a date.
        Some(name) if name.contains(' ') && !name.ends_with('"') => format!("{name}\t"),
        Some(name) => name.clone(),
        None => "/dev/null".to_owned(),
    };
    if hunks.is_empty() {
        hunks
    } else {
        [format!("--- {}\n+++ {}\n", ended(old), ended(new)).into_bytes(), hunks].concat()
    }
}

/// The path as it is, or in C's quotes if it could be misread.
fn quoted(prefix: &str, path: &Path, quote_spaces: bool) -> String {
    let bytes = path_bytes(path);
    let is_plain = |name: &&str| {
        !(name.contains(['"', '\\', '\t']) || name.ends_with(' ') || quote_spaces && name.contains(' '))
            && text::printable(name) == **name
    };
    if let Some(name) = bytes.to_str().ok().filter(is_plain) {
        return format!("{prefix}{name}");
    }
    let escaped = bytes.iter().map(|&byte| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b'\t' => "\\t".to_owned(),
        b'\n' => "\\n".to_owned(),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{prefix}{}\"", escaped.collect::<String>())
}

/// `similar`'s own writer would replace bytes that are not UTF-8, and end lines at a lone CR, which git does not.
fn hunks(old: &[u8], new: &[u8]) -> Vec<u8> {
    let [old, new] = [old, new].map(|text| text.lines_with_terminator().collect::<Vec<_>>());
    let mut result = Vec::new();
    for group in similar::group_diff_ops(similar::capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT_LINES) {
        let (Some(first), Some(last)) = (group.first(), group.last()) else { continue };
        let range = |start: usize, end: usize| match end - start {
            0 => format!("{start},0"),
            1 => format!("{end}"),
            length => format!("{},{length}", start + 1),
        };
        let removed = range(first.old_range().start, last.old_range().end);
        let added = range(first.new_range().start, last.new_range().end);
        result.extend(format!("@@ -{removed} +{added} @@\n").bytes());
        let mut put = |sign: u8, lines: &[&[u8]]| {
            for line in lines {
                result.push(sign);
                result.extend(*line);
                if !line.ends_with(b"\n") {
                    result.extend(b"\n\\ No newline at end of file\n");
                }
            }
        };
        for op in group {
            if op.tag() == DiffTag::Equal {
                put(b' ', &old[op.old_range()]);
            } else {
                put(b'-', &old[op.old_range()]);
                put(b'+', &new[op.new_range()]);
            }
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use std::process::Command;
    use std::sync::Arc;

    use super::*;

    fn version(path: &str, text: &str) -> Version {
        Version { path: path.into(), bytes: Arc::new(text.into()) }
    }

    fn takes_new_and_renamed_files(tool: &[&str]) {
        let change = |before: Option<Version>, after: Version| FileChange { before, after };
        let changes = [
            change(None, version("new dir/made.cu", "a\r\nb")),
            change(Some(version("same text.cpp", "x\n")), version("same text.cu", "x\n")),
            change(Some(version("edited.cpp", "x\ny\n")), version("edited.cu", "x\nz\n")),
        ];
        for (text, in_git) in [(patch(&changes), ""), (plain_patch(&changes), "below")] {
            let top = tempfile::tempdir().unwrap();
            let root = top.path().join(in_git);
            std::fs::create_dir_all(&root).unwrap();
            std::fs::write(root.join("changes.patch"), &text).unwrap();
            for before in changes.iter().flat_map(|change| &change.before) {
                std::fs::write(root.join(&before.path), &**before.bytes).unwrap();
            }
            for (folder, words) in [(top.path(), &["git", "init", "-q"][..]), (&root, tool)] {
                let mut command = Command::new(words[0]);
                command
                    .args(&words[1..])
                    .current_dir(folder)
                    .env_clear()
                    .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
                assert!(command.output().unwrap().status.success(), "{}", text::lossy(&text));
            }
            for change in &changes {
                assert_eq!(std::fs::read(root.join(&change.after.path)).unwrap(), **change.after.bytes);
                assert!(change.renamed_from().is_none_or(|old| !root.join(old).exists()));
            }
        }
    }

    #[test]
    fn git_apply_takes_new_and_renamed_files() {
        takes_new_and_renamed_files(&["git", "apply", "changes.patch"]);
    }

    #[test]
    #[ignore = "needs patch; .ci/run runs it"]
    fn patch_takes_new_and_renamed_files() {
        takes_new_and_renamed_files(&["patch", "-p1", "-i", "changes.patch"]);
    }
}
