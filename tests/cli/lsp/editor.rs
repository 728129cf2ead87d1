//! A stand-in for an editor, which speaks to the real server.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, ResponseError};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use crate::support::{Project, binary};

/// A server that is silent for longer is taken to hang.
const TIME_LIMIT: Duration = Duration::from_secs(120);

pub struct Editor<'p> {
    project: &'p Project,
    server: Child,
    input: ChildStdin,
    output: Receiver<Message>,
    last_id: i32,
    /// The open files, with their versions.
    pub texts: BTreeMap<String, (i64, String)>,
    /// The latest `publishDiagnostics` for each file.
    published: BTreeMap<String, Value>,
    /// The version of each one that there was.
    pub published_versions: Vec<i64>,
    /// The text of each `showMessage`.
    pub shown: Vec<String>,
}

/// Those of an editor that can do everything.
pub fn capabilities() -> Value {
    json!({
        "workspace": { "workspaceEdit": { "documentChanges": true, "resourceOperations": ["create", "rename"] } },
        "textDocument": {
            "codeAction": { "disabledSupport": true, "dataSupport": true, "resolveSupport": { "properties": ["edit"] } },
        },
    })
}

impl<'p> Editor<'p> {
    pub fn start(project: &'p Project) -> Self {
        Self::start_with(project, &[], capabilities())
    }

    pub fn start_with(project: &'p Project, options: &[&str], capabilities: Value) -> Self {
        let mut editor = Self::connect(project, options);
        editor.request("initialize", json!({ "rootUri": editor.uri(""), "capabilities": capabilities })).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn connect(project: &'p Project, options: &[&str]) -> Self {
        let mut command = project.command(binary());
        let mut server = command.arg("lsp").args(options).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut stdout) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut stdout) {
                sender.send(message).ok();
            }
        });
        let (texts, published, published_versions, shown) = Default::default();
        Self { project, server, input, output, last_id: 0, texts, published, published_versions, shown }
    }

    pub fn uri(&self, path: &str) -> String {
        let whole = self.project.path(path).to_str().unwrap().replace('\\', "/");
        let parts = whole.trim_start_matches('/').split('/');
        let parts = Vec::from_iter(parts.map(|part| utf8_percent_encode(part, NON_ALPHANUMERIC).to_string()));
        format!("file:///{}", parts.join("/"))
    }

    fn path(&self, uri: &Value) -> String {
        let [uri, root] =
            [uri.as_str().unwrap(), &self.uri("")].map(|it| percent_decode_str(it).decode_utf8_lossy().into_owned());
        uri.strip_prefix(&root).unwrap().to_owned()
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.write_all(bytes).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.to_owned(), params)).write(&mut self.input).unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.ask(method, params);
        self.answer()
    }

    pub fn ask(&mut self, method: &str, params: Value) {
        self.last_id += 1;
        Message::from(Request::new(self.last_id.into(), method.to_owned(), params)).write(&mut self.input).unwrap();
    }

    pub fn answer(&mut self) -> Result<Value, ResponseError> {
        std::iter::repeat_with(|| self.receive()).flatten().next().unwrap()
    }

    /// Takes one message, and gives it if it is a response.
    fn receive(&mut self) -> Option<Result<Value, ResponseError>> {
        match self.output.recv_timeout(TIME_LIMIT).expect("the server has ended or is silent") {
            Message::Response(response) => return Some(response.response_result),
            Message::Notification(Notification { method, params }) if method == "textDocument/publishDiagnostics" => {
                self.published_versions.push(params["version"].as_i64().unwrap());
                self.published.insert(self.path(&params["uri"]), params);
            }
            Message::Notification(Notification { method, params }) if method == "window/showMessage" => {
                self.shown.push(params["message"].as_str().unwrap().to_owned());
            }
            _ => {}
        }
        None
    }

    pub fn open(&mut self, path: &str) {
        self.open_with(path, self.project.read(path).trim_start_matches('\u{feff}'));
    }

    pub fn open_with(&mut self, path: &str, text: &str) {
        self.texts.insert(path.to_owned(), (1, text.to_owned()));
        let document = json!({ "uri": self.uri(path), "languageId": "cpp", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn close(&mut self, path: &str) {
        self.texts.remove(path);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(path) } }));
    }

    pub fn text(&self, path: &str) -> &str {
        &self.texts[path].1
    }

    pub fn splice(&mut self, path: &str, bytes: std::ops::Range<usize>, new: &str) {
        let uri = self.uri(path);
        let (version, text) = self.texts.get_mut(path).unwrap();
        let range = json!({ "start": position(text, bytes.start), "end": position(text, bytes.end) });
        text.replace_range(bytes, new);
        *version += 1;
        let params = json!({
            "textDocument": { "uri": uri, "version": version },
            "contentChanges": [{ "range": range, "text": new }],
        });
        self.notify("textDocument/didChange", params);
    }

    pub fn replace(&mut self, path: &str, old: &str, new: &str) {
        let start = self.text(path).find(old).unwrap();
        self.splice(path, start..start + old.len(), new);
    }

    /// Those of the present state. The server publishes them before it answers a request about the file.
    pub fn diagnostics(&mut self, path: &str) -> Vec<Value> {
        self.actions_of_kinds(path, 0, json!([]));
        assert_eq!(self.published[path]["version"], self.texts[path].0);
        self.published[path]["diagnostics"].as_array().unwrap().clone()
    }

    pub fn codes(&mut self, path: &str) -> Vec<String> {
        self.diagnostics(path).iter().map(|found| found["code"].as_str().unwrap().to_owned()).collect()
    }

    /// Sends nothing, so the server has to notice by itself.
    pub fn wait_for_codes(&mut self, path: &str, codes: &[&str]) {
        let has_them =
            |published: &Value| published["diagnostics"].as_array().unwrap().iter().map(|it| &it["code"]).eq(codes);
        while !self.published.get(path).is_some_and(has_them) {
            self.receive();
        }
    }

    pub fn actions(&mut self, path: &str, line: usize) -> Vec<Value> {
        self.actions_of_kinds(path, line, Value::Null)
    }

    pub fn actions_of_kinds(&mut self, path: &str, line: usize, only: Value) -> Vec<Value> {
        let params = self.action_request(path, line, only);
        self.request("textDocument/codeAction", params).unwrap().as_array().unwrap().clone()
    }

    pub fn action_request(&self, path: &str, line: usize, only: Value) -> Value {
        let cursor = json!({ "line": line, "character": 0 });
        json!({
            "textDocument": { "uri": self.uri(path) },
            "range": { "start": cursor, "end": cursor },
            "context": { "diagnostics": [], "only": only },
        })
    }

    /// Applies the action on a line whose title has these words, and saves what it changes.
    pub fn take_action(&mut self, path: &str, line: usize, words: &str) {
        let actions = self.actions(path, line);
        let chosen = actions.iter().find(|action| action["title"].as_str().unwrap().contains(words));
        let mut action = chosen.unwrap_or_else(|| panic!("no {words:?} in {actions:#?}")).clone();
        if action["edit"].is_null() {
            action = self.request("codeAction/resolve", action).unwrap();
        }
        for (uri, edits) in action["edit"]["changes"].as_object().into_iter().flatten() {
            self.apply(&self.path(&json!(uri)), edits);
        }
        for step in action["edit"]["documentChanges"].as_array().into_iter().flatten() {
            match step["kind"].as_str() {
                Some("create") => self.project.write(self.path(&step["uri"]), ""),
                Some(_) => {
                    let [old, new] = ["oldUri", "newUri"].map(|key| self.project.path(self.path(&step[key])));
                    std::fs::rename(old, new).unwrap();
                }
                None => {
                    let path = self.path(&step["textDocument"]["uri"]);
                    assert_eq!(step["textDocument"]["version"].as_i64(), self.texts.get(&path).map(|open| open.0));
                    self.apply(&path, &step["edits"]);
                }
            }
        }
    }

    fn apply(&mut self, path: &str, edits: &Value) {
        let has_mark = self.project.read(path).starts_with('\u{feff}');
        let was_open = self.texts.contains_key(path);
        if !was_open {
            self.open(path);
        }
        for edit in edits.as_array().unwrap().iter().rev() {
            let [start, end] = ["start", "end"].map(|side| offset(self.text(path), &edit["range"][side]));
            self.splice(path, start..end, edit["newText"].as_str().unwrap());
        }
        self.project.write(path, [if has_mark { "\u{feff}" } else { "" }, self.text(path)].concat());
        if !was_open {
            self.close(path);
        }
    }

    pub fn exit(&mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}

fn position(text: &str, offset: usize) -> Value {
    let before = &text[..offset];
    let in_line = before.rsplit('\n').next().unwrap();
    json!({ "line": before.matches('\n').count(), "character": in_line.encode_utf16().count() })
}

pub fn offset(text: &str, position: &Value) -> usize {
    let [line, character] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    start + String::from_utf16(&Vec::from_iter(text[start..].encode_utf16().take(character))).unwrap().len()
}
