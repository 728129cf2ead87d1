//! What the words around a site tell.

use bstr::ByteSlice;

use crate::parse::{Kind, words};
use crate::project::Site;
use crate::rule::Context;
use crate::text::Span;

/// How far the end of a statement is sought.
const MAX_STATEMENT_BYTES: usize = 1000;

/// Whether one of some words comes before the next `;`.
pub fn is_before(site: &Site, wanted: &[String]) -> bool {
    let bytes = &site.code().bytes;
    let rest = words(bytes, Span::new(site.span.end, bytes.len().min(site.span.end + MAX_STATEMENT_BYTES)));
    let mut statement = rest.iter().take_while(|word| !matches!(word.kind, Kind::Semi | Kind::LBrace));
    statement.any(|word| wanted.iter().any(|it| it.as_bytes() == &*word.text))
}

/// Whether the file of a site holds one of some texts, in a comment or not.
pub fn file_has(context: &Context, site: &Site, texts: &[String]) -> bool {
    texts.iter().any(|text| context.facts.file(site.file()).bytes.contains_str(text))
}

/// The null pointer as the file spells it.
pub fn null<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> &'static str {
    let code = &context.facts.source(site.file()).code;
    let is_modern = code.all().any(|at| code.kind(at) == Kind::Literal && code.text(at) == b"nullptr");
    if is_modern && !context.sema.needs_c_syntax(site.file()) { "nullptr" } else { "NULL" }
}
