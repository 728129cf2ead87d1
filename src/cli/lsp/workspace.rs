//! One project, kept in step with the editor's text and with the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use super::client::{self, Severity};
use super::document::Document;
use super::positions::Positions;
use super::{diagnostics, uri};
use crate::change::Finding;
use crate::cli::revise::with_texts;
use crate::cli::run::{Content, Run, Target};
use crate::codemod::catalogue;
use crate::config;
use crate::error::{Error, Result};
use crate::parse::MAX_FILE_BYTES;
use crate::project::{FileId, Project};
use crate::store::{Baseline, DiskChange, Located, Store, Texts, Unsaved, Watch, WorkTree, external};

/// What all projects of a server share.
#[derive(Clone, Copy)]
pub struct Setup<'t> {
    pub target: &'t Target,
    pub is_cancelled: &'t (dyn Fn() -> bool + Sync),
}

/// All its paths start at the root.
pub struct Workspace<'t> {
    pub tree: WorkTree,
    /// The root as the editor spells it, which may be through a link.
    spelled_root: PathBuf,
    setup: Setup<'t>,
    /// `None` while the project cannot be read.
    run: Option<Run<'t>>,
    documents: BTreeMap<PathBuf, Document>,
    /// The document that was edited last, whose findings the user is waiting for.
    focus: Option<PathBuf>,
    pending: Pending,
    /// What has been said since the project was read, and is not said again.
    said: BTreeSet<String>,
    pub watch: Option<Watch>,
}

/// What has happened since `run` was brought up to date.
#[derive(Default)]
struct Pending {
    written: BTreeSet<PathBuf>,
    may_list_other_files: bool,
    needs_reload: bool,
}

impl<'t> Workspace<'t> {
    pub fn new(tree: WorkTree, spelled_root: PathBuf, setup: Setup<'t>) -> Self {
        let pending = Pending { needs_reload: true, ..Pending::default() };
        let (documents, said) = Default::default();
        Self { tree, spelled_root, setup, run: None, documents, focus: None, pending, said, watch: None }
    }

    pub fn project(&self) -> Option<&Project> {
        self.run.as_ref().map(|run| &run.project)
    }

    pub fn document(&self, path: &Path) -> Option<&Document> {
        self.documents.get(path)
    }

    pub fn path_of(&self, uri: &str) -> Option<PathBuf> {
        self.documents.iter().find(|(_, document)| document.uri == uri).map(|(path, _)| path.clone())
    }

    pub fn uri(&self, path: &Path) -> String {
        self.document(path).map_or_else(|| uri::of(&self.spelled_root.join(path)), |document| document.uri.clone())
    }

    pub fn has_documents(&self) -> bool {
        !self.documents.is_empty()
    }

    pub fn open(&mut self, path: PathBuf, document: Document) {
        self.pending.may_list_other_files |= self.project().is_some_and(|project| project.file_at(&path).is_none());
        self.documents.insert(path.clone(), document);
        self.pending.written.insert(path.clone());
        self.focus = Some(path);
    }

    pub fn edit(&mut self, path: PathBuf, edit: impl FnOnce(&mut Document)) {
        self.documents.get_mut(&path).map(edit);
        self.pending.written.insert(path.clone());
        self.focus = Some(path);
    }

    pub fn close(&mut self, path: PathBuf) {
        if let Some(mut document) = self.documents.remove(&path) {
            document.publish(Vec::new());
        }
        self.pending.may_list_other_files |= !external::exists(&self.tree.root.join(&path));
        self.pending.written.insert(path);
    }

    pub fn note(&mut self, change: &DiskChange) {
        let (DiskChange::Written(whole) | DiskChange::Moved(whole)) = change else {
            self.pending.needs_reload = true;
            return;
        };
        let Ok(path) = whole.strip_prefix(&self.tree.root) else { return };
        if path.iter().any(|part| part == ".git") {
            return;
        }
        let is_moved = matches!(change, DiskChange::Moved(_));
        // A folder that is replaced as a whole tells nothing of the files in it.
        let holds_files = |project: &Project| project.files().any(|(_, file)| file.path.starts_with(path));
        let is_replaced = is_moved && external::is_folder(whole) && self.project().is_some_and(holds_files);
        self.pending.needs_reload |= self.run.is_none() || is_replaced || self.is_setting(path);
        self.pending.may_list_other_files |= is_moved || path.ends_with(".gitignore");
        self.pending.written.insert(path.to_owned());
    }

    /// Whether a file steers the run. Such a file counts as it is on disk.
    fn is_setting(&self, path: &Path) -> bool {
        let database = self.setup.target.compile_commands.as_deref().and_then(Path::file_name);
        let is_named = |name| name == config::FILE_NAME || name == "compile_commands.json" || Some(name) == database;
        path.file_name().is_some_and(is_named) || path.ends_with(Baseline::PATH) || catalogue::may_depend_on(path)
    }

    pub fn has_work(&self) -> bool {
        let Pending { written, may_list_other_files, needs_reload } = &self.pending;
        let is_behind = !written.is_empty() || *may_list_other_files || *needs_reload;
        self.has_documents() && is_behind || self.documents.values().any(|document| document.findings.is_none())
    }

    /// Searches the document that was edited last, or else all the others that need it.
    pub fn work(&mut self) {
        self.catch_up();
        let unsearched = self.documents.iter().filter(|(_, document)| document.findings.is_none());
        let mut paths: Vec<PathBuf> = unsearched.map(|(path, _)| path.clone()).collect();
        if let Some(focus) = self.focus.take_if(|focus| paths.contains(focus)) {
            paths = vec![focus];
        }
        self.search(&paths);
    }

    /// Gives one document its findings, unless a newer edit is waiting.
    pub fn refresh(&mut self, path: &Path) {
        self.catch_up();
        if self.document(path).is_some_and(|document| document.findings.is_none()) {
            self.search(&[path.to_owned()]);
        }
    }

    /// The project after `cxxmend fix` on one file.
    pub fn mend(&mut self, path: &Path) -> Result<Project> {
        self.catch_up();
        let run = self.run.as_mut().ok_or_else(|| Error::new("the project cannot be read"))?;
        run.narrow_to(run.project.file_at(path).into_iter().collect());
        Ok(run.mend_all(&|_, _| true)?.project)
    }

    fn search(&mut self, paths: &[PathBuf]) {
        // Text is broken in every way while it is typed. A defect that it trips must not end the session.
        let found = catch_unwind(AssertUnwindSafe(|| self.findings_in(paths)));
        let mut findings =
            match found.unwrap_or_else(|_| Err(Error::new("internal error; the editor's log has its cause"))) {
                Ok(findings) => findings,
                Err(_) if (self.setup.is_cancelled)() => return,
                Err(cause) => {
                    self.say_once(cause.to_string(), |sentence| client::show(Severity::Error, sentence));
                    Vec::new()
                }
            };
        for path in paths {
            let id = self.project().and_then(|project| project.file_at(path));
            let own: Vec<Finding> = findings.extract_if(.., |finding| Some(finding.file) == id).collect();
            let Some(document) = self.documents.get_mut(path) else { continue };
            document.publish(diagnostics::all(&own, &Positions::in_sent(&document.text), &document.uri));
            document.findings = Some(own);
        }
    }

    fn findings_in(&mut self, paths: &[PathBuf]) -> Result<Vec<Finding>> {
        let Some(run) = self.run.as_mut().filter(|_| !paths.is_empty()) else { return Ok(Vec::new()) };
        let mut warnings = run.narrow_to(paths.iter().filter_map(|path| run.project.file_at(path)).collect());
        warnings.append(&mut run.warnings);
        let survey = run.survey(&run.project);
        for warning in warnings {
            self.say_once(warning, |sentence| client::show(Severity::Warning, sentence));
        }
        let survey = survey?;
        survey.notes.into_iter().for_each(|note| self.say_once(note, client::log));
        Ok(survey.findings)
    }

    fn say_once(&mut self, sentence: String, say: impl FnOnce(&str)) {
        // Notes name lines, so edits make ever new ones.
        const MAX_REMEMBERED: usize = 256;
        if self.said.len() >= MAX_REMEMBERED {
            self.said.clear();
        }
        if !self.said.contains(&sentence) {
            say(&sentence);
            self.said.insert(sentence);
        }
    }

    /// Makes `run` what reading everything anew would give, with as little work as will do.
    fn catch_up(&mut self) {
        let pending = std::mem::take(&mut self.pending);
        let open = self.documents.iter().filter(|(path, _)| !self.is_setting(path));
        let texts: Texts = open.map(|(path, document)| (path.clone(), document.text.clone())).collect();
        let store = Unsaved { tree: &self.tree, texts: &texts };
        match self.run.as_mut().filter(|_| !pending.needs_reload).map(|run| revise(&mut run.project, &store, &pending))
        {
            Some(Revised::Same) => return,
            Some(Revised::Edited) => {}
            None if !pending.needs_reload => return,
            Some(Revised::OtherFiles) | None => self.reload(texts),
        }
        self.documents.values_mut().for_each(|document| document.findings = None);
    }

    fn reload(&mut self, texts: Texts) {
        // The old one goes first, or both would be in memory.
        self.run = None;
        let located = Located { tree: WorkTree::at(&self.tree.root), paths: Vec::new(), escaping: Vec::new() };
        match Run::read(self.setup.target, &located, Content::Unsaved(texts)) {
            Ok(mut run) => {
                run.is_cancelled = self.setup.is_cancelled;
                self.run = Some(run);
                self.said.clear();
            }
            Err(cause) => self.say_once(cause.to_string(), |sentence| client::show(Severity::Error, sentence)),
        }
    }
}

enum Revised {
    Same,
    Edited,
    /// The set of files has changed, so the project must be read again.
    OtherFiles,
}

fn revise(project: &mut Project, store: &dyn Store, pending: &Pending) -> Revised {
    if pending.may_list_other_files && !store.list().is_ok_and(|entries| project.agrees_with(&entries)) {
        return Revised::OtherFiles;
    }
    let mut texts = Vec::new();
    for path in &pending.written {
        match project.file_at(path).map(|id| (id, store.read(path, MAX_FILE_BYTES))) {
            Some((id, Ok(text))) => texts.extend((text != *project.file(id).bytes).then_some((id, text))),
            None if !project.has_passed_over(path) => {}
            Some((_, Err(_))) | None => return Revised::OtherFiles,
        }
    }
    if texts.is_empty() {
        return Revised::Same;
    }
    let edited: Vec<FileId> = texts.iter().map(|(id, _)| *id).collect();
    let earlier = std::mem::replace(project, with_texts(project, texts));
    if edited.into_iter().all(|id| project.keeps_files_of(&earlier, id)) {
        Revised::Edited
    } else {
        Revised::OtherFiles
    }
}
