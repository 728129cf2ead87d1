//! `list` and `explain`.

use crate::change::Safety;
use crate::codemod::{Codemod, catalogue};
use crate::config::{self, Config, Mention};
use crate::error::Result;
use crate::parse::MAX_FILE_BYTES;
use crate::report::output;
use crate::report::style::{self, paint};
use crate::store::{Store, WorkTree};
use crate::text::printable;

pub fn list(tree: &WorkTree) -> Result<()> {
    let codemods = catalogue::all(tree)?;
    let config = Config::parse(&tree.read(config::FILE_NAME.as_ref(), MAX_FILE_BYTES).unwrap_or_default())?;
    let width = codemods.iter().map(|codemod| codemod.name.chars().count()).max().unwrap_or(0);
    let row = |codemod: &Codemod| {
        let is_in = |list: &[Mention]| list.iter().any(|mention| mention.name == codemod.name);
        let state =
            if (codemod.on_by_default || is_in(&config.enable)) && !is_in(&config.skip) { "on " } else { "off" };
        let origin = if catalogue::is_own(tree, codemod) { "(project) " } else { "" };
        let name = paint(style::STRONG, &format!("{:width$}", codemod.name));
        format!("{name}  {state}  {}\n", printable(format!("{origin}{}", codemod.summary()).trim_end()))
    };
    output::text(&codemods.iter().map(row).collect::<String>())?;
    output::say("`cxxmend explain NAME` says more. One that is off runs with `--only NAME`.");
    Ok(())
}

pub fn explain(tree: &WorkTree, name: &str) -> Result<()> {
    let codemods = catalogue::all(tree)?;
    let codemod = catalogue::find(&codemods, name)?;
    let mut manual = codemod.manual.clone();
    if manual.trim().is_empty() {
        manual = format!("# {name}\n\n{}\n\n", codemod.message);
        for fix in &codemod.fixes {
            manual +=
                &format!("- {}{}\n", fix.title, if fix.safety == Safety::Review { " (needs review)" } else { "" });
        }
        output::note(&format!("{}/{name}/README.md would be shown here", catalogue::FOLDER));
    }
    output::text(&manual.lines().map(|line| printable(line) + "\n").collect::<String>())
}
