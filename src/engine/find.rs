//! One pass over the project: matches, their predicates, and the fixes that they could get.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::matching::{self, Found};
use super::merge::{self, Candidate};
use super::plan::Entry;
use super::{Engine, History, logged, remedies, widen_heap};
use crate::change::{Blocked, Finding};
use crate::codemod::Requirement;
use crate::error::{Error, Result};
use crate::facts::{Analysis, Answer, Facts, FileId, FileSet, Project, Site};
use crate::text::{self, Span};
use crate::vocabulary::{Context, Predicate};

/// Analysis recurses through aliases and bases, to a depth that it limits itself.
const STACK_BYTES: usize = 64 << 20;

#[derive(Debug, Default)]
pub struct Survey {
    /// In the order of their files and places.
    pub findings: Vec<Finding>,
    pub doubts: Vec<Doubt>,
    /// Files that could not be read as code, with the cause.
    pub refused: Vec<(FileId, String)>,
    /// What was inferred or presumed about the project.
    pub notes: Vec<String>,
    pub files_searched: usize,
    /// With a log: the positions in `hints.errors` of those that point at a finding, in a run also of earlier rounds.
    pub explained: BTreeSet<usize>,
}

/// A site that could not be judged.
#[derive(Clone, Debug)]
pub struct Doubt {
    pub codemod: String,
    pub file: FileId,
    pub span: Span,
    pub cause: String,
}

pub(super) fn survey(engine: &Engine, project: &Project, history: &History) -> Result<Survey> {
    let logged: FileSet = project.hints.errors.iter().map(|error| error.file).collect();
    let in_scope = |id: FileId| {
        (engine.scope.is_none_or(|scope| scope.contains(id)) || history.created(id))
            && (!engine.plan.from_log || logged.contains(id))
    };
    let files: Vec<FileId> = project
        .files()
        .filter(|(id, file)| file.role.is_code() && !file.foreign && in_scope(*id))
        .map(|(id, _)| id)
        .collect();
    let searched: FileSet = files.iter().copied().collect();
    let facts = Facts::new(project, Some(&searched));
    // Neighbouring files need the same queries, and threads that start apart seldom wait for one to compile.
    let workers = rayon::current_num_threads().min(files.len());
    let shares: Vec<(&[FileId], AtomicUsize)> =
        files.chunks(files.len().div_ceil(workers.max(1)).max(1)).map(|share| (share, AtomicUsize::new(0))).collect();
    let work = |own: usize| {
        widen_heap();
        let in_turn = shares.iter().cycle().skip(own).take(shares.len());
        let claimed =
            in_turn.flat_map(|(share, next)| std::iter::from_fn(|| share.get(next.fetch_add(1, Ordering::Relaxed))));
        let searched = claimed.map(|&file| (file, search_file(engine, &facts, file, history)));
        searched.inspect(|_| (engine.progress)(files.len())).collect::<Vec<_>>()
    };
    // Not on rayon's pool: a thread of it that waits for a table would steal a job that waits for the same table.
    let mut results = std::thread::scope(|scope| -> Result<Vec<_>> {
        let spawn = |own| {
            std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, move || work(own))
                .map_err(Error::new)
        };
        let threads = (0..workers).map(spawn).collect::<Result<Vec<_>>>()?;
        // A caller on the pool must keep it working, or the tables would never be built.
        while !threads.iter().all(|thread| thread.is_finished())
            && let Some(outcome) = rayon::yield_now()
        {
            if outcome == rayon::Yield::Idle {
                std::thread::sleep(Duration::from_micros(200));
            }
        }
        Ok(threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect())
    })?;
    results.sort_by_key(|(file, _)| *file);
    let mut survey = Survey { notes: facts.notes(), files_searched: files.len(), ..Survey::default() };
    for (file, result) in results {
        let found = result?;
        survey.findings.extend(found.findings);
        survey.doubts.extend(found.doubts);
        survey.notes.extend(found.notes);
        survey.explained.extend(found.explained);
        survey.refused.extend(project.file(file).refusal().map(|refusal| (file, refusal.to_string())));
    }
    Ok(survey)
}

fn search_file(engine: &Engine, facts: &Facts, file: FileId, history: &History) -> Result<Survey> {
    let analysis = Analysis::new(facts);
    let from_log = engine.plan.from_log;
    let (mut candidates, mut doubts): (Vec<Candidate>, Vec<Doubt>) = Default::default();
    // One that is off by default only adds a remedy to what others find, so it comes after them.
    let only_adds = |entry: &&Entry| !entry.enabled && !entry.codemod.on_by_default;
    let (adding, finding): (Vec<&Entry>, Vec<&Entry>) = engine.plan.entries.iter().partition(only_adds);
    let mut reported: FxHashSet<Span> = FxHashSet::default();
    let mut verdicts = remedies::Verdicts::default();
    for entry in finding.into_iter().chain(adding) {
        if only_adds(&entry) && reported.is_empty() {
            break;
        }
        let context =
            Context::new(&analysis, entry.requested || entry.enabled && (from_log || !entry.codemod.on_by_default));
        let matches = matching::search(&context, entry.codemod, file, !engine.plan.ignore_triggers)?;
        let mut open = matches.unsearched;
        open.retain(|(span, _)| !from_log || facts.project.hints.errors_at(file, *span).next().is_some());
        for found in matches.found {
            if only_adds(&entry) && !reported.contains(&found.site.span) {
                continue;
            }
            let errors = match from_log {
                true => logged::errors_at(facts.project, &found.site, entry.codemod.named_in_errors),
                false => Vec::new(),
            };
            if from_log && errors.is_empty() {
                continue;
            }
            let requirements = &entry.codemod.query().map_err(Error::new)?.requirements[found.pattern];
            let blocked = match judge(&context, requirements, &found) {
                (Answer::No, _) => continue,
                (Answer::Unknown, cause) if !from_log => {
                    open.push((found.site.span, cause));
                    continue;
                }
                (Answer::Disputed(why), _) => Some(Blocked(why)),
                (Answer::Yes | Answer::Unknown, _) => None,
            };
            let candidate = remedies::candidate(&context, entry, &found, blocked, &mut verdicts);
            reported.extend(candidate.as_ref().map(|candidate| candidate.span));
            candidates.extend(candidate.map(|candidate| Candidate { errors, ..candidate }));
        }
        let doubt = |(span, cause)| Doubt { codemod: entry.codemod.name.clone(), file, span, cause };
        doubts.extend(open.into_iter().filter(|_| entry.enabled).map(doubt));
    }
    // Some limits show only once a file's code has been read.
    if facts.file(file).refusal().is_some() {
        return Ok(Survey::default());
    }
    candidates.sort_by_key(|candidate| (candidate.entry.codemod.order, &candidate.entry.codemod.name));
    Ok(merge::merge(engine.plan, facts.project, file, candidates, doubts, history))
}

/// Whether the predicates hold, and if that is unknown, why.
fn judge<'f>(context: &Context<'_, 'f>, requirements: &[Requirement], found: &Found<'_, 'f>) -> (Answer, String) {
    let mut cause = String::new();
    let mut judge_at = |matched: &Site<'f>| {
        requirements.iter().fold(Answer::Yes, |all, requirement| {
            all.and(|| {
                let Some((_, site)) = found.captures.iter().find(|(name, _)| *name == requirement.capture) else {
                    return Answer::Yes;
                };
                let site = if requirement.predicate.expands && site.span == found.site.span { matched } else { site };
                let answer = (requirement.predicate.test)(context, site, &requirement.arguments);
                if answer == Answer::Unknown {
                    cause = format!("`#{}?` is unknown for `{}`", requirement.predicate.name, text::lossy(site.text()));
                }
                if requirement.negated { !answer } else { answer }
            })
        })
    };
    let any = |has: fn(&Predicate) -> bool| requirements.iter().any(|requirement| has(requirement.predicate));
    let instances = if any(|it| it.expands) { context.instances(&found.site) } else { vec![found.site.clone()] };
    let mut doubt = None;
    let answer = Answer::any(instances.iter().map(|instance| {
        let answer = judge_at(instance);
        if answer == Answer::No || !any(|it| it.needs_plain_code) {
            return answer;
        }
        let Some(why) = why_unsure(context, &found.site, instance) else { return answer };
        doubt = Some(why);
        Answer::Unknown
    }));
    (answer, doubt.map_or(cause, |doubt| format!("`{}` {doubt}", text::lossy(found.site.text()))))
}

/// Why the rules of the language may not apply to a site where it is compiled.
fn why_unsure<'f>(context: &Context<'_, 'f>, site: &Site<'f>, instance: &Site<'f>) -> Option<&'static str> {
    if !context.is_compiled_as_written(instance.first()).is_yes() {
        Some("is given to a macro from outside the project")
    } else if [site, instance].iter().any(|site| context.is_for_other_compiler(site.place())) {
        Some("is in an #if arm for another compiler")
    } else {
        None
    }
}
