//! Commit messages.

use std::collections::BTreeSet;

use super::style::wrapped;
use crate::codemod::Codemod;
use crate::engine::Applied;
use crate::text::{count, printable};

const WIDTH: usize = 72;
/// The diff has the rest.
const LISTED_FIXES: usize = 30;

/// What the fixes do and why. `part` says which part of the project they are for, such as "in src/net".
/// `given` is the user's own subject.
pub fn commit_message(taken: &[&Applied], codemods: &[Codemod], part: Option<&str>, given: Option<String>) -> String {
    let names: BTreeSet<&str> = taken.iter().map(|taken| taken.codemod.as_str()).collect();
    let titles: BTreeSet<&str> = taken.iter().map(|taken| taken.title.as_str()).collect();
    let (all, part) =
        (Vec::from_iter(names.iter().copied()).join(", "), part.map(|part| format!(" {part}")).unwrap_or_default());
    let subjects = [
        titles.first().filter(|_| titles.len() == 1).map(|title| format!("{title}{part} ({all})")),
        Some(format!("Apply {all}{part}")),
    ];
    let subject = subjects.into_iter().flatten().find(|subject| subject.chars().count() <= WIDTH);
    let subject = subject.unwrap_or_else(|| format!("Apply {}{part}", count(names.len(), "codemod")));
    let mut paragraphs = vec![given.map_or_else(|| printable(&subject), |given| given.trim().to_owned())];
    for name in names {
        let summary = codemods.iter().find(|codemod| codemod.name == name).map(Codemod::summary).unwrap_or_default();
        paragraphs.push(wrapped(format!("{name}: {summary}").trim_end(), "", "", WIDTH));
        let own: Vec<&&Applied> = taken.iter().filter(|taken| taken.codemod == name).collect();
        let item = |sentence: String| wrapped(&sentence, "- ", "  ", WIDTH);
        let listed = own.iter().take(LISTED_FIXES).map(|taken| format!("{}: {}", taken.place, taken.message));
        let rest = (own.len() > LISTED_FIXES).then(|| format!("and {} more", own.len() - LISTED_FIXES));
        paragraphs.push(listed.chain(rest).map(item).collect::<Vec<_>>().join("\n"));
    }
    let notes: BTreeSet<&String> = taken.iter().flat_map(|taken| &taken.notes).collect();
    if !notes.is_empty() {
        paragraphs.push(notes.iter().map(|note| wrapped(note, "Note: ", "  ", WIDTH)).collect::<Vec<_>>().join("\n"));
    }
    paragraphs.push(format!("Made with cxxmend {}.\n", env!("CARGO_PKG_VERSION")));
    paragraphs.join("\n\n")
}
