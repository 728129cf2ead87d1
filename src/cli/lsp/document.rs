//! A file that is open in the editor.

use std::sync::Arc;

use serde_json::{Value, json};

use super::client;
use super::positions::Positions;
use super::protocol::{ContentChange, Opened};
use crate::change::Finding;

pub struct Document {
    /// As the editor spells it.
    pub uri: String,
    pub version: i64,
    pub text: Arc<Vec<u8>>,
    /// `None` until it has been searched in the present state of the project.
    pub findings: Option<Vec<Finding>>,
    /// What the editor shows for this version.
    published: Option<Vec<Value>>,
}

impl Document {
    pub fn new(Opened { uri, version, text }: Opened) -> Self {
        Self { uri, version, text: Arc::new(text.into_bytes()), findings: None, published: None }
    }

    pub fn edit(&mut self, version: i64, changes: Vec<ContentChange>) {
        for ContentChange { range, text } in changes {
            let replaced = range.map_or(0..self.text.len(), |range| Positions::in_sent(&self.text).span(range).range());
            Arc::make_mut(&mut self.text).splice(replaced, text.into_bytes());
        }
        (self.version, self.findings, self.published) = (version, None, None);
    }

    pub fn publish(&mut self, diagnostics: Vec<Value>) {
        if self.published.as_ref() != Some(&diagnostics) {
            let params = json!({ "uri": self.uri, "version": self.version, "diagnostics": diagnostics });
            client::notify("textDocument/publishDiagnostics", params);
            self.published = Some(diagnostics);
        }
    }
}
