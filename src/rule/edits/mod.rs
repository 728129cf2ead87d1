//! The edits that any codemod can ask for, and the plans that several families share.

mod braces;
mod defining;
mod extent;
mod failure;
mod fitting;
mod including;
mod moving;
mod names;
mod renaming;
mod rewrite;
mod source_lists;
mod splice;
mod switching;

pub use defining::{below_includes, define};
pub use extent::extent;
pub use failure::Failure;
pub use fitting::has_bare_comma;
pub use including::{Header, after_includes, after_preamble, include, outside_braces, require_include};
pub use moving::move_file;
pub use renaming::rename;
pub use rewrite::{rewrite, would_join};
pub use source_lists::{CONVENTIONS, SourceLists};
pub use splice::{before_qualified, delete_preceding, delete_template_arguments, put, replace_name, with_its_space};
pub use switching::switch;
