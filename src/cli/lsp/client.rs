//! The editor: what it can do, and how it is told things.

use std::io;

use lsp_server::{Message, Notification};
use serde_json::{Value, json};

#[derive(Default)]
pub struct Client {
    /// It takes a list of changes that name versions, and not only a map from files to edits.
    pub takes_document_changes: bool,
    /// Those of "create" and "rename" that it can do to a file.
    pub file_operations: Vec<String>,
    pub shows_disabled_actions: bool,
    /// It asks for the edit of an action once that is chosen.
    pub resolves_edits: bool,
}

impl Client {
    pub fn with(capabilities: &Value) -> Self {
        let (edits, actions) =
            (&capabilities["workspace"]["workspaceEdit"], &capabilities["textDocument"]["codeAction"]);
        let words = |list: &Value| serde_json::from_value::<Vec<String>>(list.clone()).unwrap_or_default();
        let file_operations = words(&edits["resourceOperations"]);
        Self {
            takes_document_changes: edits["documentChanges"] == true || !file_operations.is_empty(),
            file_operations,
            shows_disabled_actions: actions["disabledSupport"] == true,
            resolves_edits: actions["dataSupport"] == true
                && words(&actions["resolveSupport"]["properties"]).iter().any(|property| property == "edit"),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Severity {
    Error = 1,
    Warning = 2,
}

/// A failure means that the editor has gone, and the end of the input then ends the server.
pub fn send(message: impl Into<Message>) {
    message.into().write(&mut io::stdout().lock()).ok();
}

pub fn notify(method: &str, params: Value) {
    send(Notification { method: method.to_owned(), params });
}

pub fn show(severity: Severity, sentence: &str) {
    notify("window/showMessage", json!({ "type": severity as u8, "message": format!("cxxmend: {sentence}") }));
}

/// For the editor's log, where it disturbs nobody.
pub fn log(sentence: &str) {
    const INFO: u8 = 3;
    notify("window/logMessage", json!({ "type": INFO, "message": sentence }));
}
