//! `fallback`: gives a library's type a stand-in beside the library's include.

use bstr::ByteSlice;

use super::Action;
use super::guard::leak;
use crate::change::{Blocked, Fix, Line};
use crate::facts::{Accepts, Entity, FileId, FileSet, Loc, Optional, Place, holds_alternatives, signature};
use crate::scan::{Decl, DeclKind, Kind, Traits};
use crate::text;
use crate::vocabulary::Context;

pub const ACTION: Action = Action {
    name: "fallback",
    keys: &[],
    run: |context, site, _| {
        let (optional, name) = (leak(context, site)?.optional, site.first());
        let spelled = text::lossy(name.text());
        let stand_in = context
            .stand_in(optional, name.text())
            .ok_or_else(|| Blocked(format!("no fallback is known for `{spelled}`")))?;
        let check = || {
            check_overloads(context, optional, name.text(), &stand_in)
                .and_then(|()| check_conversions(context, optional, name.text(), &stand_in))
                .and_then(|()| check_null(context, name, &stand_in))
                .and_then(|()| check_alternatives(context, optional, name.text(), &stand_in))
        };
        context.fallback_checks.borrow_mut().entry(name.text()).or_insert_with(check).clone()?;
        let home = home(context, optional, site.place());
        let line = if context.needs_c_syntax(home.file) {
            format!("typedef {stand_in} {spelled};")
        } else {
            format!("using {spelled} = {stand_in};")
        };
        Ok(Fix::new(context.lines_without(optional, home, vec![Line::code(line)])?))
    },
};

/// The first file on the way to a use that includes the library, so that uses share one stand-in.
fn home(context: &Context, optional: &Optional, place: Place) -> Place {
    let mut seen = FileSet::default();
    let mut pending: Vec<(FileId, usize)> = vec![(place.file, 0)];
    seen.insert(place.file);
    while let Some((id, next)) = pending.pop() {
        let file = context.file(id);
        let Some(line) =
            file.outline.directives.get(next).filter(|line| id != place.file || line.span.start < place.offset)
        else {
            continue;
        };
        if context.is_include_of(optional, id, next) && !file.foreign {
            return Place { file: id, offset: if id == place.file { place.offset } else { file.bytes.len() } };
        }
        pending.push((id, next + 1));
        if !optional.world.branch(id, line.branch).no.meets(&optional.off) {
            pending.extend(
                context
                    .graph()
                    .targets(id, next)
                    .take(1)
                    .filter(|&target| seen.insert(target))
                    .map(|target| (target, 0)),
            );
        }
    }
    place
}

/// Two overloads or specialisations that differ only in this type would become one.
fn check_overloads<'f>(context: &Context<'_, 'f>, optional: &Optional, name: &[u8], own: &str) -> Result<(), Blocked> {
    let squeeze = |spelled: &[u8]| spelled.replace(" ", "");
    // An alias of the type collides as the type does.
    let is_plain_alias = |alias: &Entity| {
        alias.kind() == DeclKind::Alias && !alias.decl.is(Traits::POINTER) && alias.decl.type_name().len() == 1
    };
    let aliases: Vec<&[u8]> = context
        .occurrences(name)
        .filter_map(|loc| {
            loc.declaration().filter(|alias| is_plain_alias(alias) && alias.decl.type_name().start == loc.at)
        })
        .map(|alias| alias.name())
        .collect();
    let replaced = |spelled: &[u8]| {
        let spelled = if aliases.contains(&spelled) { name } else { spelled };
        context.stand_in(optional, spelled).map_or(spelled.to_vec(), |stand_in| squeeze(stand_in.as_bytes()))
    };
    let shape = |entity: &Entity<'f>| -> Vec<Vec<u8>> {
        let code = entity.code();
        let arguments = entity
            .decl
            .specialized(code)
            .map(|less| code.inside(less).flat_map(|at| replaced(code.text(at))).collect());
        let parameters = signature(entity)
            .into_iter()
            .map(|(last, is_pointer)| [replaced(last), b"*"[..usize::from(is_pointer)].to_vec()].concat());
        arguments.into_iter().chain(parameters).collect()
    };
    let spelling = |entity: &Entity<'f>| {
        (
            signature(entity),
            entity
                .decl
                .specialized(entity.code())
                .map(|less| squeeze(&entity.code().spell(entity.code().inside(less)))),
        )
    };
    let is_live = |loc: Loc| context.is_exposed(optional, loc.place());
    let users = aliases.iter().chain([&name]).flat_map(|name| context.occurrences(name));
    for loc in users.filter(|loc| is_live(*loc) && !context.is_in_body(*loc)) {
        let Some(user) = loc.declaration().filter(|user| user.decl.name < loc.at && user.kind() != DeclKind::Variable)
        else {
            continue;
        };
        let spelled = if user.loc().kind() == Kind::Operator { &b"operator"[..] } else { user.name() };
        let named = context.occurrences(spelled).filter_map(Loc::named_declaration);
        let is_beside = |other: &Entity<'f>| {
            other.kind() == user.kind()
                && other.code().spell(other.decl.name..other.loc().name_end().at)
                    == user.code().spell(user.decl.name..user.loc().name_end().at)
                && context.class_of(other) == context.class_of(&user)
                && (context.class_of(other).is_some() || other.namespace() == user.namespace())
        };
        let unaliased = |entity: &Entity<'f>| -> Vec<_> {
            signature(entity)
                .into_iter()
                .map(|(last, is_pointer)| (if aliases.contains(&last) { name } else { last }, is_pointer))
                .collect()
        };
        let is_same_through_alias =
            |other: &Entity<'f>| signature(other) != signature(&user) && unaliased(other) == unaliased(&user);
        if let Some(rival) = named.filter(is_beside).find(|other| {
            is_live(other.loc())
                && spelling(other) != spelling(&user)
                && !is_same_through_alias(other)
                && shape(other) == shape(&user)
        }) {
            return Err(Blocked(format!(
                "with `{}` as `{own}`, `{}` at {} would be the same as at {}",
                text::lossy(name),
                text::lossy(user.name()),
                context.describe(user.loc().place()),
                context.describe(rival.loc().place()),
            )));
        }
    }
    Ok(())
}

/// As an `int`, a handle would take the calls with a number from an overload for `long`.
fn check_conversions<'f>(
    context: &Context<'_, 'f>,
    optional: &Optional,
    name: &[u8],
    own: &str,
) -> Result<(), Blocked> {
    let is_live = |loc: Loc| context.is_exposed(optional, loc.place());
    for loc in context.occurrences(name).filter(|&loc| is_live(loc)) {
        let Some(function) = loc.declaration().filter(|it| it.kind() == DeclKind::Function) else { continue };
        let parameters: Vec<_> = loc.code().parameters(function.decl.parameters).collect();
        if !parameters.iter().any(|it| it.type_name().contains(&loc.at) && !it.is(Traits::POINTER)) {
            continue;
        }
        let accepted = |function: &Entity<'f>, parameter: Decl| {
            let stand_in = context.stand_in(optional, function.code().text(parameter.type_name().start));
            stand_in.filter(|_| !parameter.is(Traits::POINTER)).map(|spelled| Accepts::spelled(&spelled))
        };
        let loses_calls = |rival: &Entity<'f>| {
            let theirs: Vec<_> = rival.code().parameters(rival.decl.parameters).collect();
            let count = [&parameters, &theirs].map(|all| all.iter().filter(|it| it.initializer == 0).count());
            let count = count[0].max(count[1]).max(1);
            count <= parameters.len().min(theirs.len())
                && parameters.iter().zip(&theirs).take(count).all(|(&own, &theirs)| {
                    let new = accepted(&function, own).unwrap_or_else(|| context.accepted_by(&function.with(own)));
                    let old = accepted(rival, theirs).unwrap_or_else(|| context.accepted_by(&rival.with(theirs)));
                    new == old || context.may_take_from(&new, &old)
                })
        };
        if let Some(rival) = context.overloads_beside(&function).iter().find(|it| is_live(it.loc()) && loses_calls(it))
        {
            return Err(Blocked(format!(
                "with `{}` as `{own}`, {} would take calls from its overload at {}",
                text::lossy(name),
                context.mention(function.loc()),
                context.describe(rival.loc().place()),
            )));
        }
    }
    Ok(())
}

/// `variant<Handle, void*>` would hold one type twice.
fn check_alternatives(context: &Context, optional: &Optional, name: &[u8], own: &str) -> Result<(), Blocked> {
    let has_twin = |loc: &Loc| {
        let code = loc.code();
        let list = loc.groups_around().next();
        let list = list.filter(|&less| code.kind(less) == Kind::Less && holds_alternatives(code.text(less - 1)));
        let others =
            list.into_iter().flat_map(|less| code.items(code.inside(less))).filter(|item| !item.contains(&loc.at));
        others.map(|item| code.spell(item)).any(|other| {
            context.stand_in(optional, &other).map_or(other, String::into_bytes).replace(" ", "")
                == own.replace(' ', "").as_bytes()
        })
    };
    match context.occurrences(name).filter(|loc| context.is_exposed(optional, loc.place())).find(has_twin) {
        Some(loc) => {
            Err(Blocked(format!("as `{own}`, {} would be the same as another alternative", context.mention(loc))))
        }
        None => Ok(()),
    }
}

/// An integer cannot start as `nullptr`.
fn check_null<'f>(context: &Context<'_, 'f>, name: Loc<'f>, stand_in: &str) -> Result<(), Blocked> {
    let starts_null = |loc: &Loc| loc.after() == Kind::Ident && loc.code().text(loc.at + 3) == b"nullptr";
    let is_integer = stand_in.split(' ').all(|word| matches!(word, "int" | "unsigned" | "long"));
    match is_integer.then(|| context.occurrences(name.text()).find(starts_null)).flatten() {
        Some(loc) => Err(Blocked(format!(
            "`{}` starts as `nullptr` at {}, which its fallback `{stand_in}` cannot",
            text::lossy(name.text()),
            context.describe(loc.place())
        ))),
        None => Ok(()),
    }
}
