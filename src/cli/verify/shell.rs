//! Runs one of the user's commands in a shell.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::text;

/// A build may fetch with git. The other `GIT_` variables, which a hook inherits, would point it at our repository.
const GIT_TRANSPORT: [&str; 4] = ["GIT_SSH", "GIT_SSL_", "GIT_ASKPASS", "GIT_TERMINAL_PROMPT"];

/// Both output streams go to `output`. A pipe would stay open for as long as a server that the build starts.
pub fn start(command: &OsStr, folder: &Path, output: &File) -> io::Result<Child> {
    let mut shell = shell(command);
    for (name, _) in std::env::vars_os() {
        let spelled = name.to_string_lossy();
        if spelled.starts_with("GIT_") && !GIT_TRANSPORT.iter().any(|kept| spelled.starts_with(kept)) {
            shell.env_remove(&name);
        }
    }
    shell.current_dir(folder).stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?).spawn()
}

/// The last lines of a command's output.
pub fn tail(mut output: &File) -> io::Result<Vec<String>> {
    const LINES: usize = 10;
    const BYTES: u64 = 4096;
    output.seek(SeekFrom::Start(output.metadata()?.len().saturating_sub(BYTES)))?;
    let mut bytes = Vec::new();
    output.take(BYTES).read_to_end(&mut bytes)?;
    let text = anstream::adapter::strip_str(&text::lossy(&bytes)).to_string();
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    Ok(lines[lines.len().saturating_sub(LINES)..].iter().map(|line| (*line).to_owned()).collect())
}

/// In a process group of its own, so that Ctrl-C reaches only us, and never looks like a failed build.
#[cfg(unix)]
fn shell(command: &OsStr) -> Command {
    use std::os::unix::process::CommandExt;
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(command).process_group(0);
    shell
}

#[cfg(windows)]
fn shell(command: &OsStr) -> Command {
    use std::os::windows::process::CommandExt;
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    let mut shell = Command::new("cmd");
    // With /S, cmd takes off the outer quotes and leaves the rest as it was typed.
    shell.args(["/D", "/S", "/C"]).raw_arg(format!("\"{}\"", command.display()));
    shell.creation_flags(CREATE_NEW_PROCESS_GROUP);
    shell
}

/// Ends a command that `start` began, with all that it started. make gets a moment to remove half-written files.
#[cfg(unix)]
pub fn stop(id: u32) {
    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
    let Some(group) = i32::try_from(id).ok().and_then(Pid::from_raw) else { return };
    // It may have ended by itself.
    let _ = kill_process_group(group, Signal::TERM);
    for _ in 0..100 {
        if test_kill_process_group(group).is_err() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let _ = kill_process_group(group, Signal::KILL);
}

#[cfg(windows)]
pub fn stop(id: u32) {
    // It may have ended by itself.
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &id.to_string()]).output();
}
