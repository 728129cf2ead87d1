//! `--reformat`: has the user's clang-format lay out the lines that the fixes changed.

use std::ffi::OsString;
use std::io::{Seek, Write};
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::revise::{LineMap, with_texts};
use super::run::{Mended, Run, mentions};
use crate::change::Finding;
use crate::error::{Error, Result};
use crate::project::{File, FileId, FileSet, Project};
use crate::text;

#[derive(clap::Args)]
pub struct Reformat {
    /// Run clang-format, or the program that CLANG_FORMAT names, on the lines that the fixes change
    #[arg(long = "reformat")]
    pub is_wanted: bool,
}

fn program() -> OsString {
    std::env::var_os("CLANG_FORMAT").filter(|name| !name.is_empty()).unwrap_or_else(|| "clang-format".into())
}

impl Reformat {
    /// Fails before any work is done if the program is not there.
    pub fn check(&self) -> Result<()> {
        if !self.is_wanted {
            return Ok(());
        }
        let cause = match Command::new(program()).arg("--version").output() {
            Ok(output) if output.status.success() => return Ok(()),
            Ok(output) => output.status.to_string(),
            Err(cause) => cause.to_string(),
        };
        Err(Error::new(format!(
            "--reformat cannot run `{}`: {cause}; install clang-format, or name it in CLANG_FORMAT",
            program().display()
        )))
    }

    /// `mended` with the lines laid out in which it differs from `start`.
    pub fn project(&self, run: &Run, start: &Project, mended: &Project) -> Result<Project> {
        Ok(with_texts(mended, self.texts(&run.tree.root, start, mended)?))
    }

    /// The same for a whole run, whose remaining findings move with their text. False if nothing changed.
    pub fn apply(&self, run: &Run, mended: &mut Mended) -> Result<bool> {
        let texts = self.texts(&run.tree.root, &run.project, &mended.project)?;
        if texts.is_empty() {
            return Ok(false);
        }
        let files: FileSet = texts.iter().map(|(id, _)| *id).collect();
        let project = with_texts(&mended.project, texts);
        if mentions(&mended.remaining, &files) {
            let left: FxHashSet<_> = mended.remaining.findings.iter().map(|it| gist(&mended.project, it)).collect();
            let mut now = run.survey(&project)?;
            // A one-off rewrite may match its own result.
            now.findings.retain(|finding| left.contains(&gist(&project, finding)));
            (mended.remaining.findings, mended.remaining.doubts) = (now.findings, now.doubts);
        }
        mended.project = project;
        Ok(true)
    }

    fn texts(&self, root: &Path, start: &Project, mended: &Project) -> Result<Vec<(FileId, Vec<u8>)>> {
        if !self.is_wanted {
            return Ok(Vec::new());
        }
        let earlier = |id: FileId| if id.index() < start.files().len() { &start.file(id).bytes[..] } else { &[] };
        let texts = mended.map_files(|id, file| {
            if !file.role.is_code() || **file.bytes == *earlier(id) {
                return Ok(None);
            }
            let lines = Vec::from_iter(LineMap::of_texts(&file.bytes, earlier(id)).own_lines());
            // Without a range it would lay out the whole file.
            let text = if lines.is_empty() { Vec::new() } else { clang_format(root, file, &lines)? };
            // Some versions print nothing for a file in .clang-format-ignore.
            Ok((!text.is_empty() && text != **file.bytes).then_some((id, text)))
        });
        texts.into_iter().filter_map(Result::transpose).collect()
    }
}

/// What tells a finding apart, however it is laid out.
fn gist(project: &Project, finding: &Finding) -> (FileId, String, Vec<u8>) {
    let code = finding.span.of(&project.file(finding.file).bytes).iter().copied();
    (finding.file, finding.id.problem.clone(), code.filter(|byte| !byte.is_ascii_whitespace()).collect())
}

fn clang_format(root: &Path, file: &File, lines: &[Range<usize>]) -> Result<Vec<u8>> {
    let run = || {
        let mut input = tempfile::tempfile()?;
        input.write_all(&file.bytes)?;
        input.rewind()?;
        // The name leads it to the style file.
        let mut name = OsString::from("--assume-filename=");
        name.push(root.join(&file.path));
        let ranges = lines.iter().map(|lines| format!("--lines={}:{}", lines.start, lines.end - 1));
        Command::new(program()).arg(name).args(ranges).stdin(input).output()
    };
    let cause = match run() {
        Ok(output) if output.status.success() => return Ok(output.stdout),
        Ok(output) => text::lossy(output.stderr.trim()),
        Err(cause) => cause.to_string(),
    };
    Err(Error::in_file(&file.path, format!("clang-format failed, so nothing was written: {cause}")))
}
