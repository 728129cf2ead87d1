//! `#followed-by?`: the next token is one of the given ones.

use super::Predicate;

pub const PREDICATE: Predicate = Predicate {
    name: "followed-by",
    arguments: 1..=usize::MAX,
    expands: false,
    needs_plain_code: false,
    test: |_, site, tokens| {
        tokens.iter().any(|token| token.as_bytes() == site.code().whole_token(site.tokens.end)).into()
    },
};
