//! `check` and `diff`, which write nothing.

use rustc_hash::FxHashSet;

use super::logged;
use super::run::{Target, advise};
use crate::change::Finding;
use crate::engine::Survey;
use crate::error::Result;
use crate::report::{self, Checked, output};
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
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(clap::Args)]
pub struct Diff {
    #[command(flatten)]
    target: Target,
}

impl Check {
    pub fn run(&self) -> Result<bool> {
        let run = self.target.load()?;
        let (project, survey) = (&run.project, run.survey(&run.project)?);
        let objection = |finding: &Finding| run.objection(finding.automatic_remedy()?, false);
        let unanswered = run.log.as_ref().map(|log| log.unanswered(project, &survey.findings, &survey.explained));
        let (unanswered, unjudged) = (unanswered.unwrap_or_default(), run.unjudged(project, &survey));
        let checked = Checked { project, survey: &survey, unjudged: &unjudged, unanswered: &unanswered };
        match self.format {
            Format::Text => output::text(&report::excerpts(project, &survey.findings, &objection))?,
            Format::Json => output::bytes(report::json(&checked)?.as_bytes())?,
            Format::Sarif => output::bytes(report::sarif(&checked, &run.codemods, &run.prefix())?.as_bytes())?,
            Format::Github => output::bytes(report::github(project, &survey.findings, &run.prefix()).as_bytes())?,
        }
        if matches!(self.format, Format::Sarif) && survey.findings.len() > report::MAX_SARIF_RESULTS {
            output::warning(&format!(
                "the report has only the first {}, which is GitHub's limit",
                report::MAX_SARIF_RESULTS
            ));
        }
        run.print_notes(project, &survey);
        conclude(&survey);
        Ok(logged::report_unanswered(run, &unanswered) && survey.findings.is_empty())
    }
}

fn conclude(survey: &Survey) {
    let searched = count(survey.files_searched, "file");
    if survey.findings.is_empty() {
        return output::say(&format!("No findings in {searched}."));
    }
    let files = survey.findings.chunk_by(|a, b| a.file == b.file).count();
    output::say(&format!("{} in {files} of {searched}.", count(survey.findings.len(), "finding")));
    let fixable = survey.findings.iter().filter(|finding| finding.automatic_remedy().is_some()).count();
    if fixable > 0 {
        let [fix, diff] = ["fix", "diff"].map(with_own_arguments);
        output::say(&format!("`{fix}` mends {fixable} of them (-i asks first); `{diff}` shows the patch."));
    }
    advise(&survey.findings);
}

impl Diff {
    pub fn run(&self) -> Result<bool> {
        let run = self.target.load()?;
        let mended = run.mend_all(&|_, _| true)?;
        let changes = mended.project.changes_since(&run.project);
        let patch = report::patch_for(&run.tree, &changes);
        if output::is_terminal() {
            output::text(&report::patch_for_terminal(&patch))?;
        } else {
            output::bytes(&patch)?;
        }
        let mut noted = FxHashSet::default();
        let notes = mended.taken.iter().flat_map(|taken| &taken.notes);
        notes.filter(|note| noted.insert(*note)).for_each(|note| output::note(note));
        run.print_notes(&mended.project, &mended.remaining);
        if changes.is_empty() {
            output::say(&format!("Nothing to change in {}.", count(mended.remaining.files_searched, "file")));
        } else {
            let (fixes, files) = (count(mended.taken.len(), "fix"), count(changes.len(), "file"));
            let fix = with_own_arguments("fix");
            output::say(&format!("{fixes} in {files}. Run `{fix}`, or `git apply` at the project's root."));
        }
        if !mended.remaining.findings.is_empty() {
            let left = count(mended.remaining.findings.len(), "finding");
            output::say(&format!("The patch leaves {left}; `cxxmend check` says why."));
            advise(&mended.remaining.findings);
        }
        Ok(logged::report(run, &mended.remaining)? && changes.is_empty())
    }
}

/// A command with the arguments that chose this run's findings, if they are short enough to repeat.
fn with_own_arguments(command: &str) -> String {
    const MAX_LENGTH: usize = 60;
    let given: Vec<String> = std::env::args_os().skip(2).map(|word| word.to_string_lossy().into_owned()).collect();
    let is_format = |at: usize| given[at].starts_with("--format") || at > 0 && given[at - 1] == "--format";
    let kept = (0..given.len()).filter(|&at| !is_format(at)).map(|at| given[at].as_str());
    let words = ["cxxmend", command].into_iter().chain(kept.filter(|word| !matches!(*word, "-v" | "--verbose")));
    let line = shlex::try_join(words).ok().filter(|line| line.len() <= MAX_LENGTH);
    line.unwrap_or_else(|| format!("cxxmend {command} ..."))
}
