//! `fix -i`. The user is one more chooser for the engine's loop, and nothing is written until the session ends.

mod answers;
mod asker;
mod editor;
mod screen;
mod terminal;

use answers::Answers;
use asker::{Asker, Request};
use rustc_hash::FxHashMap;
use terminal::Terminal;
pub use terminal::require_terminal;

use super::revise::{LineMap, with_texts};
use super::run::{Content, Mended, Run};
use crate::change::{Finding, FindingId, Remedy};
use crate::engine::Applied;
use crate::error::Result;
use crate::project::{File, FileId, Project};
use crate::report::output;

/// A stretch of the session between two uses of the editor. The engine can run it again from its start.
struct Stage {
    start: Project,
    /// The fixes that `start` already holds.
    earlier: Vec<Applied>,
    /// How many findings those have settled.
    settled: usize,
    answers: Answers,
}

/// `objection` says why a remedy cannot be taken in this run.
pub fn session(run: &Run, objection: &dyn Fn(&Remedy) -> Option<String>) -> Result<Mended> {
    let terminal = Terminal::open()?;
    let mut stage = Stage { start: run.project.clone(), earlier: Vec::new(), settled: 0, answers: Answers::default() };
    let mut past: Vec<Stage> = Vec::new();
    loop {
        let can_edit = !matches!(run.content, Content::Staged(_));
        let mut asker = Asker::new(&terminal, objection, &mut stage.answers, stage.settled, !past.is_empty(), can_edit);
        let mut mended = run.mend(&stage.start, &mut asker)?;
        let (request, total) = asker.finish();
        match request {
            None | Some(Request::Finish) => {
                output::aside(if total > 0 { "\n" } else { "" });
                mended.taken = stage.earlier.into_iter().chain(mended.taken).collect();
                mended.is_repeatable = past.is_empty();
                return Ok(mended);
            }
            Some(Request::Back) => {
                if !stage.answers.take_back()
                    && let Some(previous) = past.pop()
                {
                    stage = previous;
                    stage.answers.take_back();
                }
            }
            Some(Request::Edit { finding, place, line }) => match edit(&stage, mended, &finding, place, line, total) {
                Ok(next) => past.push(std::mem::replace(&mut stage, next)),
                Err(cause) => {
                    output::warning(&format!("{cause}; the edit is dropped"));
                    stage.answers.take_back();
                }
            },
        }
    }
}

/// Opens the files of a finding's fix as they are now, with every fix so far, and starts a stage from the result.
fn edit(
    stage: &Stage,
    mut mended: Mended,
    finding: &Finding,
    place: String,
    line: usize,
    total: usize,
) -> Result<Stage> {
    let own = mended.taken.iter().position(|taken| taken.id == finding.id);
    let mut files = vec![finding.file];
    if let Some(applied) = own.map(|index| &mended.taken[index]) {
        let is_part = |(id, file): (FileId, &File)| {
            (applied.files.contains(&id) || applied.created.contains(&file.path)).then_some(id)
        };
        files.extend(mended.project.files().filter_map(is_part).filter(|id| *id != finding.file));
    }
    let texts = editor::edit(&mended.project, &files, line)?;
    let edited: Vec<FileId> = texts.iter().map(|(id, _)| *id).collect();
    let start = with_texts(&mended.project, texts);
    match own.map(|index| &mut mended.taken[index]) {
        _ if edited.is_empty() => {}
        Some(applied) => {
            applied.title += ", edited by hand";
            applied.files.extend(&edited);
        }
        None => {
            mended.taken.push(Applied {
                id: finding.id.clone(),
                place,
                codemod: finding.codemod.clone(),
                message: finding.message.clone(),
                title: "Edit by hand".to_owned(),
                files: edited.clone(),
                created: Vec::new(),
                reach: Vec::new(),
                notes: Vec::new(),
            });
        }
    }
    let maps: FxHashMap<FileId, LineMap> =
        edited.iter().map(|&id| (id, LineMap::new(mended.project.file(id), start.file(id)))).collect();
    let new_id = |left: &Finding| {
        let (old, new, at) = (mended.project.file(left.file), start.file(left.file), left.span.start);
        let line = maps.get(&left.file).map_or(Some(old.line(at)), |map| map.unchanged(old.line(at)))?;
        let column = at - old.lines().span(&old.bytes, old.line(at))?.start;
        Some(FindingId { offset: new.lines().span(&new.bytes, line)?.start + column, ..left.id.clone() })
    };
    let left = &mended.remaining.findings;
    let others = left.iter().filter(|left| left.id != finding.id);
    let answers = stage.answers.carried(&others.filter_map(|left| Some((&left.id, new_id(left)?))).collect());
    let settled = total.saturating_sub(left.len());
    Ok(Stage { earlier: stage.earlier.iter().cloned().chain(mended.taken).collect(), settled, answers, start })
}
