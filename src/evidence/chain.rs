//! The chain of includes that g++ and clang print before an error in a header.

use std::path::Path;

use super::places::{Line, Places};
use crate::project::{FileId, Role};

/// Both print it only when it changes, and g++ only the part that has, so what it says holds until it is replaced.
#[derive(Default)]
pub(super) struct IncludeChain {
    pub source: Option<FileId>,
    /// The innermost step that is a line of the project.
    pub last_include: Option<Line>,
    /// The steps that are being read have passed through the project.
    has_met_project: bool,
}

impl IncludeChain {
    pub fn step(&mut self, places: &mut Places, path: &str, line: usize, continued: bool) {
        let is_source = matches!(Role::of(Path::new(path)), Some(Role::Source(_)));
        if is_source {
            self.source = places.source(path);
        }
        let mention = places.mention(path, line);
        let found = places.locate(&mention, "").ok();
        let is_innermost = !self.has_met_project || found.is_some() && !continued;
        if is_innermost && (found.is_some() || is_source) {
            self.last_include = found;
        }
        self.has_met_project |= found.is_some();
    }

    pub fn end(&mut self) {
        self.has_met_project = false;
    }
}
