//! Where the commands run. A state of the project is on the disk only while they do.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufReader, Seek};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::shell;
use crate::cli::interrupt;
use crate::cli::run::{Content, Run};
use crate::error::{Error, Result};
use crate::evidence::Log;
use crate::project::Project;
use crate::report::output;
use crate::store::{Checkout, Journal, Trial};

/// A source that is written within the same tick of the clock as its object file would not be built again.
const CLOCK_TICK: Duration = Duration::from_millis(20);

pub struct Workshop<'r> {
    run: &'r Run<'r>,
    journal: &'r Journal,
    /// Without one the commands run in the work tree, which the user's build folders point at.
    checkout: Option<Checkout>,
    underway: Arc<Mutex<Underway>>,
}

/// What an interrupt must take back.
#[derive(Default)]
struct Underway {
    trial: Option<Trial>,
    command: Option<u32>,
}

/// What a command that failed has said.
#[derive(Clone)]
pub struct Failure {
    /// Its places are those of the state that the command ran on.
    pub log: Log,
    pub tail: Vec<String>,
}

fn lock(underway: &Mutex<Underway>) -> MutexGuard<'_, Underway> {
    underway.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'r> Workshop<'r> {
    pub fn open(run: &'r Run<'r>, journal: &'r Journal) -> Result<Self> {
        let checkout = match &run.content {
            Content::WorkTree | Content::Unsaved(_) => None,
            Content::Staged(index) => Some(index.repository.check_out(None)?),
            Content::Committed(head) => Some(head.repository.check_out(Some(&head.commit))?),
        };
        let underway = Arc::new(Mutex::new(Underway::default()));
        let (shared, temporary) = (underway.clone(), checkout.as_ref().map(|checkout| checkout.folder().to_owned()));
        interrupt::on_interrupt(move || {
            let Underway { trial, command } = std::mem::take(&mut *lock(&shared));
            command.into_iter().for_each(shell::stop);
            if let Some(folder) = &temporary {
                // The system clears its temporary folder in the end.
                let _ = fs::remove_dir_all(folder);
            } else if let Some(Err(cause)) = trial.map(Trial::take_back) {
                output::error(&cause);
            }
        })?;
        Ok(Self { run, journal, checkout, underway })
    }

    fn root(&self) -> &Path {
        &self.checkout.as_ref().map_or(&self.run.tree, |checkout| &checkout.tree).root
    }

    /// Has `state` on the disk for the time of `work`.
    pub fn with_state<T>(&self, state: &Project, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let changes = state.changes_since(&self.run.project);
        if changes.is_empty() {
            return work();
        }
        interrupt::postponed(|| -> Result<()> {
            lock(&self.underway).trial = Some(match &self.checkout {
                Some(checkout) => checkout.try_out(changes)?,
                None => self.journal.try_out(changes)?,
            });
            Ok(())
        })?;
        let result = work();
        interrupt::postponed(|| lock(&self.underway).trial.take().map_or(Ok(()), Trial::take_back))?;
        result
    }

    /// `state` is what is on the disk.
    pub fn execute(&self, command: &OsStr, state: &Project) -> Result<Option<Failure>> {
        let attempt = || -> std::io::Result<_> {
            let output: File = tempfile::tempfile()?;
            let mut child = interrupt::postponed(|| {
                let started = shell::start(command, self.root(), &output);
                started.inspect(|child| lock(&self.underway).command = Some(child.id()))
            })?;
            let status = child.wait();
            // After an interrupt this never returns, so the command's death is not taken for a verdict.
            interrupt::postponed(|| lock(&self.underway).command = None);
            std::thread::sleep(CLOCK_TICK);
            if status?.success() {
                return Ok(None);
            }
            (&output).rewind()?;
            let log = Log::read(BufReader::new(&output), state, self.root(), self.root())?;
            Ok(Some(Failure { log, tail: shell::tail(&output)? }))
        };
        attempt().map_err(|cause| Error::new(format!("cannot run `{}`: {cause}", command.display())))
    }
}
