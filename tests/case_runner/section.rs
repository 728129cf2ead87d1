//! Cuts a text into sections: `=== NAME`, then `key: value` lines, then files.

use crate::file::File;

pub struct Section {
    pub name: String,
    /// The number of its first line.
    pub line: usize,
    /// All of it, as written.
    pub text: String,
    /// The part of `text` before the files.
    pub head: String,
    pub settings: Vec<(String, String)>,
    pub files: Vec<File>,
}

/// A mistake starts with the number of its section's first line.
pub fn parse(text: &str) -> Result<Vec<Section>, String> {
    let (introduction, parts) = cut(text, "=== ");
    if let Some(line) = introduction.lines().find(|line| !is_comment_or_blank(line)) {
        return Err(format!("1: only comments may precede the first `=== NAME`, not `{line}`"));
    }
    let mut line = 1 + introduction.lines().count();
    let mut sections: Vec<Section> = Vec::new();
    for part in parts {
        let section = parse_section(&part, line).map_err(|mistake| format!("{line}: {mistake}"))?;
        if sections.iter().any(|earlier| earlier.name == section.name) {
            return Err(format!("{line}: the name `{}` is taken", section.name));
        }
        sections.push(section);
        line += part.lines().count();
    }
    Ok(sections)
}

fn parse_section(text: &str, line: usize) -> Result<Section, String> {
    let (head, parts) = cut(text, "--- ");
    let mut lines = head.lines();
    let name = lines.next().unwrap()["=== ".len()..].trim().to_owned();
    let mut settings = Vec::new();
    for line in lines.filter(|line| !is_comment_or_blank(line)) {
        match line.trim_end().split_once(": ") {
            Some((key, value)) => settings.push((key.to_owned(), value.to_owned())),
            None => return Err(format!("expected `key: value`, not `{line}`")),
        }
    }
    let mut files: Vec<File> = Vec::new();
    for part in parts {
        let file = File::parse(&part)?;
        if files.iter().any(|earlier| earlier.path == file.path) {
            return Err(format!("{} is given twice", file.path.display()));
        }
        files.push(file);
    }
    Ok(Section { name, line, text: text.to_owned(), head, settings, files })
}

/// Cuts before each line that starts with the marker. Gives what precedes the first cut, and the other parts.
fn cut(text: &str, marker: &str) -> (String, Vec<String>) {
    let mut parts = vec![String::new()];
    for line in text.split_inclusive('\n') {
        if line.starts_with(marker) {
            parts.push(String::new());
        }
        parts.last_mut().unwrap().push_str(line);
    }
    (parts.remove(0), parts)
}

fn is_comment_or_blank(line: &str) -> bool {
    line.starts_with('#') || line.trim().is_empty()
}
