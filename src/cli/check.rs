//! `check` and `diff`, which write nothing.

use super::run::{Run, Target};
use crate::change::{Finding, Remedy};
use crate::engine::{Batch, Survey};
use crate::error::Result;
use crate::report::{self, output};
use crate::store::Located;
use crate::text::count;

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    target: Target,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Source excerpts, for people
    #[default]
    Text,
    /// One JSON object
    Json,
}

#[derive(clap::Args)]
pub struct Diff {
    #[command(flatten)]
    target: Target,
}

impl Check {
    pub fn run(&self) -> Result<bool> {
        let located = Located::find(&self.target.paths)?;
        let run = Run::load(&self.target, &located, &located.tree)?;
        let survey = run.survey()?;
        match self.format {
            Format::Text => output::text(&report::excerpts(&run.project, &survey.findings, &|_| None))?,
            Format::Json => output::bytes(report::json(&run.project, &survey)?.as_bytes())?,
        }
        run.print_notes(&run.project, &survey);
        self.conclude(&survey);
        Ok(survey.findings.is_empty())
    }

    fn conclude(&self, survey: &Survey) {
        let searched = count(survey.files_searched, "file");
        if survey.findings.is_empty() {
            return output::say(&format!("No findings in {searched}."));
        }
        let files = survey.findings.chunk_by(|a, b| a.file == b.file).count();
        output::say(&format!("{} in {files} of {searched}.", count(survey.findings.len(), "finding")));
        let batch = Batch::all(self.target.take_review);
        let fixable = survey.findings.iter().filter(|finding| offers(finding, |remedy| batch.may_take(remedy))).count();
        if fixable > 0 {
            output::say(&format!(
                "`cxxmend fix` mends {fixable}; `cxxmend diff` shows the patch, and `cxxmend fix -i` asks first."
            ));
        }
        advise(&survey.findings, &batch);
    }
}

impl Diff {
    pub fn run(&self) -> Result<bool> {
        let located = Located::find(&self.target.paths)?;
        let run = Run::load(&self.target, &located, &located.tree)?;
        let mut batch = Batch::all(self.target.take_review);
        let mended = run.mend(&run.project, &mut batch)?;
        let changes = mended.project.changes_since(&run.project);
        let patch = report::patch(&changes);
        if output::is_terminal() {
            output::text(&report::patch_for_terminal(&patch))?;
        } else {
            output::bytes(&patch)?;
        }
        let mut noted = rustc_hash::FxHashSet::default();
        let notes = mended.taken.iter().flat_map(|taken| &taken.applied.notes);
        notes.filter(|note| noted.insert(*note)).for_each(|note| output::note(note));
        run.print_notes(&mended.project, &mended.remaining);
        if changes.is_empty() {
            output::say(&format!("Nothing to change in {}.", count(mended.remaining.files_searched, "file")));
        } else {
            let (fixes, files) = (count(mended.taken.len(), "fix"), count(changes.len(), "file"));
            output::say(&format!(
                "{fixes} in {files}. Apply with `cxxmend fix`, or `git apply` at the project's root."
            ));
        }
        if !mended.remaining.findings.is_empty() {
            let left = count(mended.remaining.findings.len(), "finding");
            output::say(&format!("The patch leaves {left}; `cxxmend check` says why."));
            advise(&mended.remaining.findings, &batch);
        }
        Ok(changes.is_empty())
    }
}

fn offers(finding: &Finding, test: impl Fn(&Remedy) -> bool) -> bool {
    finding.remedies.iter().any(|remedy| remedy.fix.is_ok() && test(remedy))
}

/// Says what can be done about the findings that a batch run leaves.
pub fn advise(findings: &[Finding], batch: &Batch) {
    let (mut review, mut on_request, mut by_hand) = (0, 0, 0);
    for finding in findings.iter().filter(|finding| !offers(finding, |remedy| batch.may_take(remedy))) {
        if offers(finding, |remedy| remedy.enabled) {
            review += 1;
        } else if offers(finding, |_| true) {
            on_request += 1;
        } else {
            by_hand += 1;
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
