//! `check` and `diff`, which write nothing.

use rustc_hash::FxHashSet;

use super::logged;
use super::reformat::Reformat;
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
    /// Count the findings of each codemod, in place of the excerpts
    #[arg(long)]
    statistics: bool,
    /// Exit with 0 even if there are findings
    #[arg(long)]
    exit_zero: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Source excerpts, for people
    #[default]
    Text,
    /// One line for each, as a compiler writes it
    Concise,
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
    #[command(flatten)]
    reformat: Reformat,
}

impl Check {
    pub fn run(&self) -> Result<bool> {
        let run = &*self.target.load()?;
        let (project, (survey, passed)) = (&run.project, run.survey_seeking(&run.project, run.sought())?);
        let objection = |finding: &Finding| run.objection(finding.automatic_remedy()?, false);
        let unanswered = run.log.as_ref().map(|log| log.unanswered(project, &survey.findings, &survey.explained));
        let (unanswered, unjudged) = (unanswered.unwrap_or_default(), run.unjudged(project, &survey));
        let checked = Checked { project, survey: &survey, unjudged: &unjudged, unanswered: &unanswered };
        let statistics = || {
            report::statistics(&survey.findings) + &report::distances(&survey.findings, &run.codemods, &run.targets())
        };
        match self.format {
            Format::Text if self.statistics => output::text(&statistics())?,
            Format::Concise => output::text(&report::concise(project, &survey.findings))?,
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
        let is_text = matches!(self.format, Format::Text);
        if self.statistics && !is_text {
            output::aside(&statistics());
        }
        run.print_notes(project, &survey);
        run.print_passed(passed);
        conclude(&survey, is_text && !self.statistics);
        if survey.findings.is_empty() {
            run.suggest(&survey, passed);
        }
        Ok(logged::report_unanswered(run, &unanswered) && survey.findings.is_empty() || self.exit_zero)
    }
}

/// `is_grouped` if the places that one fix mends were shown as one finding.
fn conclude(survey: &Survey, is_grouped: bool) {
    let searched = count(survey.files_searched, "file");
    if survey.findings.is_empty() {
        return output::say(&format!("No findings in {searched}."));
    }
    let files = survey.findings.chunk_by(|a, b| a.file == b.file).count();
    let shown = if is_grouped { report::shown(&survey.findings) } else { survey.findings.iter().collect() };
    output::say(&format!("{} in {files} of {searched}.", count(shown.len(), "finding")));
    let fixable = shown.iter().filter(|finding| finding.automatic_remedy().is_some()).count();
    if fixable > 0 {
        let [fix, diff] = ["fix", "diff"].map(with_own_arguments);
        output::say(&format!("`{fix}` mends {fixable} of them (-i asks first); `{diff}` shows the patch."));
    }
    advise(&shown);
}

impl Diff {
    pub fn run(&self) -> Result<bool> {
        self.reformat.check()?;
        let run = &*self.target.load()?;
        let mut mended = run.mend_all(&|_, _| true)?;
        self.reformat.apply(run, &mut mended)?;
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
        run.print_passed(mended.passed);
        if changes.is_empty() {
            output::say(&format!("Nothing to change in {}.", count(mended.remaining.files_searched, "file")));
        } else {
            let (fixes, files) = (count(mended.taken.len(), "fix"), count(changes.len(), "file"));
            let fix = with_own_arguments("fix");
            output::say(&format!("{fixes} in {files}. Run `{fix}`, or `git apply` at the project's root."));
        }
        let left = report::shown(&mended.remaining.findings);
        if !left.is_empty() {
            output::say(&format!("The patch leaves {}; `cxxmend check` says why.", count(left.len(), "finding")));
            advise(&left);
        } else if changes.is_empty() {
            run.suggest(&mended.remaining, mended.passed);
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
    let kept = kept.filter(|word| !matches!(*word, "-v" | "--verbose" | "--statistics" | "--exit-zero"));
    let words = ["cxxmend", command].into_iter().chain(kept);
    let line = shlex::try_join(words).ok().filter(|line| line.len() <= MAX_LENGTH);
    line.unwrap_or_else(|| format!("cxxmend {command} ..."))
}
