//! Choosers that stand beside the engine's own: one notes what the choices do, and one makes them again.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::change::{EditKind, Finding, FindingId};
use crate::engine::{Applied, Choice, Chooser};
use crate::error::Result;
use crate::facts::Project;
use crate::report::Taken;
use crate::store::path_bytes;
use crate::text;

/// Passes a chooser's choices on, and notes what they do while their findings are at hand.
pub struct Witness<'a> {
    chooser: &'a mut dyn Chooser,
    original: &'a Project,
    seen: FxHashMap<FindingId, Seen>,
}

#[derive(Clone, Default)]
struct Seen {
    place: String,
    reach: Vec<String>,
    created: Vec<PathBuf>,
}

impl<'a> Witness<'a> {
    pub fn new(chooser: &'a mut dyn Chooser, original: &'a Project) -> Self {
        Self { chooser, original, seen: FxHashMap::default() }
    }

    pub fn describe(&self, applied: Applied) -> Taken {
        let Seen { place, reach, created } = self.seen.get(&applied.id).cloned().unwrap_or_default();
        Taken { applied, place, reach, created }
    }
}

impl Chooser for Witness<'_> {
    fn choose(&mut self, project: &Project, findings: &[Finding]) -> Result<Vec<Choice>> {
        let choices = self.chooser.choose(project, findings)?;
        for choice in &choices {
            let finding = &findings[choice.finding];
            let Ok(fix) = &finding.remedies[choice.remedy].fix else { continue };
            let place = if finding.file.index() < self.original.files().len() {
                self.original.file(finding.file).place(finding.id.offset)
            } else {
                project.file(finding.file).place(finding.span.start)
            };
            let mut seen = Seen { place, ..Seen::default() };
            let others = fix.files().into_iter().filter(|file| *file != finding.file);
            let others: Vec<String> = others.map(|file| project.file(file).name()).collect();
            seen.reach.extend((!others.is_empty()).then(|| format!("changes {}", others.join(", "))));
            for edit in fix.edits.iter() {
                let name = |path: &Path| text::lossy(&path_bytes(path));
                match &edit.kind {
                    EditKind::Rename { to } => {
                        seen.reach.push(format!("renames {} to {}", project.file(edit.file).name(), name(to)));
                    }
                    EditKind::Create { path, .. } => {
                        seen.reach.push(format!("creates {}", name(path)));
                        seen.created.push(path.clone());
                    }
                    _ => {}
                }
            }
            self.seen.insert(finding.id.clone(), seen);
        }
        Ok(choices)
    }
}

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
