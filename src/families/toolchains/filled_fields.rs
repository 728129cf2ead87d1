//! `ask-instead`: a field of a struct that a call has filled becomes a variable that another call sets.

use crate::change::{Blocked, Edit, Fix, Frame, Line};
use crate::parse::{Body, Kind, Statement, StatementKind, Toks};
use crate::project::{Loc, Site};
use crate::rule::{Arguments, Context};
use crate::text::{self, Span};

/// A call such as `filler(&object, subject)`.
struct Filling {
    name: u32,
    object: Vec<u8>,
    subject: Toks,
}

pub fn ask_instead<'f>(context: &Context<'_, 'f>, site: &Site<'f>, arguments: &Arguments) -> Result<Fix, Blocked> {
    let (field, code, filler) = (site.first(), site.code(), arguments.text("after"));
    let blocked = |why: &str| Blocked(format!("{} {why}", context.facts.mention(field)));
    let unknown = || blocked(&format!("is of a struct that no `{filler}` in this function is sure to have filled"));
    let function = field.declaration().filter(|_| site.source.is_file() && context.sema.is_in_body(field));
    let (function, body) = (function.ok_or_else(unknown)?, context.sema.body_at(field));
    if matches!(field.after(), Kind::Assign | Kind::CompoundAssign) || field.before() == Kind::Scope {
        return Err(blocked("is not just read"));
    }
    let start = (function.decl.body..field.at - 1).rev().take_while(|&at| at + 40 > field.at);
    let fillings: Vec<Filling> = code
        .plain_uses(filler.as_bytes(), code.inside(function.decl.body))
        .filter_map(|at| filling(field.to(at)))
        .collect();
    let is_object = |&first: &u32| {
        let spelled = code.spell(first..field.at - 1);
        let pointer = if field.before() == Kind::Dot { [b"&", &spelled[..]].concat() } else { spelled };
        !code.kind(first - 1).selects() && fillings.iter().any(|it| it.object == pointer)
    };
    let first = start.into_iter().find(is_object).ok_or_else(unknown)?;
    let spelled = code.spell(first..field.at - 1);
    let mut own = fillings.iter().filter(|it| it.object.strip_prefix(b"&").unwrap_or(&it.object) == spelled);
    let last = own.clone().rfind(|it| it.name < field.at).ok_or_else(unknown)?;
    let statement = deciding_statement(&body, last.name, field.at).ok_or_else(unknown)?;
    let loops_again = |later: &Filling| {
        let mut loops = body.around(field.at).filter(|(_, it)| it.kind == StatementKind::Loop);
        later.name > field.at && loops.any(|(_, it)| it.tokens.contains(&later.name) && !it.tokens.contains(&last.name))
    };
    let is_own_local =
        |at| body.local(code.text(at), at).is_some_and(|local| statement.tokens.contains(&local.decl.name));
    if own.any(loops_again) || last.subject.clone().any(is_own_local) {
        return Err(unknown());
    } else if context.sema.side_effect_in(field, last.subject.clone()).is_some() {
        return Err(blocked(&format!("would need `{}` a second time", text::lossy(&code.spell(last.subject.clone())))));
    }

    let position = fillings.iter().position(|it| it.name == last.name).unwrap_or_default();
    let is_taken = |name: &String| code.plain_uses(name.as_bytes(), function.decl.tokens()).next().is_some();
    let numbered =
        |number: usize| text::lossy(field.text()) + &if number == 1 { String::new() } else { number.to_string() };
    let names = (position + 1..).step_by(fillings.len()).map(numbered);
    let name = names.into_iter().find(|name| !is_taken(name)).unwrap_or_default();
    // No jump may pass an initialiser.
    let has_label = body.statements.iter().any(|it| it.kind == StatementKind::Label && it.parent == statement.parent);
    let (span, bytes) = (code.span_of(statement.tokens.clone()), &code.bytes);
    let (subject, which) = (text::lossy(code.span_of(last.subject.clone()).of(bytes)), arguments.text("which"));
    let lines = [
        format!("{} {name}{};", arguments.text("type"), if has_label { "" } else { " = 0" }),
        format!("{}(&{name}, {which}, {subject});", arguments.text("call")),
    ];
    let is_after = !statement.tokens.contains(&field.at);
    let rest = crate::parse::skip_trivia(bytes, span.end);
    let at = match is_after {
        true if rest == text::line_end(bytes, rest) => text::next_line(bytes, rest),
        false if text::starts_line(bytes, span.start) => text::line_start(bytes, span.start),
        _ => return Err(blocked(&format!("needs a new line beside the `{filler}`, which shares its own"))),
    };
    let outline = &context.facts.file(site.file()).outline;
    if outline
        .branch_at(span.start)
        .is_some_and(|own| outline.enclosing(outline.branch_at(site.span.start)).all(|arm| arm != own))
    {
        return Err(unknown());
    }
    let lines = lines.iter().map(|line| Line::Copied([text::indentation(bytes, span.start), line.as_bytes()].concat()));
    Ok(Fix::new(vec![
        Edit::lines(site.file(), at, Frame::default(), lines.collect()),
        Edit::replace(site.file(), Span::new(code.span(first).start, site.span.end), name),
    ]))
}

fn filling(name: Loc) -> Option<Filling> {
    let code = name.code();
    let [object, subject] = &code.items(code.inside(name.call_arguments()?.at)).collect::<Vec<_>>()[..] else {
        return None;
    };
    Some(Filling { name: name.at, object: code.spell(object.clone()), subject: subject.clone() })
}

/// The statement of a block that makes a call on every way to a later token of that block.
fn deciding_statement(body: &Body, call: u32, later: u32) -> Option<&Statement> {
    let is_in_block = |it: &&Statement| it.parent.is_some_and(|parent| body.statements[parent].is_sequence());
    let statement = body.around(call).map(|(_, it)| it).find(is_in_block)?;
    let block = &body.statements[statement.parent?];
    let in_branch = body
        .around(call)
        .next()
        .is_some_and(|(_, inner)| inner.tokens != statement.tokens && inner.tokens.end == statement.tokens.end);
    let in_closure = body.around(later).any(|(_, it)| it.kind == StatementKind::Closure && !it.tokens.contains(&call));
    let is_jumped_over = body
        .children(statement.parent?)
        .any(|it| it.kind == StatementKind::Label && (call..later).contains(&it.tokens.start));
    let is_repeated = statement.kind == StatementKind::Loop;
    (block.tokens.contains(&later) && !in_branch && !in_closure && !is_jumped_over && !is_repeated).then_some(statement)
}
