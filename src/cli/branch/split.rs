//! Divides a run's fixes into parts, none of which holds half of a fix.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::owners::Owners;
use crate::change::Finding;
use crate::cli::reformat::Reformat;
use crate::cli::replay::Replay;
use crate::cli::run::{Mended, Run};
use crate::engine::Applied;
use crate::error::Result;
use crate::project::Project;
use crate::store::{FileChange, Head, path_text};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum SplitBy {
    /// One commit for each codemod
    #[default]
    Codemod,
    /// One for each folder that holds a finding
    Dir,
    /// One for each set of owners in CODEOWNERS
    Owner,
}

pub enum Split {
    Codemod,
    Folder,
    Owner(Owners),
}

/// What goes into one commit.
pub struct Part<'m> {
    /// A codemod, a folder or owners.
    pub name: String,
    /// Such as "in src/net". `None` for a codemod.
    pub phrase: Option<String>,
    pub fixes: Vec<&'m Applied>,
    pub changes: Vec<FileChange>,
    /// The changes are all that differs from HEAD, not from the part before.
    pub is_cumulative: bool,
}

impl Split {
    pub fn new(split_by: SplitBy, head: &Head) -> Result<Self> {
        Ok(match split_by {
            SplitBy::Codemod => Split::Codemod,
            SplitBy::Dir => Split::Folder,
            SplitBy::Owner => Split::Owner(Owners::read(head)?),
        })
    }

    /// With `is_separate`, each part applies to HEAD without the others.
    pub fn parts<'m>(
        &self,
        run: &Run,
        mended: &'m Mended,
        reformat: &Reformat,
        is_separate: bool,
    ) -> Result<Vec<Part<'m>>> {
        let clusters = Clusters::of(mended);
        let mixes_codemods = mended.taken.iter().any(|taken| taken.codemod != clusters.first_fix(taken).codemod);
        if matches!(self, Split::Codemod) && mixes_codemods && mended.is_repeatable {
            if !is_separate {
                return codemod_after_codemod(run, mended, reformat);
            }
            if let Some(parts) = each_codemod_alone(run, mended, reformat)? {
                return Ok(parts);
            }
        }
        let prefix = run.prefix();
        let names = |taken: &Applied| {
            let first = clusters.first_fix(taken);
            self.names(first, &prefix.join(run.path(first.id.file).unwrap_or(&mended.project.file(first.id.file).path)))
        };
        let mut groups: BTreeMap<_, (Vec<&Applied>, Vec<_>)> = BTreeMap::new();
        for taken in &mended.taken {
            groups.entry(names(taken)).or_default().0.push(taken);
        }
        for change in mended.project.changes_since(&run.project) {
            if let Some(taken) = clusters.fix_of(&change.after.path).or(mended.taken.last()) {
                groups.entry(names(taken)).or_default().1.push(change);
            }
        }
        let part = |((phrase, name), (fixes, changes))| Part { name, phrase, fixes, changes, is_cumulative: false };
        Ok(groups.into_iter().map(part).filter(|part| !part.changes.is_empty()).collect())
    }

    /// The phrase and the name of a fix's part. `path` is its finding's, from the top of the repository.
    fn names(&self, fix: &Applied, path: &Path) -> (Option<String>, String) {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).map(path_text);
        let (phrase, name) = match (self, folder) {
            (Split::Codemod, _) => return (None, fix.codemod.clone()),
            (Split::Folder, Some(folder)) => (format!("in {folder}"), folder),
            (Split::Folder, None) => ("in the top folder".to_owned(), "top".to_owned()),
            (Split::Owner(owners), _) => match owners.of(path) {
                Some(names) => (format!("for {names}"), names),
                None => ("for files without an owner".to_owned(), "unowned".to_owned()),
            },
        };
        (Some(phrase), name)
    }
}

/// The fixes of each codemod, in the order of their first. No group is empty.
fn by_codemod(mended: &Mended) -> Vec<Vec<&Applied>> {
    let mut groups: Vec<Vec<&Applied>> = Vec::new();
    for taken in &mended.taken {
        match groups.iter_mut().find(|group| group[0].codemod == taken.codemod) {
            Some(group) => group.push(taken),
            None => groups.push(vec![taken]),
        }
    }
    groups
}

/// The run again with only these fixes. Gives its changes, and how many of the fixes could be made.
fn replay(run: &Run, fixes: &[&Applied], reformat: &Reformat) -> Result<(Vec<FileChange>, usize)> {
    let by_id: FxHashMap<_, _> = fixes.iter().map(|taken| (&taken.id, *taken)).collect();
    let again =
        run.mend(&run.project, &mut Replay(|_: &Project, finding: &Finding| by_id.get(&finding.id).copied()))?;
    Ok((reformat.project(run, &run.project, &again.project)?.changes_since(&run.project), again.taken.len()))
}

/// Where codemods share a file, each commit is the run again with the fixes of one more codemod.
fn codemod_after_codemod<'m>(run: &Run, mended: &'m Mended, reformat: &Reformat) -> Result<Vec<Part<'m>>> {
    let (mut parts, mut pending, mut so_far) = (Vec::<Part>::new(), Vec::new(), Vec::new());
    for own in by_codemod(mended) {
        so_far.extend(&own);
        pending.extend(&own);
        let is_last = so_far.len() == mended.taken.len();
        let changes =
            if is_last { mended.project.changes_since(&run.project) } else { replay(run, &so_far, reformat)?.0 };
        // Fixes that only follow from a later codemod's go into its commit.
        if changes != parts.last().map_or(&[][..], |last| &last.changes) {
            let (name, fixes) = (own[0].codemod.clone(), std::mem::take(&mut pending));
            parts.push(Part { name, phrase: None, fixes, changes, is_cumulative: true });
        }
    }
    Ok(parts)
}

/// `None` if a fix can be made only after one of another codemod.
fn each_codemod_alone<'m>(run: &Run, mended: &'m Mended, reformat: &Reformat) -> Result<Option<Vec<Part<'m>>>> {
    let mut parts = Vec::new();
    for fixes in by_codemod(mended) {
        let (changes, made) = replay(run, &fixes, reformat)?;
        if made < fixes.len() {
            return Ok(None);
        }
        parts.push(Part { name: fixes[0].codemod.clone(), phrase: None, fixes, changes, is_cumulative: true });
    }
    Ok(Some(parts))
}

/// Fixes that share a file, directly or through others, stay together, so that no commit holds half of one.
struct Clusters<'m> {
    mended: &'m Mended,
    /// A fix that touches each path of the mended project.
    by_path: FxHashMap<&'m Path, usize>,
    /// For each fix, the first one of its cluster.
    first: Vec<usize>,
}

impl<'m> Clusters<'m> {
    fn of(mended: &'m Mended) -> Self {
        fn root(first: &mut [usize], mut fix: usize) -> usize {
            while first[fix] != fix {
                first[fix] = first[first[fix]];
                fix = first[fix];
            }
            fix
        }
        let (mut by_path, mut first) = (FxHashMap::default(), Vec::from_iter(0..mended.taken.len()));
        for (fix, taken) in mended.taken.iter().enumerate() {
            for path in taken.paths(&mended.project) {
                let (a, b) = (root(&mut first, fix), root(&mut first, *by_path.entry(path).or_insert(fix)));
                first[a.max(b)] = a.min(b);
            }
        }
        for fix in 0..first.len() {
            first[fix] = root(&mut first, fix);
        }
        Self { mended, by_path, first }
    }

    /// The first fix of the path's cluster.
    fn fix_of(&self, path: &Path) -> Option<&'m Applied> {
        self.by_path.get(path).map(|&fix| &self.mended.taken[self.first[fix]])
    }

    fn first_fix(&self, taken: &'m Applied) -> &'m Applied {
        taken.paths(&self.mended.project).find_map(|path| self.fix_of(path)).unwrap_or(taken)
    }
}
