//! CODEOWNERS.

use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::error::{Error, Result};
use crate::store::Head;
use crate::text;

/// Where GitHub looks, in its order, and where GitLab does.
const PLACES: [&str; 4] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];

pub struct Owners {
    globs: GlobSet,
    /// For each glob, the owners of its line.
    names: Vec<String>,
}

impl Owners {
    pub fn read(head: &Head) -> Result<Self> {
        let missing = || Error::new(format!("--split-by owner needs one of these in HEAD: {}", PLACES.join(", ")));
        let bytes = PLACES.iter().find_map(|place| head.read_at_top(place)).ok_or_else(missing)?;
        let (mut globs, mut names) = (GlobSetBuilder::new(), Vec::new());
        for line in text::lossy(&bytes[text::content_start(&bytes)..]).lines() {
            // A space in a pattern is escaped; the brackets keep it out of the way of splitting.
            let line = line.replace("\\ ", "[\0]");
            let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
            // GitLab's sections, and GitHub's unsupported negations, own nothing.
            let Some(pattern) = words.next().filter(|word| !word.starts_with(['[', '^', '!'])) else { continue };
            let mut owners: Vec<&str> = words.collect();
            owners.sort_unstable();
            for glob in spelled_out(&pattern.replace("[\0]", " ")) {
                // The code hosts pass over a line that they cannot read, too.
                if let Ok(glob) = GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build() {
                    globs.add(glob);
                    names.push(owners.join(" "));
                }
            }
        }
        Ok(Self { globs: globs.build().map_err(|cause| Error::new(format!("CODEOWNERS: {cause}")))?, names })
    }

    /// The last line that matches decides. `path` starts at the top of the repository.
    pub fn of(&self, path: &Path) -> Option<&str> {
        self.globs
            .matches(path)
            .into_iter()
            .max()
            .map(|last| self.names[last].as_str())
            .filter(|names| !names.is_empty())
    }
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
