//! The files of a project, and what follows from them without name lookup: includes, macros, conditions, the index of
//! declarations and the build files.

mod answer;
pub mod build;
mod cache;
mod comments;
mod conditions;
mod entity;
mod facts;
mod file;
mod files;
mod hints;
mod includes;
mod index;
mod lasting;
mod loc;
mod macros;
mod nearness;
mod paths;
mod reload;
mod revision;
mod source;
mod tables;
mod templated;

pub use answer::Answer;
pub use build::{Command, Listing, Purpose, SourcesAttribute, bazel_listings, generated_as, included_as};
pub use cache::Memo;
pub use comments::is_legal_notice;
pub use conditions::{
    Premises, Reader, Set, World, is_platform_macro, is_valid, is_version, joined, macros_in, negation, number_in,
    simple_condition, spelled, variables_in, version_check,
};
pub use entity::Entity;
pub use facts::Facts;
pub use file::{File, FileId, Language, Role, is_fragment};
pub use files::{Project, check_conditions};
pub use hints::{CompileCommand, CompilerError, Hints};
pub use includes::{Edge, FileSet};
pub use index::{DeclaringCall, Symbol, constructor_name, declares_name, enclosing_namespaces, holder, joined_path};
pub use lasting::{BodyEdit, EditedBody};
pub use loc::{Loc, LocKey};
pub use macros::{Definition, USING_DIRECTIVE};
pub use paths::{normalized, relative, shown};
pub use revision::{Revision, Splice, spliced};
pub use source::{Origin, Place, Site, SiteKind, Source, SourceId};
