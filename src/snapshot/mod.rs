//! Runs the snapshots of codemods. It reads and writes nothing itself, and executes nothing.

mod compare;

use std::collections::BTreeMap;

pub use compare::{Failure, Wording, compare};

use crate::change::{Finding, Remedy};
use crate::codemod::Codemod;
use crate::engine::{Choice, Chooser, Engine, Plan, Selection, Survey};
use crate::error::Result;
use crate::project::Project;
use crate::report;
use crate::store::Memory;

/// Where a project keeps the snapshots of its own codemods.
pub const FOLDER: &str = ".cxxmend/snapshots";

/// The folder of a case that holds its input tree.
pub const INPUT: &str = "before";
const FINDINGS: &str = "findings.txt";
const BLOCKED: &str = "blocked at ";

/// What a codemod does to a tree: the contents of the files beside `before/`, by name. None is empty.
pub type Record = BTreeMap<String, Vec<u8>>;

pub struct Observed {
    pub record: Record,
    /// Findings that the trigger hides or makes up, as lines of the record.
    pub trigger_faults: Vec<String>,
    /// The sites that could not be judged, with the cause.
    pub doubts: Vec<String>,
}

/// Whether a file beside `before/` belongs to the record.
pub fn is_recorded(name: &str) -> bool {
    let number = name.strip_prefix("fix-").and_then(|rest| rest.strip_suffix(".diff"));
    name == FINDINGS || number.is_some_and(|number| number.parse::<usize>().is_ok())
}

/// Runs one of the codemods as `--only` does, once for each of its alternatives.
pub fn observe(codemods: &[Codemod], codemod: &Codemod, input: &Memory) -> Result<Observed> {
    let project = Project::load(input)?;
    let plan = |ignore_triggers: bool| {
        let selection = Selection { only: vec![codemod.name.clone()], ignore_triggers, ..Selection::default() };
        Plan::new(codemods, &project.config, &selection)
    };
    let (triggered, untriggered) = (plan(false)?, plan(true)?);
    let engine = Engine::new(&triggered);
    let survey = engine.survey(&project)?;
    let findings = finding_lines(&project, &survey);
    let all = finding_lines(&project, &Engine { plan: &untriggered, ..engine }.survey(&project)?);
    let differing =
        all.iter().filter(|line| !findings.contains(line)).chain(findings.iter().filter(|line| !all.contains(line)));
    let trigger_faults = differing.cloned().collect();

    let mut record =
        Record::from([(FINDINGS.to_owned(), findings.iter().flat_map(|line| [line, "\n"]).collect::<String>().into())]);
    for position in 0..codemod.rows().iter().map(|row| row.fixes.len()).max().unwrap_or(0) {
        let mut alternative = Alternative { codemod: &codemod.name, position };
        let outcome = engine.run(&project, &mut alternative)?;
        let mut text = String::new();
        for finding in &outcome.remaining.findings {
            let why = alternative.of(finding).and_then(|(_, remedy)| remedy.fix.as_ref().err());
            let place = outcome.project.file(finding.file).place(finding.span.start);
            text += &format!("{BLOCKED}{place}: {}\n", why.map_or("the codemod has no remedy here", |why| &why.0));
        }
        text.extend(outcome.applied.iter().flat_map(|fix| &fix.notes).map(|note| format!("note: {note}\n")));
        let patch = report::patch(&outcome.project.changes_since(&project));
        record.insert(format!("fix-{}.diff", position + 1), [text.into_bytes(), patch].concat());
    }
    record.retain(|_, text| !text.is_empty());
    let doubts = survey.doubts.iter().map(|it| format!("{}: {}", project.file(it.file).place(it.span.start), it.cause));
    let refused = survey.refused.iter().map(|(file, cause)| format!("{}: {cause}", project.file(*file).name()));
    Ok(Observed { record, trigger_faults, doubts: doubts.chain(refused).collect() })
}

/// `path:line:column: message`
fn finding_lines(project: &Project, survey: &Survey) -> Vec<String> {
    let line = |finding: &Finding| {
        let (file, start) = (project.file(finding.file), finding.span.start);
        format!("{}:{}: {}", file.place(start), file.lines().column(&file.bytes, start), finding.message)
    };
    survey.findings.iter().map(line).collect()
}

/// Takes one `[[fix]]` of one codemod wherever it is not blocked.
struct Alternative<'a> {
    codemod: &'a str,
    position: usize,
}

impl Alternative<'_> {
    fn of<'f>(&self, finding: &'f Finding) -> Option<(usize, &'f Remedy)> {
        finding.remedies.iter().enumerate().filter(|(_, remedy)| remedy.codemod == self.codemod).nth(self.position)
    }
}

impl Chooser for Alternative<'_> {
    fn choose(&mut self, _: &Project, findings: &[Finding]) -> Result<Vec<Choice>> {
        let choice = |(index, finding): (usize, &Finding)| {
            let (remedy, _) = self.of(finding).filter(|(_, remedy)| remedy.fix.is_ok())?;
            Some(Choice { finding: index, remedy })
        };
        Ok(findings.iter().enumerate().filter_map(choice).collect())
    }
}
