//! Reads a codemod's folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::triggers::RawTrigger;
use super::{Codemod, Step, Transform};
use crate::change::Safety;
use crate::config::Document;
use crate::error::{Error, Result};
use crate::families::VOCABULARY;
use crate::rule::{Queries, REWRITE, Template};
use crate::text::{self, did_you_mean};

const FORMAT: u32 = 1;

/// After every built-in remedy.
const DEFAULT_ORDER: i64 = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    format: Spanned<u32>,
    message: Spanned<String>,
    trigger: Option<Spanned<RawTrigger>>,
    problem: Option<Spanned<String>>,
    order: Option<i64>,
    enabled_by_default: Option<bool>,
    unattended: Option<bool>,
    #[serde(default)]
    named_in_errors: bool,
    #[serde(default)]
    fix: Vec<RawFix>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawFix {
    title: Spanned<String>,
    trade_off: Option<String>,
    #[serde(default)]
    safety: Safety,
    steps: Vec<Spanned<BTreeMap<String, Spanned<String>>>>,
}

impl Codemod {
    /// `read` gives a file of the folder by its name. A `problem` that is nearly one of `others` is taken for a slip.
    pub fn load(
        folder: &Path,
        read: &dyn Fn(&str) -> Option<Vec<u8>>,
        others: &[Codemod],
        queries: &mut Queries,
    ) -> Result<Self> {
        let document = |name: &str| {
            let path = folder.join(name);
            Document::new(&path, &read(name).ok_or_else(|| Error::in_file(&path, "a codemod needs this file"))?)
        };
        let file = document("codemod.toml")?;
        let manifest: Manifest = file.parse()?;
        if *manifest.format.get_ref() != FORMAT {
            return Err(file.error(manifest.format.span().start, format!("this version reads `format = {FORMAT}`")));
        }
        if let Some(problem) = &manifest.problem
            && others.iter().all(|other| other.problem != *problem.get_ref())
            && let Some(meant) =
                others.iter().find(|other| strsim::damerau_levenshtein(&other.problem, problem.get_ref()) == 1)
        {
            let cause = format!("unknown problem `{}`; did you mean `{}`?", problem.get_ref(), meant.problem);
            return Err(file.error(problem.span().start, cause));
        }
        let clauses = queries.read(&document("query.scm")?)?;
        let captures: Vec<&str> = clauses.iter().flat_map(|clause| &clause.captures).map(String::as_str).collect();
        let message = template(&file, &manifest.message, &captures)?;
        let mut fixes = Vec::new();
        for fix in manifest.fix {
            if fix.steps.is_empty() {
                return Err(file
                    .error(fix.title.span().start, "a fix needs a step; a codemod that only reports has no [[fix]]"));
            }
            let title = template(&file, &fix.title, &captures)?;
            let steps = fix.steps.iter().map(|raw| step(&file, raw, &captures)).collect::<Result<_>>()?;
            fixes.push(Transform { title, trade_off: fix.trade_off, safety: fix.safety, steps });
        }
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Codemod {
            manual: text::lossy(&read("README.md").unwrap_or_default())
                .trim_start_matches('\u{feff}')
                .replace("\r\n", "\n"),
            message,
            problem: manifest.problem.map_or_else(|| name.clone(), Spanned::into_inner),
            order: manifest.order.unwrap_or(DEFAULT_ORDER),
            on_by_default: manifest.enabled_by_default.unwrap_or(true),
            unattended: manifest.unattended.unwrap_or(true),
            named_in_errors: manifest.named_in_errors,
            one_off: false,
            trigger: match manifest.trigger {
                Some(trigger) => {
                    Some(trigger.get_ref().read(queries).map_err(|cause| file.error(trigger.span().start, cause))?)
                }
                None => None,
            },
            clauses,
            fixes,
            name,
        })
    }
}

fn template(file: &Document, text: &Spanned<String>, captures: &[&str]) -> Result<Template> {
    let offset = text.span().start;
    let template = Template::parse(text.get_ref(), VOCABULARY).map_err(|cause| file.error(offset, cause))?;
    template.captures().try_for_each(|capture| check_bound(file, offset, capture, captures))?;
    Ok(template)
}

fn step(file: &Document, raw: &Spanned<BTreeMap<String, Spanned<String>>>, captures: &[&str]) -> Result<Step> {
    let (start, keys) = (raw.span().start, raw.get_ref());
    let name = keys.get("do").ok_or_else(|| file.error(start, "a step needs `do`, which names its action"))?;
    let action = VOCABULARY.actions().find(|action| action.name == name.get_ref()).ok_or_else(|| {
        let hint = did_you_mean(name.get_ref(), VOCABULARY.actions().map(|action| action.name));
        file.error(name.span().start, format!("unknown action `{}`{hint}", name.get_ref()))
    })?;
    let known = || action.keys.iter().map(|key| key.name).chain(["do", "at"]);
    if let Some((key, value)) = keys.iter().find(|(key, _)| !known().any(|name| name == *key)) {
        let hint = Some(did_you_mean(key, known())).filter(|hint| !hint.is_empty());
        let hint = hint.unwrap_or_else(|| format!("; its keys are {}", known().collect::<Vec<_>>().join(", ")));
        return Err(file.error(value.span().start, format!("`{}` has no key `{key}`{hint}", action.name)));
    }
    let mut arguments = Vec::new();
    for key in action.keys {
        match keys.get(key.name) {
            None => return Err(file.error(start, format!("`{}` needs `{}`", action.name, key.name))),
            Some(value) if !key.choices.is_empty() && !key.choices.contains(&value.get_ref().as_str()) => {
                let cause = format!("`{}` must be one of: {}", key.name, key.choices.join(", "));
                return Err(file.error(value.span().start, cause));
            }
            Some(value) => {
                let text = template(file, value, captures)?;
                arguments.push((key.name, if action.name == REWRITE.name { text.into_code() } else { text }));
            }
        }
    }
    let (at, offset) = keys.get("at").map_or(("@match", start), |at| (at.get_ref(), at.span().start));
    let at = at.strip_prefix('@').ok_or_else(|| file.error(offset, format!("`at` names a capture; write `@{at}`")))?;
    check_bound(file, offset, at, captures)?;
    Ok(Step { action, at: at.to_owned(), arguments })
}

fn check_bound(file: &Document, offset: usize, capture: &str, captures: &[&str]) -> Result<()> {
    if captures.contains(&capture) {
        return Ok(());
    }
    let mut hint = did_you_mean(capture, captures.iter().copied());
    if hint.is_empty() {
        hint = format!(
            "; query.scm captures @{}",
            Vec::from_iter(BTreeSet::from_iter(captures.iter().copied())).join(", @")
        );
    }
    Err(file.error(offset, format!("unbound capture `@{capture}`{hint}")))
}
