//! Names the ways in which a case can fail.

use std::collections::BTreeSet;

use similar::TextDiff;

use super::{FINDINGS, Record};
use crate::text;

pub enum Failure {
    /// An expected finding that is not made.
    MissedMatch(String),
    /// A finding that is not expected.
    FalseAlarm(String),
    /// The file of the record, and how the actual text differs from it.
    WrongResult { file: String, difference: String },
}

/// The fixes are compared only if the findings are at the expected places, since otherwise they must differ.
pub fn compare(expected: &Record, actual: &Record) -> Vec<Failure> {
    let read = |record: &Record, name: &str| record.get(name).map_or_else(String::new, |bytes| text::lossy(bytes));
    let (wanted, found) = (read(expected, FINDINGS), read(actual, FINDINGS));
    let missed = absent_from(&found, &wanted).map(Failure::MissedMatch);
    let misplaced: Vec<Failure> = missed.chain(absent_from(&wanted, &found).map(Failure::FalseAlarm)).collect();
    if !misplaced.is_empty() {
        return misplaced;
    }
    let names: BTreeSet<&String> = expected.keys().chain(actual.keys()).collect();
    let differs = |name: &&String| match name.as_str() {
        FINDINGS => !lines(&wanted).eq(lines(&found)),
        _ => expected.get(*name).filter(|bytes| !bytes.is_empty()) != actual.get(*name),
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

/// The lines of `findings` whose place `others` lacks.
fn absent_from<'a>(others: &'a str, findings: &'a str) -> impl Iterator<Item = String> {
    let place = |line: &'a str| line.split_once(": ").map_or(line, |(place, _)| place);
    let known: BTreeSet<&str> = lines(others).map(place).collect();
    lines(findings).filter(move |line| !known.contains(place(line))).map(str::to_owned)
}
