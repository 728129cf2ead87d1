//! Macros whose body is a `#pragma` line, which only nvcc accepts.

use crate::change::{Blocked, Edit, Fix};
use crate::parse::Kind;
use crate::project::{Loc, Origin, Site};
use crate::rule::Context;
use crate::text;

/// The `pragma` of a macro whose body is a `#pragma` line.
pub fn is_pragma_in_macro(word: Loc) -> bool {
    matches!(word.source.origin, Origin::MacroBody(_))
        && word.text() == b"pragma"
        && word.before() == Kind::Hash
        && word.code().kind_before(word.at, 2) == Kind::End
}

pub fn pragma_operator<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    let (word, code) = (site.first(), site.code());
    let rest = word.at + 1..code.all().end;
    if !is_pragma_in_macro(word)
        || rest.is_empty()
        || rest.clone().chain([word.at]).any(|at| context.facts.is_macro_parameter(word.to(at)))
    {
        return Err(Blocked(format!("{} is no #pragma with a fixed text", context.facts.mention(word))));
    }
    let quoted = text::lossy(&code.spell(rest.clone())).replace('\\', "\\\\").replace('"', "\\\"");
    Ok(Fix::new(vec![Edit::replace(
        site.file(),
        code.span_of(word.at - 1..rest.end),
        format!("_Pragma(\"{quoted}\")"),
    )]))
}
