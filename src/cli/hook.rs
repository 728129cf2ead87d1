//! `hook install` and `hook uninstall`.

use std::path::Path;

use crate::error::{Error, Result};
use crate::report::output;
use crate::store::{self, Repository, WorkTree};

#[derive(clap::Subcommand)]
pub enum Hook {
    /// Fix the staged content at every `git commit`
    Install,
    /// Remove the hook, if it is cxxmend's
    Uninstall,
}

impl Hook {
    pub fn run(&self) -> Result<bool> {
        let hook = store::Hook::of(&Repository::required(&WorkTree::around(Path::new("."))?, "a hook")?)?;
        let path = hook.path.display();
        match self {
            Hook::Install => {
                hook.install(&std::env::current_exe().map_err(Error::new)?)?;
                output::say(&format!("Installed {path}. Each commit now runs `cxxmend fix --staged`."));
            }
            Hook::Uninstall if hook.uninstall()? => output::say(&format!("Removed {path}.")),
            Hook::Uninstall => output::say("There is no hook to remove."),
        }
        Ok(true)
    }
}
