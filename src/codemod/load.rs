//! Reads a codemod's folder.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use serde::Deserialize;
use toml::Spanned;

use super::{Codemod, CompiledQuery, Filter, Requirement, Step, Template, Transform};
use crate::change::Safety;
use crate::config::Document;
use crate::error::{Error, Result};
use crate::syntax::{Argument, Query};
use crate::text::{self, did_you_mean};
use crate::vocabulary::{ACTIONS, PREDICATES, TRIGGERS};

const FORMAT: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    format: Spanned<u32>,
    message: Spanned<String>,
    trigger: Option<Spanned<RawTrigger>>,
    problem: Option<String>,
    #[serde(default)]
    order: i64,
    default: Option<bool>,
    unattended: Option<bool>,
    #[serde(default)]
    named_in_errors: bool,
    #[serde(default)]
    fix: Vec<RawFix>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a regex, or { named = \"NAME\" }")]
enum RawTrigger {
    Regex(String),
    Named { named: String },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawFix {
    title: Spanned<String>,
    trade_off: Option<String>,
    #[serde(default)]
    safety: Safety,
    steps: Vec<Spanned<BTreeMap<String, String>>>,
}

impl Codemod {
    /// `read` gives a file of the folder by its name.
    pub fn load(folder: &Path, read: &dyn Fn(&str) -> Option<Vec<u8>>) -> Result<Self> {
        let document = |name: &str| {
            let path = folder.join(name);
            Document::new(&path, &read(name).ok_or_else(|| Error::in_file(&path, "a codemod needs this file"))?)
        };
        let file = document("codemod.toml")?;
        let manifest: Manifest = file.parse()?;
        if *manifest.format.get_ref() != FORMAT {
            return Err(file.error(manifest.format.span().start, format!("this version reads `format = {FORMAT}`")));
        }
        let template = |text: &Spanned<String>| {
            Template::parse(text.get_ref()).map_err(|cause| file.error(text.span().start, cause))
        };
        let transform = |fix: RawFix| {
            let steps =
                fix.steps.iter().map(|raw| step(raw.get_ref()).map_err(|cause| file.error(raw.span().start, cause)));
            Ok(Transform {
                title: template(&fix.title)?,
                trade_off: fix.trade_off,
                safety: fix.safety,
                steps: steps.collect::<Result<_>>()?,
            })
        };
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Codemod {
            manual: text::lossy(&read("README.md").unwrap_or_default()),
            message: template(&manifest.message)?,
            problem: manifest.problem.unwrap_or_else(|| name.clone()),
            order: manifest.order,
            on_by_default: manifest.default.unwrap_or(true),
            unattended: manifest.unattended.unwrap_or(true),
            named_in_errors: manifest.named_in_errors,
            one_off: false,
            filter: match manifest.trigger {
                Some(trigger) => filter(trigger.get_ref()).map_err(|cause| file.error(trigger.span().start, cause))?,
                None => Filter::Anything,
            },
            fixes: manifest.fix.into_iter().map(transform).collect::<Result<_>>()?,
            query_file: document("query.scm")?,
            compiled: OnceLock::new(),
            name,
        })
    }
}

fn filter(trigger: &RawTrigger) -> std::result::Result<Filter, String> {
    match trigger {
        RawTrigger::Regex(source) => {
            regex::bytes::Regex::new(source).map(Filter::Regex).map_err(|error| error.to_string())
        }
        RawTrigger::Named { named } => {
            TRIGGERS.iter().find(|known| known.name == named).map(Filter::Named).ok_or_else(|| {
                format!("unknown trigger `{named}`{}", did_you_mean(named, TRIGGERS.iter().map(|known| known.name)))
            })
        }
    }
}

fn step(raw: &BTreeMap<String, String>) -> std::result::Result<Step, String> {
    let name = raw.get("do").ok_or("a step needs `do`")?;
    let action = (ACTIONS.iter().find(|action| action.name == name)).ok_or_else(|| {
        format!("unknown action `{name}`{}", did_you_mean(name, ACTIONS.iter().map(|action| action.name)))
    })?;
    let known = || action.keys.iter().map(|key| key.name).chain(["do", "at"]);
    if let Some(key) = raw.keys().find(|key| !known().any(|name| name == *key)) {
        return Err(format!("`{name}` has no key `{key}`{}", did_you_mean(key, known())));
    }
    let mut arguments = Vec::new();
    for key in action.keys {
        match raw.get(key.name) {
            None if key.required => return Err(format!("`{name}` needs `{}`", key.name)),
            None => {}
            Some(value) if !key.choices.is_empty() && !key.choices.contains(&value.as_str()) => {
                return Err(format!("`{}` must be one of: {}", key.name, key.choices.join(", ")));
            }
            Some(value) => arguments.push((key.name, Template::parse(value)?)),
        }
    }
    let at = raw.get("at").map_or("match", |at| at.trim_start_matches('@'));
    Ok(Step { action, at: at.to_owned(), arguments })
}

pub(super) fn compile(file: &Document) -> Result<CompiledQuery> {
    let query = Query::new(&file.text).map_err(|error| file.error(error.offset, error.message))?;
    let requirement = |(operator, arguments): (&str, Vec<Argument>)| {
        let error = |cause: String| file.error(file.text.find(operator).unwrap_or(0), cause);
        let name = operator.trim_end_matches('?');
        let plain = name.strip_prefix("not-").unwrap_or(name);
        let predicate = PREDICATES.iter().find(|known| known.name == plain).ok_or_else(|| {
            error(format!(
                "unknown predicate `#{operator}`{}",
                did_you_mean(plain, PREDICATES.iter().map(|known| known.name))
            ))
        })?;
        let texts: Vec<String> = (arguments.iter())
            .filter_map(|argument| if let Argument::Text(text) = argument { Some(text.clone()) } else { None })
            .collect();
        match arguments.first() {
            Some(Argument::Capture(index))
                if texts.len() + 1 == arguments.len() && predicate.arguments.contains(&texts.len()) =>
            {
                Ok(Requirement {
                    predicate,
                    negated: plain != name,
                    capture: query.capture_names()[*index].to_owned(),
                    arguments: texts,
                })
            }
            _ => Err(error(format!(
                "`#{operator}` takes a capture and {}",
                text::count(*predicate.arguments.start(), "string")
            ))),
        }
    };
    let requirements = (0..query.pattern_count()).map(|pattern| query.predicates(pattern).map(requirement).collect());
    let requirements = requirements.collect::<Result<_>>()?;
    Ok(CompiledQuery { query, requirements })
}
