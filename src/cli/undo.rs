//! `undo`.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::report::output;
use crate::store::{self, Undone, WorkTree, external};
use crate::text::printable;

#[derive(clap::Args)]
pub struct Undo {
    /// A folder of the project
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Leave the last fix as it is and drop it from the journal, to get at the one before
    #[arg(long)]
    forget: bool,
}

impl Undo {
    pub fn run(&self) -> Result<bool> {
        if self.forget {
            let is_dropped = store::forget(&self.folder, &announce_wait)?;
            output::say(if is_dropped { "Forgot the last fix; no file was changed." } else { "Nothing to forget." });
            return Ok(is_dropped);
        }
        let Some(Undone { done, left }) = store::undo(&self.folder, &announce_wait)? else {
            output::say("Nothing to undo.");
            return Ok(false);
        };
        let left_alone = left.iter().map(|(name, cause)| format!("left {name} alone: {cause}"));
        output::text(&done.iter().cloned().chain(left_alone).map(|line| printable(&line) + "\n").collect::<String>())?;
        output::say(match (done.is_empty(), left.is_empty()) {
            (false, true) => "Took back the last fix.",
            (false, false) => "Took back the last fix, except in what was left alone.",
            (true, true) => "Nothing was left of the last fix.",
            (true, false) => {
                "Nothing of the last fix could be taken back. It stays in the journal; `cxxmend undo --forget` drops it."
            }
        });
        Ok(left.is_empty())
    }
}

pub fn announce_wait() {
    output::say("Waiting for another cxxmend to finish in this project.");
}

/// How to undo a fix in this tree from the current folder.
pub fn hint(tree: &WorkTree) -> String {
    let root = tree.root.to_string_lossy();
    if external::real_path(Path::new(".")).is_ok_and(|current| current.starts_with(&tree.root)) {
        "`cxxmend undo` takes that back.".to_owned()
    } else {
        format!("`cxxmend undo {}` takes that back.", shlex::try_quote(&root).unwrap_or_default())
    }
}
