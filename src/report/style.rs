//! The colours.

use anstyle::{AnsiColor, Style};

use crate::text::printable;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const ERROR: Style = AnsiColor::BrightRed.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const NOTE: Style = AnsiColor::BrightGreen.on_default().bold();
pub const HELP: Style = AnsiColor::BrightCyan.on_default().bold();
pub const MARGIN: Style = AnsiColor::BrightBlue.on_default().bold();
pub const ADDED: Style = AnsiColor::Green.on_default();
pub const REMOVED: Style = AnsiColor::Red.on_default();

/// The text in a style, and unable to steer the terminal itself.
pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}
