//! Compiles `-p PATTERN -r REPLACEMENT` to a codemod.

use std::sync::OnceLock;

use bstr::ByteSlice;
use memchr::memmem::Finder;

use super::{Codemod, CompiledQuery, Filter, Step, Template, Transform};
use crate::change::Safety;
use crate::error::{Error, Result};
use crate::scan::{is_name_byte, words};
use crate::syntax::{Pattern, Query, is_hole};
use crate::text::{self, Span, did_you_mean};
use crate::vocabulary::REWRITE;

const NAME: &str = "pattern";

/// The tokens that a file must hold. They are sought as bytes, so that a file without them is never lexed.
pub struct RequiredTokens {
    /// The likeliest to be rare comes first.
    finders: Vec<Finder<'static>>,
    /// No match is larger than a statement.
    pub within_statement: bool,
}

impl RequiredTokens {
    fn of(pattern: &Pattern) -> Option<Self> {
        let mut tokens: Vec<&Vec<u8>> = pattern.literals.iter().collect();
        tokens.sort_by_key(|&token| {
            (std::cmp::Reverse(token.len()), !token.first().is_some_and(|&it| is_name_byte(it)), token)
        });
        tokens.dedup();
        let finders: Vec<_> = tokens.into_iter().map(|token| Finder::new(token).into_owned()).collect();
        (!finders.is_empty()).then_some(Self { finders, within_statement: pattern.is_small })
    }

    /// The places of the first token, if the text has them all.
    pub fn find(&self, text: &[u8]) -> Vec<Span> {
        if !self.finders.iter().all(|finder| occurrences(finder, text).next().is_some()) {
            return Vec::new();
        }
        self.finders.iter().take(1).flat_map(|finder| occurrences(finder, text)).collect()
    }
}

fn occurrences<'a>(finder: &'a Finder<'static>, text: &'a [u8]) -> impl Iterator<Item = Span> + 'a {
    let in_name = |at: usize| text.get(at).is_some_and(|&byte| is_name_byte(byte));
    let joins = move |after: usize| in_name(after.wrapping_sub(1)) && in_name(after);
    let found = finder.find_iter(text).map(|start| Span::new(start, start + finder.needle().len()));
    found.filter(move |span| !joins(span.start) && !joins(span.end))
}

impl Codemod {
    /// Without a replacement it only finds.
    pub fn of_pattern(source: &str, replacement: Option<&str>) -> Result<Self> {
        let pattern = Pattern::new(source).map_err(|cause| Error::new(format!("bad pattern `{source}`: {cause}")))?;
        let fix = |replacement: &str| {
            let text = template(replacement, &pattern.names)
                .map_err(|cause| Error::new(format!("bad replacement `{replacement}`: {cause}")))?;
            Ok(Transform {
                title: Template::literal(&format!("Rewrite to `{replacement}`")),
                trade_off: None,
                safety: Safety::Safe,
                steps: vec![Step { action: &REWRITE, at: "match".to_owned(), arguments: vec![("text", text)] }],
            })
        };
        Ok(Codemod {
            name: NAME.to_owned(),
            manual: "The pattern on the command line.".to_owned(),
            message: Template::literal(&format!("matches `{source}`")),
            problem: NAME.to_owned(),
            order: 0,
            on_by_default: true,
            unattended: true,
            named_in_errors: false,
            one_off: true,
            filter: RequiredTokens::of(&pattern).map_or(Filter::Anything, Filter::Tokens),
            fixes: replacement.map(fix).into_iter().collect::<Result<_>>()?,
            definition: None,
            compiled: OnceLock::from(Ok(CompiledQuery {
                query: Query::of_pattern(pattern),
                requirements: vec![Vec::new()],
            })),
        })
    }
}

/// The replacement with each hole as a capture. A dollar sign in a string or a comment is text.
fn template(replacement: &str, names: &[String]) -> std::result::Result<Template, String> {
    let bytes = replacement.as_bytes();
    let (mut source, mut done) = (Vec::new(), 0);
    for word in words(bytes, Span::new(0, bytes.len())).iter().filter(|word| word.kind.is_name()) {
        let name = text::lossy(&word.text);
        if name.contains('$') && !(is_hole(&word.text) && names.contains(&name)) {
            let known = names.iter().skip(1).map(String::as_str);
            let same_name = known.clone().find(|known| known.trim_start_matches('$') == name.trim_start_matches('$'));
            let hint =
                same_name.map_or_else(|| did_you_mean(&name, known), |known| format!("; did you mean `{known}`?"));
            return Err(format!("the pattern does not capture `{name}`{hint}"));
        }
        if is_hole(&word.text) {
            source.extend(bytes[done..word.span.start].replace("$", "$$"));
            source.extend(format!("${{{name}}}").bytes());
            done = word.span.end;
        }
    }
    source.extend(bytes[done..].replace("$", "$$"));
    Ok(Template::parse(&text::lossy(&source))?.into_code())
}
