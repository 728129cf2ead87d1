//! Passes over the findings that are old: in the baseline, or outside the changed lines.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Run, Sought};
use crate::change::{Finding, FindingId};
use crate::cli::revise::LineMap;
use crate::engine::{Choice, Chooser, Survey};
use crate::error::Result;
use crate::project::{FileId, Project};
use crate::store::Recorded;
use crate::text::Span;

/// What a run has passed over.
#[derive(Clone, Copy, Default)]
pub struct Passed {
    pub in_baseline: usize,
    pub on_old_lines: usize,
    /// Lines of the baseline that no finding has.
    pub mended: usize,
}

/// The old findings of the project that a run starts from. One that only a fix reveals is never old.
pub(super) struct Sieve<'r> {
    run: &'r Run<'r>,
    start: &'r Project,
    sought: Sought,
    old: FxHashSet<FindingId>,
    passed: Passed,
}

/// Shows a chooser only what is new.
pub(super) struct Sieved<'a, 'r> {
    pub sieve: &'a mut Sieve<'r>,
    pub chooser: &'a mut dyn Chooser,
    pub is_first_round: bool,
}

/// A finding's own place, and the others that its fix mends.
pub fn places(finding: &Finding) -> impl Iterator<Item = Span> {
    std::iter::once(finding.span).chain(finding.also.iter().copied())
}

/// The finding as the baseline has it.
pub fn records(project: &Project, finding: &Finding) -> Vec<Recorded> {
    let file = project.file(finding.file);
    places(finding).map(|span| Recorded::new(&file.path, &finding.id.problem, &file.bytes, span.start)).collect()
}

impl<'r> Sieve<'r> {
    pub fn new(run: &'r Run<'r>, start: &'r Project, sought: Sought) -> Self {
        let passed = Passed { mended: run.baseline.len(), ..Passed::default() };
        Self { run, start, sought, old: FxHashSet::default(), passed }
    }

    /// Takes the old findings out of a survey of `project`.
    pub fn sift(self, project: &Project, survey: &mut Survey) -> Result<Passed> {
        survey.findings.retain(|finding| !self.old.contains(&finding.id));
        let lines = ChangedLines::of(self.run, project, survey.doubts.iter().map(|doubt| doubt.file))?;
        survey.doubts.retain(|doubt| lines.touch(doubt.file, doubt.span));
        Ok(self.passed)
    }

    /// Notes which findings of a first round are old.
    pub fn judge(&mut self, project: &Project, findings: &[Finding]) -> Result<()> {
        let is_untouched = |file: FileId| {
            file.index() < self.start.files().len() && project.file(file).bytes == self.start.file(file).bytes
        };
        let by_file = findings.chunk_by(|a, b| a.file == b.file);
        let findings: Vec<&Finding> = by_file.filter(|same| is_untouched(same[0].file)).flatten().collect();
        let lines = ChangedLines::of(self.run, project, findings.iter().map(|finding| finding.file))?;
        // A compiler's error is news, whatever the baseline says.
        let has_baseline = self.sought == Sought::All && !self.run.baseline.is_empty();
        let recorded = findings.iter().filter(|_| has_baseline).flat_map(|finding| records(project, finding));
        let mut known = self.run.baseline.holds(&Vec::from_iter(recorded), &|path| project.has_path(path)).into_iter();
        for finding in findings {
            let in_baseline = places(finding).filter(|_| known.next() == Some(true)).count();
            self.passed.mended = self.passed.mended.saturating_sub(in_baseline);
            if !places(finding).any(|span| lines.touch(finding.file, span)) {
                self.passed.on_old_lines += 1;
            } else if in_baseline == places(finding).count() {
                self.passed.in_baseline += 1;
            } else {
                continue;
            }
            self.old.extend(places(finding).map(|span| FindingId { offset: span.start, ..finding.id.clone() }));
        }
        Ok(())
    }
}

impl Chooser for Sieved<'_, '_> {
    fn choose(&mut self, project: &Project, findings: &[Finding]) -> Result<Vec<Choice>> {
        if std::mem::take(&mut self.is_first_round) {
            self.sieve.judge(project, findings)?;
        }
        if self.sieve.old.is_empty() {
            return self.chooser.choose(project, findings);
        }
        let new = findings.iter().cloned().enumerate().filter(|(_, finding)| !self.sieve.old.contains(&finding.id));
        let (positions, new): (Vec<usize>, Vec<Finding>) = new.unzip();
        let choices = self.chooser.choose(project, &new)?;
        Ok(choices.into_iter().map(|choice| Choice { finding: positions[choice.finding], ..choice }).collect())
    }
}

/// For some files, how their lines map to each earlier version. Empty unless the run keeps to changed lines.
struct ChangedLines<'p> {
    project: &'p Project,
    maps: FxHashMap<FileId, Vec<LineMap>>,
}

impl<'p> ChangedLines<'p> {
    fn of(run: &Run, project: &'p Project, files: impl Iterator<Item = FileId>) -> Result<Self> {
        let mut maps = FxHashMap::default();
        // In a merge the other lines are one side's work, and an edit there would hide in the merge commit.
        if let Some(changes) = run.changes.as_ref().filter(|changes| run.target.changed_lines || changes.is_merge) {
            for file in FxHashSet::from_iter(files) {
                let Some(path) = run.path(file) else { continue };
                let map = |earlier: Vec<u8>| LineMap::of_texts(&project.file(file).bytes, &earlier);
                maps.insert(file, changes.earlier_texts(path)?.into_iter().map(map).collect());
            }
        }
        Ok(Self { project, maps })
    }

    fn touch(&self, id: FileId, span: Span) -> bool {
        let Some(maps) = self.maps.get(&id) else { return true };
        let file = self.project.file(id);
        let mut lines = file.line(span.start)..=file.line(span.end.saturating_sub(1).max(span.start));
        lines.any(|line| maps.iter().all(|map| map.unchanged(line).is_none()))
    }
}
