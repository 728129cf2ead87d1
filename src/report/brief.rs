//! `--format concise` and `--statistics`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::style::{self, paint};
use crate::change::Finding;
use crate::codemod::Codemod;
use crate::libraries::TARGETS;
use crate::project::Project;
use crate::text::{count, printable};

/// In g++'s form, which editors and CI services read.
pub fn concise(project: &Project, findings: &[Finding]) -> String {
    let line = |finding: &Finding| {
        let (file, at) = (project.file(finding.file), finding.span.start);
        let place = paint(style::STRONG, &format!("{}:{}:", file.place(at), file.lines().column(&file.bytes, at)));
        let sentence = printable(&format!("{} [{}]", finding.message, finding.codemod));
        format!("{place} {} {sentence}\n", paint(style::ERROR, "error:"))
    };
    findings.iter().map(line).collect()
}

/// A row for each codemod, the one with the most findings first.
pub fn statistics(findings: &[Finding]) -> String {
    let mut counts: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for finding in findings {
        let (all, fixable) = counts.entry(&finding.codemod).or_default();
        *all += 1;
        *fixable += usize::from(finding.automatic_remedy().is_some());
    }
    let mut rows = Vec::from_iter(counts);
    rows.sort_by_key(|(_, (all, _))| Reverse(*all));
    let digits = rows.first().map_or(0, |(_, (all, _))| all.to_string().len());
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let row =
        |(name, (all, fixable))| format!("{all:digits$}  {:width$}  {fixable:digits$} fixable\n", printable(name));
    rows.into_iter().map(row).collect()
}

/// After an empty line, how many of the findings stand between the project and each target.
pub fn distances(findings: &[Finding], codemods: &[Codemod], targets: &[&str]) -> String {
    let row = |target: &&str| {
        let is_member = |it: &&Codemod| TARGETS.with_older(target).any(|name| it.targets.iter().any(|own| own == name));
        let pack: Vec<&str> = codemods.iter().filter(is_member).map(|it| it.name.as_str()).collect();
        let own: Vec<&Finding> = findings.iter().filter(|finding| pack.contains(&&*finding.codemod)).collect();
        let fixable = own.iter().filter(|finding| finding.automatic_remedy().is_some()).count();
        (!pack.is_empty())
            .then(|| format!("--target {}: {}, {fixable} fixable\n", printable(target), count(own.len(), "finding")))
    };
    let rows: String = targets.iter().filter_map(row).collect();
    if rows.is_empty() || findings.is_empty() { rows } else { format!("\n{rows}") }
}
