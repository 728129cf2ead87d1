//! The commands and the library as their users meet them, and the pages that describe them.

#[path = "../support/mod.rs"]
mod support;

mod architecture;
mod authoring;
mod authoring_docs;
mod baseline;
mod branch;
mod changed_lines;
mod commands;
mod device_builds;
mod formats;
mod hook;
mod interactive;
mod library;
mod logs;
mod lsp;
mod manual;
mod multi_file;
mod nested;
mod one_offs;
mod reformat;
mod round_trips;
mod safety;
mod targets;
mod undo;
mod verify;
