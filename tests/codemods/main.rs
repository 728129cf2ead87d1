//! What the codemods find and change, where a case in `tests/cases` cannot say it.

#[path = "../support/mod.rs"]
mod support;

mod compile_commands;
mod device_code;
mod engine;
mod limits;
mod odd_source;
mod optional_dependencies;
mod patterns;
mod random_leaks;
mod scope;
mod snapshots;
mod splitting;
mod templates;
mod unread_files;
mod vocabulary;
