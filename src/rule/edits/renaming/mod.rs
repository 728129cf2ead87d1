//! `rename`: gives a function, member, type or namespace another name wherever it is meant, or nowhere.

mod clashes;
mod mentions;
mod target;
mod unwritten;

use bstr::ByteSlice;
use target::Target;

use crate::change::{Blocked, Edit, Fix};
use crate::parse::{DeclKind, Kind, is_name_byte, skip_trivia, words};
use crate::project::{Answer, Loc, Site};
use crate::rule::vocabulary::Context;
use crate::text::{self, Span};

/// How many obstacles a refusal names.
const MAX_NAMED: usize = 8;

/// `old` is the qualified name that the user gave, if any. Otherwise it is what the site means.
pub fn rename<'f>(context: &Context<'_, 'f>, site: &Site<'f>, old: Option<&str>, new: &[u8]) -> Result<Fix, Blocked> {
    let Some(name) = site.name().filter(|name| name.kind().is_name()) else {
        return Err(Blocked(format!("{} is no name", context.facts.mention_site(site))));
    };
    if !matches!(&words(new, Span::new(0, new.len()))[..], [word] if word.kind == Kind::Ident && *word.text == *new) {
        return Err(Blocked(format!("`{}` is no identifier", text::lossy(new))));
    }
    if name.text() == new {
        return Ok(Fix::default());
    }
    let target = Target::of(context.sema, name, old)?;
    let (mut edits, mut meant, mut obstacles) = (Vec::new(), Vec::new(), Vec::new());
    for (mention, answer) in mentions::judged(context.sema, &target) {
        let span = mention.code().span(mention.at);
        if answer == Answer::Yes && mention.written_at() == Some(mention.place()) {
            edits.push(Edit::replace(mention.source.file, span, new));
            edits.extend(closing_comment(mention).map(|span| Edit::replace(mention.source.file, span, new)));
            meant.push(mention);
        } else if answer != Answer::No {
            let how =
                if mention.written_at().is_some() { "could not be judged" } else { "is pasted together by a macro" };
            obstacles.push(format!("{} {how}", context.facts.mention(mention)));
        }
    }
    obstacles.splice(..0, target.obstacles(context.sema, &meant));
    obstacles.extend(unwritten::uses(context.sema, &target, &meant));
    obstacles.splice(..0, clashes::with_name(context.sema, &target, &meant, new));
    despite(context, obstacles, Fix::new(edits))
}

/// A change to the whole project is whole or absent, unless the user takes the risk.
pub(super) fn despite(context: &Context, mut obstacles: Vec<String>, fix: Fix) -> Result<Fix, Blocked> {
    obstacles.dedup();
    if obstacles.is_empty() || context.is_unsafe {
        return Ok(obstacles.into_iter().fold(fix, Fix::with_note));
    }
    let rest = obstacles.split_off(obstacles.len().min(MAX_NAMED));
    let more = if rest.is_empty() { String::new() } else { format!("; and {} more", rest.len()) };
    Err(Blocked(format!("{}{more}. --unsafe goes ahead and lists them", obstacles.join("; "))))
}

/// The name in `}  // namespace name`, for the name in the head.
fn closing_comment(name: Loc) -> Option<Span> {
    let (code, declared) = (name.code(), name.declaration()?.decl);
    let is_head = declared.kind == DeclKind::Namespace && name.at < declared.body || declared.name == name.at;
    let after = code.span(declared.end - 1).end;
    let comment = Span::new(after, skip_trivia(&code.bytes, after));
    let comment = Some(comment).filter(|_| is_head && declared.has_body() && name.source.is_file())?;
    let is_in_name = |at: usize| code.bytes.get(at).is_some_and(|&byte| is_name_byte(byte));
    let mut found =
        comment.of(&code.bytes).find_iter(name.text()).map(|at| Span::new(after + at, after + at + name.text().len()));
    found.find(|span| !is_in_name(span.start - 1) && !is_in_name(span.end))
}
