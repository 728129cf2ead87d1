//! Names the ways in which a case can fail.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;
use similar::TextDiff;

use super::{BLOCKED, FINDINGS, Record};
use crate::text;

static PLACE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)^(.*?:\d+)(?:: |$)").expect("the regex is valid"));

/// Which sentences must match, besides the places and the patches. A release may reword cxxmend's own.
#[derive(Clone, Copy, PartialEq)]
pub enum Wording {
    All,
    /// Those of the findings, which the codemod's author wrote.
    Messages,
    None,
}

pub enum Failure {
    /// An expected finding that is not made.
    MissedMatch(String),
    /// A finding that is not expected.
    FalseAlarm(String),
    /// The file of the record, and how the actual text differs from it.
    WrongResult { file: String, difference: String },
}

/// The fixes are compared only if the findings are at the expected places, since otherwise they must differ.
pub fn compare(expected: &Record, actual: &Record, wording: Wording) -> Vec<Failure> {
    let read = |record: &Record, name: &str| record.get(name).map_or_else(String::new, |bytes| text::lossy(bytes));
    let (wanted, found) = (read(expected, FINDINGS), read(actual, FINDINGS));
    let missed = absent_from(&found, &wanted).map(Failure::MissedMatch);
    let misplaced: Vec<Failure> = missed.chain(absent_from(&wanted, &found).map(Failure::FalseAlarm)).collect();
    if !misplaced.is_empty() {
        return misplaced;
    }
    let names: BTreeSet<&String> = expected.keys().chain(actual.keys()).collect();
    let differs = |name: &&String| match name.as_str() {
        FINDINGS if wording == Wording::None => !lines(&wanted).map(place).eq(lines(&found).map(place)),
        FINDINGS => !lines(&wanted).eq(lines(&found)),
        _ if wording == Wording::All => content(expected, name) != content(actual, name),
        _ => without_sentences(content(expected, name)) != without_sentences(content(actual, name)),
    };
    let wrong = |name: &String| {
        let (old, new) = (read(expected, name), read(actual, name));
        let difference = TextDiff::from_lines(&old, &new).unified_diff().header("expected", "actual").to_string();
        Failure::WrongResult { file: name.clone(), difference }
    };
    names.into_iter().filter(differs).map(wrong).collect()
}

fn lines(findings: &str) -> impl Iterator<Item = &str> {
    findings.lines().filter(|line| !line.trim().is_empty())
}

fn content<'r>(record: &'r Record, name: &str) -> &'r [u8] {
    record.get(name).map_or(&[], Vec::as_slice)
}

/// The places where an alternative is blocked, and the lines of its patch.
fn without_sentences(result: &[u8]) -> (Vec<&[u8]>, Vec<&[u8]>) {
    let is_prose = |line: &&[u8]| !line.starts_with(b"diff --git ");
    let blocked = result.lines().take_while(is_prose).filter_map(|line| line.strip_prefix(BLOCKED.as_bytes()));
    (blocked.map(place_in).collect(), result.lines_with_terminator().skip_while(is_prose).collect())
}

/// What comes before the sentence.
fn place_in(line: &[u8]) -> &[u8] {
    PLACE.captures(line).and_then(|found| found.get(1)).map_or(line, |place| place.as_bytes())
}

fn place(finding: &str) -> &[u8] {
    place_in(finding.as_bytes())
}

/// The lines of `findings` whose place `others` lacks.
fn absent_from<'a>(others: &'a str, findings: &'a str) -> impl Iterator<Item = String> {
    let known: BTreeSet<&[u8]> = lines(others).map(place).collect();
    lines(findings).filter(move |line| !known.contains(place(line))).map(str::to_owned)
}
