//! `fix -i`. The user is one more chooser for the engine's loop, and nothing is written until the session ends.

mod answers;
mod asker;
mod editor;
mod screen;
mod scroll;
mod terminal;

use answers::Answers;
use asker::{Asker, Request};
use rustc_hash::FxHashMap;
use terminal::Terminal;
pub use terminal::require_terminal;

use super::revise::{LineMap, with_texts};
use super::run::{Mended, Run};
use crate::change::{Finding, FindingId, Remedy};
use crate::engine::Applied;
use crate::error::Result;
use crate::project::{File, FileId, Project};
use crate::report::output;

/// A stretch of the session between two edits by the user. The engine can run it again from its start.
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
        let mut asker = Asker::new(&terminal, objection, &mut stage.answers, stage.settled, !past.is_empty(), run);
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
            Some(Request::Edit { finding, place, line, is_silencing }) => {
                let texts = if is_silencing { silence(&mended, &finding) } else { edit(&mended, &finding, line) };
                match texts {
                    Ok(texts) => {
                        let title = if is_silencing { "Silence with a comment" } else { "Edit by hand" };
                        record_edit(&mut mended, &finding, place, title, &texts);
                        let next = next_stage(&stage, mended, &finding, texts, total);
                        past.push(std::mem::replace(&mut stage, next));
                    }
                    Err(cause) => {
                        output::warning(&format!("{cause}; the edit is dropped"));
                        stage.answers.take_back();
                    }
                }
            }
        }
    }
}

type Texts = Vec<(FileId, Vec<u8>)>;

/// Opens the files of a finding's fix as they are now, with every fix so far.
fn edit(mended: &Mended, finding: &Finding, line: usize) -> Result<Texts> {
    let mut files = vec![finding.file];
    if let Some(applied) = mended.taken.iter().find(|taken| taken.id == finding.id) {
        let is_part = |(id, file): (FileId, &File)| {
            (applied.files.contains(&id) || applied.created.contains(&file.path)).then_some(id)
        };
        files.extend(mended.project.files().filter_map(is_part).filter(|id| *id != finding.file));
    }
    editor::edit(&mended.project, &files, line)
}

fn silence(mended: &Mended, finding: &Finding) -> Result<Texts> {
    // The fixes so far may have moved it, or mended it.
    let now = mended.remaining.findings.iter().find(|left| left.id == finding.id);
    now.into_iter().map(|now| Ok((now.file, super::silence::silenced(mended.project.file(now.file), now)?))).collect()
}

/// Counts the edit as a fix, or as part of the one that the finding got.
fn record_edit(mended: &mut Mended, finding: &Finding, place: String, title: &str, texts: &Texts) {
    let files = texts.iter().map(|(id, _)| *id);
    match mended.taken.iter_mut().find(|taken| taken.id == finding.id) {
        _ if texts.is_empty() => {}
        Some(applied) => {
            applied.title += ", edited by hand";
            applied.files.extend(files);
        }
        None => {
            mended.taken.push(Applied {
                id: finding.id.clone(),
                place,
                codemod: finding.codemod.clone(),
                message: finding.message.clone(),
                title: title.to_owned(),
                files: files.collect(),
                created: Vec::new(),
                reach: Vec::new(),
                notes: Vec::new(),
            });
        }
    }
}

/// Starts from the edited texts, with the answers that still hold.
fn next_stage(stage: &Stage, mended: Mended, finding: &Finding, texts: Texts, total: usize) -> Stage {
    let edited: Vec<FileId> = texts.iter().map(|(id, _)| *id).collect();
    let start = with_texts(&mended.project, texts);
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
    let is_mended_by_edit = mended.taken.iter().any(|taken| taken.id == finding.id);
    let settled = total.saturating_sub(left.iter().filter(|left| left.id != finding.id || !is_mended_by_edit).count());
    Stage { earlier: stage.earlier.iter().cloned().chain(mended.taken).collect(), settled, answers, start }
}
