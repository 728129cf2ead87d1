//! Who decides which remedy a finding gets.

use crate::change::{Finding, Remedy};
use crate::error::Result;
use crate::project::Project;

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

/// Takes each finding's automatic remedy.
pub struct Batch<'a> {
    /// A remedy that this refuses leaves its finding as it is.
    pub allow: &'a dyn Fn(&Finding, &Remedy) -> bool,
}

impl Batch<'_> {
    pub fn all() -> Self {
        Self { allow: &|_, _| true }
    }
}

impl Chooser for Batch<'_> {
    /// What blocks a better remedy may go with another finding's fix, so a lesser one waits until only such are left.
    fn choose(&mut self, _: &Project, findings: &[Finding]) -> Result<Vec<Choice>> {
        let ranked: Vec<(usize, Choice)> = (findings.iter().enumerate())
            .filter_map(|(index, finding)| {
                let remedy = finding.automatic_remedy()?;
                let position = finding.remedies.iter().position(|other| std::ptr::eq(other, remedy))?;
                let blocked = finding.remedies[..position].iter().filter(|better| better.is_automatic()).count();
                (self.allow)(finding, remedy).then_some((blocked, Choice { finding: index, remedy: position }))
            })
            .collect();
        let best = ranked.iter().map(|(rank, _)| *rank).min();
        Ok(ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, choice)| choice).collect())
    }
}
