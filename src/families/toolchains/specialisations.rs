//! Explicit specialisations inside their class, which g++ rejects.

use bstr::ByteSlice;

use crate::change::{Blocked, Edit, Fix};
use crate::parse::{DeclKind, Kind, Traits};
use crate::project::{Entity, Loc, Site};
use crate::rule::{Context, extent, with_its_space};
use crate::text::{self, Span};

/// The name of `template <> ...` in a class.
pub fn specialisation<'f>(member: &Entity<'f>) -> Option<Loc<'f>> {
    let (code, decl) = (member.code(), &member.decl);
    let is_explicit = code.kind(decl.first) == Kind::Template && code.kind(decl.first + 2) == Kind::Greater;
    (is_explicit && !decl.is(Traits::FRIEND) && member.outer_class().is_some()).then(|| member.loc())
}

pub fn move_out_of_class<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    let (sema, name, code) = (context.sema, site.first(), site.code());
    let blocked = |why: &str| Blocked(format!("{} {why}", context.facts.mention(name)));
    let member =
        name.declaration().filter(|it| it.decl.name == name.at).ok_or_else(|| blocked("is no member's name"))?;
    let mut classes: Vec<Entity> = std::iter::successors(member.outer_class(), Entity::outer_class).collect();
    classes.reverse();
    let outermost = *classes.first().ok_or_else(|| blocked("is in no class"))?;
    if classes.iter().any(|class| class.is_template() || !class.decl.is_named()) {
        return Err(blocked(
            "is in a class template, outside of which it cannot be specialised; use an overload or `if constexpr`",
        ));
    }
    let is_early_use = |loc: &Loc<'f>| {
        let user = loc.declaration().filter(|user| user.decl.name != loc.at);
        !member.decl.tokens().contains(&loc.at)
            && user.is_some_and(|user| {
                !sema.is_templated(&user) || specialisation(&user).is_some() && user.decl.first < member.decl.first
            })
    };
    let mut mentions =
        code.inside(outermost.decl.body).filter(|&at| code.text(at) == name.text()).map(|at| name.to(at));
    if let Some(user) = mentions.find(is_early_use) {
        return Err(Blocked(format!("{} would use it before it is specialised", context.facts.mention(user))));
    }
    let (span, bytes) = (extent(sema, name, member.decl.tokens())?, &code.bytes);
    let (file, end) = (context.facts.file(site.file()), code.span(outermost.decl.end - 1).end);
    if file.outline.branch_at(span.start) != file.outline.branch_at(end - 1) {
        return Err(blocked("is under another #if than the end of its class"));
    }
    let start = if text::starts_line(bytes, span.start) {
        text::skip_blanks(bytes, file.comments_above(span.start))
    } else {
        span.start
    };
    let span = file.with_trailing_comment(Span::new(start, span.end));
    let (inner, outer) =
        (text::indentation(bytes, span.start), text::indentation(bytes, code.span(outermost.decl.first).start));
    let line_break = text::line_break_near(bytes, end);
    let moved = outside_spelling(context, &member, &classes, span)
        .replace([line_break, inner].concat(), [line_break, outer].concat());
    let mut removed = with_its_space(&Site { span, ..site.clone() });
    let above = text::previous_line(bytes, removed.start).filter(|line| line.of(bytes).trim().is_empty());
    removed.start = above.filter(|_| text::starts_line(bytes, span.start)).map_or(removed.start, |line| line.start);
    let rest = crate::parse::skip_trivia(bytes, end);
    let at = if rest == text::line_end(bytes, rest) { rest } else { end };
    let mut edits = vec![Edit::replace(site.file(), removed, "")];
    edits.push(Edit::insert(site.file(), at, [line_break, line_break, outer, &moved].concat()));
    Ok(Fix::new(edits))
}

/// The text of a member as it is written after its class.
fn outside_spelling<'f>(context: &Context<'_, 'f>, member: &Entity<'f>, classes: &[Entity<'f>], span: Span) -> Vec<u8> {
    let (code, decl) = (member.code(), &member.decl);
    let path =
        |count: usize| classes[..count].iter().flat_map(|class| [class.name(), b"::"]).collect::<Vec<_>>().concat();
    let mut changes: Vec<(Span, Vec<u8>)> = Vec::new();
    let is_inline =
        member.has_keyword(Kind::Inline) || member.has_keyword(Kind::Constexpr) && decl.kind == DeclKind::Function;
    if !is_inline && (decl.kind == DeclKind::Function && decl.has_body() || decl.kind == DeclKind::Variable) {
        changes.push((Span::at(code.span(decl.specifiers).start), b"inline ".to_vec()));
    }
    for word in (decl.specifiers..decl.name).map(|at| member.source.at(at)) {
        let owner = || {
            classes.iter().rposition(|class| {
                !context.sema.declared_members(class, word.text()).is_empty() && class.name() != word.text()
            })
        };
        match word.kind() {
            Kind::Static | Kind::Explicit => {
                changes.push((Span::new(word.place().offset, code.span(word.at + 1).start), Vec::new()))
            }
            Kind::Ident
                if word.selector().is_none()
                    && let Some(owner) = owner() =>
            {
                changes.push((Span::at(word.place().offset), path(owner + 1)))
            }
            _ => {}
        }
    }
    changes.push((Span::at(code.span(decl.name).start), path(classes.len())));
    let (mut spelled, mut done) = (Vec::new(), span.start);
    for (old, new) in changes {
        spelled.extend([&code.bytes[done..old.start], &new].concat());
        done = old.end;
    }
    [&spelled, &code.bytes[done..span.end]].concat()
}
