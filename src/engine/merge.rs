//! Makes findings of one file's matches: one for each problem and place, with its remedies in order.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::history::History;
use super::includes::only_include;
use super::plan::{Plan, Planned};
use super::suppression::Suppressions;
use super::survey::{Doubt, Survey};
use crate::change::{Finding, FindingId, Remedy};
use crate::project::{FileId, Project};
use crate::text::Span;

/// One codemod's match that passed its predicates.
pub struct Candidate<'c> {
    pub entry: &'c Planned<'c>,
    pub span: Span,
    /// The errors of a log that point at it.
    pub errors: Vec<usize>,
    /// Tells apart the declarations of the file.
    pub declaration: Option<usize>,
    pub message: String,
    pub advice: Option<String>,
    pub preferred: bool,
    pub remedies: Vec<Remedy>,
}

pub(super) fn merge(
    plan: &Plan,
    project: &Project,
    file: FileId,
    candidates: Vec<Candidate>,
    mut doubts: Vec<Doubt>,
    history: &History,
) -> Survey {
    let suppressions = Suppressions::of(project.file(file), plan.codemods);
    let silenced = |span: Span, problem: &str| suppressions.silence(project.file(file).line(span.start), problem);
    let mut groups: BTreeMap<(Span, &str), Vec<Candidate>> = BTreeMap::new();
    for candidate in candidates {
        let group = groups.entry((candidate.span, &candidate.entry.codemod.problem)).or_default();
        if !group.iter().any(|earlier| std::ptr::eq(earlier.entry, candidate.entry)) {
            group.push(candidate);
        }
    }
    let mut judged: FxHashSet<Span> = groups.keys().map(|(span, _)| *span).collect();
    doubts.retain(|doubt| {
        let codemod = plan.codemods.iter().find(|codemod| codemod.name == doubt.codemod);
        !codemod.is_some_and(|codemod| silenced(doubt.span, &codemod.problem)) && judged.insert(doubt.span)
    });
    doubts.sort_by_key(|doubt| doubt.span);

    let mut findings: Vec<Finding> = Vec::new();
    let (mut explained, mut notes) = (BTreeSet::new(), Vec::new());
    let mut latest: FxHashMap<(MergeKey, &str), usize> = FxHashMap::default();
    for ((span, problem), mut group) in groups {
        let siblings = || plan.entries.iter().filter(|entry| entry.codemod.problem == problem);
        // A codemod that is off by default does not report on its own what the others would not.
        let is_reported =
            group.iter().any(|candidate| candidate.entry.enabled || candidate.entry.codemod.on_by_default);
        if !is_reported || silenced(span, problem) {
            continue;
        }
        group.sort_by_key(|candidate| (!candidate.entry.enabled, !candidate.preferred));
        let ranked = group.iter().filter_map(|it| Some((it, it.remedies.iter().filter_map(Remedy::rank).min()?)));
        let lead = ranked.min_by_key(|(_, rank)| *rank).map_or(&group[0], |(candidate, _)| candidate);
        let owner = Some(lead.entry).filter(|entry| entry.enabled).or_else(|| siblings().find(|entry| entry.enabled));
        let (message, declaration) = (lead.message.clone(), lead.declaration);
        let codemod = owner.unwrap_or(lead.entry).codemod.name.clone();
        let advice = lead.advice.clone();
        explained.extend(group.iter().flat_map(|candidate| &candidate.errors));
        let remedies: Vec<Remedy> = group.into_iter().flat_map(|candidate| candidate.remedies).collect();
        let include = remedies.first().and_then(|remedy| only_include(remedy.fix.as_ref().ok()?));
        let kin =
            include.map(|(_, header)| MergeKey::Include(header.to_vec())).or(declaration.map(MergeKey::Declaration));
        // Two matches of a one-off rewrite can ask for the same edit, and it must still be made twice.
        let is_advice = advice.is_some() && remedies.is_empty();
        let kin = if is_advice { Some(MergeKey::Message(message.clone())) } else { kin };
        let key = kin.filter(|_| !plan.is_once(&codemod)).map(|kin| (kin, problem));
        notes.extend(advice);
        let earlier = key.as_ref().and_then(|key| latest.get(key));
        match earlier.map(|&index| &mut findings[index]) {
            Some(earlier) if is_advice || have_same_fixes(&earlier.remedies, &remedies) => earlier.also.push(span),
            _ => {
                latest.extend(key.map(|key| (key, findings.len())));
                let id =
                    FindingId { file, offset: history.original_offset(file, span.start), problem: problem.to_owned() };
                findings.push(Finding { id, codemod, file, span, also: Vec::new(), message, remedies });
            }
        }
    }
    Survey { findings, doubts, explained, notes: [suppressions.mistakes, notes].concat(), ..Survey::default() }
}

/// What places must share, besides their fixes, to be one finding.
#[derive(PartialEq, Eq, Hash)]
enum MergeKey {
    Declaration(usize),
    /// The header that they lack.
    Include(Vec<u8>),
    /// They have only advice.
    Message(String),
}

fn have_same_fixes(a: &[Remedy], b: &[Remedy]) -> bool {
    a.iter().any(|remedy| remedy.fix.is_ok())
        && a.len() == b.len()
        && a.iter().zip(b).all(|(a, b)| a.codemod == b.codemod && a.fix.as_ref().ok() == b.fix.as_ref().ok())
}
