//! Ctrl-C and the signals that ask a process to end, for the commands that have something to put back before they end.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::{Error, Result};
use crate::report::output;

/// What a shell reports for a program that Ctrl-C ended.
const EXIT_CODE: i32 = 130;

type Cleanup = Box<dyn Fn() + Send>;

static CLEANUPS: Mutex<Vec<Cleanup>> = Mutex::new(Vec::new());

fn cleanups() -> MutexGuard<'static, Vec<Cleanup>> {
    CLEANUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on, an interrupt runs this before the process ends.
pub fn on_interrupt(cleanup: impl Fn() + Send + 'static) -> Result<()> {
    let mut cleanups = cleanups();
    if cleanups.is_empty() {
        ctrlc::set_handler(|| exit()).map_err(Error::new)?;
    }
    cleanups.push(Box::new(cleanup));
    Ok(())
}

/// A handled interrupt waits until the work is done.
pub fn postponed<T>(work: impl FnOnce() -> T) -> T {
    let _held = cleanups();
    work()
}

pub fn exit() -> ! {
    let cleanups = cleanups();
    cleanups.iter().rev().for_each(|cleanup| cleanup());
    output::aside("\nInterrupted.\n");
    std::process::exit(EXIT_CODE)
}
