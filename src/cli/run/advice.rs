//! What a run says on stderr about the things that it leaves.

use super::Run;
use crate::change::Finding;
use crate::engine::Survey;
use crate::project::Project;
use crate::report::{self, Unjudged, output};

impl Run<'_> {
    /// Prints what was inferred, and what could not be judged.
    pub fn print_notes(&self, project: &Project, survey: &Survey) {
        survey.notes.iter().for_each(|note| output::note(note));
        self.print_unjudged(project, survey);
    }

    pub fn print_unjudged(&self, project: &Project, survey: &Survey) {
        let summary = report::unjudged_summary(&self.unjudged(project, survey), self.target.verbose);
        summary.iter().for_each(|line| output::note(line));
    }

    pub fn unjudged<'a>(&'a self, project: &'a Project, survey: &'a Survey) -> Vec<Unjudged<'a>> {
        report::unjudged(project, survey, &self.skipped)
    }
}

/// Says what can be done about the findings that a batch run leaves.
pub fn advise(findings: &[Finding]) {
    let (mut review, mut on_request, mut by_hand) = (0, 0, 0);
    for finding in findings.iter().filter(|finding| finding.automatic_remedy().is_none()) {
        match finding.proposal() {
            Some(_) => review += 1,
            None if finding.remedies.iter().any(|remedy| remedy.fix.is_ok()) => on_request += 1,
            None => by_hand += 1,
        }
    }
    let advice = [
        (review, "With a fix that needs review", "`cxxmend fix --unsafe` applies it."),
        (on_request, "With a fix by another codemod", "`cxxmend fix -i` offers it."),
        (by_hand, "Without a fix", "Mend by hand, or silence with `// cxxmend: ignore[NAME]`."),
    ];
    for (number, kind, next) in advice.into_iter().filter(|(number, ..)| *number > 0) {
        output::say(&format!("{kind}: {number}. {next}"));
    }
}
