//! Which errors of a compiler's log point at a site.

use bstr::ByteSlice;

use crate::facts::{CompilerError, Project, Site, SiteKind};
use crate::scan::{Kind, Tok, is_name_byte, words};
use crate::text::Span;

/// Positions in the project's errors. With `must_name`, an error that does not quote the site is about something else.
pub fn errors_at(project: &Project, site: &Site, must_name: bool) -> Vec<usize> {
    let here = project.hints.errors.iter().enumerate();
    here.filter(|(_, error)| error.file == site.file() && error.span.overlaps(site.span))
        .filter(|(_, error)| match &error.undeclared {
            Some(name) => has_word(site.text(), name) || !must_name && declares(site, name),
            None => names(error, site) || !must_name && !names_something_else(error, site),
        })
        .map(|(index, _)| index)
        .collect()
}

/// Of a qualified name only the last part counts.
fn has_word(text: &[u8], name: &str) -> bool {
    let name = name.rsplit("::").next().unwrap_or(name);
    let in_name = |at: usize| text.get(at).is_some_and(|&byte| is_name_byte(byte));
    !name.is_empty() && text.find_iter(name).any(|at| !in_name(at.wrapping_sub(1)) && !in_name(at + name.len()))
}

fn names(error: &CompilerError, site: &Site) -> bool {
    let own = site.name().map_or(site.text(), |name| name.text());
    error.names.iter().any(|name| has_word(own, name))
}

/// A compiler that takes `T::type * p;` for a product says that `p` is undeclared.
fn declares(site: &Site, name: &str) -> bool {
    let (code, next) = (site.code(), site.tokens.end);
    site.kind == SiteKind::Tokens && code.kind(next).is_indirection() && code.text(next + 1) == name.as_bytes()
}

/// Whether the error quotes a name that stands on its line, but not at the site.
fn names_something_else(error: &CompilerError, site: &Site) -> bool {
    let near = surroundings(site);
    let line = words(&site.code().bytes, error.span);
    let is_near = |name: &[u8]| line.iter().any(|word| near.covers(word.span) && *word.text == *name);
    line.iter()
        .filter(|word| word.kind.is_name() && error.names.iter().any(|name| name.as_bytes() == &*word.text))
        .any(|word| !is_near(&word.text))
}

/// The site with its qualifiers, its template arguments and the name after them: where a compiler may stumble.
fn surroundings(site: &Site) -> Span {
    let code = site.code();
    if site.tokens.is_empty() {
        return site.span;
    }
    let mut end = site.tokens.end;
    end = if code.kind(end) == Kind::Less { code.skip(end) } else { end };
    end += Tok::from(code.kind(end).is_indirection());
    end += Tok::from(code.kind(end) == Kind::Ident);
    code.span_of(code.name_start(site.tokens.start)..end)
}
