//! CODEOWNERS.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::Regex;

use crate::error::{Error, Result};
use crate::store::Head;
use crate::text;

/// Where GitHub looks, in its order, and where GitLab does.
const PLACES: [&str; 4] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];

/// GitLab's `[Name] @owner`, which may be optional or ask for a number of approvals.
static SECTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*\^?\[([^\]]+)\](?:\[[0-9]*\])?(\s.*)?$").expect("the regex is valid"));

pub struct Owners {
    globs: GlobSet,
    /// For each glob, the section and the owners of its line.
    lines: Vec<(String, Vec<String>)>,
}

impl Owners {
    pub fn read(head: &Head) -> Result<Self> {
        let missing = || Error::new(format!("--split-by owner needs one of these in HEAD: {}", PLACES.join(", ")));
        let bytes = PLACES.iter().find_map(|place| head.read_at_top(place)).ok_or_else(missing)?;
        let (mut globs, mut lines) = (GlobSetBuilder::new(), Vec::new());
        let (mut section, mut defaults) = (String::new(), Vec::new());
        for line in text::lossy(&bytes[text::content_start(&bytes)..]).lines() {
            if let Some(heading) = SECTION.captures(line) {
                section = heading[1].to_lowercase();
                defaults = words(heading.get(2).map_or("", |owners| owners.as_str()));
                continue;
            }
            let words = words(line);
            let Some((pattern, named)) = words.split_first() else { continue };
            let (pattern, owners) = match pattern.strip_prefix('!') {
                Some(excluded) if !section.is_empty() => (excluded, &[][..]),
                // GitHub has no negation.
                Some(_) => continue,
                None => (pattern.as_str(), if named.is_empty() { &defaults[..] } else { named }),
            };
            for glob in spelled_out(pattern) {
                // The code hosts pass over a line that they cannot read, too.
                if let Ok(glob) = GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build() {
                    globs.add(glob);
                    lines.push((section.clone(), owners.to_vec()));
                }
            }
        }
        Ok(Self { globs: globs.build().map_err(|cause| Error::new(format!("CODEOWNERS: {cause}")))?, lines })
    }

    /// In each section, the last line that matches decides. `path` starts at the top of the repository.
    pub fn of(&self, path: &Path) -> Option<String> {
        let matching = self.globs.matches(path).into_iter().map(|position| &self.lines[position]);
        let by_section: BTreeMap<_, _> = matching.map(|(section, owners)| (section, owners)).collect();
        let names: BTreeSet<&str> = by_section.into_values().flatten().map(String::as_str).collect();
        (!names.is_empty()).then(|| Vec::from_iter(names).join(" "))
    }
}

/// Up to a comment. A space in a pattern is escaped.
fn words(line: &str) -> Vec<String> {
    let line = line.replace("\\ ", "\0");
    line.split_whitespace().take_while(|word| !word.starts_with('#')).map(|word| word.replace('\0', " ")).collect()
}

/// A pattern as globs over whole paths. It is gitignore's syntax, except that `docs/*` stops at that folder.
fn spelled_out(pattern: &str) -> Vec<String> {
    let body = pattern.trim_matches('/');
    let is_anchored = pattern.starts_with('/') || body.contains('/');
    let glob = if is_anchored { body.to_owned() } else { format!("**/{body}") };
    let itself = (!pattern.ends_with('/')).then(|| glob.clone());
    let below = (!pattern.ends_with("/*")).then(|| format!("{glob}/**").trim_start_matches('/').to_owned());
    itself.into_iter().chain(below).collect()
}
