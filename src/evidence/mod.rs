//! Reads what a build tells us, compiler logs and `compile_commands.json`, into hints.

mod answers;
mod arguments;
mod chain;
mod database;
mod decode;
mod log;
mod message;
mod paths;
mod places;
mod record;

pub use answers::Unanswered;
pub use database::read_compile_commands;
pub use log::{Log, LoggedError};

#[cfg(test)]
mod tests;
