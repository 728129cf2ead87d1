//! How to reach a member of a dependent base: through `this`, or through a class.

use crate::families::templates::Templates;
use crate::parse::{Decl, DeclKind, Kind, Kinds, StatementKind, Traits};
use crate::project::{Entity, Loc};

/// How many tokens before the body of a lambda are searched for its captures.
const MAX_LAMBDA_HEAD: u32 = 256;

impl<'f> Templates<'_, 'f> {
    /// What must stand before an inherited name: `this->`, or a qualifier where there is no `this` to use.
    pub fn access_to(&self, name: Loc<'f>) -> Option<Vec<u8>> {
        let inherited = self.inherited(name)?;
        let is_type = inherited.kinds.contains(Kinds::TYPE);
        let is_constant = inherited.kinds.contains(Kinds::STATIC) && self.may_need_constant(name);
        let mut access = Vec::new();
        if !is_type && !is_constant && self.has_this(name, &inherited.class) {
            access.extend(b"this->");
        } else {
            if is_type && !name.is_qualifier() && !self.is_assumed_type(name, || false) {
                access.extend(b"typename ");
            }
            // Out of line, the base clause's parameters may have other names.
            let (class, code) = (&inherited.class, inherited.class.code());
            let is_inside = name.source.id == class.source.id && class.decl.tokens().contains(&name.at);
            let base = inherited.base.filter(|base| is_inside && code.kind(base.end - 1) != Kind::Ellipsis);
            access.extend(base.map_or_else(|| class.name().to_vec(), |base| code.spell(base)));
            access.extend(b"::");
        }
        if name.template_arguments().is_some() && inherited.kinds.contains(Kinds::TEMPLATE) {
            access.extend(b"template ");
        }
        Some(access)
    }

    /// The innermost class around a token that a function declares.
    pub(super) fn local_class_around(&self, name: Loc<'f>) -> Option<Decl> {
        self.sema.outward(name).find_map(|loc| {
            let holds = |class: &Decl| {
                class.kind == DeclKind::Class && class.has_body() && loc.code().inside(class.body).contains(&loc.at)
            };
            self.sema.body_at(loc).locals.iter().map(|local| local.decl).rfind(holds)
        })
    }

    fn has_this(&self, name: Loc<'f>, class: &Entity<'f>) -> bool {
        let Some((loc, user)) = self.sema.outward(name).find_map(|loc| Some((loc, self.sema.declaration(loc)?))) else {
            return false;
        };
        let code = loc.code();
        let is_static = |member: &Entity| {
            member.decl.is(Traits::STATIC | Traits::FRIEND)
                || member.loc().kind() == Kind::Operator && matches!(member.loc().after(), Kind::New | Kind::Delete)
                || member.decl.has_parameters() && member.code().kind(member.decl.parameters + 1) == Kind::This
        };
        let is_declared_static =
            user.decl.is_qualified(code) && self.sema.declared_members(class, user.name()).iter().any(is_static);
        let starts = match user.kind() {
            DeclKind::Function => code.skip(user.decl.parameters),
            DeclKind::Variable if user.decl.has_initializer() && code.kind(user.decl.initializer) != Kind::Colon => {
                user.decl.initializer
            }
            _ => return false,
        };
        let body = self.sema.body_at(loc);
        let mut closures = body.around(loc.at).filter(|(_, statement)| statement.kind == StatementKind::Closure);
        let hides_this = |open: u32| {
            let captures = (open.saturating_sub(MAX_LAMBDA_HEAD).max(user.decl.first)..open).rev();
            let mut captures =
                captures.filter(|&at| code.kind(at) == Kind::LBracket && code.lambda_body(at) == Some(open));
            captures.next().is_some_and(|captures| {
                !code.items(code.inside(captures)).any(|item| {
                    item.len() == 1 && code.kind(item.start) != Kind::Ident || code.kind(item.end - 1) == Kind::This
                })
            })
        };
        loc.at >= starts
            && !is_static(&user)
            && !is_declared_static
            && self.local_class_around(name).is_none()
            && self.sema.classes_around(name).first() == Some(class)
            && !closures.any(|(_, closure)| hides_this(closure.tokens.start))
    }

    fn may_need_constant(&self, name: Loc<'f>) -> bool {
        use Kind::*;
        let code = name.code();
        let body = self.sema.body_at(name);
        let Some((_, statement)) = body.around(name.at).next() else { return false };
        let start = statement.tokens.start;
        let mut groups = code.groups_around(name.at, start);
        matches!(code.kind(start), StaticAssert | Case | Constexpr | Const | Static | Enum | Using | Typedef)
            || code.kind(start + 1) == Constexpr
            || groups.any(|open| {
                code.kind(open) == Less || code.kind(open) == LBracket && statement.kind == StatementKind::Declaration
            })
    }
}
