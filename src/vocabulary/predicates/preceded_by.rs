//! `#preceded-by?`: the token before is one of the given ones.

use super::Predicate;
use crate::scan::Kind;

pub const PREDICATE: Predicate = Predicate {
    name: "preceded-by",
    arguments: 1..=usize::MAX,
    expands: true,
    needs_plain_code: false,
    test: |_, site, tokens| {
        let code = site.code();
        let before = site.tokens.start.saturating_sub(1);
        // A macro that stands for the keyword is the keyword.
        let spelled: &[u8] = match code.kind(before) {
            Kind::Template => b"template",
            Kind::Typename => b"typename",
            _ => code.whole_token(before),
        };
        tokens.iter().any(|token| token.as_bytes() == spelled).into()
    },
};
