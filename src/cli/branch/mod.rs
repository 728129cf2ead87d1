//! `fix --branch`: commits a run's fixes, on one branch or on one for each part.

mod owners;
mod split;

use clap::builder::NonEmptyStringValueParser;
pub use split::Split;
use split::{Part, SplitBy};

use super::run::Run;
use crate::error::Result;
use crate::report;
use crate::store::{Branch, Commit, Head, Journal, Record};
use crate::text::{count, printable};

/// A file system holds a branch as a file, whose name has a limit.
const MAX_NAME_CHARACTERS: usize = 60;

#[derive(clap::Args)]
pub struct Branching {
    /// Commit the fixes on a new branch from HEAD; the checkout and the index stay as they are
    #[arg(long, value_name = "NAME", conflicts_with = "staged")]
    pub branch: Option<String>,
    /// How to divide the fixes into commits [default: codemod]
    #[arg(long, value_enum, value_name = "WHAT", requires = "branch")]
    pub split_by: Option<SplitBy>,
    /// Put each commit on a branch of its own from HEAD, named NAME/PART
    #[arg(long, requires = "branch")]
    pub separate: bool,
    /// The subject of each commit; {part} stands for its codemod, folder or owners
    #[arg(long, short, value_name = "SUBJECT", requires = "branch", value_parser = NonEmptyStringValueParser::new())]
    message: Option<String>,
}

impl Branching {
    /// Gives a listing of the commits, and the sentences that sum them up. `fixes` says how many there are.
    pub fn commit(
        &self,
        run: &Run,
        parts: &[Part],
        head: &Head,
        journal: &Journal,
        fixes: &str,
    ) -> Result<(String, Vec<String>)> {
        let name = self.branch.as_deref().unwrap_or_default();
        let commits: Vec<Commit> = parts.iter().map(|part| self.commit_of(run, part)).collect();
        let (mut listing, mut branches) = (String::new(), Vec::new());
        let lines_of_work = commits.chunks(if self.separate { 1 } else { usize::MAX });
        for (commits, part) in lines_of_work.zip(parts) {
            let name = if self.separate { unused_name(name, &part.name, &branches) } else { name.to_owned() };
            let mut ids = head.write_commits(commits)?;
            for (id, commit) in ids.iter().zip(commits) {
                let on = if self.separate { format!(" ({name})") } else { String::new() };
                let subject = printable(commit.message.lines().next().unwrap_or_default());
                listing += &format!("commit {id:.10}{on} {subject}\n");
            }
            branches.extend(ids.pop().map(|commit| Branch { name, commit }));
        }
        // Recorded first, so that `undo` finds them all if a later one cannot be made.
        journal.apply(&Record { branches: branches.clone(), ..Record::default() })?;
        branches.iter().try_for_each(|branch| head.create_branch(branch))?;
        let (place, review) = if self.separate {
            let plural = if branches.len() == 1 { "" } else { "es" };
            (format!("on {} new branch{plural} from HEAD", branches.len()), format!("--branches={name} --not HEAD"))
        } else {
            (format!("in {} on the new branch {name}", count(commits.len(), "commit")), format!("..{name}"))
        };
        let summary =
            [format!("Put {fixes} {place}. The checkout is unchanged."), format!("Review with `git log -p {review}`.")];
        Ok((listing, summary.into()))
    }

    fn commit_of(&self, run: &Run, part: &Part) -> Commit {
        let subject = self.message.as_ref().map(|subject| subject.replace("{part}", &part.name));
        let message = report::commit_message(&part.fixes, &run.codemods, part.phrase.as_deref(), subject);
        Commit { message, changes: part.changes.clone(), is_cumulative: part.is_cumulative }
    }
}

/// In lower case, because some file systems take two names for one that differ only in that.
fn unused_name(branch: &str, part: &str, taken: &[Branch]) -> String {
    let words: Vec<&str> = part.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty()).collect();
    let short: String = words.join("-").to_lowercase().chars().take(MAX_NAME_CHARACTERS).collect();
    let plain = format!("{branch}/{}", if short.is_empty() { "part" } else { short.trim_end_matches('-') });
    let mut names = std::iter::once(plain.clone()).chain((2..).map(|number| format!("{plain}-{number}")));
    names.find(|name| taken.iter().all(|other| other.name != *name)).unwrap_or_default()
}
