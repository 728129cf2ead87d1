//! Reads a codemod's folder.

use std::path::Path;
use std::sync::LazyLock;

use toml::Spanned;

use super::manifest::Manifest;
use super::rows::rows;
use super::{Codemod, Origin, Rows};
use crate::config::{Document, FileFilter};
use crate::error::{Error, Result};
use crate::families::VOCABULARY;
use crate::rule::Queries;
use crate::text;

const FORMAT: u32 = 1;
/// After every built-in remedy.
const DEFAULT_ORDER: i64 = 100;
pub const MANIFEST: &str = "codemod.toml";
pub const QUERY: &str = "query.scm";

impl Codemod {
    /// `read` gives a file of the folder by its name. A `problem` that is nearly one of `others` is taken for a slip.
    pub fn load(
        folder: &Path,
        origin: Origin,
        read: &dyn Fn(&str) -> Option<Vec<u8>>,
        others: &[Codemod],
        queries: &mut Queries,
    ) -> Result<Self> {
        let document = |name: &str| read(name).map(|bytes| Document::new(&folder.join(name), &bytes)).transpose();
        let missing = |name: &str| Error::in_file(&folder.join(name), "a codemod needs this file");
        let (file, query) = (document(MANIFEST)?.ok_or_else(|| missing(MANIFEST))?, document(QUERY)?);
        let manifest: Manifest = file.parse()?;
        if query.is_none() && manifest.pattern.is_none() && manifest.rewrite.is_empty() {
            return Err(Error::in_file(
                &folder.join(QUERY),
                format!("a codemod needs this file, or a `pattern` in {MANIFEST}"),
            ));
        }
        check(&manifest, &file, others)?;
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let trigger = manifest
            .trigger
            .as_ref()
            .map(|it| it.get_ref().read(queries).map_err(|cause| file.error(it.span().start, cause)));
        let files = FileFilter::new(manifest.files.iter().map(|pattern| pattern.get_ref().as_str()));
        Ok(Codemod {
            origin,
            manual: text::lossy(&read("README.md").unwrap_or_default())
                .trim_start_matches('\u{feff}')
                .replace("\r\n", "\n"),
            problem: manifest.problem.clone().map_or_else(|| name.clone(), Spanned::into_inner),
            order: manifest.order.unwrap_or(DEFAULT_ORDER),
            on_by_default: !manifest.once && manifest.enabled_by_default.unwrap_or(manifest.targets.is_empty()),
            targets: manifest.targets.clone(),
            unattended: manifest.unattended.unwrap_or(true),
            named_in_errors: manifest.named_in_errors,
            only_logged: manifest.only_logged,
            once: manifest.once,
            files: files
                .map_err(|cause| file.error(manifest.files.first().map_or(0, |first| first.span().start), cause))?,
            trigger: trigger.transpose()?,
            name,
            rows: if origin == Origin::BuiltIn && query.is_none() && !manifest.targets.is_empty() {
                on_demand(manifest, file)
            } else {
                let all = rows(&manifest, &file, query.as_ref(), queries)?;
                LazyLock::new(Box::new(|| all))
            },
        })
    }
}

fn check(manifest: &Manifest, file: &Document, others: &[Codemod]) -> Result<()> {
    if let Some(format) = manifest.format.as_ref().filter(|format| *format.get_ref() != FORMAT) {
        return Err(file.error(format.span().start, format!("this version reads `format = {FORMAT}`")));
    }
    if let Some(problem) = &manifest.problem
        && others.iter().all(|other| other.problem != *problem.get_ref())
        && let Some(meant) =
            others.iter().find(|other| strsim::damerau_levenshtein(&other.problem, problem.get_ref()) == 1)
    {
        let cause = format!("unknown problem `{}`; did you mean `{}`?", problem.get_ref(), meant.problem);
        return Err(file.error(problem.span().start, cause));
    }
    Ok(())
}

fn on_demand(manifest: Manifest, file: Document) -> Rows {
    LazyLock::new(Box::new(move || {
        let mut queries = Queries::new(VOCABULARY);
        let all = rows(&manifest, &file, None, &mut queries);
        all.and_then(|all| queries.compile().map(|()| all)).expect("the snapshots load every built-in codemod")
    }))
}
