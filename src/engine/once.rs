//! A one-off rewrite changes what matched at the start, and never its own results.

use rustc_hash::FxHashMap;

use crate::change::{Finding, FindingId};

/// How many matches of the first round still wait at each place. In `a.f().f()` two start at the same one.
#[derive(Default)]
pub struct Waiting(Option<FxHashMap<FindingId, usize>>);

impl Waiting {
    /// Drops the findings that rewriting has made. The inner of two matches is rewritten first, so the outer waits.
    pub fn keep_original(&mut self, findings: &mut Vec<Finding>) {
        let waiting = self.0.get_or_insert_with(|| {
            let mut counts = FxHashMap::default();
            findings.iter().for_each(|finding| *counts.entry(finding.id.clone()).or_default() += 1);
            counts
        });
        let mut left = waiting.clone();
        findings.reverse();
        findings
            .retain(|finding| left.get_mut(&finding.id).filter(|count| **count > 0).map(|count| *count -= 1).is_some());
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
