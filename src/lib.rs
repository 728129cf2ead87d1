//! cxxmend repairs C++ and CUDA code that builds in one configuration and breaks in another.
//!
//! ```
//! use cxxmend::{Codemods, Project};
//!
//! let project = Project::open("examples/ringsum")?;
//! let codemods = Codemods::of(&project)?.only(["template-keyword"]);
//! for finding in project.check(&codemods)? {
//!     println!("{}:{}: {}", finding.path().display(), finding.line(), finding.message());
//! }
//! let changes = project.fix(&codemods)?;
//! assert!(String::from_utf8_lossy(&changes.patch()).contains("prims.template process"));
//! # Ok::<(), cxxmend::Error>(())
//! ```
#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod api;
mod change;
mod cli;
mod codemod;
mod config;
mod engine;
mod error;
mod evidence;
mod families;
#[cfg(fuzzing)]
pub mod fuzzing;
mod libraries;
mod parallel;
mod parse;
mod project;
mod report;
mod rule;
mod sema;
mod snapshot;
mod store;
mod syntax;
mod text;

pub use api::{ChangeSet, Codemods, Finding, Fix, Project};
#[doc(hidden)]
pub use cli::main;
pub use error::Error;
