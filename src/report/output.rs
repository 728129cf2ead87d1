//! The two output streams. A reader that has gone away is no error: the run ends with its usual exit code.

use std::io::{self, IsTerminal, Write};

use super::style::{self, paint};
use crate::error::{Error, Result};
use crate::text::printable;

/// Writes to stdout, byte for byte.
pub fn bytes(bytes: &[u8]) -> Result<()> {
    write(io::stdout().lock(), bytes)
}

/// Writes to stdout, without its colours where they are not wanted.
pub fn text(text: &str) -> Result<()> {
    match anstream::AutoStream::choice(&io::stdout()) {
        // Stripped in one piece, because the stream would make a system call of each stretch between two colours.
        anstream::ColorChoice::Never => bytes(anstream::adapter::strip_str(text).to_string().as_bytes()),
        _ => write(anstream::stdout().lock(), text.as_bytes()),
    }
}

pub fn is_terminal() -> bool {
    io::stdout().is_terminal()
}

/// Writes to stderr, without its colours where they are not wanted.
pub fn aside(text: &str) {
    // There is nowhere left to report a failure.
    let _ = write(anstream::stderr().lock(), text.as_bytes());
}

/// Writes a line of plain text to stderr.
pub fn say(sentence: &str) {
    aside(&format!("{}\n", printable(sentence)));
}

pub fn note(sentence: &str) {
    aside(&format!("{}: {}\n", paint(style::NOTE, "note"), printable(sentence)));
}

pub fn warning(sentence: &str) {
    aside(&format!("{}: {}\n", paint(style::WARNING, "warning"), printable(sentence)));
}

pub fn error(error: &Error) {
    // The margin keeps a line break in a file's name from starting a line that passes for one of ours.
    let lines: Vec<String> = error.to_string().lines().map(printable).collect();
    aside(&format!("{}: {}\n", paint(style::ERROR, "error"), lines.join("\n     | ")));
}

fn write(mut stream: impl Write, bytes: &[u8]) -> Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}
