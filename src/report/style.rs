//! The colours.

use anstyle::{AnsiColor, Style};
use console::measure_text_width;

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

/// Printable text broken at spaces, with `first` before its first line and `others` before the rest.
pub fn wrapped(text: &str, first: &str, others: &str, width: usize) -> String {
    let (mut result, mut column, mut is_fresh) = (first.to_owned(), measure_text_width(first), true);
    for word in printable(text).split(' ') {
        let length = measure_text_width(word);
        if !is_fresh && column + 1 + length > width {
            result += &format!("\n{others}");
            column = measure_text_width(others);
        } else if !is_fresh {
            result.push(' ');
            column += 1;
        }
        result += word;
        (column, is_fresh) = (column + length, false);
    }
    result
}
