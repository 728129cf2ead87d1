//! Single keys from a terminal. The screens go to stderr, because stdout is for the result.

use std::io::{self, IsTerminal};

use dialoguer::console::{Key, Term};
use dialoguer::theme::{ColorfulTheme, Theme};

use crate::cli::interrupt;
use crate::error::{Error, Result};
use crate::report::output;

pub struct Terminal(Term);

pub fn require_terminal() -> Result<()> {
    if io::stdin().is_terminal() && io::stderr().is_terminal() {
        return Ok(());
    }
    Err(Error::new("`fix -i` needs a terminal; use `cxxmend diff` to see the fixes, and `cxxmend fix` to apply them"))
}

impl Terminal {
    pub fn open() -> Result<Self> {
        interrupt::on_interrupt(restorer())?;
        Ok(Self(Term::stderr()))
    }

    /// Columns and rows.
    pub fn size(&self) -> (usize, usize) {
        let (rows, columns) = self.0.size();
        (usize::from(columns).max(20), usize::from(rows))
    }

    /// Makes room for a screen in place of the last one.
    pub fn erase(&self, lines: usize) {
        // If it fails, the screen follows the last one.
        let _ = self.0.clear_last_lines(lines.min(self.size().1.saturating_sub(1)));
    }

    pub fn show(&self, text: &str) {
        output::aside(text);
    }

    /// Asks until a character is typed, and echoes it. Ctrl-C ends the process.
    pub fn key(&self, question: &str) -> Result<char> {
        let mut prompt = String::new();
        ColorfulTheme::default().format_prompt(&mut prompt, question).map_err(Error::new)?;
        self.show(&format!("{prompt} "));
        loop {
            let key = match self.0.read_key_raw() {
                Ok(Key::CtrlC) => interrupt::exit(),
                Ok(Key::Char(key)) if !key.is_control() => key.to_ascii_lowercase(),
                Ok(Key::ArrowDown | Key::PageDown) => 'j',
                Ok(Key::ArrowUp | Key::PageUp) => 'k',
                Ok(_) => continue,
                Err(cause) => {
                    return Err(Error::new(format!("cannot read the terminal: {cause}; nothing was written")));
                }
            };
            output::say(&key.to_string());
            return Ok(key);
        }
    }
}

/// A signal may come while a key is awaited, with echo and line editing off.
#[cfg(unix)]
fn restorer() -> impl Fn() + Send {
    use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};
    let modes = tcgetattr(io::stdin()).ok();
    move || {
        // It fails only if the terminal is gone.
        let _ = modes.as_ref().map(|modes| tcsetattr(io::stdin(), OptionalActions::Now, modes));
    }
}

/// A console gives Ctrl-C as a key, and the shell sets its own modes.
#[cfg(not(unix))]
fn restorer() -> impl Fn() + Send {
    || {}
}
