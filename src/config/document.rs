//! Reads the TOML files that people write, and reports mistakes with their line.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::text::{self, Lines};

pub struct Document {
    pub path: PathBuf,
    pub text: String,
}

impl Document {
    pub fn new(path: &Path, bytes: &[u8]) -> Result<Self> {
        if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") {
            return Err(Error::in_file(path, "it is UTF-16; convert it to UTF-8"));
        }
        let text = text::lossy(&bytes[text::content_start(bytes)..]).replace("\r\n", "\n").replace('\r', "\n");
        Ok(Self { path: path.to_owned(), text })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            self.error(offset, with_suggestion(error.message()))
        })
    }

    pub fn error(&self, offset: usize, cause: impl Display) -> Error {
        Error::at_line(&self.path, Lines::new(self.text.as_bytes()).number(offset), cause)
    }
}

/// serde lists every field that it expected; the nearest one is what people need.
fn with_suggestion(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let what = if message.starts_with("unknown field") { "key" } else { "value" };
    match quoted.next().filter(|_| message.starts_with("unknown ")) {
        Some(given) => match text::did_you_mean(given, quoted) {
            hint if hint.is_empty() => message.replacen("unknown field", "unknown key", 1),
            hint => format!("unknown {what} `{given}`{hint}"),
        },
        None => message.to_owned(),
    }
}
