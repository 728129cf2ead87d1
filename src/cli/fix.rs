//! `fix`.

use super::check::advise;
use super::run::{Run, Target};
use crate::engine::Batch;
use crate::error::Result;
use crate::report::{self, output};
use crate::store::Located;
use crate::text::count;

#[derive(clap::Args)]
pub struct Fix {
    #[command(flatten)]
    target: Target,
}

impl Fix {
    pub fn run(&self) -> Result<bool> {
        let located = Located::find(&self.target.paths)?;
        let run = Run::load(&self.target, &located, &located.tree)?;
        let mut batch = Batch::all(self.target.take_review);
        let mended = run.mend(&run.project, &mut batch)?;
        let changes = mended.project.changes_since(&run.project);
        run.tree.write(&changes)?;
        let left = &mended.remaining.findings;
        output::text(&(report::fixes(&mended.taken) + &report::excerpts(&mended.project, left, &|_| None)))?;
        run.print_notes(&mended.project, &mended.remaining);
        output::say(&format!("Applied {} to {}.", count(mended.taken.len(), "fix"), count(changes.len(), "file")));
        advise(left, &batch);
        Ok(left.is_empty())
    }
}
