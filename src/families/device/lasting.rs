//! What is known of the host's build, and outlives most edits inside functions.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::Device;
use super::build_files::{CudaSources, MakeRules};
use super::host::{Host, mentions_device_code};
use crate::libraries::DEVICE_WORDS;
use crate::project::{BodyEdit, Edge, FileId, Language, Memo, Role};

/// It holds no offset and no token number, and `survives` must know of all that it reads in a function's body.
#[derive(Default)]
pub(super) struct Lasting {
    pub host: OnceLock<Host>,
    pub cuda_sources: OnceLock<CudaSources>,
    pub cuda_scripts: OnceLock<Vec<FileId>>,
    pub make_rules: OnceLock<Vec<MakeRules>>,
    pub uses_hip: OnceLock<bool>,
    pub hidden_from_host: OnceLock<FxHashSet<Box<[u8]>>>,
    /// The includes by which the host gets the project's own copy of one of the toolkit's libraries.
    pub shipped_includes: OnceLock<Vec<Edge>>,
    /// Whether a macro may lead to one of CUDA's words.
    pub cuda_macros: Memo<Box<[u8]>, bool>,
}

impl<'f> Device<'_, 'f> {
    pub(super) fn lasting(&self) -> &'f Lasting {
        self.tables.lasting.get_or_init(|| self.facts.project.lasting(survives))
    }
}

fn survives(_: &Lasting, edit: &BodyEdit) -> bool {
    let [old, new] = &edit.versions;
    // Device code of its own makes such a source doubtful.
    let has_host_suffix = matches!(new.file.role, Role::Source(language) if language != Language::Device);
    DEVICE_WORDS.signs.is_match(&old.file.bytes) == DEVICE_WORDS.signs.is_match(&new.file.bytes)
        && !(has_host_suffix && (mentions_device_code(old.text()) || mentions_device_code(new.text())))
}
