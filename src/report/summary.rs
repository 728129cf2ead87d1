//! What a run did, and what it could not judge.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::style::{self, paint};
use crate::change::Finding;
use crate::engine::{Applied, Survey};
use crate::facts::Project;
use crate::text::{count, printable};

/// A line for each fix, and one for each of its notes that is new.
pub fn fixes(taken: &[Applied]) -> String {
    let (mut result, mut noted) = (String::new(), FxHashSet::default());
    for Applied { place, title, codemod, reach, notes, .. } in taken {
        let sentence = printable(&format!("{place}: {title} [{codemod}]"));
        result += &format!("{} {sentence}\n", paint(style::NOTE, "fixed"));
        let notes = notes.iter().filter(|note| noted.insert(*note));
        for (label, sentence) in reach.iter().map(|line| ("also", line)).chain(notes.map(|note| ("note", note))) {
            result += &format!("  {} {}\n", paint(style::STRONG, &format!("{label}:")), printable(sentence));
        }
    }
    result
}

/// A line for each of the first few findings.
pub fn remaining(project: &Project, findings: &[Finding]) -> String {
    const LISTED: usize = 10;
    let line = |finding: &Finding| {
        let place = project.file(finding.file).place(finding.span.start);
        let sentence = printable(&format!("{place}: {} [{}]", finding.message, finding.codemod));
        format!("{}  {sentence}\n", paint(style::WARNING, "left"))
    };
    let rest = (findings.len() > LISTED).then(|| format!("      and {} more\n", findings.len() - LISTED));
    findings.iter().take(LISTED).map(line).chain(rest).collect()
}

/// Sentences on the files and sites that could not be judged. Files are few, and are always named.
pub fn unjudged(project: &Project, survey: &Survey, skipped: &[(PathBuf, String)], verbose: bool) -> Vec<String> {
    const NAMED_FILES: usize = 20;
    let refused = survey.refused.iter().map(|(file, cause)| (project.file(*file).name(), cause));
    let skipped = skipped.iter().map(|(path, cause)| (path.display().to_string(), cause));
    let files: Vec<String> = refused.chain(skipped).map(|(name, cause)| format!("{name}: skipped: {cause}")).collect();
    let counts = [(files.len(), "file"), (survey.doubts.len(), "site")];
    let counts: Vec<String> =
        counts.iter().filter(|(number, _)| *number > 0).map(|(n, noun)| count(*n, noun)).collect();
    let is_all_listed = verbose || survey.doubts.is_empty() && files.len() <= NAMED_FILES;
    let mut lines: Vec<String> = files.into_iter().take(if verbose { usize::MAX } else { NAMED_FILES }).collect();
    for doubt in survey.doubts.iter().filter(|_| verbose) {
        let place = project.file(doubt.file).place(doubt.span.start);
        lines.push(format!("{place}: not judged: {} [{}]", doubt.cause, doubt.codemod));
    }
    if !counts.is_empty() {
        let hint = if is_all_listed { "" } else { "; --verbose lists them" };
        lines.push(format!("{} could not be judged{hint}", counts.join(" and ")));
    }
    lines
}
