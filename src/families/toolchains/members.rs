//! Qualified names among the members of a class that only some compilers accept.

use bstr::ByteSlice;

use crate::change::{Blocked, Edit, Fix};
use crate::parse::{Decl, DeclKind, Kind, Traits};
use crate::project::{Entity, FileId, Loc, Site};
use crate::rule::Context;
use crate::sema::Dependence;
use crate::text::{self, Span};

/// The names of the declarations in the classes of a file that pass a quick test.
pub fn member_names<'f>(
    context: &Context<'_, 'f>,
    file: FileId,
    test: fn(&Entity<'f>) -> Option<Loc<'f>>,
) -> Vec<Site<'f>> {
    let source = context.facts.source(file);
    let is_member =
        |decl: &&Decl| decl.is_named() && source.code.parent(decl).is_some_and(|it| it.kind == DeclKind::Class);
    source
        .code
        .decls
        .iter()
        .filter(is_member)
        .filter_map(|&decl| test(&Entity { source, decl }))
        .map(Site::token)
        .collect()
}

/// The `C` of `void C::f();` inside of the class `C`.
pub fn repeated_class<'f>(member: &Entity<'f>) -> Option<Loc<'f>> {
    let (code, decl) = (member.code(), &member.decl);
    let is_plain = matches!(decl.kind, DeclKind::Function | DeclKind::Variable) && !decl.is(Traits::FRIEND);
    let qualifier = (is_plain && decl.is_qualified(code)).then(|| code.part_before(decl.name - 1))??;
    // `C::member;` is the old spelling of a using-declaration.
    let declares = decl.kind == DeclKind::Function || !decl.type_name().is_empty();
    let is_marked_friend = code.text(decl.name) != member.parent()?.name()
        && code.masked_before(decl.first..decl.name).iter().any(|it| code.masked_text(it).contains_str("FRIEND"));
    (declares && !is_marked_friend && code.text(qualifier) == member.parent()?.name())
        .then(|| member.source.at(qualifier))
}

pub fn delete_qualifier(site: &Site) -> Result<Fix, Blocked> {
    let (name, code) = (site.first(), site.code());
    let scope = name.template_arguments().map_or(name.at + 1, |arguments| arguments.end + 1);
    if code.kind(scope) != Kind::Scope {
        return Err(Blocked(format!("`{}` qualifies nothing", text::lossy(name.text()))));
    }
    let span = Span::new(code.span(name.name_start()).start, code.span(scope + 1).start);
    Ok(Fix::new(vec![Edit::replace(site.file(), span, "")]))
}

/// The `B` of `using A::B;`.
pub fn used_name<'f>(member: &Entity<'f>) -> Option<Loc<'f>> {
    let name = member.loc();
    let is_short = member.kind() == DeclKind::Using
        && name.before() == Kind::Scope
        && name.code().kind_before(name.at, 3) == Kind::Using;
    (is_short && name.code().text(name.at - 2) != name.text()).then_some(name)
}

/// Whether the qualifier before a name is an alias of a dependent class with that name.
pub fn names_aliased_class<'f>(context: &Context<'_, 'f>, name: Loc<'f>) -> bool {
    if name.declaration().and_then(|it| used_name(&it)).is_none_or(|it| it.at != name.at) {
        return false;
    }
    let (sema, alias) = (context.sema, name.to(name.at - 2));
    sema.lookup(alias).entities.first().is_some_and(|it| it.kind() == DeclKind::Alias)
        && sema.strictly().type_named(alias).dependent == Dependence::Yes
        && sema.guessing().type_named(alias).name() == Some(name.text())
}
