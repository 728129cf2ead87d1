//! What is known of the features, sorted by how long it holds.

use std::sync::{Arc, OnceLock};

use super::Features;
use super::linking::{Called, plain_calls};
use super::optionals::OptionalFeature;
use super::presumption::Judged;
use super::remedies::Sites;
use crate::config::Feature;
use crate::project::{BodyEdit, EditedBody, FileId, FileSet, Memo};

#[derive(Default)]
pub(super) struct Tables {
    lasting: OnceLock<Arc<Lasting>>,
    /// By the numbers of the features.
    present: OnceLock<Vec<Present>>,
}

/// It outlives most edits inside functions. So it holds no token number, and `survives` must know of each offset in it
/// and of all that it reads in a function's body.
#[derive(Default)]
pub(super) struct Lasting {
    pub optionals: OnceLock<Vec<OptionalFeature>>,
    pub always_built: OnceLock<FileSet>,
    /// By the number of a feature: the functions that its users call in every build.
    pub called: Memo<usize, Arc<Called>>,
    pub notes: boxcar::Vec<String>,
}

/// What any edit may change.
#[derive(Default)]
pub(super) struct Present {
    pub sites: OnceLock<Sites>,
    pub made: Memo<Box<[u8]>, bool>,
    pub judged: Judged,
    /// What a source includes in a build without the feature.
    pub included_without: Memo<FileId, Arc<FileSet>>,
    /// The first few sources that compile a file in such a build.
    pub first_sources: Memo<FileId, Arc<[FileId]>>,
    /// By the name of a function: whether only a build with the feature defines any.
    pub defined_only_with: Memo<Box<[u8]>, bool>,
}

impl<'f> Features<'_, 'f> {
    pub(super) fn lasting(&self) -> &'f Lasting {
        let project = self.facts.project;
        self.tables.lasting.get_or_init(|| project.lasting(|kept, edit| survives(kept, &project.config.features, edit)))
    }

    pub(super) fn present(&self, optional: &OptionalFeature) -> &'f Present {
        let features = &self.facts.project.config.features;
        &self.tables.present.get_or_init(|| features.iter().map(|_| Present::default()).collect())[optional.index]
    }
}

fn survives(kept: &Lasting, features: &[Feature], edit: &BodyEdit) -> bool {
    let [old, new] = &edit.versions;
    // The locals of such a function can be among the hidden names.
    let is_divided = old.file.outline.divides(old.span());
    let is_touched = |optional: &OptionalFeature| {
        let moves_origin = optional.origin.is_some_and(|at| at.file == edit.file && at.offset > old.span().start);
        let changes_calls = kept.called.has(&optional.index)
            && old.file.names_any(&optional.switches)
            && !plain_calls(old.file, old.code, old.tokens.clone()).eq(plain_calls(
                new.file,
                new.code,
                new.tokens.clone(),
            ));
        moves_origin || changes_calls || is_divided && !optional.world.reach(edit.file).is_empty()
    };
    !kept.optionals.get().into_iter().flatten().any(is_touched)
        && features.iter().all(|feature| {
            feature.symbols.may_be_in(&old.file.bytes) == feature.symbols.may_be_in(&new.file.bytes)
                && uses(feature, old).eq(uses(feature, new))
        })
}

/// Each of a feature's symbols in a body, with the token before it and its `#if` arm.
fn uses<'a>(feature: &'a Feature, body: &'a EditedBody) -> impl Iterator<Item = (&'a [u8], &'a [u8], Option<usize>)> {
    let (code, outline) = (body.code, &body.file.outline);
    let symbols = body.tokens.clone().filter(|&at| feature.symbols.matches(code.text(at)));
    symbols.map(|at| (code.text(at), code.text(at - 1), outline.branch_at(code.span(at).start)))
}
