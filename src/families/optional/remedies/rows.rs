//! The rows of tables, of which one can go alone.

use crate::families::optional::Features;
use crate::parse::{DeclKind, Kind, StatementKind, Toks};
use crate::project::Loc;

/// The braces of an array or a container, and the position of the row that a token is in.
pub fn row_of<'f>(features: &Features<'_, 'f>, loc: Loc<'f>) -> Option<(Loc<'f>, usize)> {
    let (code, body) = (loc.code(), features.sema.body_at(loc));
    let local = || {
        body.locals
            .iter()
            .map(|it| loc.with(it.decl))
            .find(|it| (it.decl.name..it.decl.declarator_end).contains(&loc.at))
    };
    let table = loc.declaration().filter(|it| it.kind() == DeclKind::Variable).or_else(local)?;
    let start = table.decl.initializer()?;
    let open = start + u32::from(code.kind(start) == Kind::Assign);
    let is_open_array = code.kind(table.decl.name + 1) == Kind::LBracket && code.inside(table.decl.name + 1).is_empty();
    let is_list = is_open_array
        || table
            .decl
            .type_name()
            .any(|at| matches!(code.text(at), b"vector" | b"map" | b"unordered_map" | b"set" | b"list"));
    let position = code.items(code.inside(open)).position(|item| item.contains(&loc.at))?;
    let is_kept =
        |item: Toks| features.optionals().iter().all(|it| features.leaks_in(it, loc, item.clone()).next().is_none());
    let has_rest = code.items(code.inside(open)).any(is_kept) && is_kept(table.decl.type_name());
    (code.kind(open) == Kind::LBrace && is_list && has_rest).then(|| (loc.to(open), position))
}

/// The rows after one that goes move up, which matters to whoever knows their positions or their number.
pub fn position_doubt<'f>(features: &Features<'_, 'f>, open: Loc<'f>) -> Option<String> {
    let name = (1..open.at).rev().map(|at| open.to(at)).find(|it| it.kind() == Kind::Ident)?;
    let is_by_position = |loc: &Loc<'f>| {
        let (code, body) = (loc.code(), features.sema.body_at(*loc));
        // A loop that asks the table itself for its end follows its size.
        let loops = body.around(loc.at).filter(|(_, it)| it.kind == StatementKind::Loop);
        let is_bounded =
            loops.flat_map(|(_, it)| code.inside(it.tokens.start + 1)).any(|at| code.text(at) == name.text());
        let is_size = code.kind_before(loc.at, 2) == Kind::Sizeof || loc.before() == Kind::Sizeof;
        loc.after() == Kind::LBracket && !code.inside(loc.at + 1).is_empty() && !is_size && !is_bounded
    };
    let user =
        features.facts.occurrences(name.text()).find(is_by_position).filter(|_| name.after() == Kind::LBracket)?;
    Some(format!("the later rows move up, and {} takes one by its position", features.facts.mention(user)))
}
