//! Runs the git program.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::sync::{Mutex, PoisonError};

use bstr::ByteSlice;

use crate::error::{Error, Result};
use crate::text;

pub struct Git {
    command: Command,
    input: Vec<u8>,
}

impl Git {
    /// Git starts its hooks at the top of the work tree, so the relative `GIT_INDEX_FILE` of a hook holds there.
    pub fn at(top: &Path) -> Self {
        let mut command = Command::new("git");
        command.current_dir(top).env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::piped()).stdout(Stdio::piped());
        Self { command, input: Vec::new() }
    }

    pub fn with(mut self, arguments: &[impl AsRef<OsStr>]) -> Self {
        self.command.args(arguments);
        self
    }

    /// Works on another index than the usual one.
    pub fn index(mut self, file: Option<&Path>) -> Self {
        self.command.envs(file.map(|file| ("GIT_INDEX_FILE", file)));
        self
    }

    pub fn input(self, input: Vec<u8>) -> Self {
        Self { input, ..self }
    }

    /// Its stdout. It is an error if git fails.
    pub fn output(mut self) -> Result<Vec<u8>> {
        let output = self.finish()?;
        if output.status.success() { Ok(output.stdout) } else { Err(self.failure(&output)) }
    }

    pub fn line(self) -> Result<String> {
        Ok(text::lossy(self.output()?.trim_end()))
    }

    /// For a question that git answers with exit code 1 if there is no such thing.
    pub fn answer(mut self) -> Result<Option<String>> {
        let output = self.finish()?;
        match output.status.code() {
            Some(0) => Ok(Some(text::lossy(output.stdout.trim_end()))),
            Some(1) => Ok(None),
            _ => Err(self.failure(&output)),
        }
    }

    fn finish(&mut self) -> Result<Output> {
        let cannot_run = |cause| Error::new(format!("cannot run git: {cause}"));
        let mut child = self.command.stderr(Stdio::piped()).spawn().map_err(cannot_run)?;
        let (stdin, input) = (child.stdin.take(), &self.input);
        std::thread::scope(|scope| {
            // If git stops reading, its exit code tells why.
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input)));
            child.wait_with_output().map_err(cannot_run)
        })
    }

    fn failure(&self, output: &Output) -> Error {
        let mut words = self.command.get_args().map(OsStr::to_string_lossy);
        let verb = words.find(|word| !word.starts_with('-') && !word.contains('=')).unwrap_or_default();
        Error::new(format!("git {verb} failed: {}", text::lossy(output.stderr.trim())))
    }
}

pub fn is_installed() -> bool {
    Git::at(Path::new(".")).with(&["--version"]).output().is_ok()
}

/// The records of a listing made with `-z`.
pub fn fields(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split_str("\0").filter(|field| !field.is_empty())
}

/// Reads blobs through one `git cat-file`.
pub struct Blobs(Mutex<(Child, BufReader<ChildStdout>)>);

impl Blobs {
    pub fn open(top: &Path) -> Result<Self> {
        let spawned = Git::at(top).with(&["cat-file", "--batch"]).command.stderr(Stdio::null()).spawn();
        let mut child = spawned.map_err(|cause| Error::new(format!("cannot run git: {cause}")))?;
        let answers = child.stdout.take().ok_or_else(|| Error::new("cannot read from git"))?;
        Ok(Self(Mutex::new((child, BufReader::new(answers)))))
    }

    pub fn read(&self, id: &str, limit: usize) -> io::Result<Vec<u8>> {
        let (child, answers) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let missing = || io::Error::other(format!("git cannot read its blob {id}"));
        let size: u64 = header.split_whitespace().nth(2).and_then(|size| size.parse().ok()).ok_or_else(missing)?;
        let wanted = size.min((limit as u64).saturating_add(1));
        let mut bytes = Vec::new();
        answers.take(wanted).read_to_end(&mut bytes)?;
        // A line break follows each blob.
        let rest = io::copy(&mut answers.take(size - wanted + 1), &mut io::sink())?;
        if bytes.len() as u64 + rest == size + 1 { Ok(bytes) } else { Err(missing()) }
    }
}
