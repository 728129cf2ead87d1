//! Lets the user edit copies of files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::error::{Error, Result};
use crate::project::{FileId, Project};

/// These go to a line when given `+LINE`; another editor might take that for a file.
const KNOW_LINES: [&str; 7] = ["vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro"];

/// Gives the files that were changed, with their text. `line` is in the first one.
pub fn edit(project: &Project, files: &[FileId], line: usize) -> Result<Vec<(FileId, Vec<u8>)>> {
    let folder = tempfile::Builder::new().prefix("cxxmend-").tempdir().map_err(Error::new)?;
    let copies: Vec<PathBuf> = files.iter().map(|&id| folder.path().join(&project.file(id).path)).collect();
    for (&id, copy) in files.iter().zip(&copies) {
        let written =
            copy.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(copy, &**project.file(id).bytes));
        written.map_err(|cause| Error::in_file(copy, cause))?;
    }
    let chosen = ["VISUAL", "EDITOR"]
        .iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|editor| !editor.trim().is_empty());
    let editor = chosen.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.to_owned());
    let words = if Path::new(&editor).is_file() { Some(vec![editor.clone()]) } else { split(&editor, cfg!(windows)) };
    let Some((program, options)) = words.as_deref().and_then(<[String]>::split_first) else {
        return Err(Error::new(format!("cannot read the editor's command `{editor}`")));
    };
    let knows_lines = Path::new(program).file_stem().is_some_and(|name| KNOW_LINES.iter().any(|known| name == *known));
    match Command::new(program).args(options).args(knows_lines.then(|| format!("+{line}"))).args(&copies).status() {
        Err(cause) => return Err(Error::new(format!("cannot run the editor `{editor}`: {cause}"))),
        Ok(status) if !status.success() => return Err(Error::new(format!("the editor `{editor}` failed ({status})"))),
        Ok(_) => {}
    }
    let mut texts = Vec::new();
    for (&id, copy) in files.iter().zip(&copies) {
        let text = fs::read(copy).map_err(|cause| Error::in_file(copy, cause))?;
        if text.is_empty() && !project.file(id).bytes.is_empty() {
            return Err(Error::in_file(&project.file(id).path, "the editor left it empty"));
        }
        texts.extend((text != **project.file(id).bytes).then_some((id, text)));
    }
    Ok(texts)
}

/// On Windows a backslash parts folders, and escapes nothing.
fn split(command: &str, is_windows: bool) -> Option<Vec<String>> {
    shlex::split(&if is_windows { command.replace('\\', r"\\") } else { command.to_owned() })
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn a_windows_path_keeps_its_backslashes() {
        assert_eq!(
            split(r#""C:\Program Files\ed.exe" -c D:\rc"#, true).unwrap(),
            [r"C:\Program Files\ed.exe", "-c", r"D:\rc"]
        );
        assert_eq!(split(r"my\ editor -w", false).unwrap(), ["my editor", "-w"]);
    }
}
