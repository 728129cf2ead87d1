//! Finds where the codemods of a run match in one file. It plans no fix.

use rustc_hash::FxHashSet;

use super::plan::Planned;
use super::survey::Doubt;
use super::{Engine, logged};
use crate::change::Blocked;
use crate::codemod::Row;
use crate::project::{Answer, FileId};
use crate::rule::{Found, Narrowing, Verdict, bind, judge, search};
use crate::sema::Sema;
use crate::text::Span;

/// A candidate that passed the conditions of its clause.
pub struct Judged<'c, 'f> {
    pub entry: &'c Planned<'c>,
    pub row: &'c Row,
    pub found: Found<'c, 'f>,
    /// The errors of a log that point at it.
    pub errors: Vec<usize>,
    /// There is evidence both ways, so it must get no fix.
    pub dispute: Option<Blocked>,
}

/// The matches, and the sites that could not be judged.
pub fn matches_in<'c, 'f>(engine: &Engine<'c>, sema: &Sema<'f>, file: FileId) -> (Vec<Judged<'c, 'f>>, Vec<Doubt>) {
    let (plan, project) = (engine.plan, sema.facts.project);
    let (mut matches, mut doubts) = (Vec::new(), Vec::new());
    let mut reported: FxHashSet<Span> = FxHashSet::default();
    // One that is off by default only adds a remedy to what others find, so it comes after them.
    let only_adds = |entry: &&Planned| !entry.enabled && !entry.codemod.on_by_default;
    let (adding, finding): (Vec<&Planned>, Vec<&Planned>) = plan.entries.iter().partition(only_adds);
    for entry in finding.into_iter().chain(adding) {
        if only_adds(&entry) && reported.is_empty() || (engine.is_cancelled)() {
            break;
        }
        let (codemod, context, path) = (entry.codemod, plan.context_for(entry, sema), &project.file(file).path);
        let is_skipped = !entry.requested && project.config.skips(&codemod.name, path) || !codemod.files.admits(path);
        if is_skipped || entry.needs_error && project.hints.errors.iter().all(|error| error.file != file) {
            continue;
        }
        let narrowing = if plan.ignore_triggers {
            Narrowing::Off
        } else {
            codemod.trigger.as_ref().map_or(Narrowing::Derived, Narrowing::Trigger)
        };
        let mut open = Vec::new();
        for (row, clause) in codemod.rows().iter().flat_map(|row| row.clauses.iter().map(move |clause| (row, clause))) {
            let unsearched = search(&context, clause, file, narrowing, &mut |found| {
                let errors = if plan.from_log {
                    logged::errors_at(project, clause, found, codemod.named_in_errors)
                } else {
                    Vec::new()
                };
                if entry.needs_error && errors.is_empty() || only_adds(&entry) && !reported.contains(&found.site.span) {
                    return;
                }
                let dispute = match judge(&context, clause, found) {
                    Verdict { answer: Answer::No, .. } => return,
                    // The compiler outranks us, so its error settles an unknown site.
                    Verdict { answer: Answer::Unknown, cause } if errors.is_empty() => {
                        return open.push((found.site.span, cause));
                    }
                    Verdict { answer: Answer::Disputed(why), .. } => Some(Blocked(why)),
                    Verdict { answer: Answer::Yes | Answer::Unknown, .. } => None,
                };
                let mut found = found.clone();
                let unbound = bind(&context, clause, &mut found).err();
                reported.insert(found.site.span);
                matches.push(Judged { entry, row, found, errors, dispute: dispute.or(unbound) });
            });
            let is_wanted = |span: Span| !entry.needs_error || project.hints.errors_at(file, span).next().is_some();
            open.extend(unsearched.into_iter().filter(|(span, _)| is_wanted(*span)));
        }
        if entry.enabled {
            doubts.extend(open.into_iter().map(|(span, cause)| Doubt {
                codemod: codemod.name.clone(),
                file,
                span,
                cause,
            }));
        }
    }
    (matches, doubts)
}
