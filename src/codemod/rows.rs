//! Compiles the queries, patterns and tables of a codemod, with their messages and steps.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use toml::Spanned;

use super::manifest::{Manifest, Names, RawFix, RawRewrite, RawStep, Text, each};
use super::{Row, Step, Transform};
use crate::change::Safety;
use crate::config::Document;
use crate::error::{Error, Result};
use crate::families::VOCABULARY;
use crate::project::{Role, normalized};
use crate::rule::{
    Action, Clause, INCLUDE, MATCH, MOVE_FILE, Queries, RENAME, REPLACE_NAME, REWRITE, Template, Where, objects,
};
use crate::text::did_you_mean;

fn is_qualified_name(text: &str) -> bool {
    let is_name = |part: &str| {
        part.starts_with(|c: char| !c.is_ascii_digit()) && part.chars().all(|c| c == '_' || c.is_alphanumeric())
    };
    text.strip_prefix("::").unwrap_or(text).split("::").all(is_name)
}

pub fn rows(manifest: &Manifest, file: &Document, query: Option<&Document>, queries: &mut Queries) -> Result<Vec<Row>> {
    let reader = Reader { file, captures: Vec::new(), is_pattern: false, objects: Vec::new(), table: None };
    let shared = reader.tests(&each(&manifest.tests))?;
    if let Some(replacement) = manifest.replacement.as_ref().filter(|_| manifest.pattern.is_none()) {
        return Err(reader.error(replacement, "this `replacement` needs a `pattern` beside it"));
    }
    let mut rows = Vec::new();
    if let Some(query) = query {
        if let Some(pattern) = &manifest.pattern {
            return Err(file.error(pattern.span().start, "a codemod has a `pattern` or a query.scm, not both"));
        }
        let message = manifest.message.as_ref().ok_or_else(|| file.error(0, "missing field `message`"))?;
        let (clauses, reader) = reader.of_query(query, &shared, queries)?;
        rows.push(Row {
            clauses,
            message: reader.template(message, false)?,
            advice: None,
            fixes: reader.fixes(&manifest.fix)?,
        });
    } else if let Some(fix) = manifest.fix.first().filter(|_| manifest.pattern.is_none()) {
        return Err(file.error(
            fix.title.span().start,
            "a [[fix]] needs a `pattern` above it; a [[rewrite]] has `steps` of its own",
        ));
    }
    if manifest.pattern.is_some() {
        let raw = RawRewrite { replacement: manifest.replacement.clone(), ..RawRewrite::default() };
        let table = Table { raw: &raw, fixes: &manifest.fix, message: manifest.message.as_ref() };
        rows.extend(reader.of_patterns(&each(&manifest.pattern), &shared, &[], &table)?);
    }
    for raw in &manifest.rewrite {
        let table = Table {
            raw: raw.get_ref(),
            fixes: &[],
            message: raw.get_ref().message.as_ref().or(manifest.message.as_ref()),
        };
        rows.extend(reader.of_rewrite(raw.span().start, &shared, &table, queries)?);
    }
    Ok(rows)
}

/// What a row says and does.
struct Table<'m> {
    raw: &'m RawRewrite,
    fixes: &'m [RawFix],
    message: Option<&'m Text>,
}

/// Reads the texts of one row, which may use its captures.
#[derive(Clone)]
struct Reader<'d> {
    file: &'d Document,
    captures: Vec<String>,
    /// The texts may have holes such as `$X`.
    is_pattern: bool,
    objects: Vec<String>,
    table: Option<Arc<BTreeMap<String, String>>>,
}

impl<'d> Reader<'d> {
    fn error<T>(&self, at: &Spanned<T>, cause: impl Display) -> Error {
        self.file.error(at.span().start, cause)
    }

    fn tests(&self, sources: &[Text]) -> Result<Vec<Where>> {
        sources.iter().map(|source| Where::parse(source.get_ref()).map_err(|cause| self.error(source, cause))).collect()
    }

    fn of_query(&self, query: &Document, tests: &[Where], queries: &mut Queries) -> Result<(Vec<Clause>, Self)> {
        let mut clauses = queries.read(query)?;
        clauses
            .iter_mut()
            .try_for_each(|clause| clause.add_tests(tests, VOCABULARY))
            .map_err(|cause| self.file.error(0, cause))?;
        let captures = clauses.iter().flat_map(|clause| clause.captures.clone()).collect();
        Ok((clauses, Self { captures, ..self.clone() }))
    }

    /// A test of a hole is for the patterns that have it. One of a row's `own` must be for some pattern.
    fn of_patterns(&self, patterns: &[Text], shared: &[Where], own: &[Where], table: &Table) -> Result<Vec<Row>> {
        let row = |pattern: &Text| {
            if let Some(row) = self.of_declaration(pattern, table)? {
                return Ok(row);
            }
            let is_stray = |test: &Where| !patterns.iter().any(|other| test.is_about(other.get_ref()));
            let is_for_it = |test: &&Where| test.is_about(pattern.get_ref()) || test.binds();
            let shared = shared.iter().filter(|test| is_for_it(test) || table.raw.pattern.is_none() && is_stray(test));
            let tests: Vec<Where> =
                own.iter().filter(|test| is_for_it(test) || is_stray(test)).chain(shared).cloned().collect();
            let clause = Clause::of_pattern(pattern.get_ref(), &tests, VOCABULARY)
                .map_err(|cause| self.error(pattern, cause))?;
            let reader = Self {
                captures: clause.captures.clone(),
                is_pattern: true,
                objects: objects(pattern.get_ref(), &tests),
                ..self.clone()
            };
            reader.row(vec![clause], &format!("matches `{}`", pattern.get_ref()), table)
        };
        patterns.iter().map(row).collect()
    }

    /// A pattern that only names what is renamed stands for its declaration, however that is spelled.
    fn of_declaration(&self, pattern: &Text, table: &Table) -> Result<Option<Row>> {
        let namespace =
            |text: &'_ Text| text.get_ref().trim().strip_prefix("namespace ").map(|name| name.trim().to_owned());
        let old = namespace(pattern).unwrap_or_else(|| pattern.get_ref().trim().to_owned());
        if !is_qualified_name(&old) {
            return Ok(None);
        }
        if let Some(new) = namespace(pattern).and(table.raw.replacement.as_ref()).and_then(namespace) {
            return self.of_rename(&Spanned::new(pattern.span(), format!("{old}={new}"))).map(Some);
        }
        let steps = table.fixes.iter().flat_map(|fix| &fix.steps).chain(&table.raw.steps);
        if !steps.filter_map(|step| step.get_ref().get("do")).any(|action| action.get_ref() == RENAME.name) {
            return Ok(None);
        }
        let reader = Self { captures: vec![MATCH.to_owned()], ..self.clone() };
        let mut row = reader.row(vec![Clause::of_declaration(&old)], &format!("`{old}` gets another name"), table)?;
        let renames =
            row.fixes.iter_mut().flat_map(|fix| &mut fix.steps).filter(|step| step.action.name == RENAME.name);
        renames.for_each(|step| step.arguments.push(("from", Template::literal(&old))));
        Ok(Some(row))
    }

    fn of_rewrite(&self, start: usize, shared: &[Where], table: &Table, queries: &mut Queries) -> Result<Vec<Row>> {
        let raw = table.raw;
        let own = self.tests(&each(&raw.tests))?;
        let tests: Vec<Where> = own.iter().chain(shared.iter().filter(|test| test.is_about(""))).cloned().collect();
        match (&raw.pattern, &raw.query, &raw.names, &raw.rename) {
            (Some(_), None, None, None) => self.of_patterns(&each(&raw.pattern), shared, &own, table),
            (None, Some(query), None, None) => {
                // Blank lines before it give its mistakes their lines in the file.
                let lines = "\n".repeat(self.file.text[..query.span().start].matches('\n').count());
                let query = Document { path: self.file.path.clone(), text: lines + query.get_ref() };
                let (clauses, reader) = self.of_query(&query, &tests, queries)?;
                Ok(vec![reader.row(clauses, "matches the query", table)?])
            }
            (None, None, Some(names), None) => {
                let (old, entries) = match names.get_ref() {
                    Names::Listed(listed) => (listed.clone(), None),
                    Names::Table(entries) => (entries.keys().cloned().collect(), Some(Arc::new(entries.clone()))),
                };
                let clause = Clause::of_names(old, &tests, VOCABULARY).map_err(|cause| self.error(names, cause))?;
                let reader = Self { captures: clause.captures.clone(), table: entries, ..self.clone() };
                Ok(vec![reader.row(vec![clause], "this name is listed", table)?])
            }
            (None, None, None, Some(rename)) => match raw.key_beside_match() {
                Some(key) => Err(self.error(rename, format!("a [[rewrite]] with `rename` takes no `{key}`"))),
                None => Ok(vec![self.of_rename(rename)?]),
            },
            _ => Err(self.file.error(start, "a [[rewrite]] needs one of `pattern`, `query`, `names` and `rename`")),
        }
    }

    /// `OLD=NEW`, with two names or two paths.
    fn of_rename(&self, given: &Text) -> Result<Row> {
        let bad = |cause: &str| self.error(given, format!("bad rename `{}`: {cause}", given.get_ref()));
        let (old, new) = given
            .get_ref()
            .split_once('=')
            .map(|(old, new)| (old.trim(), new.trim()))
            .ok_or_else(|| bad("write it as OLD=NEW"))?;
        let (clause, action, new) = if old.contains(['/', '\\']) || Role::of(Path::new(old)).is_some() {
            let path = normalized(Path::new(old))
                .filter(|_| normalized(Path::new(new)).is_some_and(|new| new.file_name().is_some()));
            (
                Clause::of_file(path.ok_or_else(|| bad("both paths start at the project's root, and stay inside it"))?),
                &MOVE_FILE,
                new,
            )
        } else {
            let (scope, last) = new.rsplit_once("::").unwrap_or(("", new));
            if !is_qualified_name(old) || !is_qualified_name(new) {
                return Err(bad("it takes two names, such as `ns::Class::old=new`, or two paths"));
            } else if !scope.is_empty()
                && !old.rsplit_once("::").is_some_and(|(own, _)| own.ends_with(scope.trim_start_matches(':')))
            {
                return Err(bad("only the last part of a name can change"));
            }
            (Clause::of_declaration(old), &RENAME, last)
        };
        let arguments = vec![("from", Template::literal(old)), ("to", Template::literal(new))];
        let title = Template::literal(&format!("Rename `{old}` to `{new}`"));
        let steps = vec![Step { action, at: MATCH.to_owned(), arguments }];
        let fixes = vec![Transform { title, trade_off: None, safety: Safety::Safe, reason: None, steps }];
        Ok(Row {
            clauses: vec![clause],
            message: Template::literal(&format!("`{old}` is to be `{new}`")),
            advice: None,
            fixes,
        })
    }

    fn row(&self, clauses: Vec<Clause>, default_message: &str, table: &Table) -> Result<Row> {
        let raw = table.raw;
        let step = |action: &'static Action, text: &Text| {
            let arguments = vec![(action.keys[0].name, self.template(text, action.keys[0].is_code)?)];
            Ok(Step { action, at: MATCH.to_owned(), arguments })
        };
        let entry =
            self.table.as_ref().filter(|_| raw.steps.is_empty()).map(|_| Spanned::new(0..0, "${new}".to_owned()));
        let replacement = raw.replacement.as_ref().or(entry.as_ref());
        let mut steps = Vec::from_iter(
            replacement.map(|text| step(if raw.names.is_some() { &REPLACE_NAME } else { &REWRITE }, text)),
        );
        steps.extend(raw.steps.iter().map(|raw| self.step(raw)));
        steps.extend(each(&raw.include).iter().map(|header| step(&INCLUDE, header)));
        let mut fixes = self.fixes(table.fixes)?;
        if !steps.is_empty() {
            let title = match (&raw.title, replacement) {
                (Some(title), _) => self.template(title, false)?,
                (None, Some(text)) if raw.names.is_some() => {
                    self.template(&Spanned::new(text.span(), format!("Use `{}`", text.get_ref())), false)?
                }
                (None, Some(text)) => Template::literal(&format!("Rewrite to `{}`", text.get_ref())),
                (None, None) => Template::literal("Rewrite it"),
            };
            let safety = if raw.review.is_some() { Safety::Review } else { Safety::Safe };
            let steps = steps.into_iter().collect::<Result<_>>()?;
            fixes.insert(0, Transform { title, trade_off: None, safety, reason: raw.review.clone(), steps });
        }
        let message =
            table.message.map_or_else(|| Ok(Template::literal(default_message)), |text| self.template(text, false))?;
        Ok(Row {
            clauses,
            message,
            advice: raw.advice.as_ref().map(|text| self.template(text, false)).transpose()?,
            fixes,
        })
    }

    fn fixes(&self, raw: &[RawFix]) -> Result<Vec<Transform>> {
        let fix = |fix: &RawFix| {
            if fix.steps.is_empty() {
                return Err(self.error(&fix.title, "a fix needs a step; a codemod that only reports has no [[fix]]"));
            }
            let (title, steps) = (self.template(&fix.title, false)?, fix.steps.iter().map(|raw| self.step(raw)));
            Ok(Transform {
                title,
                trade_off: fix.trade_off.clone(),
                safety: fix.safety,
                reason: None,
                steps: steps.collect::<Result<_>>()?,
            })
        };
        raw.iter().map(fix).collect()
    }

    fn template(&self, text: &Text, is_code: bool) -> Result<Template> {
        let parsed = match self.is_pattern {
            true => Template::with_holes(text.get_ref(), is_code, &self.captures, VOCABULARY).map_err(|cause| {
                if is_code { format!("bad replacement `{}`: {cause}", text.get_ref()) } else { cause }
            }),
            false => Template::parse(text.get_ref(), VOCABULARY),
        };
        let template = self.table.iter().fold(parsed.map_err(|cause| self.error(text, cause))?, Template::with_table);
        template.captures().try_for_each(|capture| self.check_bound(text.span().start, capture))?;
        Ok(if is_code { template.into_code(&self.objects) } else { template })
    }

    fn step(&self, raw: &RawStep) -> Result<Step> {
        let keys = raw.get_ref();
        let name = keys.get("do").ok_or_else(|| self.error(raw, "a step needs `do`, which names its action"))?;
        let action = VOCABULARY.actions().find(|action| action.name == name.get_ref()).ok_or_else(|| {
            let hint = did_you_mean(name.get_ref(), VOCABULARY.actions().map(|action| action.name));
            self.error(name, format!("unknown action `{}`{hint}", name.get_ref()))
        })?;
        let known = || action.keys.iter().map(|key| key.name).chain(["do", "at"]);
        if let Some((key, value)) = keys.iter().find(|(key, _)| !known().any(|name| name == *key)) {
            let hint = Some(did_you_mean(key, known())).filter(|hint| !hint.is_empty());
            let hint = hint.unwrap_or_else(|| format!("; its keys are {}", known().collect::<Vec<_>>().join(", ")));
            return Err(self.error(value, format!("`{}` has no key `{key}`{hint}", action.name)));
        }
        let mut arguments = Vec::new();
        for key in action.keys {
            let value =
                keys.get(key.name).ok_or_else(|| self.error(raw, format!("`{}` needs `{}`", action.name, key.name)))?;
            if !key.choices.is_empty() && !key.choices.contains(&value.get_ref().as_str()) {
                return Err(self.error(value, format!("`{}` must be one of: {}", key.name, key.choices.join(", "))));
            }
            arguments.push((key.name, self.template(value, key.is_code)?));
        }
        let (at, offset) = keys.get("at").map_or(("@match", raw.span().start), |at| (at.get_ref(), at.span().start));
        let capture = at.strip_prefix('@').or(at.starts_with('$').then_some(at));
        let capture = capture.ok_or_else(|| self.file.error(offset, format!("`at` names a capture; write `@{at}`")))?;
        self.check_bound(offset, capture)?;
        Ok(Step { action, at: capture.to_owned(), arguments })
    }

    fn check_bound(&self, offset: usize, capture: &str) -> Result<()> {
        let known = BTreeSet::from_iter(self.captures.iter().map(String::as_str));
        if known.contains(capture) {
            return Ok(());
        }
        let hint = Some(did_you_mean(capture, known.iter().copied())).filter(|hint| !hint.is_empty());
        let source = if self.is_pattern { "the pattern" } else { "query.scm" };
        let hint = hint.unwrap_or_else(|| format!("; {source} captures @{}", Vec::from_iter(known).join(", @")));
        Err(self.file.error(offset, format!("unbound capture `@{capture}`{hint}")))
    }
}
