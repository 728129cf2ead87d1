use super::edit::{Edit, EditKind};
use crate::facts::{FileId, Project, Splice};

pub fn splices(_project: &Project, _id: FileId, edits: &[Edit]) -> Vec<Splice> {
    let mut splices: Vec<Splice> = edits
        .iter()
        .filter_map(|edit| match &edit.kind {
            EditKind::Replace { span, text } => Some(Splice { span: *span, text: text.clone() }),
            _ => None,
        })
        .collect();
    splices.sort_by_key(|splice| splice.span);
    splices
}
