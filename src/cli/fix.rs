//! `fix`: reads, chooses the fixes in memory, delivers them, and reports.

use std::collections::BTreeSet;
use std::ffi::OsString;

use super::branch::{Branching, Split};
use super::reformat::Reformat;
use super::run::{Content, Mended, Run, Target, advise};
use super::verify::Verified;
use super::{interactive, interrupt, logged, staged, undo, verify};
use crate::change::Finding;
use crate::error::{Error, Result};
use crate::report::{self, output};
use crate::store::{Head, Journal, Located, Record};
use crate::text::count;

#[derive(clap::Args)]
pub struct Fix {
    #[command(flatten)]
    target: Target,
    /// Show each fix, and ask
    #[arg(long, short)]
    interactive: bool,
    #[command(flatten)]
    branching: Branching,
    #[command(flatten)]
    reformat: Reformat,
    /// Run a command before and after: leave out the fixes that break it, and mend what it still reports
    #[arg(long, value_name = "CMD", conflicts_with = "interactive")]
    verify: Vec<OsString>,
}

/// What became of the fixes.
#[derive(Default)]
struct Delivery {
    /// The fixes that were left out, and the commits.
    listing: String,
    summary: Vec<String>,
    /// The content that was read still has its findings.
    is_pending: bool,
}

impl Fix {
    pub fn run(&self) -> Result<bool> {
        if self.interactive {
            interactive::require_terminal()?;
        }
        self.reformat.check()?;
        let located = Located::find(&self.target.paths)?;
        let lock = || Journal::lock(&located.tree, &undo::announce_wait);
        // A batch run reads under the lock, so that it sees what the run before it wrote. A session would hold it
        // for too long. That it cannot be had matters only once there is something to write.
        let mut journal = (!self.interactive).then(lock);
        let (content, split) = match &self.branching.branch {
            Some(name) => {
                let head = Head::open(&located.tree)?;
                head.check_branch(name)?;
                let split = Split::new(self.branching.split_by.unwrap_or_default(), &head)?;
                (Content::Committed(head), Some(split))
            }
            None => (self.target.content(&located.tree)?, None),
        };
        let run = &*Run::load(&self.target, &located, content)?;
        let mut mended = if self.interactive {
            interactive::session(run, &|remedy| run.objection(remedy, true).or_else(|| run.protection(remedy)))?
        } else {
            run.mend_all(&|_, remedy| run.protection(remedy).is_none())?
        };
        let mut verified = None;
        if self.verify.is_empty() {
            self.reformat.apply(run, &mut mended)?;
        } else {
            let held = journal.unwrap_or_else(lock)?;
            let (accepted, outcome) = verify::verify(run, &held, &self.verify, &self.reformat, mended)?;
            (mended, verified, journal) = (accepted, Some(outcome), Some(Ok(held)));
        }
        let mut delivery = if mended.project.changes_since(&run.project).is_empty() {
            Delivery { summary: vec![nothing_done(run, &mended)], ..Delivery::default() }
        } else {
            let journal = journal.unwrap_or_else(lock)?;
            interrupt::postponed(|| match (&run.content, &split) {
                (Content::Committed(head), Some(split)) => self.commit(run, &mended, &journal, head, split),
                _ => self.write(run, &mended, &journal),
            })?
        };
        delivery.listing.insert_str(0, &verified.as_ref().map(Verified::listing).unwrap_or_default());
        self.report(run, &mended, &delivery)?;
        let is_explained = logged::report(run, &mended.remaining)?;
        let builds = verified.is_none_or(|verified| verified.report(run));
        Ok(mended.remaining.findings.is_empty() && !delivery.is_pending && is_explained && builds)
    }

    fn write(&self, run: &Run, mended: &Mended, journal: &Journal) -> Result<Delivery> {
        let changes = mended.project.changes_since(&run.project);
        let (fixes, undo) = (count(mended.taken.len(), "fix"), undo::hint(&run.tree));
        let record = Record::of_fixes(mended.taken.iter().map(|taken| taken.paths(&mended.project)));
        let Content::Staged(index) = &run.content else {
            let summary = format!("Applied {fixes} to {}. {undo}", count(changes.len(), "file"));
            journal.apply(&Record { files: changes, ..record })?;
            return Ok(Delivery { summary: vec![summary], ..Delivery::default() });
        };
        let files = staged::work_tree_changes(run, mended, &changes, &self.reformat)?;
        if !staged::may_write_index() {
            journal.apply(&Record { files, ..record })?;
            let summary =
                format!("Applied {fixes} to the work tree only, as pre-commit requires. Stage them, and commit again.");
            return Ok(Delivery { summary: vec![summary], is_pending: true, ..Delivery::default() });
        }
        let mut summary = vec![format!("cxxmend staged {fixes} in {}. {undo}", count(changes.len(), "file"))];
        journal.apply(&Record { files, staged: changes, ..record })?;
        if index.repository.has_nothing_staged()? {
            summary.push("The fixes take back all that was staged, so a commit would be empty.".to_owned());
        }
        Ok(Delivery { summary, ..Delivery::default() })
    }

    fn commit(&self, run: &Run, mended: &Mended, journal: &Journal, head: &Head, split: &Split) -> Result<Delivery> {
        let parts = split.parts(run, mended, &self.reformat, self.branching.separate)?;
        let fixes = count(mended.taken.len(), "fix");
        let (listing, summary) = self.branching.commit(run, &parts, head, journal, &fixes)?;
        Ok(Delivery { listing, summary, is_pending: false })
    }

    fn report(&self, run: &Run, mended: &Mended, delivery: &Delivery) -> Result<()> {
        let (project, left) = (&mended.project, &mended.remaining.findings);
        let remark = |finding: &Finding| {
            let remedy = finding.automatic_remedy()?;
            run.objection(remedy, false).or_else(|| run.protection(remedy))
        };
        // The user of a session has just seen them in full.
        let remaining =
            if self.interactive { report::remaining(project, left) } else { report::excerpts(project, left, &remark) };
        let gap = if mended.taken.is_empty() || left.is_empty() || self.interactive { "" } else { "\n" };
        output::text(&[&report::fixes(&mended.taken), &delivery.listing, gap, &remaining].concat())?;
        // A commit hook with nothing to say stays silent, except about what it passed over.
        let is_quiet = matches!(run.content, Content::Staged(_))
            && mended.taken.is_empty()
            && left.is_empty()
            && !self.interactive;
        if is_quiet {
            run.print_unjudged(project, &mended.remaining);
            run.print_passed(mended.passed);
            return Ok(());
        }
        run.print_notes(project, &mended.remaining);
        run.print_passed(mended.passed);
        delivery.summary.iter().for_each(|sentence| output::say(sentence));
        let shown = if self.interactive { left.iter().collect() } else { report::shown(left) };
        if !shown.is_empty() {
            output::say(&format!(
                "{} remain{}.",
                count(shown.len(), "finding"),
                if shown.len() == 1 { "s" } else { "" }
            ));
            advise(&shown);
        } else if mended.taken.is_empty() && self.verify.is_empty() {
            run.suggest(&mended.remaining, mended.passed);
        }
        let wanted = left.iter().filter(|_| !self.interactive).filter_map(|finding| finding.automatic_remedy());
        let refusals: BTreeSet<String> = wanted.filter_map(|remedy| run.protection(remedy)).collect();
        match Vec::from_iter(refusals).join("\n") {
            causes if causes.is_empty() => Ok(()),
            causes => Err(Error::new(format!("some fixes could not be written:\n{causes}"))),
        }
    }
}

fn nothing_done(run: &Run, mended: &Mended) -> String {
    if mended.remaining.findings.is_empty() {
        let version = if matches!(run.content, Content::Committed(_)) { " of HEAD, so no branch was made" } else { "" };
        format!("No findings in {}{version}.", count(mended.remaining.files_searched, "file"))
    } else {
        "Nothing was changed.".to_owned()
    }
}
