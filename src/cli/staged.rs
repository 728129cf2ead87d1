//! Where the fixes of `fix --staged` go: into the index, and separately into the work tree.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::reformat::Reformat;
use super::replay::Replay;
use super::revise::{LineMap, with_texts};
use super::run::{Mended, Run};
use crate::change::Finding;
use crate::engine::Applied;
use crate::error::{Error, Result};
use crate::parse::MAX_FILE_BYTES;
use crate::project::{FileId, Project};
use crate::report::output;
use crate::store::{FileChange, Store};
use crate::text::count;

/// pre-commit and prek set the unstaged edits aside, and can lose them all if a hook changes the index meanwhile.
pub fn may_write_index() -> bool {
    std::env::var_os("PRE_COMMIT").is_none_or(|value| value != "1")
}

/// The same fixes for the files on disk. Where one differs from its staged text, they are found in it anew: a merge
/// would conflict on neighbouring lines. A finding in text that is not staged stays.
pub fn work_tree_changes(
    run: &Run,
    mended: &Mended,
    staged: &[FileChange],
    reformat: &Reformat,
) -> Result<Vec<FileChange>> {
    let changed: FxHashSet<&Path> = staged.iter().filter_map(|change| Some(&*change.before.as_ref()?.path)).collect();
    let (mut differing, mut gone) = (Vec::new(), FxHashSet::default());
    for (id, file) in run.project.files().filter(|(_, file)| changed.contains(&*file.path)) {
        let path = run.tree.root.join(&file.path);
        if path.is_symlink() || !path.is_file() {
            gone.insert(&file.path);
            continue;
        }
        let text = run.tree.read(&file.path, MAX_FILE_BYTES).map_err(|cause| Error::in_file(&file.path, cause))?;
        differing.extend((text != **file.bytes).then_some((id, text)));
    }
    let mut changes = if differing.is_empty() { staged.to_vec() } else { fix_again(run, mended, differing, reformat)? };
    changes.retain(|change| change.before.as_ref().is_none_or(|before| !gone.contains(&before.path)));
    Ok(changes)
}

fn fix_again(
    run: &Run,
    mended: &Mended,
    texts: Vec<(FileId, Vec<u8>)>,
    reformat: &Reformat,
) -> Result<Vec<FileChange>> {
    let ids: Vec<FileId> = texts.iter().map(|(id, _)| *id).collect();
    let on_disk = with_texts(&run.project, texts);
    let maps: FxHashMap<FileId, LineMap> =
        ids.into_iter().map(|id| (id, LineMap::new(on_disk.file(id), run.project.file(id)))).collect();
    let (mut by_id, mut by_line) = (FxHashMap::default(), FxHashMap::<_, Vec<&Applied>>::default());
    for applied in &mended.taken {
        let file = applied.id.file;
        if maps.contains_key(&file) {
            by_line.entry((file, run.project.file(file).line(applied.id.offset))).or_default().push(applied);
        } else {
            by_id.insert(&applied.id, applied);
        }
    }
    let counterpart = |_: &Project, finding: &Finding| {
        let Some(map) = maps.get(&finding.file) else { return by_id.get(&finding.id).copied() };
        let line = on_disk.file(finding.file).line(finding.id.offset);
        let taken_on = |line| by_line.get(&(finding.file, line)).into_iter().flatten().copied();
        let is_alike = |applied: &&Applied| applied.id.problem == finding.id.problem;
        let says_the_same = |applied: &&Applied| applied.message == finding.message;
        match map.unchanged(line) {
            Some(staged) => taken_on(staged).filter(is_alike).max_by_key(says_the_same),
            None => map.edited(line).flat_map(taken_on).filter(is_alike).find(says_the_same),
        }
    };
    let again = run.mend(&on_disk, &mut Replay(counterpart))?;
    if let missed @ 1.. = mended.taken.len().saturating_sub(again.taken.len()) {
        output::note(&format!(
            "unstaged edits stand in the place of {}; the work tree keeps them",
            count(missed, "fix")
        ));
    }
    Ok(reformat.project(run, &on_disk, &again.project)?.changes_since(&on_disk))
}
