//! A window on a diff that is taller than the terminal.

use crate::report::style::{self, paint};

/// With fewer, a terminal that is too low for the rest would show no code at all.
const MIN_ROWS: usize = 3;

#[derive(Default)]
pub struct Scroll {
    first: usize,
    /// How many rows were in view. 0 if all were.
    page: usize,
}

impl Scroll {
    pub fn is_needed(&self) -> bool {
        self.page > 0
    }

    /// False if the key does not scroll.
    pub fn follow(&mut self, key: char) -> bool {
        let step = (self.page / 2).max(1);
        self.first = match key {
            'j' | ' ' if self.is_needed() => self.first + step,
            'k' if self.is_needed() => self.first.saturating_sub(step),
            _ => return false,
        };
        true
    }

    /// The rows that are in view, and a last one that says which they are.
    pub fn window(&mut self, text: &str, height: usize) -> String {
        let rows: Vec<&str> = text.split_inclusive('\n').collect();
        self.page = height.saturating_sub(1).max(MIN_ROWS).min(rows.len());
        self.first = self.first.min(rows.len() - self.page);
        let end = self.first + self.page;
        let position = format!("rows {}-{end} of {}; j and k scroll", self.first + 1, rows.len());
        format!("{}{}\n", rows[self.first..end].concat(), paint(style::MARGIN, &position))
    }
}
