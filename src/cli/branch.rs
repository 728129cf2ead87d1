//! `fix --branch`: divides a run's fixes into commits.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::owners::Owners;
use super::replay::Replay;
use super::run::{Mended, Run};
use crate::change::Finding;
use crate::engine::Applied;
use crate::error::Result;
use crate::project::Project;
use crate::report;
use crate::store::{Commit, Head, path_text};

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

impl Split {
    pub fn new(split_by: SplitBy, head: &Head) -> Result<Self> {
        Ok(match split_by {
            SplitBy::Codemod => Split::Codemod,
            SplitBy::Dir => Split::Folder,
            SplitBy::Owner => Split::Owner(Owners::read(head)?),
        })
    }

    pub fn commits(&self, run: &Run, mended: &Mended) -> Result<Vec<Commit>> {
        let clusters = Clusters::of(mended);
        let mixes_codemods = mended.taken.iter().any(|taken| taken.codemod != clusters.first_fix(taken).codemod);
        if matches!(self, Split::Codemod) && mixes_codemods && mended.is_repeatable {
            return codemod_after_codemod(run, mended);
        }
        let prefix = run.prefix();
        let part = |taken: &Applied| {
            let first = clusters.first_fix(taken);
            let path = prefix.join(run.path(first.id.file).unwrap_or(&mended.project.file(first.id.file).path));
            match (self, path.parent().filter(|folder| !folder.as_os_str().is_empty())) {
                (Split::Codemod, _) => first.codemod.clone(),
                (Split::Folder, Some(folder)) => format!("in {}", path_text(folder)),
                (Split::Folder, None) => "in the top folder".to_owned(),
                (Split::Owner(owners), _) => format!("for {}", owners.of(&path).unwrap_or("files without an owner")),
            }
        };
        let mut groups: BTreeMap<String, (Vec<&Applied>, Vec<_>)> = BTreeMap::new();
        for taken in &mended.taken {
            groups.entry(part(taken)).or_default().0.push(taken);
        }
        for change in mended.project.changes_since(&run.project) {
            if let Some(taken) = clusters.fix_of(&change.after.path).or(mended.taken.last()) {
                groups.entry(part(taken)).or_default().1.push(change);
            }
        }
        let commits =
            groups.into_iter().filter(|(_, (_, changes))| !changes.is_empty()).map(|(part, (taken, changes))| {
                let part = (!matches!(self, Split::Codemod)).then_some(part.as_str());
                Commit { message: report::commit_message(&taken, &run.codemods, part), changes, is_cumulative: false }
            });
        Ok(commits.collect())
    }
}

/// Where codemods share a file, each commit is the run again with the fixes of one more codemod.
fn codemod_after_codemod(run: &Run, mended: &Mended) -> Result<Vec<Commit>> {
    let mut names: Vec<&str> = Vec::new();
    for taken in &mended.taken {
        if !names.contains(&taken.codemod.as_str()) {
            names.push(&taken.codemod);
        }
    }
    let (mut commits, mut pending, mut by_id) = (Vec::<Commit>::new(), Vec::new(), FxHashMap::default());
    for name in &names {
        let own = mended.taken.iter().filter(|taken| taken.codemod == *name);
        by_id.extend(own.clone().map(|taken| (&taken.id, taken)));
        pending.extend(own);
        let changes = if Some(name) == names.last() {
            mended.project.changes_since(&run.project)
        } else {
            let mut replay = Replay(|_: &Project, finding: &Finding| by_id.get(&finding.id).copied());
            run.mend(&run.project, &mut replay)?.project.changes_since(&run.project)
        };
        // Fixes that only follow from a later codemod's go into its commit.
        if changes != commits.last().map_or(&[][..], |last| &last.changes) {
            let message = report::commit_message(&std::mem::take(&mut pending), &run.codemods, None);
            commits.push(Commit { message, changes, is_cumulative: true });
        }
    }
    Ok(commits)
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
            for path in Self::paths(mended, taken) {
                let (a, b) = (root(&mut first, fix), root(&mut first, *by_path.entry(path).or_insert(fix)));
                first[a.max(b)] = a.min(b);
            }
        }
        for fix in 0..first.len() {
            first[fix] = root(&mut first, fix);
        }
        Self { mended, by_path, first }
    }

    fn paths(mended: &'m Mended, taken: &'m Applied) -> impl Iterator<Item = &'m Path> {
        let changed = taken.files.iter().map(|file| mended.project.file(*file).path.as_path());
        changed.chain(taken.created.iter().map(|path| path.as_path()))
    }

    /// The first fix of the path's cluster.
    fn fix_of(&self, path: &Path) -> Option<&'m Applied> {
        self.by_path.get(path).map(|&fix| &self.mended.taken[self.first[fix]])
    }

    fn first_fix(&self, taken: &'m Applied) -> &'m Applied {
        Self::paths(self.mended, taken).find_map(|path| self.fix_of(path)).unwrap_or(taken)
    }
}
