//! `hook install` and `hook uninstall`.

use std::path::Path;

use super::reformat::Reformat;
use crate::error::{Error, Result};
use crate::report::output;
use crate::store::{self, Repository, WorkTree};

#[derive(clap::Subcommand)]
pub enum Hook {
    /// Fix the staged content at every `git commit`
    Install {
        /// Keep to the findings on the lines that a commit changes
        #[arg(long)]
        changed_lines: bool,
        #[command(flatten)]
        reformat: Reformat,
    },
    /// Remove the hook, if it is cxxmend's
    Uninstall,
}

impl Hook {
    pub fn run(&self) -> Result<bool> {
        let hook = store::Hook::of(&Repository::required(&WorkTree::around(Path::new("."))?, "a hook")?)?;
        let path = hook.path.display();
        match self {
            Hook::Install { changed_lines, reformat } => {
                reformat.check()?;
                let options = [(*changed_lines, " --changed-lines"), (reformat.is_wanted, " --reformat")];
                let options: String = options.iter().filter(|(is_set, _)| *is_set).map(|(_, name)| *name).collect();
                hook.install(&std::env::current_exe().map_err(Error::new)?, &options)?;
                output::say(&format!("Installed {path}. Each commit now runs `cxxmend fix --staged{options}`."));
            }
            Hook::Uninstall if hook.uninstall()? => output::say(&format!("Removed {path}.")),
            Hook::Uninstall => output::say("There is no hook to remove."),
        }
        Ok(true)
    }
}
