//! The files and sites that a run could not judge, which every form of report names.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::engine::Survey;
use crate::project::{Project, Role};
use crate::store::{Store, WorkTree, external, path_text};
use crate::text::count;

pub struct Unjudged<'a> {
    pub path: &'a Path,
    /// The line and the codemod; `None` is the whole file.
    pub site: Option<(usize, &'a str)>,
    pub reason: &'a str,
}

/// The sources that a store passed over, with the cause. `tree` is where its links are.
pub fn skipped_sources(store: &dyn Store, tree: &WorkTree, project: &Project) -> Vec<(PathBuf, String)> {
    let mut skipped = store.skipped();
    skipped.retain(|(path, _)| {
        // A link may stand for a whole folder of sources.
        let is_source = Role::of(path).is_some_and(Role::is_code) || external::is_folder(&tree.root.join(path));
        is_source && !project.config.exclude.matches(path)
    });
    skipped
}

/// The files, and then the sites. `skipped` are the sources that were not read at all, with the cause.
pub fn unjudged<'a>(project: &'a Project, survey: &'a Survey, skipped: &'a [(PathBuf, String)]) -> Vec<Unjudged<'a>> {
    let refused = survey.refused.iter().map(|(file, cause)| (&project.file(*file).path, cause));
    let files = refused.chain(skipped.iter().map(|(path, cause)| (path, cause)));
    let sites = survey.doubts.iter().map(|doubt| {
        let file = project.file(doubt.file);
        Unjudged { path: &file.path, site: Some((file.line(doubt.span.start), &doubt.codemod)), reason: &doubt.cause }
    });
    files.map(|(path, reason)| Unjudged { path, site: None, reason }).chain(sites).collect()
}

/// Sentences for people. Files are few, and are always named.
pub fn unjudged_summary(all: &[Unjudged], verbose: bool) -> Vec<String> {
    const NAMED_FILES: usize = 20;
    let files = all.iter().filter(|unjudged| unjudged.site.is_none()).count();
    let listed = if verbose { all.len() } else { files.min(NAMED_FILES) };
    let mut lines: Vec<String> = all[..listed].iter().map(ToString::to_string).collect();
    let counts = [(files, "file"), (all.len() - files, "site")];
    let counts: Vec<String> =
        counts.iter().filter(|(number, _)| *number > 0).map(|(n, noun)| count(*n, noun)).collect();
    if !counts.is_empty() {
        let hint = if listed == all.len() { "" } else { "; --verbose lists them" };
        lines.push(format!("{} could not be judged{hint}", counts.join(" and ")));
    }
    lines
}

impl fmt::Display for Unjudged<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (path, reason) = (path_text(self.path), self.reason);
        match self.site {
            Some((line, codemod)) => write!(out, "{path}:{line}: not judged: {reason} [{codemod}]"),
            None => write!(out, "{path}: skipped: {reason}"),
        }
    }
}
