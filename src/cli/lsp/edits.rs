//! Changes to the project as the protocol's workspace edits. The editor applies them; the server writes nothing.

use std::path::Path;

use bstr::ByteSlice;
use serde_json::{Map, Value, json};
use similar::{Algorithm, DiffOp, DiffTag};

use super::client::Client;
use super::positions::Positions;
use super::workspace::Workspace;
use crate::error::{Error, Result};
use crate::project::{Project, Revision, Splice};
use crate::text::{self, Span};

/// The whole of a revision, or why the editor cannot make it.
pub fn workspace_edit(workspace: &Workspace, project: &Project, revision: &Revision, client: &Client) -> Result<Value> {
    let require = |operation: &str| {
        let is_able = client.file_operations.iter().any(|able| able == operation);
        is_able.then_some(()).ok_or_else(|| Error::new(format!("the editor cannot {operation} a file")))
    };
    let mut steps = Vec::new();
    for (id, splices) in revision.spliced.iter().filter(|(_, splices)| !splices.is_empty()) {
        let file = project.file(*id);
        let is_open = workspace.document(&file.path).is_some();
        let positions = if is_open { Positions::in_sent(&file.bytes) } else { Positions::on_disk(&file.bytes) };
        steps.push(text_edits(workspace, &file.path, &positions, splices)?);
    }
    for (id, to) in &revision.renamed {
        require("rename")?;
        let (old, new) = (workspace.uri(&project.file(*id).path), workspace.uri(to));
        steps.push(json!({ "kind": "rename", "oldUri": old, "newUri": new }));
    }
    for (path, text) in &revision.created {
        require("create")?;
        steps.push(json!({ "kind": "create", "uri": workspace.uri(path) }));
        let whole = Splice { span: Span::at(0), text: text[text::content_start(text)..].to_vec() };
        steps.push(text_edits(workspace, path, &Positions::on_disk(b""), &[whole])?);
    }
    if client.takes_document_changes {
        return Ok(json!({ "documentChanges": steps }));
    }
    let by_uri = |step: &Value| Some((step["textDocument"]["uri"].as_str()?.to_owned(), step["edits"].clone()));
    Ok(json!({ "changes": Map::from_iter(steps.iter().filter_map(by_uri)) }))
}

fn text_edits(workspace: &Workspace, path: &Path, positions: &Positions, splices: &[Splice]) -> Result<Value> {
    let edit = |splice: &Splice| {
        let text = splice.text.to_str().map_err(|_| Error::in_file(path, "the new text is not UTF-8"))?;
        Ok(json!({ "range": positions.range(splice.span), "newText": text }))
    };
    let edits = splices.iter().map(edit).collect::<Result<Vec<Value>>>()?;
    let version = workspace.document(path).map(|document| document.version);
    Ok(json!({ "textDocument": { "uri": workspace.uri(path), "version": version }, "edits": edits }))
}

/// What makes a later state of a project from an earlier one.
pub fn revision_between(earlier: &Project, later: &Project) -> Revision {
    let mut revision = Revision::default();
    for (id, new) in later.files() {
        if id.index() >= earlier.files().len() {
            revision.created.push((new.path.clone(), new.bytes.to_vec()));
            continue;
        }
        let old = earlier.file(id);
        if old.bytes != new.bytes {
            revision.spliced.push((id, splices_between(&old.bytes, &new.bytes)));
        }
        if old.path != new.path {
            revision.renamed.push((id, new.path.clone()));
        }
    }
    revision
}

/// Only the lines that differ, so that the cursor and the marks on the others stay.
pub fn splices_between(old: &[u8], new: &[u8]) -> Vec<Splice> {
    let [old_lines, new_lines] =
        [old, new].map(|bytes| Vec::from_iter(bytes[text::content_start(bytes)..].lines_with_terminator()));
    let mut offsets = vec![text::content_start(old)];
    for (index, line) in old_lines.iter().enumerate() {
        offsets.push(offsets[index] + line.len());
    }
    let splice = |op: &DiffOp| Splice {
        span: Span::new(offsets[op.old_range().start], offsets[op.old_range().end]),
        text: new_lines[op.new_range()].concat(),
    };
    let ops = similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines);
    ops.iter().filter(|op| op.tag() != DiffTag::Equal).map(splice).collect()
}
