//! A progress bar that appears only on a terminal, and only once a run has taken long enough to need one.

use std::io::IsTerminal;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(400);

pub struct Progress {
    /// Absent if nobody is watching.
    started: Option<Instant>,
    searched: AtomicUsize,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    pub fn new() -> Self {
        let started = std::io::stderr().is_terminal().then(Instant::now);
        Self { started, searched: AtomicUsize::new(0), bar: OnceLock::new() }
    }

    /// One more of the round's files is done. The last one clears the bar, so that a prompt may follow.
    pub fn advance(&self, files: usize) {
        let Some(started) = self.started else { return };
        let searched = self.searched.fetch_add(1, Ordering::Relaxed) + 1;
        if searched >= files {
            self.searched.store(0, Ordering::Relaxed);
            self.bar.get().inspect(|bar| bar.finish_and_clear());
        } else if started.elapsed() > PATIENCE {
            let bar = self.bar.get_or_init(|| {
                let style = ProgressStyle::with_template("Searching [{bar:30}] {pos} of {len} files");
                ProgressBar::no_length().with_style(style.unwrap_or(ProgressStyle::default_bar()).progress_chars("=> "))
            });
            if searched == 1 {
                bar.reset();
            }
            if !bar.is_finished() {
                bar.set_length(files as u64);
                bar.set_position(searched as u64);
            }
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.get().inspect(|bar| bar.finish_and_clear());
    }
}
