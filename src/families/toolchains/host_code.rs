//! Which functions of a CUDA source only the host runs.

use crate::libraries::DEVICE_WORDS;
use crate::parse::is_macro_case;
use crate::project::{Answer, Loc};
use crate::rule::Context;

/// Whether a token is in the body of a function that only the host runs.
pub fn is_in_host_code<'f>(context: &Context<'_, 'f>, loc: Loc<'f>) -> Answer {
    let sema = context.sema;
    let Some(here) = sema.outward(loc).find(|it| it.source.is_file() && sema.is_in_body(*it)) else {
        return Answer::No;
    };
    let Some(function) = here.declaration() else { return Answer::No };
    let code = here.code();
    // These are also the qualifiers of the lambdas so far.
    let inner = code.masked_before(function.decl.body..here.at).iter().map(|it| code.masked_text(it));
    let mut qualifiers = context.facts.spelled_out(inner.collect(), here.place());
    qualifiers.extend(sema.declarations_of(&function).iter().chain([&function]).flat_map(|it| sema.qualifiers_of(it)));
    if qualifiers.iter().any(|word| DEVICE_WORDS.device.iter().any(|it| it.as_bytes() == *word)) {
        return Answer::No;
    }
    let is_unread = |word: &&[u8]| is_macro_case(word) && context.facts.definitions(word).is_empty();
    if qualifiers.iter().any(is_unread) { Answer::Unknown } else { Answer::Yes }
}
