//! Runs a codemod's steps at a match, and refuses the fixes that must not be made.

use std::sync::Arc;

use super::matches::Judged;
use super::merge::Candidate;
use super::plan::Plan;
use super::soundness;
use crate::change::{Blocked, Edit, EditKind, Fix, Remedy, Safety};
use crate::codemod::Transform;
use crate::families;
use crate::rule::{Arguments, Captures, Context};
use crate::sema::Sema;

/// What became of the edits that many findings share, which are too long to check for each.
#[derive(Default)]
struct Verdicts(Vec<(Arc<Vec<Edit>>, Verdict)>);

type Verdict = Result<(), Blocked>;

impl Verdicts {
    fn checked(&mut self, context: &Context, fix: Fix) -> Result<Fix, Blocked> {
        if let Some((_, verdict)) = self.0.iter().find(|(edits, _)| Arc::ptr_eq(edits, &fix.edits)) {
            return verdict.clone().map(|()| fix);
        }
        let verdict = match fix.edits.iter().find_map(|edit| obstacle(context, edit)) {
            Some(obstacle) => Err(Blocked(format!("it would have to {obstacle}"))),
            None => soundness::check(context.facts, &fix),
        };
        if Arc::strong_count(&fix.edits) > 1 {
            self.0.push((fix.edits.clone(), verdict.clone()));
        }
        verdict.map(|()| fix)
    }
}

/// The remedies of each match, in the order of their codemods.
pub fn plan_fixes<'c, 'f>(plan: &Plan, sema: &Sema<'f>, matches: Vec<Judged<'c, 'f>>) -> Vec<Candidate<'c>> {
    let mut verdicts = Verdicts::default();
    let planned = matches
        .into_iter()
        .filter_map(|judged| candidate(&plan.context_for(judged.entry, sema), judged, &mut verdicts));
    let mut candidates: Vec<Candidate> = planned.collect();
    candidates.sort_by_key(|candidate| (candidate.entry.codemod.order, &candidate.entry.codemod.name));
    candidates
}

/// `None` if a fix would leave the code as it is: what the codemod asks for holds already.
fn candidate<'c, 'f>(
    context: &Context<'_, 'f>,
    judged: Judged<'c, 'f>,
    verdicts: &mut Verdicts,
) -> Option<Candidate<'c>> {
    let Judged { entry, row, found, errors, dispute } = judged;
    let remedy = |transform: &Transform| {
        let fix = dispute.clone().map_or_else(|| run_steps(context, transform, &found.captures), Err);
        if fix.as_ref().is_ok_and(|fix| changes_nothing(context, fix)) {
            return None;
        }
        let has_doubt = fix.as_ref().is_ok_and(|fix| fix.doubt.is_some());
        Some(Remedy {
            codemod: entry.codemod.name.clone(),
            title: transform.title.sentence(context, &found.captures),
            trade_off: transform.trade_off.clone(),
            safety: if has_doubt { Safety::Review } else { transform.safety },
            unattended: entry.codemod.unattended,
            enabled: entry.enabled,
            review_waived: entry.review_waived,
            fix: fix.and_then(|fix| verdicts.checked(context, fix)),
        })
    };
    let declaration = found.site.first().declaration().filter(|_| !found.site.tokens.is_empty());
    Some(Candidate {
        entry,
        span: found.site.span,
        errors,
        declaration: declaration.map(|entity| entity.loc().place().offset),
        message: row.message.sentence(context, &found.captures),
        advice: row.advice.as_ref().map(|advice| advice.sentence(context, &found.captures)),
        preferred: families::preferred_codemod(context.sema, &found.site) == Some(&entry.codemod.name),
        remedies: row.fixes.iter().map(remedy).collect::<Option<_>>()?,
    })
}

fn run_steps<'f>(
    context: &Context<'_, 'f>,
    transform: &Transform,
    captures: &Captures<'_, 'f>,
) -> Result<Fix, Blocked> {
    let mut whole = Fix::default();
    let mut arms = Vec::new();
    for step in &transform.steps {
        // A step at an optional capture that is absent has nothing to do.
        let Some((_, site)) = captures.iter().find(|(name, _)| *name == step.at) else { continue };
        let arguments = Arguments::fill(context, &step.arguments, captures)
            .map_err(|property| Blocked(format!("{} has no {property}", context.facts.mention_site(site))))?;
        let part = (step.action.run)(context, site, &arguments)?;
        whole.notes.extend(part.notes);
        whole.doubt = whole.doubt.or(part.doubt);
        if whole.edits.is_empty() {
            whole.edits = part.edits;
        } else {
            Arc::make_mut(&mut whole.edits).extend(part.edits.iter().cloned());
        }
        arms.push((site.file(), context.facts.file(site.file()).outline.branch_at(site.span.start)));
    }
    if arms.is_empty() {
        return Err(Blocked("the match has none of the captures that its steps are at".to_owned()));
    }
    let is_divided = arms.iter().any(|(file, arm)| *file == arms[0].0 && *arm != arms[0].1);
    let divided =
        is_divided.then(|| "an #if stands between its steps, so a build may get only some of them".to_owned());
    Ok(Fix { doubt: whole.doubt.or(divided).or(transform.reason.clone()), ..whole })
}

fn changes_nothing(context: &Context, fix: &Fix) -> bool {
    let is_idle = |edit: &Edit| match &edit.kind {
        EditKind::Replace { span, text } => span.of(&context.facts.file(edit.file).bytes) == text,
        _ => false,
    };
    fix.edits.iter().all(is_idle)
}

fn obstacle(context: &Context, edit: &Edit) -> Option<String> {
    let file = context.facts.file(edit.file);
    // Some refusals show only once the code has been asked for.
    if context.facts.source(edit.file).code.all().is_empty() && file.refusal().is_some() {
        return Some(format!("change {}, which could not be read", file.name()));
    }
    match &edit.kind {
        _ if file.foreign => {
            let place = file.place(edit.span().map_or(0, |span| span.start));
            Some(format!("change {place}, which is excluded or in a submodule"))
        }
        EditKind::Create { path, .. } | EditKind::Rename { to: path }
            if context.facts.project.config.exclude.matches(path) =>
        {
            Some(format!("write {}, which is excluded", path.display()))
        }
        _ => None,
    }
}
