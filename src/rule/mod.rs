//! Rules: what a codemod matches, how its matches are found and judged, and the words that belong to no family.

mod core_words;
mod edits;
mod hole_regex;
mod judge;
mod kinds;
mod model;
mod reading;
mod search;
mod template;
mod vocabulary;

pub use core_words::{CORE_WORDS, INCLUDE, MOVE_FILE, RENAME, REPLACE_NAME, REWRITE};
pub use edits::{
    CONVENTIONS, Failure, Header, SourceLists, after_includes, after_preamble, below_includes, extent, outside_braces,
    put, require_include, with_its_space,
};
pub use judge::{Verdict, bind, judge};
pub use model::{Clause, MATCH, Trigger};
pub use reading::{Queries, Where, objects};
pub use search::{Found, Narrowing, search, trees};
pub use template::{Captures, Template};
pub use vocabulary::{Action, Arguments, Context, Hint, Key, Predicate, Property, Vocabulary, Words};
