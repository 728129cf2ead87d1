//! One pass over the project: matches, their predicates, and the fixes that they could get.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::matching::{self, Found};
use super::merge::{self, Candidate};
use super::plan::Entry;
use super::{Engine, History, logged, soundness};
use crate::change::{Blocked, Edit, EditKind, Finding, Fix, Remedy};
use crate::codemod::{Captures, Requirement, Template, Transform};
use crate::error::{Error, Result};
use crate::facts::{Analysis, Answer, Facts, FileId, FileSet, Project, Site};
use crate::text::{self, Span};
use crate::vocabulary::{Arguments, Context};

/// Analysis recurses through aliases and bases, to a depth that it limits itself.
const STACK_BYTES: usize = 64 << 20;

const NO_CHANGE: &str = "its steps change nothing here";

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
    let next = AtomicUsize::new(0);
    let work = || {
        let claimed = std::iter::from_fn(|| files.get(next.fetch_add(1, Ordering::Relaxed)));
        let searched = claimed.map(|&file| (file, search_file(engine, &facts, file, history)));
        searched.inspect(|_| (engine.progress)(files.len())).collect::<Vec<_>>()
    };
    // Not on rayon's pool: a thread of it that waits for a table would steal a job that waits for the same table.
    let mut results = std::thread::scope(|scope| -> Result<Vec<_>> {
        let spawn =
            |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).map_err(Error::new);
        let threads = (0..rayon::current_num_threads().min(files.len())).map(spawn).collect::<Result<Vec<_>>>()?;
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
    let (mut candidates, mut doubts) = (Vec::new(), Vec::new());
    for entry in &engine.plan.entries {
        let context =
            Context::new(&analysis, entry.requested || entry.enabled && (from_log || !entry.codemod.on_by_default));
        let matches = matching::search(&context, entry.codemod, file, !engine.plan.ignore_triggers)?;
        let mut open = matches.unsearched;
        open.retain(|(span, _)| !from_log || facts.project.hints.errors_at(file, *span).next().is_some());
        for found in matches.found {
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
            let candidate = Candidate { errors, ..candidate(&context, entry, &found, blocked) };
            // What a one-off rewrite would leave as it is needs no attention.
            let is_idle = |remedy: &Remedy| remedy.fix.as_ref().is_err_and(|why| why.0 == NO_CHANGE);
            if !(entry.codemod.one_off && candidate.remedies.iter().any(is_idle)) {
                candidates.push(candidate);
            }
        }
        let doubt = |(span, cause)| Doubt { codemod: entry.codemod.name.clone(), file, span, cause };
        doubts.extend(open.into_iter().filter(|_| entry.enabled).map(doubt));
    }
    // Some limits show only once a file's code has been read.
    if facts.file(file).refusal().is_some() {
        return Ok(Survey::default());
    }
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
    let answer = if requirements.iter().any(|requirement| requirement.predicate.expands) {
        Answer::any(context.instances(&found.site).iter().map(&mut judge_at))
    } else {
        judge_at(&found.site)
    };
    (answer, cause)
}

fn candidate<'c, 'f>(
    context: &Context<'_, 'f>,
    entry: &'c Entry<'c>,
    found: &Found<'_, 'f>,
    blocked: Option<Blocked>,
) -> Candidate<'c> {
    let sentence = |template: &Template| {
        let filled =
            text::lossy(&template.fill(context, &found.captures).unwrap_or_else(|_| found.site.text().to_vec()));
        filled.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let remedy = |transform: &Transform| Remedy {
        codemod: entry.codemod.name.clone(),
        title: sentence(&transform.title),
        trade_off: transform.trade_off.clone(),
        safety: transform.safety,
        unattended: entry.codemod.unattended,
        enabled: entry.enabled,
        review_waived: entry.review_waived,
        fix: blocked.clone().map_or_else(|| build_fix(context, transform, &found.captures), Err),
    };
    Candidate {
        entry,
        span: found.site.span,
        errors: Vec::new(),
        declaration: found
            .site
            .first()
            .declaration()
            .filter(|_| !found.site.tokens.is_empty())
            .map(|entity| entity.loc().place().offset),
        message: sentence(&entry.codemod.message),
        preferred: context.preference(&found.site) == Some(&entry.codemod.name),
        remedies: entry.codemod.fixes.iter().map(remedy).collect(),
    }
}

fn build_fix<'f>(
    context: &Context<'_, 'f>,
    transform: &Transform,
    captures: &Captures<'_, 'f>,
) -> std::result::Result<Fix, Blocked> {
    let mut whole = Fix::default();
    for step in &transform.steps {
        // A step at an optional capture that is absent has nothing to do.
        let Some((_, site)) = captures.iter().find(|(name, _)| *name == step.at) else { continue };
        let filled = step.arguments.iter().map(|(key, template)| Ok((*key, template.fill(context, captures)?)));
        let arguments = filled.collect::<std::result::Result<_, &str>>().map_err(|property| {
            Blocked(format!("`{}` at {} has no {property}", text::lossy(site.text()), context.describe(site.place())))
        })?;
        let part = (step.action.run)(context, site, &Arguments(arguments))?;
        whole.notes.extend(part.notes);
        if whole.edits.is_empty() {
            whole.edits = part.edits;
        } else {
            std::sync::Arc::make_mut(&mut whole.edits).extend(part.edits.iter().cloned());
        }
    }
    let is_refused = |edit: &&crate::change::Edit| {
        context.source(edit.file).code.all().is_empty() && context.file(edit.file).refusal().is_some()
    };
    if let Some(edit) = whole.edits.iter().find(is_refused) {
        return Err(Blocked(format!(
            "it would have to change {}, which could not be read",
            context.file(edit.file).name()
        )));
    }
    if let Some(edit) = whole.edits.iter().find(|edit| context.file(edit.file).foreign) {
        let place = context.file(edit.file).place(edit.span().map_or(0, |span| span.start));
        return Err(Blocked(format!("it would have to change {place}, which is excluded or in a submodule")));
    }
    for edit in whole.edits.iter() {
        if let EditKind::Create { path, .. } | EditKind::Rename { to: path } = &edit.kind
            && context.project.config.exclude.matches(path)
        {
            return Err(Blocked(format!("it would have to write {}, which is excluded", path.display())));
        }
    }
    let is_idle = |edit: &Edit| match &edit.kind {
        EditKind::Replace { span, text } => span.of(&context.file(edit.file).bytes) == text,
        _ => false,
    };
    if whole.edits.iter().all(is_idle) {
        return Err(Blocked(NO_CHANGE.to_owned()));
    }
    soundness::check(context, &whole)?;
    Ok(whole)
}
