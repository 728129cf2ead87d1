//! `list` and `explain`.

use crate::change::Safety;
use crate::codemod::{Codemod, Origin, catalogue};
use crate::config::{self, Config, Mention};
use crate::error::Result;
use crate::libraries::TARGETS;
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
        let is_targeted = |own: &String| {
            config
                .targets
                .iter()
                .any(|it| it.name == config::EVERY_TARGET || TARGETS.with_older(&it.name).any(|name| name == own))
        };
        let is_on = codemod.on_by_default
            || !codemod.once && (is_in(&config.enable) || codemod.targets.iter().any(is_targeted));
        let state = if is_on && !is_in(&config.skip) { "on " } else { "off" };
        let origin = if codemod.origin == Origin::Project { "(project) " } else { "" };
        let name = paint(style::STRONG, &format!("{:width$}", codemod.name));
        format!("{name}  {state}  {}\n", printable(format!("{origin}{}", codemod.summary()).trim_end()))
    };
    output::text(&codemods.iter().map(row).collect::<String>())?;
    output::text(&packs(&codemods, &config))?;
    output::say(
        "`cxxmend explain NAME` says more. One that is off runs with `--only NAME`, and a pack with `--target NAME`.",
    );
    Ok(())
}

fn packs(codemods: &[Codemod], config: &Config) -> String {
    let mut targets: Vec<(String, String)> =
        TARGETS.target.iter().map(|it| (it.name.clone(), it.about.clone())).collect();
    for own in codemods.iter().flat_map(|codemod| &codemod.targets) {
        if targets.iter().all(|(known, _)| known != own) {
            targets.push((own.clone(), "(project)".to_owned()));
        }
    }
    let pack = |(name, about): (String, String)| {
        let is_member =
            |codemod: &&Codemod| TARGETS.with_older(&name).any(|name| codemod.targets.iter().any(|own| own == name));
        let members: Vec<&str> = codemods.iter().filter(is_member).map(|codemod| codemod.name.as_str()).collect();
        let members =
            if members.is_empty() { String::new() } else { format!("    {}\n", printable(&members.join(", "))) };
        format!("--target {}  {}\n{members}", paint(style::STRONG, &printable(&name)), printable(&about))
    };
    format!("\n{}", targets.into_iter().chain(config.version_targets()).map(pack).collect::<String>())
}

pub fn explain(tree: &WorkTree, name: &str) -> Result<()> {
    let codemods = catalogue::all(tree)?;
    let codemod = catalogue::find(&codemods, name)?;
    let mut manual = codemod.manual.clone();
    if manual.trim().is_empty() {
        manual = format!("# {name}\n");
        for row in codemod.rows() {
            manual += &format!("\n{}\n\n", row.message);
            for fix in &row.fixes {
                manual +=
                    &format!("- {}{}\n", fix.title, if fix.safety == Safety::Review { " (needs review)" } else { "" });
            }
        }
        output::note(&format!("{}/{name}/README.md would be shown here", catalogue::FOLDER));
    }
    output::text(&manual.lines().map(|line| printable(line) + "\n").collect::<String>())
}
