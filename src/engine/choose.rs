//! Who decides which remedy a finding gets.

use crate::change::{Finding, Remedy, Safety};
use crate::error::Result;
use crate::facts::Project;

/// Positions in the round's findings, and in that finding's remedies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub finding: usize,
    pub remedy: usize,
}

pub trait Chooser {
    /// Called once a round. A choice that collides with an earlier one is dropped, and its finding comes back.
    fn choose(&mut self, project: &Project, findings: &[Finding]) -> Result<Vec<Choice>>;
}

/// Takes the first remedy that is not blocked.
pub struct Batch<'a> {
    /// Also take fixes that are marked for review.
    pub take_review: bool,
    /// A remedy that this refuses leaves its finding as it is.
    pub allow: &'a dyn Fn(&Finding, &Remedy) -> bool,
}

impl Batch<'_> {
    pub fn all(take_review: bool) -> Self {
        Self { take_review, allow: &|_, _| true }
    }

    pub fn may_take(&self, remedy: &Remedy) -> bool {
        remedy.enabled && (remedy.safety == Safety::Safe || remedy.requested || self.take_review)
    }
}

impl Chooser for Batch<'_> {
    /// What blocks a better remedy may go with another finding's fix, so a lesser one waits until only such are left.
    fn choose(&mut self, _: &Project, findings: &[Finding]) -> Result<Vec<Choice>> {
        let ranked: Vec<(usize, Choice)> = (findings.iter().enumerate())
            .filter_map(|(index, finding)| {
                let usable = finding.remedies.iter().enumerate().filter(|(_, remedy)| self.may_take(remedy));
                let (rank, (position, remedy)) = usable.enumerate().find(|(_, (_, remedy))| remedy.fix.is_ok())?;
                (self.allow)(finding, remedy).then_some((rank, Choice { finding: index, remedy: position }))
            })
            .collect();
        let best = ranked.iter().map(|(rank, _)| *rank).min();
        Ok(ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, choice)| choice).collect())
    }
}
