//! What a run did, and what it left.

use rustc_hash::FxHashSet;

use super::style::{self, paint};
use crate::change::Finding;
use crate::engine::Applied;
use crate::project::Project;
use crate::text::printable;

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
