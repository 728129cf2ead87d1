//! Answers the editor's messages, and searches whenever none is waiting.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::client::{self, Client, Severity};
use super::document::Document;
use super::inbox::{Event, Inbox};
use super::protocol::{
    self, AboutDocument, CodeActions, DidChange, DidChangeWatchedFiles, DidOpen, Initialize, Unresolved,
};
use super::workspace::{Setup, Workspace};
use super::{actions, uri};
use crate::cli::run::Target;
use crate::store::{DiskChange, Watch, WorkTree};

/// A checkout or a build changes many files, which are then taken together.
const DISK_PATIENCE: Duration = Duration::from_millis(200);

type Refusal = (ErrorCode, String);

#[derive(PartialEq, Eq)]
enum Stage {
    Starting,
    Serving,
    ShutDown,
}

pub struct Server<'t> {
    inbox: &'t Inbox,
    setup: Setup<'t>,
    stage: Stage,
    client: Client,
    /// The folders that the editor has open, with links resolved.
    folders: Vec<PathBuf>,
    workspaces: Vec<Workspace<'t>>,
}

impl<'t> Server<'t> {
    pub fn new(target: &'t Target, inbox: &'t Inbox, is_cancelled: &'t (dyn Fn() -> bool + Sync)) -> Self {
        let (client, folders, workspaces) = Default::default();
        Self { inbox, setup: Setup { target, is_cancelled }, stage: Stage::Starting, client, folders, workspaces }
    }

    /// Whether the editor asked for a shutdown before it left.
    pub fn serve(mut self) -> bool {
        // When to start on the work that there is, if nothing comes before.
        let mut due: Option<Instant> = None;
        loop {
            let patience = due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
            match self.inbox.next(patience) {
                None => {
                    let busy = self.workspaces.iter_mut().find(|workspace| workspace.has_work());
                    due = busy.map(Workspace::work).map(|()| Instant::now());
                }
                Some(Event::Disk(change)) => {
                    self.note(&change);
                    due.get_or_insert(Instant::now() + DISK_PATIENCE);
                }
                Some(Event::Malformed(cause)) => client::show(Severity::Error, &format!("malformed message: {cause}")),
                Some(Event::Message(Message::Notification(told))) if told.method == "exit" => break,
                Some(Event::Message(message)) => {
                    self.take(message);
                    due = Some(Instant::now());
                }
                Some(Event::End) => break,
            }
        }
        // The process ends here, and freeing a project takes as long as reading it.
        std::mem::forget(self.workspaces);
        self.stage == Stage::ShutDown
    }

    fn take(&mut self, message: Message) {
        match message {
            Message::Request(Request { id, method, params }) => client::send(match self.answer(&method, params) {
                Ok(result) => Response::new_ok(id, result),
                Err((code, cause)) => Response::new_err(id, code as i32, cause),
            }),
            Message::Notification(Notification { method, params }) if self.stage == Stage::Serving => {
                if let Err((_, cause)) = self.hear(&method, params) {
                    client::show(Severity::Error, &format!("malformed {method}: {cause}"));
                }
            }
            Message::Notification(_) | Message::Response(_) => {}
        }
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        match (&self.stage, method) {
            (Stage::Starting, "initialize") => Ok(self.initialize(parsed(params)?)),
            (Stage::Starting, _) => Err((ErrorCode::ServerNotInitialized, "`initialize` must come first".to_owned())),
            (Stage::ShutDown, _) | (_, "initialize") => {
                Err((ErrorCode::InvalidRequest, format!("it is too late for `{method}`")))
            }
            (_, "shutdown") => {
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            (_, "textDocument/codeAction") => self.code_actions(&parsed(params)?),
            (_, "codeAction/resolve") => self.resolve(params),
            _ => Err((ErrorCode::MethodNotFound, format!("cxxmend has no `{method}`"))),
        }
    }

    fn hear(&mut self, method: &str, params: Value) -> Result<(), Refusal> {
        match method {
            "textDocument/didOpen" => self.open(Document::new(parsed::<DidOpen>(params)?.text_document)),
            protocol::DID_CHANGE => {
                let DidChange { text_document, content_changes } = parsed(params)?;
                if let Some((workspace, path)) = opened(&mut self.workspaces, &text_document.uri) {
                    workspace.edit(path, |document| document.edit(text_document.version, content_changes));
                }
            }
            "textDocument/didClose" => {
                let uri = parsed::<AboutDocument>(params)?.text_document.uri;
                if let Some((workspace, path)) = opened(&mut self.workspaces, &uri) {
                    workspace.close(path);
                }
            }
            // These two keep a project right where the system cannot watch it.
            "textDocument/didSave" => {
                let path = uri::real_path(&parsed::<AboutDocument>(params)?.text_document.uri);
                path.into_iter().for_each(|path| self.note(&DiskChange::Written(path)));
            }
            "workspace/didChangeWatchedFiles" => {
                let changes = parsed::<DidChangeWatchedFiles>(params)?.changes;
                let paths = changes.iter().filter_map(|change| uri::real_path(&change.uri));
                paths.for_each(|path| self.note(&DiskChange::Moved(path)));
            }
            _ => {}
        }
        Ok(())
    }

    fn initialize(&mut self, Initialize { capabilities, root_uri, workspace_folders }: Initialize) -> Value {
        const INCREMENTAL: u8 = 2;
        let named = workspace_folders.into_iter().flatten().map(|folder| folder.uri).chain(root_uri);
        self.folders = named.filter_map(|folder| uri::real_path(&folder)).collect();
        (self.client, self.stage) = (Client::with(&capabilities), Stage::Serving);
        json!({
            "serverInfo": { "name": "cxxmend", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
                "codeActionProvider": { "codeActionKinds": [actions::QUICK_FIX, actions::FIX_ALL], "resolveProvider": true },
            },
        })
    }

    fn note(&mut self, change: &DiskChange) {
        self.workspaces.iter_mut().for_each(|workspace| workspace.note(change));
    }

    /// The project in which `cxxmend check` would run from the editor's folder, or else from the file's. A file that
    /// is in none, such as a system header, gets no findings.
    fn tree_around(&self, path: &Path) -> Option<WorkTree> {
        let folder = self.folders.iter().find(|folder| path.starts_with(folder));
        let marked =
            folder.and_then(|folder| WorkTree::marked_around(folder)).or_else(|| WorkTree::marked_around(path));
        marked.or_else(|| Some(WorkTree::at(folder?)))
    }

    fn open(&mut self, document: Document) {
        let Some(whole) = uri::real_path(&document.uri) else { return };
        let Some(tree) = self.tree_around(&whole) else { return };
        let Ok(path) = whole.strip_prefix(&tree.root).map(Path::to_owned) else { return };
        if let Some(known) = self.workspaces.iter_mut().find(|workspace| workspace.tree.root == tree.root) {
            return known.open(path, document);
        }
        self.workspaces.retain(Workspace::has_documents);
        let spelled = uri::spelled_path(&document.uri).filter(|spelled| spelled.ends_with(&path));
        let spelled_root = spelled.and_then(|spelled| spelled.ancestors().nth(path.iter().count()).map(Path::to_owned));
        let mut workspace = Workspace::new(tree.clone(), spelled_root.unwrap_or(tree.root), self.setup);
        match Watch::start(&workspace.tree, self.inbox.slot_for_disk_changes()) {
            Ok(watch) => workspace.watch = Some(watch),
            Err(cause) => client::show(Severity::Warning, &format!("changes on disk are not followed: {cause}")),
        }
        workspace.open(path, document);
        self.workspaces.push(workspace);
    }

    fn code_actions(&mut self, request: &CodeActions) -> Result<Value, Refusal> {
        let Some((workspace, path)) = opened(&mut self.workspaces, &request.text_document.uri) else {
            return Ok(json!([]));
        };
        workspace.refresh(&path);
        let actions = actions::offered(workspace, &path, request, &self.client);
        self.unless_outdated(Ok(actions.into()))
    }

    fn resolve(&mut self, mut action: Value) -> Result<Value, Refusal> {
        if action["kind"] != actions::FIX_ALL {
            return Ok(action);
        }
        let uri = parsed::<Unresolved>(action.clone())?.data.uri;
        let closed = || (ErrorCode::RequestFailed, "the file is not open".to_owned());
        let (workspace, path) = opened(&mut self.workspaces, &uri).ok_or_else(closed)?;
        let edit = actions::fix_all(workspace, &path, &self.client);
        action["edit"] = self.unless_outdated(edit.map_err(|cause| (ErrorCode::RequestFailed, cause.to_string())))?;
        Ok(action)
    }

    fn unless_outdated(&self, answer: Result<Value, Refusal>) -> Result<Value, Refusal> {
        if (self.setup.is_cancelled)() {
            Err((ErrorCode::ContentModified, "the text has changed".to_owned()))
        } else {
            answer
        }
    }
}

fn opened<'w, 't>(workspaces: &'w mut [Workspace<'t>], uri: &str) -> Option<(&'w mut Workspace<'t>, PathBuf)> {
    workspaces.iter_mut().find_map(|workspace| workspace.path_of(uri).map(|path| (workspace, path)))
}

fn parsed<T: DeserializeOwned>(params: Value) -> Result<T, Refusal> {
    serde_json::from_value(params).map_err(|cause| (ErrorCode::InvalidParams, cause.to_string()))
}
