//! One file of a case, before and after the fix, as lines that are marked `+` or `-`.

use std::path::{Component, PathBuf};

use bstr::{ByteSlice, ByteVec};
use similar::{ChangeTag, TextDiff};

/// A side is `None` where the file does not exist.
#[derive(Clone, Debug, PartialEq)]
pub struct File {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

impl File {
    /// Reads `--- PATH [FLAG]...` and the lines below it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut lines = text.trim_end_matches(['\r', '\n']).lines();
        let mut header = lines.next().unwrap()["--- ".len()..].trim().split(" [");
        let path = PathBuf::from(header.next().unwrap());
        if !path.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(format!("{} is not a path inside the project", path.display()));
        }
        let mut file = Self { path, before: Some(Vec::new()), after: Some(Vec::new()) };
        let mut escaped = false;
        for flag in header {
            match flag {
                "new]" => file.before = None,
                "deleted]" => file.after = None,
                "escaped]" => escaped = true,
                _ => return Err(format!("unknown flag `[{flag}`; the flags are [new], [deleted] and [escaped]")),
            }
        }
        for line in lines {
            let (sides, text) = match line.split_at_checked(1) {
                Some(("+", text)) => (vec![&mut file.after], text),
                Some(("-", text)) => (vec![&mut file.before], text),
                _ => (vec![&mut file.before, &mut file.after], line),
            };
            let text = text.strip_prefix('|').unwrap_or(text);
            let bytes = if escaped { Vec::unescape_bytes(text) } else { format!("{text}\n").into_bytes() };
            for side in sides {
                let Some(side) = side else {
                    return Err(format!("a [new] file has only `+` lines and a [deleted] one only `-`, not `{line}`"));
                };
                side.extend(&bytes);
            }
        }
        Ok(file)
    }

    /// The inverse of `parse`.
    pub fn render(&self) -> String {
        let before = self.before.as_deref().unwrap_or_default();
        let after = self.after.as_deref().unwrap_or_default();
        let escaped = !is_plain_text(before) || !is_plain_text(after);
        let mut text = format!("--- {}", self.path.display());
        for (flag, is_set) in [("new", self.before.is_none()), ("deleted", self.after.is_none()), ("escaped", escaped)]
        {
            if is_set {
                text += &format!(" [{flag}]");
            }
        }
        text.push('\n');
        for change in TextDiff::from_lines(before, after).iter_all_changes() {
            match change.tag() {
                ChangeTag::Insert => text.push('+'),
                ChangeTag::Delete => text.push('-'),
                ChangeTag::Equal => {}
            }
            let line = if escaped { escape(change.value()) } else { change.value().to_str_lossy().into_owned() };
            if line.starts_with(['+', '-', '|']) || line.starts_with("=== ") {
                text.push('|');
            }
            text += &line;
        }
        // A bare blank line at the end would be taken for the gap between cases.
        if text.ends_with("\n\n") {
            text.insert(text.len() - 1, '|');
        }
        text
    }
}

/// Whether the bytes can be shown as they are, and would survive an editor.
fn is_plain_text(bytes: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(bytes) else { return false };
    let is_hidden = |c: char| c == '\u{feff}' || (c.is_control() && c != '\n' && c != '\t');
    !text.contains(is_hidden) && (text.is_empty() || text.ends_with('\n'))
}

fn escape(line: &[u8]) -> String {
    let mut text = String::new();
    for &byte in line {
        match byte {
            b'"' | b'\'' => text.push(byte.into()),
            _ => text += &byte.escape_ascii().to_string(),
        }
    }
    text + "\n"
}
