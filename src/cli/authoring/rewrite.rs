//! `-p`, `-r`, `--where` and `--rename`, whose order on the command line says which belong together.

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, Command, FromArgMatches};

use crate::codemod::{Codemod, OneOff, catalogue};
use crate::error::Result;
use crate::rule::Where;
use crate::store::WorkTree;

#[derive(Default)]
pub struct Rewrite(pub Vec<OneOff>);

#[derive(Args)]
struct Given {
    /// Run this pattern in place of the codemods, such as 'f($X, $$$REST)'; may be repeated
    #[arg(long, short, allow_hyphen_values = true)]
    pattern: Vec<String>,
    /// What the pattern's matches become, such as 'g($$$REST, $X)'
    #[arg(long, short, requires = "pattern", allow_hyphen_values = true)]
    replacement: Vec<String>,
    /// Keep the matches that pass a test, such as '$X has-type Slice'; may be repeated
    #[arg(long = "where", value_name = "TEST", requires = "pattern")]
    tests: Vec<String>,
    /// Rename a function, member, type or namespace, or move a header; may be repeated
    #[arg(long, value_name = "OLD=NEW")]
    rename: Vec<String>,
}

impl Rewrite {
    /// The codemods that a run chooses from. Beside a one-off the others do not run, but the configuration may name them.
    pub fn codemods(&self, tree: &WorkTree) -> Result<Vec<Codemod>> {
        let mut codemods = catalogue::all(tree)?;
        if !self.0.is_empty() {
            codemods.push(OneOff::codemod(&self.0)?);
        }
        Ok(codemods)
    }
}

impl FromArgMatches for Rewrite {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let given = Given::from_arg_matches(matches)?;
        let [patterns, replacements, tests] =
            ["pattern", "replacement", "tests"].map(|id| Vec::from_iter(matches.indices_of(id).into_iter().flatten()));
        let mut all: Vec<OneOff> =
            given.pattern.iter().map(|it| OneOff { pattern: Some(it.clone()), ..OneOff::default() }).collect();
        for (index, table) in all.iter_mut().enumerate().filter(|_| !replacements.is_empty()) {
            // Several patterns may share the replacement after them.
            let own = if replacements.len() == patterns.len() {
                Some(index)
            } else {
                replacements.iter().position(|&at| at > patterns[index])
            };
            let own = own.filter(|_| replacements.len() <= patterns.len());
            let own = own.ok_or_else(|| {
                clap::Error::raw(ErrorKind::WrongNumberOfValues, "each -p needs one -r after it, or none has any\n")
            })?;
            table.replacement = Some(given.replacement[own].clone());
        }
        // Tests between the patterns go with the one before them. If none is there, each goes with all that it fits.
        let owner = |at: usize| patterns.iter().rposition(|&pattern| pattern < at);
        let are_interleaved = tests.iter().any(|&at| owner(at).is_some_and(|owner| owner + 1 < patterns.len()));
        for (test, &at) in given.tests.iter().zip(&tests) {
            let fits = |pattern: &String| Where::parse(test).is_ok_and(|test| test.is_about(pattern));
            let is_stray = !given.pattern.iter().any(fits);
            for (index, table) in all.iter_mut().enumerate() {
                let is_for_it = match owner(at).filter(|_| are_interleaved) {
                    Some(owner) => owner == index,
                    None => is_stray || fits(&given.pattern[index]),
                };
                table.tests.extend(is_for_it.then(|| test.clone()));
            }
        }
        all.extend(given.rename.into_iter().map(|rename| OneOff { rename: Some(rename), ..OneOff::default() }));
        Ok(Self(all))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

impl Args for Rewrite {
    fn augment_args(command: Command) -> Command {
        Given::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Given::augment_args_for_update(command)
    }
}
