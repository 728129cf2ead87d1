//! `fallback`: gives a library's type a stand-in beside the library's include.

use bstr::ByteSlice;

use super::guard::leak;
use super::serial::is_served;
use super::stubbing::Region;
use super::whole::goes_whole;
use crate::change::{Blocked, Fix, Line};
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::libraries::holds_alternatives;
use crate::parse::{Code, Decl, DeclKind, Kind, Tok, Traits};
use crate::project::{Entity, FileId, FileSet, Loc, Place, Site};
use crate::sema::{Accepts, signature};
use crate::text;

pub fn fallback<'f>(features: &Features<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    let (optional, name) = (leak(features, site)?.optional, site.first());
    let spelled = text::lossy(name.text());
    let stand_in = features
        .stand_in(optional, name.text())
        .ok_or_else(|| Blocked(format!("no fallback is known for `{spelled}`")))?;
    let check = || {
        check_overloads(features, optional, name.text(), &stand_in)
            .and_then(|()| check_conversions(features, optional, name.text(), &stand_in))
            .and_then(|()| check_null(features, name, &stand_in))
            .and_then(|()| check_alternatives(features, optional, name.text(), &stand_in))
    };
    features.caches.fallback_checks.get(name.text().to_vec(), check)?;
    let home = home(features, optional, site.place());
    let line = if features.sema.needs_c_syntax(home.file) || may_be_old(features, home.file) {
        format!("typedef {stand_in} {spelled};")
    } else {
        format!("using {spelled} = {stand_in};")
    };
    Ok(Fix::new(features.lines_without(optional, home, vec![Line::code(line)])?))
}

/// Whether a file may have to build as C++98: the project says so, or the code around it has typedefs and nothing newer.
fn may_be_old(features: &Features, file: FileId) -> bool {
    let facts = features.facts;
    if let Some(year) = facts.standard() {
        return year < 2011;
    }
    let is_own =
        |&id: &FileId| !facts.file(id).foreign && features.optionals().iter().all(|it| !it.library.contains(id));
    let around = facts.graph().closure(facts.graph().includers([file], |_| true).iter(), |_| true);
    let codes: Vec<&Code> = around.iter().filter(is_own).map(|id| &*facts.source(id).code).collect();
    let is_newer = |code: &Code, at: Tok| match code.kind(at) {
        Kind::Using => code.kind(at + 2) == Kind::Assign,
        Kind::Auto | Kind::Constexpr | Kind::Decltype | Kind::Noexcept => true,
        kind => kind == Kind::Literal && code.text(at) == b"nullptr",
    };
    codes.iter().any(|code| code.all().any(|at| code.kind(at) == Kind::Typedef))
        && !codes.iter().any(|code| code.all().any(|at| is_newer(code, at)))
}

/// The first file on the way to a use that includes the library, so that uses share one stand-in.
pub(super) fn home(features: &Features, optional: &OptionalFeature, place: Place) -> Place {
    let mut seen = FileSet::default();
    let mut pending: Vec<(FileId, usize)> = vec![(place.file, 0)];
    seen.insert(place.file);
    while let Some((id, next)) = pending.pop() {
        let file = features.facts.file(id);
        let Some(line) =
            file.outline.directives.get(next).filter(|line| id != place.file || line.span.start < place.offset)
        else {
            continue;
        };
        let whole = features.feature(optional).newer_part_of.as_ref();
        let is_whole =
            whole.zip(line.include(&file.bytes)).is_some_and(|(headers, it)| headers.matches(file.spelling(it.header)));
        if (is_whole || whole.is_none() && features.is_include_of(optional, id, next)) && !file.foreign {
            return Place { file: id, offset: if id == place.file { place.offset } else { file.bytes.len() } };
        }
        pending.push((id, next + 1));
        if !optional.world.branch(id, line.branch).no.meets(&optional.off) {
            pending.extend(
                features
                    .facts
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
fn check_overloads<'f>(
    features: &Features<'_, 'f>,
    optional: &OptionalFeature,
    name: &[u8],
    own: &str,
) -> Result<(), Blocked> {
    let squeeze = |spelled: &[u8]| spelled.replace(" ", "");
    // An alias of the type collides as the type does.
    let is_plain_alias = |alias: &Entity| {
        alias.kind() == DeclKind::Alias && !alias.decl.is(Traits::POINTER) && alias.decl.type_name().len() == 1
    };
    let aliases: Vec<&[u8]> = features
        .facts
        .occurrences(name)
        .filter_map(|loc| {
            loc.declaration().filter(|alias| is_plain_alias(alias) && alias.decl.type_name().start == loc.at)
        })
        .map(|alias| alias.name())
        .collect();
    let replaced = |spelled: &[u8]| {
        let spelled = if aliases.contains(&spelled) { name } else { spelled };
        features.stand_in(optional, spelled).map_or(spelled.to_vec(), |stand_in| squeeze(stand_in.as_bytes()))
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
    let is_live = |loc: Loc| features.is_exposed(optional, loc.place());
    let users = aliases.iter().chain([&name]).flat_map(|name| features.facts.occurrences(name));
    for loc in users.filter(|loc| is_live(*loc) && !features.sema.is_in_body(*loc)) {
        let Some(user) = loc.declaration().filter(|user| user.decl.name < loc.at && user.kind() != DeclKind::Variable)
        else {
            continue;
        };
        let spelled = if user.loc().kind() == Kind::Operator { &b"operator"[..] } else { user.name() };
        let named = features.facts.occurrences(spelled).filter_map(Loc::named_declaration);
        let is_beside = |other: &Entity<'f>| {
            other.kind() == user.kind()
                && other.code().spell(other.decl.name..other.loc().name_end().at)
                    == user.code().spell(user.decl.name..user.loc().name_end().at)
                && features.sema.class_of(other) == features.sema.class_of(&user)
                && (features.sema.class_of(other).is_some() || other.namespace() == user.namespace())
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
                features.facts.describe(user.loc().place()),
                features.facts.describe(rival.loc().place()),
            )));
        }
    }
    Ok(())
}

/// As an `int`, a handle would take the calls with a number from an overload for `long`.
fn check_conversions<'f>(
    features: &Features<'_, 'f>,
    optional: &OptionalFeature,
    name: &[u8],
    own: &str,
) -> Result<(), Blocked> {
    let is_live = |loc: Loc| features.is_exposed(optional, loc.place());
    for loc in features.facts.occurrences(name).filter(|&loc| is_live(loc)) {
        let Some(function) = loc.declaration().filter(|it| it.kind() == DeclKind::Function) else { continue };
        let parameters: Vec<_> = loc.code().parameters(function.decl.parameters).collect();
        if !parameters.iter().any(|it| it.type_name().contains(&loc.at) && !it.is(Traits::POINTER)) {
            continue;
        }
        let accepted = |function: &Entity<'f>, parameter: Decl| {
            let stand_in = features.stand_in(optional, function.code().text(parameter.type_name().start));
            stand_in.filter(|_| !parameter.is(Traits::POINTER)).map(|spelled| Accepts::spelled(&spelled))
        };
        let loses_calls = |rival: &Entity<'f>| {
            let theirs: Vec<_> = rival.code().parameters(rival.decl.parameters).collect();
            let count = [&parameters, &theirs].map(|all| all.iter().filter(|it| !it.has_initializer()).count());
            let count = count[0].max(count[1]).max(1);
            count <= parameters.len().min(theirs.len())
                && parameters.iter().zip(&theirs).take(count).all(|(&own, &theirs)| {
                    let new =
                        accepted(&function, own).unwrap_or_else(|| features.sema.accepted_by(&function.with(own)));
                    let old = accepted(rival, theirs).unwrap_or_else(|| features.sema.accepted_by(&rival.with(theirs)));
                    new == old || features.sema.may_take_from(&new, &old)
                })
        };
        if let Some(rival) =
            features.sema.overloads_beside(&function).iter().find(|it| is_live(it.loc()) && loses_calls(it))
        {
            return Err(Blocked(format!(
                "with `{}` as `{own}`, {} would take calls from its overload at {}",
                text::lossy(name),
                features.facts.mention(function.loc()),
                features.facts.describe(rival.loc().place()),
            )));
        }
    }
    Ok(())
}

/// `variant<Handle, void*>` would hold one type twice.
fn check_alternatives(features: &Features, optional: &OptionalFeature, name: &[u8], own: &str) -> Result<(), Blocked> {
    let has_twin = |loc: &Loc| {
        let code = loc.code();
        let list = loc.groups_around().next();
        let list = list.filter(|&less| code.kind(less) == Kind::Less && holds_alternatives(code.text(less - 1)));
        let others =
            list.into_iter().flat_map(|less| code.items(code.inside(less))).filter(|item| !item.contains(&loc.at));
        others.map(|item| code.spell(item)).any(|other| {
            features.stand_in(optional, &other).map_or(other, String::into_bytes).replace(" ", "")
                == own.replace(' ', "").as_bytes()
        })
    };
    match features.facts.occurrences(name).filter(|loc| features.is_exposed(optional, loc.place())).find(has_twin) {
        Some(loc) => Err(Blocked(format!(
            "as `{own}`, {} would be the same as another alternative",
            features.facts.mention(loc)
        ))),
        None => Ok(()),
    }
}

/// An integer cannot start as `nullptr`.
fn check_null<'f>(features: &Features<'_, 'f>, name: Loc<'f>, stand_in: &str) -> Result<(), Blocked> {
    let starts_null = |loc: &Loc| loc.after() == Kind::Ident && loc.code().text(loc.at + 3) == b"nullptr";
    let is_integer = stand_in.split(' ').all(|word| matches!(word, "int" | "unsigned" | "long"));
    match is_integer.then(|| features.facts.occurrences(name.text()).find(starts_null)).flatten() {
        Some(loc) => Err(Blocked(format!(
            "`{}` starts as `nullptr` at {}, which its fallback `{stand_in}` cannot",
            text::lossy(name.text()),
            features.facts.describe(loc.place())
        ))),
        None => Ok(()),
    }
}

/// Whether a stand-in is known, and the code around the name is not going away for another leak.
pub fn has_fallback<'f>(features: &Features<'_, 'f>, site: &Site<'f>) -> bool {
    let name = site.first();
    let Some(leak) = features.leak(site).filter(|leak| features.stand_in(leak.optional, name.text()).is_some()) else {
        return false;
    };
    let Some(owner) = name.declaration() else { return true };
    if goes_whole(features, leak.optional, &owner) {
        return false;
    }
    let (code, decl) = (name.code(), &owner.decl);
    let others = |tokens| {
        features
            .leaks_in(leak.optional, name, tokens)
            .map(|(loc, _)| loc)
            .filter(|loc| features.stand_in(leak.optional, loc.text()).is_none())
    };
    if features.sema.is_in_body(name) {
        let takes_it =
            |other| Region::around(features, leak.optional, other).is_ok_and(|region| region.tokens.contains(&name.at));
        return !others(code.inside(decl.body))
            .filter(|&other| !is_served(features, leak.optional, other))
            .any(takes_it);
    }
    let parameter = code.parameters(decl.parameters).find(|parameter| parameter.tokens().contains(&name.at));
    parameter.is_some()
        || owner.kind() == DeclKind::Variable
        || others(decl.first..decl.body().unwrap_or(decl.end)).next().is_none()
}
