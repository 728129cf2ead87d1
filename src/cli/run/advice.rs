//! What a run says on stderr about the things that it leaves.

use super::{Passed, Run};
use crate::change::Finding;
use crate::config::EVERY_TARGET;
use crate::engine::Survey;
use crate::libraries::TARGETS;
use crate::project::Project;
use crate::report::{self, Unjudged, output};
use crate::text::count;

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

    /// Counts the old findings, so that none is passed over in silence.
    pub fn print_passed(&self, passed: Passed) {
        let Passed { in_baseline, on_old_lines, mended } = passed;
        if in_baseline > 0 {
            let findings = count(in_baseline, "finding");
            output::note(&format!("passed over {findings} in the baseline; --no-baseline takes them in"));
        }
        if on_old_lines > 0 {
            output::note(&format!("passed over {} outside the changed lines", count(on_old_lines, "finding")));
        }
        let has_sought_all = self.scope.is_none() && self.log.is_none() && !self.is_narrowed_to_codemods();
        if mended > 0 && has_sought_all {
            let lines = count(mended, "line");
            output::note(&format!("no finding is left for {lines} of the baseline; run `cxxmend baseline --prune`"));
        }
    }

    /// The targets of the root's configuration and of the command line, with `all` spelled out.
    pub fn targets(&self) -> Vec<&str> {
        let given = self.project.config.targets.iter().map(|it| &it.name).chain(&self.target.targets);
        let mut names: Vec<&str> = given.map(String::as_str).collect();
        if names.contains(&EVERY_TARGET) {
            names.extend(self.codemods.iter().flat_map(|codemod| &codemod.targets).map(String::as_str));
            names.extend(TARGETS.target.iter().map(|target| target.name.as_str()));
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    fn is_narrowed_to_codemods(&self) -> bool {
        !self.target.only.is_empty() || !self.target.skip.is_empty() || self.is_one_off()
    }

    /// Says what else to try after a run that found nothing.
    pub fn suggest(&self, survey: &Survey, passed: Passed) {
        output::say(if passed.in_baseline + passed.on_old_lines > 0 {
            return;
        } else if self.log.is_some() {
            "Without --from-log, the whole project is searched."
        } else if self.changes.is_some() {
            "Only changed files were searched; `cxxmend check` searches all."
        } else if survey.files_searched == 0 {
            "Sources that a .gitignore or `exclude` names, or in a submodule, are not searched."
        } else if self.target.rewrite.0.iter().any(|table| table.rename.is_some()) {
            "Nothing has the old name. A member needs its class, as in `Class::member`, and a path starts at the project's root."
        } else if self.is_one_off() {
            "`cxxmend tree FILE:LINE` shows the code as a pattern sees it."
        } else if self.is_narrowed_to_codemods() {
            "Only some codemods ran; `cxxmend list` names the others."
        } else {
            "If a build fails, its log finds more: `make -k 2>&1 | cxxmend check --from-log -`."
        });
    }

    pub fn unjudged<'a>(&'a self, project: &'a Project, survey: &'a Survey) -> Vec<Unjudged<'a>> {
        report::unjudged(project, survey, &self.skipped)
    }
}

/// Says what can be done about the findings that a batch run leaves.
pub fn advise(findings: &[&Finding]) {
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
