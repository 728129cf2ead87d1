//! What a run remembers of each fix that it took.

use std::path::{Path, PathBuf};

use crate::change::{EditKind, Finding, FindingId, Fix, Remedy};
use crate::project::{FileId, Project};
use crate::store::path_text;

#[derive(Clone, Debug)]
pub struct Applied {
    pub id: FindingId,
    /// `path:line` of its finding, in the text that the run began with.
    pub place: String,
    pub codemod: String,
    pub message: String,
    pub title: String,
    pub files: Vec<FileId>,
    pub created: Vec<PathBuf>,
    /// What it does beyond its finding's file, such as "changes a.h".
    pub reach: Vec<String>,
    pub notes: Vec<String>,
}

impl Applied {
    /// The files that it changed or made, by their paths in `project`, which has the fix.
    pub fn paths<'a>(&'a self, project: &'a Project) -> impl Iterator<Item = &'a Path> {
        let changed = self.files.iter().map(|file| project.file(*file).path.as_path());
        changed.chain(self.created.iter().map(PathBuf::as_path))
    }

    /// The run began with `original`, and made the finding in `project`.
    pub(super) fn new(original: &Project, project: &Project, finding: &Finding, remedy: &Remedy, fix: &Fix) -> Self {
        let place = if finding.file.index() < original.files().len() {
            original.file(finding.file).place(finding.id.offset)
        } else {
            project.file(finding.file).place(finding.span.start)
        };
        let files = fix.files();
        let others = files.iter().filter(|file| **file != finding.file);
        let others: Vec<String> = others.map(|file| project.file(*file).name()).collect();
        let mut reach = Vec::from_iter((!others.is_empty()).then(|| format!("changes {}", others.join(", "))));
        let mut created = Vec::new();
        for edit in fix.edits.iter() {
            match &edit.kind {
                EditKind::Rename { to } => {
                    reach.push(format!("renames {} to {}", project.file(edit.file).name(), path_text(to)));
                }
                EditKind::Create { path, .. } => {
                    reach.push(format!("creates {}", path_text(path)));
                    created.push(path.clone());
                }
                _ => {}
            }
        }
        Self {
            id: finding.id.clone(),
            codemod: remedy.codemod.clone(),
            message: finding.message.clone(),
            title: remedy.title.clone(),
            files,
            created,
            reach,
            notes: fix.doubt.iter().map(|doubt| format!("review {place}: {doubt}")).chain(fix.notes.clone()).collect(),
            place,
        }
    }
}
