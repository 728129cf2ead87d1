//! What `check`, `diff` and `fix` share: the project, the codemods, and where findings count.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::authoring;
use super::progress::Progress;
use crate::change::{EditKind, Finding, FindingId};
use crate::codemod::Codemod;
use crate::engine::{Choice, Chooser, Engine, Plan, Selection, Survey};
use crate::error::Result;
use crate::facts::{FileSet, Project, Role};
use crate::report::{self, Taken, output};
use crate::store::{Located, Store, WorkTree, path_bytes};
use crate::text;

#[derive(clap::Args)]
pub struct Target {
    /// Where to report findings [default: the whole project]
    pub paths: Vec<PathBuf>,
    /// Run only these codemods, even if they are off by default or need review
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave out these codemods
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    skip: Vec<String>,
    /// Also apply fixes that are marked for review
    #[arg(long = "unsafe")]
    pub take_review: bool,
    /// List the files and sites that could not be judged
    #[arg(long, short)]
    verbose: bool,
    /// Parse every declaration, to show that no trigger hides a finding
    #[arg(long, hide = true)]
    ignore_triggers: bool,
    #[command(flatten)]
    rewrite: authoring::Rewrite,
}

pub struct Run<'t> {
    pub target: &'t Target,
    pub tree: WorkTree,
    pub project: Project,
    codemods: Vec<Codemod>,
    /// `None` is everywhere.
    scope: Option<FileSet>,
    /// Sources in the scope that were not read, with the cause.
    skipped: Vec<(PathBuf, String)>,
}

/// The project after a run's fixes, in memory.
pub struct Mended {
    pub project: Project,
    pub taken: Vec<Taken>,
    pub remaining: Survey,
}

impl<'t> Run<'t> {
    /// Reads the project from `store`. It is never freed, which would take as long as reading it.
    pub fn load(target: &'t Target, located: &Located, store: &dyn Store) -> Result<&'t Self> {
        let codemods = target.rewrite.codemods(&located.tree)?;
        let project = Project::load(store)?;
        let named: FxHashSet<&Path> = located.paths.iter().map(PathBuf::as_path).collect();
        let in_scope = |path: &Path| target.paths.is_empty() || path.ancestors().any(|folder| named.contains(folder));
        let scope = (!target.paths.is_empty())
            .then(|| project.files().filter(|(_, file)| in_scope(&file.path)).map(|(id, _)| id).collect());
        let mut skipped = store.skipped();
        skipped.retain(|(path, _)| {
            in_scope(path) && Role::of(path).is_some_and(Role::is_code) && !project.config.exclude.matches(path)
        });
        let escaping = located.escaping.iter();
        skipped.extend(escaping.map(|path| (path.clone(), "a link leads from it out of the project".to_owned())));
        for (path, cause) in fruitless(&project, located) {
            if skipped.iter().all(|(other, _)| other != path) {
                output::note(&format!("{}: {cause}", path.display()));
            }
        }
        Ok(Box::leak(Box::new(Self { target, tree: located.tree.clone(), project, codemods, scope, skipped })))
    }

    fn with_engine<T>(&self, work: impl FnOnce(&Engine) -> Result<T>) -> Result<T> {
        let Target { only, skip, ignore_triggers, .. } = self.target;
        let selection = Selection { only: only.clone(), skip: skip.clone(), ignore_triggers: *ignore_triggers };
        let plan = Plan::new(&self.codemods, &self.project.config, &selection)?;
        let progress = Progress::new();
        work(&Engine { plan: &plan, scope: self.scope.as_ref(), progress: &|files| progress.advance(files) })
    }

    pub fn survey(&self) -> Result<Survey> {
        self.with_engine(|engine| engine.survey(&self.project))
    }

    /// Applies what the chooser takes to `project`, which is the run's own or a later state of it.
    pub fn mend(&self, project: &Project, chooser: &mut dyn Chooser) -> Result<Mended> {
        let mut witness = Witness { chooser, original: project, seen: FxHashMap::default() };
        let outcome = self.with_engine(|engine| engine.run(project, &mut witness))?;
        let taken = outcome.applied.into_iter().map(|applied| {
            let Seen { place, reach, created } = witness.seen.get(&applied.id).cloned().unwrap_or_default();
            Taken { applied, place, reach, created }
        });
        Ok(Mended { taken: taken.collect(), project: outcome.project, remaining: outcome.remaining })
    }

    /// Prints what was inferred, and what could not be judged.
    pub fn print_notes(&self, project: &Project, survey: &Survey) {
        survey.notes.iter().for_each(|note| output::note(note));
        report::unjudged(project, survey, &self.skipped, self.target.verbose)
            .iter()
            .for_each(|line| output::note(line));
    }
}

/// The named paths under which nothing can be reported, with the cause.
fn fruitless<'l>(project: &Project, located: &'l Located) -> Vec<(&'l Path, &'static str)> {
    let named: FxHashSet<&Path> = located.paths.iter().map(PathBuf::as_path).collect();
    let mut has_own_source: FxHashMap<&Path, bool> = FxHashMap::default();
    for (_, file) in project.files().filter(|(_, file)| !named.is_empty() && file.role.is_code()) {
        for path in file.path.ancestors().filter_map(|folder| named.get(folder)) {
            *has_own_source.entry(path).or_default() |= !file.foreign;
        }
    }
    let cause = |path: &'l PathBuf| match has_own_source.get(path.as_path()) {
        _ if path.as_os_str().is_empty() => None,
        Some(true) => None,
        Some(false) => Some((path.as_path(), "skipped: it is excluded or in a submodule")),
        None => Some((path.as_path(), "skipped: it is git-ignored, or has no C, C++, CUDA or HIP source")),
    };
    located.paths.iter().filter_map(cause).collect()
}

/// Passes a chooser's choices on, and notes what they do while their findings are at hand.
struct Witness<'a> {
    chooser: &'a mut dyn Chooser,
    original: &'a Project,
    seen: FxHashMap<FindingId, Seen>,
}

#[derive(Clone, Default)]
struct Seen {
    place: String,
    reach: Vec<String>,
    created: Vec<PathBuf>,
}

impl Chooser for Witness<'_> {
    fn choose(&mut self, project: &Project, findings: &[Finding]) -> Result<Vec<Choice>> {
        let choices = self.chooser.choose(project, findings)?;
        for choice in &choices {
            let finding = &findings[choice.finding];
            let Ok(fix) = &finding.remedies[choice.remedy].fix else { continue };
            let place = if finding.file.index() < self.original.files().len() {
                self.original.file(finding.file).place(finding.id.offset)
            } else {
                project.file(finding.file).place(finding.span.start)
            };
            let mut seen = Seen { place, ..Seen::default() };
            let others = fix.files().into_iter().filter(|file| *file != finding.file);
            let others: Vec<String> = others.map(|file| project.file(file).name()).collect();
            seen.reach.extend((!others.is_empty()).then(|| format!("changed {}", others.join(", "))));
            for edit in fix.edits.iter() {
                let name = |path: &Path| text::lossy(&path_bytes(path));
                match &edit.kind {
                    EditKind::Rename { to } => {
                        seen.reach.push(format!("renamed {} to {}", project.file(edit.file).name(), name(to)));
                    }
                    EditKind::Create { path, .. } => {
                        seen.reach.push(format!("created {}", name(path)));
                        seen.created.push(path.clone());
                    }
                    _ => {}
                }
            }
            self.seen.insert(finding.id.clone(), seen);
        }
        Ok(choices)
    }
}
