//! A file need not include a header that one of its own headers is about to include.

use rustc_hash::FxHashMap;

use super::choose::Choice;
use crate::change::{Condition, EditKind, Finding, Fix, Line};
use crate::project::{Facts, FileId, Project};

/// Leaves out the choices that only add such an include. If it is still needed, the next round brings it back.
pub fn postpone_inherited(project: &Project, findings: &[Finding], choices: &mut Vec<Choice>) {
    let request = |choice: &Choice| only_include(findings[choice.finding].remedies[choice.remedy].fix.as_ref().ok()?);
    keep_widest(findings, choices);
    let mut receivers: FxHashMap<&[u8], Vec<FileId>> = FxHashMap::default();
    for (file, header) in choices.iter().filter_map(request) {
        receivers.entry(header).or_default().push(file);
    }
    receivers.values_mut().for_each(Vec::dedup);
    receivers.retain(|_, files| files.len() > 1);
    if receivers.is_empty() {
        return;
    }
    let facts = Facts::new(project, None);
    // Of files that include each other, none waits for the other.
    let inherits =
        |file: FileId, from: FileId| facts.included(file).contains(from) && !facts.included(from).contains(file);
    choices.retain(|choice| {
        let Some((file, header)) = request(choice) else { return true };
        !receivers.get(header).is_some_and(|files| files.iter().any(|&other| inherits(file, other)))
    });
}

/// A file first gets the includes with the fewest conditions, each at its earliest place. They may serve the others too.
fn keep_widest(findings: &[Finding], choices: &mut Vec<Choice>) {
    let describe = |choice: &Choice| {
        let fix = findings[choice.finding].remedies[choice.remedy].fix.as_ref().ok()?;
        let EditKind::Lines { at, frame, .. } = &fix.edits.first()?.kind else { return None };
        let conditions = match &frame.condition {
            Condition::Same => 0,
            Condition::New(..) | Condition::Otherwise => 1,
            Condition::Repeated(branches) => branches.len(),
        };
        Some((only_include(fix)?, conditions, (*at, frame)))
    };
    let mut fewest: FxHashMap<FileId, usize> = FxHashMap::default();
    let mut earliest = FxHashMap::default();
    for (request, conditions, place) in choices.iter().filter_map(describe) {
        fewest.entry(request.0).and_modify(|least| *least = conditions.min(*least)).or_insert(conditions);
        let rank = (conditions, place);
        earliest.entry(request).and_modify(|best| *best = rank.min(*best)).or_insert(rank);
    }
    choices.retain(|choice| {
        describe(choice).is_none_or(|(request, conditions, place)| {
            fewest[&request.0] == conditions && earliest[&request] == (conditions, place)
        })
    });
}

/// The file and the header, if adding one `#include` is all that a fix does.
pub fn only_include(fix: &Fix) -> Option<(FileId, &[u8])> {
    let [edit] = &fix.edits[..] else { return None };
    let EditKind::Lines { lines, .. } = &edit.kind else { return None };
    let [Line::Include(header)] = &lines[..] else { return None };
    Some((edit.file, header))
}
