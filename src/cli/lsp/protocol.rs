//! The parts of the Language Server Protocol that the server reads.

use serde::{Deserialize, Serialize};

pub const DID_CHANGE: &str = "textDocument/didChange";

/// Both count from 0, and `character` in units of UTF-16.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Initialize {
    #[serde(default)]
    pub capabilities: serde_json::Value,
    pub root_uri: Option<String>,
    pub workspace_folders: Option<Vec<Named>>,
}

/// A folder, a document or a changed file, of which only the address matters.
#[derive(Deserialize)]
pub struct Named {
    pub uri: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DidOpen {
    pub text_document: Opened,
}

#[derive(Deserialize)]
pub struct Opened {
    pub uri: String,
    pub version: i64,
    pub text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DidChange {
    pub text_document: Versioned,
    pub content_changes: Vec<ContentChange>,
}

#[derive(Deserialize)]
pub struct Versioned {
    pub uri: String,
    pub version: i64,
}

#[derive(Deserialize)]
pub struct ContentChange {
    /// `None` is the whole text.
    pub range: Option<Range>,
    pub text: String,
}

/// Of `didSave` and `didClose`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AboutDocument {
    pub text_document: Named,
}

#[derive(Deserialize)]
pub struct DidChangeWatchedFiles {
    pub changes: Vec<Named>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CodeActions {
    pub text_document: Named,
    pub range: Range,
    #[serde(default)]
    pub context: ActionContext,
}

#[derive(Default, Deserialize)]
pub struct ActionContext {
    /// The kinds of action that are wanted; `None` is all.
    pub only: Option<Vec<String>>,
}

/// Of `codeAction/resolve`: the document that "fix all" was offered for.
#[derive(Deserialize)]
pub struct Unresolved {
    pub data: Named,
}
