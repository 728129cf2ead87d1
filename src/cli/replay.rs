//! A chooser that makes the choices of an earlier run again.

use crate::change::Finding;
use crate::engine::{Applied, Choice, Chooser};
use crate::error::Result;
use crate::project::Project;

/// Gives a finding the remedy that an earlier run took, which the function finds for it.
pub struct Replay<F>(pub F);

impl<'t, F: Fn(&Project, &Finding) -> Option<&'t Applied>> Chooser for Replay<F> {
    fn choose(&mut self, project: &Project, findings: &[Finding]) -> Result<Vec<Choice>> {
        let choice = |(index, finding): (usize, &Finding)| {
            let earlier = self.0(project, finding)?;
            let alike = finding.remedies.iter().enumerate().filter(|(_, remedy)| {
                let stays_within = |files: Vec<_>| files.iter().all(|file| earlier.files.contains(file));
                remedy.codemod == earlier.codemod && remedy.fix.as_ref().is_ok_and(|fix| stays_within(fix.files()))
            });
            let (remedy, _) = alike.min_by_key(|(_, remedy)| remedy.title != earlier.title)?;
            Some(Choice { finding: index, remedy })
        };
        Ok(findings.iter().enumerate().filter_map(choice).collect())
    }
}
