//! cxxmend repairs C++ and CUDA code that builds in one configuration and breaks in another.
#![forbid(unsafe_code)]

mod change;
mod cli;
mod codemod;
mod config;
mod engine;
mod error;
mod evidence;
mod facts;
mod report;
mod scan;
mod snapshot;
mod store;
mod syntax;
mod text;
mod vocabulary;

#[doc(hidden)]
pub use cli::main;
pub use error::Error;
