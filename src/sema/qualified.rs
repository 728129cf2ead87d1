//! Qualified names: whether a name, or a type, is the one that a user spells out.
//!
//! A wanted name may leave out its first parts, so `Slice` and `leveldb::Slice` both mean `leveldb::Slice`. With a leading
//! `::` it is whole.

use bstr::ByteSlice;

use super::Sema;
use super::types::{Dependence, Type};
use crate::libraries::{Holder, bases};
use crate::parse::{DeclKind, Kind, Traits};
use crate::project::{Answer, Entity, Loc, Site, holder, joined_path};

/// Namespace aliases and using-declarations may lead to each other in a circle.
const MAX_RENAMINGS: usize = 8;

pub fn is_named(full: &[u8], wanted: &[u8]) -> bool {
    match wanted.strip_prefix(b"::") {
        Some(whole) => full == whole,
        None => full.strip_suffix(wanted).is_some_and(|first| first.is_empty() || first.ends_with(b"::")),
    }
}

fn last_part(name: &[u8]) -> &[u8] {
    name.rsplit_str("::").next().unwrap_or(name)
}

impl<'f> Sema<'f> {
    /// The name of a declaration with its namespaces and classes.
    pub fn qualified_name(&self, entity: &Entity<'f>) -> Vec<u8> {
        let is_nested = |outer: &Entity| outer.kind() != DeclKind::Namespace && !entity.decl.is(Traits::FRIEND);
        let written_in = holder(entity.code(), &entity.decl).map(|&outer| entity.with(outer)).filter(is_nested);
        let scope = match written_in.or_else(|| self.class_of(entity)) {
            _ if entity.decl.is_local() => Vec::new(),
            Some(class) => self.nested(|| self.qualified_name(&class)).unwrap_or_default(),
            None => self.scopes(entity.loc().to(entity.decl.name + 1)).namespace.clone(),
        };
        joined_path(&scope, entity.name())
    }

    /// What the whole of a name from outside may be: through using-declarations, namespace aliases and using-directives.
    pub fn outside_names(&self, mut last: Loc<'f>) -> Vec<Vec<u8>> {
        let mut tail = Vec::new();
        for _ in 0..MAX_RENAMINGS {
            let (code, start) = (last.code(), last.code().name_start(last.at));
            let parts = code.top_level(start..last.at + 1).filter(|&at| code.kind(at).is_name());
            let parts: Vec<&[u8]> = parts.map(|at| code.text(at)).collect();
            let is_renaming = |found: &Entity| {
                matches!(found.kind(), DeclKind::Using | DeclKind::NamespaceAlias) && found.key() != last.key()
            };
            let renaming = (code.kind(start) != Kind::Scope)
                .then(|| self.lookup(last.to(start)).entities.into_iter().find(is_renaming))
                .flatten();
            let target = renaming
                .and_then(|found| Some(found.source.at(found.code().name_from(found.decl.type_name().start)?.1)));
            let Some(target) = target else {
                let written = joined_path(&parts.join(&b"::"[..]), &tail);
                let used = self.directives_at(last).into_iter().filter(|_| code.kind(start) != Kind::Scope);
                let used = used.filter_map(|directive| self.nested(|| self.names_of_namespace(&directive))).flatten();
                return used.map(|namespace| joined_path(&namespace, &written)).chain([written.clone()]).collect();
            };
            (tail, last) = (joined_path(&parts[1..].join(&b"::"[..]), &tail), target);
        }
        Vec::new()
    }

    fn names_of_namespace(&self, directive: &Entity<'f>) -> Vec<Vec<u8>> {
        let (code, start) = (directive.code(), directive.decl.type_name().start);
        let alias = self
            .lookup(directive.source.at(start))
            .entities
            .into_iter()
            .find(|found| found.kind() == DeclKind::NamespaceAlias);
        let written = code.spell_name(start, directive.decl.name);
        let aliased = alias.map(|alias| {
            [&alias.code().spell(alias.decl.type_name())[..], &written[code.text(start).len()..]].concat()
        });
        vec![aliased.map_or(written, |path| path.trim_start_with(|c| c == ':').to_vec())]
    }

    /// Whether a name declares, or refers to, what is `wanted`.
    pub fn resolves_to(&self, name: Loc<'f>, wanted: &[u8]) -> Answer {
        if name.text() != last_part(wanted) || self.facts.is_macro_parameter(name) {
            return Answer::No;
        }
        if name.is_macro() {
            return is_named(name.text(), wanted).into();
        }
        let named = self.guessing().name(name);
        let declared = self.declaration(name).and(name.declared()).filter(|found| found.kind() != DeclKind::MacroCall);
        let mut found = declared.map_or(named.binding.entities, |declared| vec![declared]);
        found.retain(|entity| entity.kind() != DeclKind::Using);
        if let Some(path) = named.binding.namespace.filter(|_| found.is_empty()) {
            return is_named(&path, wanted).into();
        }
        let fitting = found.iter().filter(|entity| is_named(&self.qualified_name(entity), wanted)).count();
        let owner = wanted.rsplit_once_str("::").map(|(owner, _)| owner).filter(|owner| !owner.is_empty());
        match (named.object, owner) {
            (Some(object), _) if object.is_guess || found.is_empty() && object.name().is_none() => Answer::Unknown,
            _ if !found.is_empty() && (fitting == 0 || fitting == found.len()) => (fitting > 0).into(),
            _ if !found.is_empty() => Answer::Unknown,
            (Some(object), Some(owner)) => self.has_type(&object, owner),
            (Some(_), None) => is_named(name.text(), wanted).into(),
            (None, _) if self.is_declaration_of(name) => is_named(name.text(), wanted).into(),
            (None, _) => self.outside_names(name).iter().any(|full| is_named(full, wanted)).into(),
        }
    }

    /// Whether the project neither declares a name nor defines it as a macro.
    pub fn is_external(&self, name: Loc<'f>) -> Answer {
        let named = self.guessing().name(name);
        let is_own = named.binding.entities.iter().any(|entity| entity.kind() != DeclKind::Using)
            || named.binding.namespace.is_some() && !name.is_qualifier()
            || name.is_macro()
            || self.facts.is_macro_parameter(name)
            || self.is_declaration_of(name);
        match named.object {
            _ if is_own => Answer::No,
            Some(object) if object.name().is_some() && !object.is_guess => Answer::Yes,
            Some(_) => Answer::Unknown,
            None if named.scope != Dependence::No || self.made_globals(name.text(), name.source.file).is_open => {
                Answer::Unknown
            }
            None => Answer::Yes,
        }
    }

    /// Whether a type is the one that is `wanted`, derives from it, or points to it. Each `*` in `wanted` asks for a pointer.
    pub fn has_type(&self, given: &Type<'f>, wanted: &[u8]) -> Answer {
        let stars = wanted.rsplit_str(">").next().unwrap_or(wanted).iter().filter(|&&byte| byte == b'*').count();
        let wanted = wanted.trim_with(|c| " *&".contains(c));
        let wanted = wanted.strip_prefix(b"const ").unwrap_or(wanted);
        let (name, arguments) =
            wanted.split_once_str("<").map_or((wanted, None), |(name, rest)| (name.trim(), rest.strip_suffix(b">")));
        let is_alias =
            |alias: &Loc<'f>| alias.declared().is_some_and(|alias| is_named(&self.qualified_name(&alias), name));
        let is_outside = |outside: Loc<'f>| self.outside_names(outside).iter().any(|full| is_named(full, name));
        let is_base = |class: &Entity<'f>| {
            let of_bases = |derived: &Entity<'f>| {
                self.bases(derived, true).iter().filter_map(|base| base.named.outside.as_ref()?.name).any(is_outside)
            };
            is_named(&self.qualified_name(class), name) || of_bases(class)
        };
        let is_it = given.aliases.iter().any(is_alias)
            || given.fundamental.is_some_and(|keywords| keywords.fields().eq(name.fields()))
            || given.outside.as_ref().and_then(|outside| outside.name).is_some_and(is_outside)
            || given
                .classes
                .iter()
                .flat_map(|class| self.variants(class).into_iter().chain([*class]))
                .flat_map(|class| self.ancestors(&class))
                .any(|it| is_base(&it));
        match arguments {
            _ if given.is_guess => Answer::Unknown,
            _ if is_it && stars > 0 && stars != given.layers.len() => Answer::No,
            Some(arguments) if is_it && given.is_outside() && !arguments.contains(&b'<') => {
                let each = arguments.split_str(",").enumerate();
                each.fold(Answer::Yes, |all, (index, wanted)| all.and(|| self.has_type(&given.argument(index), wanted)))
            }
            Some(_) if is_it => Answer::Unknown,
            None if is_it => Answer::Yes,
            _ if given.holder() == Some(Holder::Pointer) => self.has_type(&given.clone().element(), wanted),
            _ if given.name().is_none() || given.classes.iter().any(|class| self.has_parameter_as_base(class)) => {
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

    /// Whether the class that a type is, or points to, has a member of this name.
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
            Some(first) if answers.all(|other| other == first) => first,
            Some(_) => Answer::Unknown,
            None if given.fundamental.is_some() => Answer::No,
            None if given.holder() == Some(Holder::Pointer) => self.has_member(&given.clone().element(), member),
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
