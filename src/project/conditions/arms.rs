//! What the `#if` arms around a place say on their own: which places exclude each other, and whose compiler reads one.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::macros::Premises;
use super::platform::PLATFORMS;
use super::spelling::simple_condition;
use super::world::{Reader, spelled};
use crate::libraries::Toolchain;
use crate::parse::{DirectiveKind, name_hash};
use crate::project::cache::Memo;
use crate::project::facts::Facts;
use crate::project::file::{File, FileId};
use crate::project::source::Place;

/// The hash of a test, and whether it holds.
type Literal = (u64, bool);

#[derive(Default)]
pub struct Arms {
    literals: Memo<(FileId, usize), Arc<[Literal]>>,
    usual: Memo<(FileId, usize), bool>,
    usual_files: Memo<FileId, bool>,
    /// For an arm, or for a whole file.
    by_toolchain: Memo<(&'static str, FileId, Option<usize>), bool>,
}

impl<'f> Facts<'f> {
    /// Whether no build reads both places, because one needs a test to hold and the other needs it to fail.
    pub fn exclude_each_other(&self, a: Place, b: Place) -> bool {
        let literals = |place: Place| {
            let file = self.file(place.file);
            let branch = file.outline.branch_at(place.offset)?;
            Some(self.project.by_directives.arms.literals.get((place.file, branch), || literals(file, branch).into()))
        };
        let (Some(own), Some(theirs)) = (literals(a), literals(b)) else { return false };
        own.iter().any(|&(test, holds)| theirs.contains(&(test, !holds)))
    }

    /// Whether only a compiler other than today's gcc and clang reads a place.
    pub fn is_for_other_compiler(&'f self, place: Place) -> bool {
        let is_usual_file = || self.is_reached(place.file, |place| self.is_usual_arm(place));
        !self.is_usual_arm(place) || !self.project.by_directives.arms.usual_files.get(place.file, is_usual_file)
    }

    /// Whether some build with the named toolchain may read a place.
    pub fn is_read_by(&'f self, name: &'static str, toolchain: &Toolchain, place: Place) -> bool {
        let arms = &self.project.by_directives.arms;
        let is_open = |place: Place| {
            let outline = &self.file(place.file).outline;
            let branch = outline.branch_at(place.offset).filter(|&arm| !outline.is_unconditional(Some(arm)));
            branch.is_none_or(|branch| {
                arms.by_toolchain.get((name, place.file, Some(branch)), || {
                    !Reader::new(self, Premises::of(toolchain)).chain(place.file, Some(branch)).yes.is_empty()
                })
            })
        };
        is_open(place) && arms.by_toolchain.get((name, place.file, None), || self.is_reached(place.file, is_open))
    }

    /// Whether some way leads to a file through open places only.
    fn is_reached(&self, file: FileId, is_open: impl Fn(Place) -> bool) -> bool {
        let (mut pending, mut seen, mut is_cut) = (vec![file], FxHashSet::from_iter([file]), false);
        while let Some(next) = pending.pop() {
            let edges = self.graph().to(next);
            if edges.is_empty() {
                return true;
            }
            for edge in edges {
                if !is_open(self.include_place(edge)) {
                    is_cut = true;
                } else if seen.insert(edge.from) {
                    pending.push(edge.from);
                }
            }
        }
        // Headers that include each other in a circle have no start.
        !is_cut
    }

    fn is_usual_arm(&'f self, place: Place) -> bool {
        let outline = &self.file(place.file).outline;
        let Some(branch) = outline.branch_at(place.offset).filter(|&arm| !outline.is_unconditional(Some(arm))) else {
            return true;
        };
        self.project.by_directives.arms.usual.get((place.file, branch), || {
            PLATFORMS.compiler.iter().any(|macros| {
                let fixed = macros.iter().map(|(name, value)| (name.clone().into_bytes(), Some(*value))).collect();
                let premises = Premises { fixed, undefined: PLATFORMS.compiler_macros.clone(), ..Premises::default() };
                !Reader::new(self, premises).chain(place.file, Some(branch)).yes.is_empty()
            })
        })
    }
}

/// What a branch needs of the tests around it and before it.
fn literals(file: &File, branch: usize) -> Vec<Literal> {
    let outline = &file.outline;
    let mut all = Vec::new();
    for arm in outline.enclosing(Some(branch)) {
        let earlier = std::iter::successors(Some(arm), |&arm| outline.branches[arm].previous);
        for other in earlier.filter(|&other| !outline.branches[other].include_guard) {
            let Some(test) = spelled(file, other) else { continue };
            match simple_condition(&test) {
                Some(test) if sets(file, other, test.name.as_bytes()) => {}
                Some(test) => {
                    let hash = name_hash(test.name.as_bytes()) ^ u64::from(test.is_defined);
                    all.push((hash, (other == arm) != test.is_negated));
                }
                None => all.push((name_hash(test.as_bytes()), other == arm)),
            }
        }
    }
    all
}

/// Whether an arm changes the macro that it tests, so that the same test has another result after it.
fn sets(file: &File, branch: usize, name: &[u8]) -> bool {
    let arm = &file.outline.branches[branch];
    let inside = &file.outline.directives[arm.opener..arm.closer.unwrap_or(arm.opener)];
    inside
        .iter()
        .any(|line| matches!(line.kind, DirectiveKind::Define | DirectiveKind::Undef) && file.subject(line) == name)
}
