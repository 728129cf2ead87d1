//! Rules: what a codemod matches, how its matches are found and judged, and the words that belong to no family.

mod core_words;
mod edits;
mod judge;
mod model;
mod reading;
mod search;
mod template;
mod vocabulary;

pub use core_words::{CORE_WORDS, REWRITE};
pub use edits::{
    CONVENTIONS, Header, SourceLists, after_includes, after_preamble, extent, outside_braces, put, require_include,
};
pub use judge::{Verdict, judge};
pub use model::{Clause, Trigger};
pub use reading::Queries;
pub use search::{Found, Narrowing, search, trees};
pub use template::{Captures, Template};
pub use vocabulary::{Action, Arguments, Context, Hint, Key, Predicate, Property, Vocabulary, Words};
