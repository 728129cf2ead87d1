//! The edits that any codemod can ask for, and the plans that several families share.

mod extent;
mod including;
mod rewrite;
mod source_lists;
mod splice;

pub use extent::extent;
pub use including::{Header, after_includes, after_preamble, include, outside_braces, require_include};
pub use rewrite::{rewrite, would_join};
pub use source_lists::{CONVENTIONS, SourceLists};
pub use splice::{before_qualified, delete_preceding, delete_template_arguments, put, with_its_space};
