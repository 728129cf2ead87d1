//! Reads source text without a grammar: directives, tokens, brackets, and the boundaries and names of declarations.
//!
//! Nothing here looks a name up or sees a second file, except for the shapes of the project's macros.

mod angles;
mod body;
mod brackets;
mod code;
mod decl;
mod declarator;
mod directives;
mod expression;
mod fortran;
mod keywords;
mod kinds;
mod lexer;
mod mask;
pub mod precedence;
mod read;
mod shapes;
mod sieve;
mod skeleton;
mod skim;
mod statements;
#[cfg(test)]
mod tests;
mod token;
mod trivia;
mod window;

pub use body::{Body, Local, Statement, StatementKind};
pub use code::{Code, Tok, Toks};
pub use decl::{Decl, DeclKind, Traits};
pub use directives::{Define, Directive, DirectiveKind, Outline};
pub use expression::Operand;
pub use fortran::is_fortran;
pub use kinds::Kinds;
pub use lexer::{Word, has_split_name, is_name_byte, name_hash, names_in, without_splices, words};
pub use mask::Masked;
pub use precedence::Precedence;
pub use shapes::{Shapes, Text, is_macro_case};
pub use sieve::Sieve;
pub use token::Kind;
pub use trivia::skip_trivia;

pub const MAX_FILE_BYTES: usize = 32 << 20;
const MAX_DEPTH: usize = 256;

/// Why a file is not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("it is larger than the limit of 32 MB")]
    TooLarge,
    #[error("it is UTF-16; convert it to UTF-8")]
    Utf16,
    #[error("it holds NUL bytes, so it is binary or UTF-16")]
    Binary,
    #[error("its brackets nest deeper than the limit of 256 levels")]
    DeepBrackets,
    #[error("its #if groups nest deeper than the limit of 256 levels")]
    DeepConditions,
    #[error("it has more than the limit of 16 million tokens")]
    TooManyTokens,
    #[error("git tracks it, but it is not checked out")]
    NotCheckedOut,
}
