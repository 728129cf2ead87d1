//! Whether some code has the type that a user spells out, or a member, and which variables have such a type.

use bstr::ByteSlice;

use super::Sema;
use super::qualified::is_named;
use super::types::Type;
use crate::libraries::bases;
use crate::parse::{DeclKind, Kind, StatementKind, Traits};
use crate::project::{Answer, Entity, Loc, Site, enclosing_namespaces};

impl<'f> Sema<'f> {
    /// As `has_type`. Before `->`, it is enough that the site leads to an object of the type.
    pub fn site_has_type(&self, site: &Site<'f>, wanted: &[u8]) -> Answer {
        let own = self.type_at(site);
        match site.code().kind(site.tokens.end) {
            Kind::Arrow => {
                self.has_type(&own, wanted).or(|| self.has_type(&self.guessing().applied(b"->", own.clone()), wanted))
            }
            _ => self.has_type(&own, wanted),
        }
    }

    /// As `has_member`, and unknown for one that only a friend could use there. Before `->`, it is asked of the object
    /// that the site leads to.
    pub fn site_has_member(&self, site: &Site<'f>, member: &[u8]) -> Answer {
        let own = self.type_at(site);
        let is_followed = site.code().kind(site.tokens.end) == Kind::Arrow;
        let object = if is_followed { self.guessing().applied(b"->", own) } else { own };
        match self.has_member(&object, member) {
            Answer::Yes if object.classes.iter().any(|class| !self.can_reach(site.first(), class, member)) => {
                Answer::Unknown
            }
            answer => answer,
        }
    }

    /// The locals, parameters, fields and globals of some types that an unqualified name at `here` would mean.
    pub fn variables_in_scope(&self, here: Loc<'f>, types: &[String]) -> Vec<Entity<'f>> {
        let body = self.body_at(here);
        let locals =
            body.locals.iter().filter(|local| local.scope.contains(&here.at) && local.decl.declarator_end <= here.at);
        let locals = locals
            .map(|local| here.with(local.decl))
            .filter(|local| self.is_captured(here, local.name(), local.decl.name));
        let has_object = self
            .declaration(here)
            .is_some_and(|it| self.declarations_of(&it).iter().all(|it| !it.decl.is(Traits::STATIC)));
        let own_class = self.classes_around(here).first().copied();
        let fields = own_class.iter().flat_map(|class| self.ancestors(class)).flat_map(|class| {
            class.code().members(Some(&class.decl)).map(|&member| class.with(member)).collect::<Vec<_>>()
        });
        let fields =
            fields.filter(|field| field.decl.is(Traits::STATIC) || has_object && self.is_captured(here, b"this", 0));
        let namespace = &self.scopes(here).namespace;
        let globals = self.facts.included(here.source.file).iter().map(|file| self.facts.source(file));
        let globals = globals
            .flat_map(|source| source.code.decls.iter().map(move |&decl| Entity { source, decl }))
            .filter(|it| {
                it.kind() == DeclKind::Variable
                    && it.parent().is_none_or(|parent| parent.kind() == DeclKind::Namespace)
                    && !it.decl.is_qualified(it.code())
                    && (it.source.file != here.source.file || it.loc().place() < here.place())
                    && enclosing_namespaces(namespace).any(|path| path == it.namespace())
            });
        let mut seen = Vec::new();
        let mut all: Vec<Entity> = locals.collect();
        all.reverse();
        all.extend(fields.chain(globals));
        all.retain(|it| {
            let is_hidden = seen.contains(&it.name());
            seen.push(it.name());
            let has_type =
                |wanted: &String| self.has_type(&self.guessing().entity_type(it), wanted.as_bytes()).is_yes();
            !is_hidden
                && matches!(it.kind(), DeclKind::Variable | DeclKind::Parameter)
                && types.iter().any(has_type)
                && self.is_in_every_build_of(it, here)
                && own_class
                    .filter(|_| it.outer_class().is_some())
                    .is_none_or(|class| self.can_reach(here, &class, it.name()))
        });
        all
    }

    /// Whether a declaration is in no `#if` arm but those that `here` is in too.
    fn is_in_every_build_of(&self, declared: &Entity<'f>, here: Loc<'f>) -> bool {
        let (declared, here) = (declared.loc().place(), here.place());
        let outline = &self.facts.file(declared.file).outline;
        let arm = outline.branch_at(declared.offset);
        outline.is_unconditional(arm)
            || declared.file == here.file
                && outline.enclosing(outline.branch_at(here.offset)).any(|own| Some(own) == arm)
    }

    /// Whether each lambda around `here` that starts after a declaration captures its name.
    fn is_captured(&self, here: Loc<'f>, name: &[u8], declared: u32) -> bool {
        let (code, body) = (here.code(), self.body_at(here));
        let closures =
            body.around(here.at).filter(|(_, it)| it.kind == StatementKind::Closure).map(|(_, it)| it.tokens.start);
        let captures = closures.filter_map(|brace| {
            (1..brace).rev().find(|&at| code.kind(at) == Kind::LBracket && code.lambda_body(at) == Some(brace))
        });
        captures.filter(|&open| declared < open).all(|open| {
            code.items(code.inside(open))
                .any(|item| matches!(code.text(item.end - 1), b"&" | b"=") || code.text(item.end - 1) == name)
        })
    }

    /// Whether a type is the one that is `wanted` or derives from it. Each `*` in `wanted` asks for a pointer.
    pub fn has_type(&self, given: &Type<'f>, wanted: &[u8]) -> Answer {
        let stars = wanted.rsplit_str(">").next().unwrap_or(wanted).iter().filter(|&&byte| byte == b'*').count();
        let wanted = wanted.trim_with(|c| " *&".contains(c));
        let wanted = wanted.strip_prefix(b"const ").unwrap_or(wanted);
        let (name, arguments) =
            wanted.split_once_str("<").map_or((wanted, None), |(name, rest)| (name.trim(), rest.strip_suffix(b">")));
        let is_alias = |alias: &Loc<'f>| {
            alias.declared().is_some_and(|alias| {
                is_named(&self.qualified_name(&alias), name)
                    && self.guessing().entity_type(&alias).layers.len() + stars == given.layers.len()
            })
        };
        let is_outside = |outside: Loc<'f>| self.outside_names(outside).iter().any(|full| is_named(full, name));
        let is_base = |class: &Entity<'f>| {
            let of_bases = |derived: &Entity<'f>| {
                self.bases(derived, true).iter().filter_map(|base| base.named.outside.as_ref()?.name).any(is_outside)
            };
            is_named(&self.qualified_name(class), name) || of_bases(class)
        };
        let is_it = given.fundamental.is_some_and(|keywords| keywords.fields().eq(name.fields()))
            || given.outside.as_ref().and_then(|outside| outside.name).is_some_and(is_outside)
            || given
                .classes
                .iter()
                .flat_map(|class| self.variants(class).into_iter().chain([*class]))
                .flat_map(|class| self.ancestors(&class))
                .any(|it| is_base(&it));
        match arguments {
            _ if given.is_guess => Answer::Unknown,
            None if given.aliases.iter().any(is_alias) => Answer::Yes,
            _ if is_it && stars != given.layers.len() => Answer::No,
            Some(arguments) if is_it && given.is_outside() && !arguments.contains(&b'<') => {
                let each = arguments.split_str(",").enumerate();
                each.fold(Answer::Yes, |all, (index, wanted)| all.and(|| self.has_type(&given.argument(index), wanted)))
            }
            Some(_) if is_it => Answer::Unknown,
            None if is_it => Answer::Yes,
            _ if given.name().is_none() && given.holder().is_none()
                || given.classes.iter().any(|class| self.has_parameter_as_base(class)) =>
            {
                Answer::Unknown
            }
            _ => Answer::No,
        }
    }

    fn has_parameter_as_base(&self, class: &Entity<'f>) -> bool {
        self.ancestors(class)
            .iter()
            .any(|derived| self.bases(derived, true).iter().any(|base| base.named.name().is_none()))
    }

    /// Whether a type has a member of this name.
    pub fn has_member(&self, given: &Type<'f>, member: &[u8]) -> Answer {
        let in_standard = |outside: &Type<'f>| match outside.outside.as_ref().and_then(|outside| outside.name) {
            Some(name) if self.outside_names(name).iter().any(|full| full.starts_with(b"std::")) => {
                bases::has(name.text(), member).map_or(Answer::Unknown, Answer::from)
            }
            _ => Answer::Unknown,
        };
        let in_class = |class: &Entity<'f>| {
            let ancestors = self.ancestors(class);
            if ancestors.iter().any(|ancestor| !self.declared_members(ancestor, member).is_empty()) {
                return Answer::Yes;
            }
            let bases = ancestors.iter().flat_map(|ancestor| self.bases(ancestor, true).to_vec());
            let unread =
                Answer::any(bases.filter(|base| base.named.classes.is_empty()).map(|base| in_standard(&base.named)));
            if ancestors.iter().any(|ancestor| self.may_have_unseen_member(ancestor, member)) {
                unread.or(|| Answer::Unknown)
            } else {
                unread
            }
        };
        // The specialisations of a template must agree.
        let mut answers = given.classes.iter().flat_map(|class| self.variants(class)).map(|class| in_class(&class));
        match answers.next() {
            _ if given.is_guess => Answer::Unknown,
            _ if given.is_pointer() => Answer::No,
            Some(first) if answers.all(|other| other == first) => first,
            Some(_) => Answer::Unknown,
            None if given.fundamental.is_some() => Answer::No,
            None => in_standard(given),
        }
    }

    /// The type of the expression or the declared name that some tokens are, or the type that they spell.
    pub fn type_at(&self, site: &Site<'f>) -> Type<'f> {
        let (resolver, name) = (self.guessing(), site.first());
        let local = || {
            self.body_at(name).locals.iter().find(|local| local.decl.name == name.at).map(|local| name.with(local.decl))
        };
        let parameter =
            || {
                Some(name.with(
                    name.code().parameters(self.declaration(name)?.decl.parameters).find(|it| it.name == name.at)?,
                ))
            };
        let declared = self.declaration(name).and(name.declared()).or_else(local).or_else(parameter);
        match declared {
            Some(declared) if site.tokens.len() == 1 => resolver.entity_type(&declared),
            _ if site.tokens.is_empty() => Type::default(),
            _ if name.kind().is_specifier() || name.kind() == Kind::Builtin && name.after() != Kind::LParen => {
                resolver.type_of(site.source, site.tokens.clone())
            }
            _ => {
                let value = resolver.expression(site.source, site.tokens.clone());
                let is_type = value.name().is_none()
                    && site.name().is_some_and(|last| {
                        last.after() == Kind::Ident
                            || last.after().is_indirection() && last.template_arguments().is_some()
                    });
                if is_type { resolver.type_of(site.source, site.tokens.clone()) } else { value }
            }
        }
    }
}
