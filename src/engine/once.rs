//! A one-off rewrite changes what matched at the start, and never its own results.

use rustc_hash::FxHashMap;

use super::choose::Choice;
use super::plan::Plan;
use crate::change::{Finding, FindingId};

/// How many matches of the first round still wait at each place. In `a.f().f()` two start at the same one.
#[derive(Default)]
pub struct Waiting(Option<FxHashMap<FindingId, usize>>);

impl Waiting {
    /// Drops the findings that rewriting has made.
    pub fn keep_original(&mut self, plan: &Plan, findings: &mut Vec<Finding>) {
        let waiting = self.0.get_or_insert_with(|| {
            let mut counts = FxHashMap::default();
            let once = findings.iter().filter(|finding| plan.is_once(&finding.codemod));
            once.for_each(|finding| *counts.entry(finding.id.clone()).or_default() += 1);
            counts
        });
        let mut left = waiting.clone();
        findings.reverse();
        findings.retain(|finding| {
            let count = left.get_mut(&finding.id).filter(|count| **count > 0);
            count.map(|count| *count -= 1).is_some() || !plan.is_once(&finding.codemod)
        });
        findings.reverse();
    }

    pub fn done(&mut self, id: &FindingId) {
        if let Some(count) = self.0.as_mut().and_then(|waiting| waiting.get_mut(id)) {
            *count = count.saturating_sub(1);
        }
    }

    pub fn count(&self) -> usize {
        self.0.iter().flat_map(|waiting| waiting.values()).sum()
    }
}

/// Leaves out each match whose fix would touch a match inside it, which it would move beyond recognition.
pub fn postpone_outer(findings: &[Finding], choices: &mut Vec<Choice>) {
    choices.sort_by_key(|choice| {
        let finding = &findings[choice.finding];
        (finding.file, finding.span.end, std::cmp::Reverse(finding.span.start))
    });
    // The matches so far that lie in no other.
    let mut outermost: Vec<&Finding> = Vec::new();
    choices.retain(|choice| {
        let finding = &findings[choice.finding];
        let edits = finding.remedies[choice.remedy].fix.iter().flat_map(|fix| fix.edits.iter());
        let changed: Vec<_> = edits.filter_map(|edit| edit.span()).collect();
        let mut is_clear = true;
        while let Some(inner) = outermost.pop_if(|inner| inner.file == finding.file && finding.span.covers(inner.span))
        {
            is_clear &= changed.iter().all(|span| span.end < inner.span.start || inner.span.end < span.start);
        }
        outermost.push(finding);
        is_clear
    });
}
