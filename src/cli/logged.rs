//! `--from-log`: reports the errors in the log that no codemod explains.

use std::collections::BTreeSet;

use super::run::Run;
use crate::engine::Survey;
use crate::error::Result;
use crate::evidence::{LoggedError, Unanswered};
use crate::libraries::TARGETS;
use crate::report::output;
use crate::report::style::{self, paint};
use crate::text::{count, printable};

/// `last` is the survey that the run ended with. False if any error is left unexplained.
pub fn report(run: &Run, last: &Survey) -> Result<bool> {
    let Some(log) = &run.log else { return Ok(true) };
    Ok(report_unanswered(run, &log.unanswered(&run.project, &run.survey(&run.project)?.findings, &last.explained)))
}

/// False if any error is unexplained.
pub fn report_unanswered(run: &Run, left: &Unanswered) -> bool {
    if !left.consequences.is_empty() {
        let hint = if run.is_verbose() { "" } else { "; --verbose lists them" };
        list(run, "follows", left.consequences.iter().copied().filter(|_| run.is_verbose()));
        output::note(&format!(
            "{} in the log may only follow from the findings{hint}",
            count(left.consequences.len(), "other error")
        ));
    }
    list(run, "unexplained", left.unexplained.iter().copied());
    if !left.unexplained.is_empty() {
        output::say(&format!("No codemod explains {} in the log.", count(left.unexplained.len(), "error")));
    }
    mention_omitted(left.omitted);
    left.unexplained.is_empty() && left.omitted == 0
}

pub fn mention_omitted(omitted: usize) {
    if omitted > 0 {
        output::say(&format!("There were too many errors to keep: {omitted} more are not listed."));
    }
}

/// Prints a line for each error, and once each the advice that is known for them.
pub fn list<'l>(run: &Run, label: &str, errors: impl Iterator<Item = &'l LoggedError>) {
    let line = |error: &LoggedError| {
        let trouble = error.trouble.as_deref().or_else(|| run.why_not_searched(error.lines.first()?.0));
        let trouble = trouble.map_or_else(String::new, |trouble| format!(" ({trouble})"));
        format!("{}: {}\n", paint(style::ERROR, label), printable(&format!("{error}{trouble}")))
    };
    let errors: Vec<&LoggedError> = errors.collect();
    output::aside(&errors.iter().copied().map(line).collect::<String>());
    let advice: BTreeSet<&str> = errors.iter().filter_map(|error| TARGETS.advice_for(&error.message)).collect();
    advice.into_iter().for_each(output::note);
}
