//! What the user has said so far, in order, so that the last word can be taken back.

use rustc_hash::FxHashMap;

use crate::change::{Finding, FindingId};
use crate::project::FileId;

/// Names a remedy across rounds and findings: its codemod, and which of that codemod's remedies it is.
#[derive(Clone, PartialEq, Eq)]
pub struct RemedyName(String, usize);

/// The finding that an answer is about. The length tells apart those that share an id, as in `a.f().f()`.
#[derive(Clone)]
pub struct Subject {
    id: FindingId,
    length: usize,
}

#[derive(Clone)]
pub enum Answer {
    Accept(Subject, RemedyName),
    /// With the number of remedies that it could have had. If another fix unblocks one, the user is asked again.
    Decline(Subject, usize),
    AcceptAll(RemedyName),
    AcceptInFile(FileId, RemedyName),
    SkipFile(FileId),
    /// Every finding that has no remedy to take.
    PassBlocked,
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

impl Subject {
    pub fn of(finding: &Finding) -> Self {
        Self { id: finding.id.clone(), length: finding.span.range().len() }
    }
}

impl Answer {
    fn subject(&self) -> Option<&Subject> {
        match self {
            Answer::Accept(subject, _) | Answer::Decline(subject, _) => Some(subject),
            _ => None,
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
        match answer.subject() {
            Some(subject) => self.by_finding.entry(subject.id.clone()).or_default(),
            None => &mut self.sweeping,
        }
    }

    /// The remedy that a finding is to get, or `Some(None)` if it is to stay. `usable` are positions of its remedies.
    pub fn verdict(&self, finding: &Finding, usable: &[usize], shares_id: bool) -> Option<Option<usize>> {
        let answers = || self.by_finding.get(&finding.id).into_iter().flatten().rev();
        let length = |position: usize| self.given[position].subject().map(|subject| subject.length);
        let exact = answers().find(|&&position| length(position) == Some(finding.span.range().len()));
        // A fix inside a finding changes its length.
        let own = exact.or_else(|| answers().next().filter(|_| !shares_id));
        own.into_iter().chain(&self.sweeping).find_map(|&position| match &self.given[position] {
            Answer::Accept(_, name) | Answer::AcceptAll(name) => name.among(finding, usable).map(Some),
            Answer::Decline(_, offered) => (usable.len() <= *offered).then_some(None),
            Answer::AcceptInFile(file, name) => name.among(finding, usable).filter(|_| *file == finding.file).map(Some),
            Answer::PassBlocked => usable.is_empty().then_some(None),
            Answer::SkipFile(file) => (*file == finding.file).then_some(None),
        })
    }

    /// The answers that hold in the next stage, where the remaining findings have new ids.
    pub fn carried(&self, new_ids: &FxHashMap<&FindingId, FindingId>) -> Self {
        let mut next = Self::default();
        for answer in &self.given {
            let moved = |old: &Subject| Some(Subject { id: new_ids.get(&old.id)?.clone(), length: old.length });
            match (answer, answer.subject().and_then(moved)) {
                (Answer::Accept(_, name), Some(new)) => next.add(Answer::Accept(new, name.clone())),
                (Answer::Decline(_, offered), Some(new)) => next.add(Answer::Decline(new, *offered)),
                (Answer::Accept(..) | Answer::Decline(..), None) => {}
                (sweeping, _) => next.add(sweeping.clone()),
            }
        }
        Self { carried: next.given.len(), ..next }
    }
}
