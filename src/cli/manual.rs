//! `completions` and `man`, both made from the command line's own definition.

use std::io;

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::error::{Error, Result};
use crate::report::output;
use crate::text;

const ENDING: &str = r".SH FILES
.TP
cxxmend.toml
The optional configuration, at the project's root. \fBcxxmend init\fR writes one.
.TP
\&.cxxmend/codemods/
The project's own codemods.
.TP
\&.cxxmend/baseline
The old findings, which \fBcxxmend baseline\fR records.
.SH ENVIRONMENT
.TP
CLANG_FORMAT
The program that \fB\-\-reformat\fR runs.
.TP
NO_COLOR
Turns colour off.
.TP
VISUAL, EDITOR
The editor of \fBfix \-i\fR.
.TP
XDG_STATE_HOME
Holds the undo journal of a project outside git.
.SH EXIT STATUS
";

pub fn completions(mut command: Command, shell: Shell) -> Result<bool> {
    let (mut script, name) = (Vec::new(), command.get_name().to_owned());
    clap_complete::generate(shell, &mut command, name, &mut script);
    output::bytes(&script).map(|()| true)
}

/// One page for all the commands.
pub fn man(command: Command) -> Result<bool> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let page = Man::new(command.clone());
    let mut roff = section(|out| page.render_title(out))?;
    roff += &section(|out| page.render_name_section(out))?;
    roff += &section(|out| page.render_synopsis_section(out))?;
    roff += ".SH COMMANDS\n";
    for subcommand in command.get_subcommands() {
        describe(subcommand, &mut roff)?;
    }
    output::bytes(format!("{roff}{ENDING}{}\n", super::EXIT_CODES).as_bytes()).map(|()| true)
}

fn describe(command: &Command, roff: &mut String) -> Result<()> {
    if command.has_subcommands() {
        return command.get_subcommands().try_for_each(|subcommand| describe(subcommand, roff));
    }
    let page = Man::new(command.clone());
    let parts =
        [section(|out| page.render_description_section(out))?, section(|out| page.render_options_section(out))?];
    *roff += &format!(".SS {}\n", command.get_bin_name().unwrap_or(command.get_name()));
    let lines = parts.iter().flat_map(|part| part.split_inclusive('\n'));
    // Its own headings would end the section, and each part defines the same apostrophe again.
    roff.extend(lines.filter(|line| !line.starts_with(".SH ") && !line.contains(".ds Aq")));
    Ok(())
}

fn section(render: impl FnOnce(&mut dyn io::Write) -> io::Result<()>) -> Result<String> {
    let mut roff = Vec::new();
    render(&mut roff).map_err(Error::new)?;
    Ok(text::lossy(&roff))
}
