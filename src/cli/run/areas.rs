//! Runs the engine once for each `cxxmend.toml`, on the files that are nearest to it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::sieve::{Sieve, Sieved};
use super::{Run, Sought};
use crate::cli::progress::Progress;
use crate::codemod::Codemod;
use crate::config::Config;
use crate::engine::{Chooser, Engine, Outcome, Plan, Selection, Survey};
use crate::error::Result;
use crate::project::{FileId, FileSet, Project, check_conditions};

/// Files that are searched under one configuration.
pub(super) struct Area {
    folder: PathBuf,
    config: Arc<Config>,
    /// `None` is everywhere.
    scope: Option<FileSet>,
}

/// The root's comes first, and is there even if it has no files.
pub(super) fn areas(
    project: &Project,
    codemods: &[Codemod],
    scope: Option<&FileSet>,
    warnings: &mut Vec<String>,
) -> Vec<Area> {
    let files = project.files().filter(|(id, file)| file.role.is_code() && scope.is_none_or(|all| all.contains(*id)));
    let mut files: Vec<FileId> = files.map(|(id, _)| id).collect();
    let mut areas = Vec::new();
    for nested in project.config.nested.iter().rev() {
        let is_inside = |path: &Path| path.starts_with(&nested.folder);
        if !files.iter().any(|id| is_inside(&project.file(*id).path)) {
            continue;
        }
        match &nested.config {
            Ok(config) => {
                let config = config.with_known_codemods(|name| codemods.iter().any(|codemod| codemod.name == name));
                let own = files.extract_if(.., |id| is_inside(&project.file(*id).path)).collect();
                areas.push(Area { folder: nested.folder.clone(), config: Arc::new(config), scope: Some(own) });
            }
            Err(cause) => warnings.push(format!("{cause}; the settings around it hold for its files")),
        }
    }
    let scope = if areas.is_empty() { scope.cloned() } else { Some(files.into_iter().collect()) };
    areas.push(Area { folder: PathBuf::new(), config: project.config.clone(), scope });
    areas.reverse();
    areas
}

impl Run<'_> {
    /// From now on findings count only in these files. Returns warnings about their configurations.
    pub fn narrow_to(&mut self, scope: FileSet) -> Vec<String> {
        let mut warnings = Vec::new();
        self.areas = areas(&self.project, &self.codemods, Some(&scope), &mut warnings);
        self.scope = Some(scope);
        warnings
    }

    pub(super) fn survey_areas(&self, project: &Project, sought: Sought) -> Result<Survey> {
        let mut all = Survey::default();
        for area in &self.areas {
            add(&mut all, self.with_engine(area, project, sought, |engine, project| engine.survey(project))?);
        }
        Ok(all)
    }

    pub(super) fn mend_areas(
        &self,
        start: &Project,
        sought: Sought,
        sieve: &mut Sieve,
        chooser: &mut dyn Chooser,
    ) -> Result<Outcome> {
        let mut all = Outcome { project: start.clone(), applied: Vec::new(), remaining: Survey::default() };
        let mut has_crossed = false;
        for area in &self.areas {
            let chooser = &mut Sieved { sieve, chooser, is_first_round: true };
            let outcome =
                self.with_engine(area, &all.project, sought, |engine, project| engine.run(project, chooser))?;
            let changed: FileSet = outcome.applied.iter().flat_map(|fix| fix.files.iter().copied()).collect();
            has_crossed |= mentions(&all.remaining, &changed);
            all.project = outcome.project;
            all.applied.extend(outcome.applied);
            add(&mut all.remaining, outcome.remaining);
        }
        all.project.config = start.config.clone();
        if has_crossed {
            // What an earlier area left has moved.
            let now = self.survey_areas(&all.project, sought)?;
            (all.remaining.findings, all.remaining.doubts) = (now.findings, now.doubts);
        }
        Ok(all)
    }

    /// It is the same value each time, because the project keeps some of its tables only for that one.
    fn config_with_options(&self, area: &Area) -> Result<Arc<Config>> {
        if let Some(known) = self.configs.borrow().get(&area.folder) {
            return Ok(known.clone());
        }
        let config = self
            .target
            .features
            .iter()
            .try_fold(Config::clone(&area.config), |config, it| config.with_condition(it))?;
        check_conditions(&config)?;
        let config = Arc::new(config.with_targets(&self.target.targets));
        self.configs.borrow_mut().insert(area.folder.clone(), config.clone());
        Ok(config)
    }

    fn with_engine<T>(
        &self,
        area: &Area,
        project: &Project,
        sought: Sought,
        work: impl FnOnce(&Engine, &Project) -> Result<T>,
    ) -> Result<T> {
        let mut selection = Selection {
            only: self.target.only.clone(),
            skip: self.target.skip.clone(),
            take_review: self.target.take_review,
            ignore_triggers: self.target.ignore_triggers,
            from_log: sought == Sought::Logged,
            woken: Vec::new(),
        };
        let mut project = project.clone();
        project.config = self.config_with_options(area)?;
        if selection.from_log {
            let plan = Plan::new(&self.codemods, &project.config, &selection)?;
            selection.woken = Engine { scope: area.scope.as_ref(), ..Engine::new(&plan) }.woken_targets(&project)?;
            project.config = Arc::new(project.config.with_targets(&selection.woken));
        }
        let plan = Plan::new(&self.codemods, &project.config, &selection)?;
        let progress = Progress::new();
        let (scope, is_cancelled) = (area.scope.as_ref(), self.is_cancelled);
        work(&Engine { plan: &plan, scope, progress: &|files| progress.advance(files), is_cancelled }, &project)
    }
}

/// Whether a survey holds places in any of the files.
pub fn mentions(survey: &Survey, files: &FileSet) -> bool {
    let fixes = survey.findings.iter().flat_map(|finding| &finding.remedies).flat_map(|remedy| &remedy.fix);
    let of_fixes = fixes.flat_map(|fix| fix.edits.iter().map(|edit| edit.file));
    let of_findings = survey.findings.iter().map(|finding| finding.file);
    of_findings.chain(survey.doubts.iter().map(|doubt| doubt.file)).chain(of_fixes).any(|file| files.contains(file))
}

fn add(all: &mut Survey, mut more: Survey) {
    if more.files_searched == 0 && all.files_searched > 0 {
        return;
    }
    all.findings.extend(more.findings);
    all.findings.sort_by_key(|finding| finding.file);
    all.doubts.extend(more.doubts);
    all.doubts.sort_by_key(|doubt| doubt.file);
    all.refused.extend(more.refused);
    more.notes.retain(|note| !all.notes.contains(note));
    all.notes.extend(more.notes);
    all.files_searched += more.files_searched;
    all.explained.extend(more.explained);
}
