//! The one place at which a change to the whole project is reported.

use crate::parse::Tok;
use crate::project::{FileId, Loc, Memo, Site, SiteKind};
use crate::rule::model::Anchor;
use crate::rule::vocabulary::Context;
use crate::text::{self, Span};

#[derive(Default)]
struct FirstMentions(Memo<String, Option<(FileId, Tok)>>);

/// `None` unless the place is in this file.
pub(super) fn site_of<'f>(context: &Context<'_, 'f>, anchor: &Anchor, file: FileId) -> Option<Site<'f>> {
    let facts = context.facts;
    match anchor {
        Anchor::File(path) => (facts.file(file).path == *path).then(|| {
            let span = Span::at(text::content_start(&facts.file(file).bytes));
            Site { source: facts.source(file), kind: SiteKind::Tokens, tokens: 1..1, span }
        }),
        Anchor::Name(name) => {
            let (home, at) = facts.tables::<FirstMentions>().0.get(name.clone(), || first_mention(context, name))?;
            (home == file).then(|| Site::token(facts.source(file).at(at)))
        }
    }
}

fn first_mention<'f>(context: &Context<'_, 'f>, name: &str) -> Option<(FileId, Tok)> {
    let (facts, wanted) = (context.facts, [name.to_owned()]);
    let last_part = name.rsplit("::").next()?;
    let searched = || facts.occurrences(last_part.as_bytes()).filter(|loc| facts.is_searched(loc.source.file));
    let is_meant = |loc: &Loc<'f>| context.sema.resolves_to(*loc, &wanted).is_yes() && !context.sema.is_local(*loc);
    let first =
        searched().filter(|loc| loc.declared().is_some()).find(is_meant).or_else(|| searched().find(is_meant))?;
    Some((first.source.file, first.at))
}
