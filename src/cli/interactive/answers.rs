//! What the user has said so far, in order, so that the last word can be taken back.

use rustc_hash::FxHashMap;

use crate::change::{Finding, FindingId};
use crate::facts::FileId;

/// Names a remedy across rounds and findings: its codemod, and which of that codemod's remedies it is.
#[derive(Clone, PartialEq, Eq)]
pub struct RemedyName(String, usize);

#[derive(Clone)]
pub enum Answer {
    Accept(FindingId, RemedyName),
    /// With the number of remedies that it could have had. If another fix unblocks one, the user is asked again.
    Decline(FindingId, usize),
    AcceptAll(RemedyName),
    SkipFile(FileId),
}

#[derive(Default)]
pub struct Answers {
    given: Vec<Answer>,
    /// How many came from an earlier stage, and cannot be taken back in this one.
    carried: usize,
    /// Positions in `given`.
    by_finding: FxHashMap<FindingId, Vec<usize>>,
    sweeping: Vec<usize>,
}

impl RemedyName {
    pub fn of(finding: &Finding, position: usize) -> Self {
        let codemod = &finding.remedies[position].codemod;
        Self(codemod.clone(), finding.remedies[..position].iter().filter(|remedy| remedy.codemod == *codemod).count())
    }

    fn among(&self, finding: &Finding, usable: &[usize]) -> Option<usize> {
        usable.iter().copied().find(|&position| Self::of(finding, position) == *self)
    }
}

impl Answer {
    fn finding(&self) -> Option<&FindingId> {
        match self {
            Answer::Accept(id, _) | Answer::Decline(id, _) => Some(id),
            Answer::AcceptAll(_) | Answer::SkipFile(_) => None,
        }
    }
}

impl Answers {
    pub fn len(&self) -> usize {
        self.given.len()
    }

    pub fn can_take_back(&self) -> bool {
        self.given.len() > self.carried
    }

    pub fn add(&mut self, answer: Answer) {
        let position = self.given.len();
        self.positions(&answer).push(position);
        self.given.push(answer);
    }

    pub fn take_back(&mut self) -> bool {
        let last = self.can_take_back().then(|| self.given.pop()).flatten();
        last.is_some_and(|answer| self.positions(&answer).pop().is_some())
    }

    fn positions(&mut self, answer: &Answer) -> &mut Vec<usize> {
        match answer.finding() {
            Some(id) => self.by_finding.entry(id.clone()).or_default(),
            None => &mut self.sweeping,
        }
    }

    /// The remedy that a finding is to get, or `Some(None)` if it is to stay. `usable` are positions of its remedies.
    pub fn verdict(&self, finding: &Finding, usable: &[usize]) -> Option<Option<usize>> {
        let own = self.by_finding.get(&finding.id).and_then(|positions| positions.last());
        own.into_iter().chain(&self.sweeping).find_map(|&position| match &self.given[position] {
            Answer::Accept(_, name) | Answer::AcceptAll(name) => name.among(finding, usable).map(Some),
            Answer::Decline(_, offered) => (usable.len() <= *offered).then_some(None),
            Answer::SkipFile(file) => (*file == finding.file).then_some(None),
        })
    }

    /// The answers that hold in the next stage, where the remaining findings have new ids.
    pub fn carried(&self, new_ids: &FxHashMap<&FindingId, FindingId>) -> Self {
        let mut next = Self::default();
        for answer in &self.given {
            let new_id = answer.finding().and_then(|id| new_ids.get(id)).cloned();
            match (answer, new_id) {
                (Answer::Accept(_, name), Some(id)) => next.add(Answer::Accept(id, name.clone())),
                (Answer::Decline(_, offered), Some(id)) => next.add(Answer::Decline(id, *offered)),
                (Answer::Accept(..) | Answer::Decline(..), None) => {}
                (sweeping, _) => next.add(sweeping.clone()),
            }
        }
        Self { carried: next.given.len(), ..next }
    }
}
