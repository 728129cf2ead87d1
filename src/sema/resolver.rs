//! Resolves qualified names, and the types that names denote.

use std::rc::Rc;

use super::Sema;
use super::lookup::Binding;
use super::scopes::Frame;
use super::types::{Dependence, MAX_CANDIDATES, OutsideType, Type};
use crate::libraries::{access_by, holder_named};
use crate::parse::{DeclKind, Kind, Toks, Traits};
use crate::project::{Entity, Loc, Source};

/// Through how many aliases and constants a template argument is followed.
const MAX_RENAMINGS: usize = 4;

/// One part of a name, as it is found through what stands before it.
#[derive(Default)]
pub struct Named<'f> {
    pub binding: Binding<'f>,
    /// Whether it is a member of an unknown specialisation, which a compiler cannot look up yet.
    pub scope: Dependence,
    /// The object whose member it is, if it follows `.` or `->`.
    pub object: Option<Type<'f>>,
    /// The instance of a class template that stands before its `::`.
    pub qualifier: Option<Type<'f>>,
}

#[derive(Clone, Copy)]
pub struct Resolver<'a, 'f> {
    pub(super) sema: &'a Sema<'f>,
    /// Also look into namespaces, and into dependent classes for what their members are likely to be.
    /// Dependence needs neither.
    pub(super) guess: bool,
}

impl<'f> Sema<'f> {
    pub fn resolver(&self, guess: bool) -> Resolver<'_, 'f> {
        Resolver { sema: self, guess }
    }

    pub fn strictly(&self) -> Resolver<'_, 'f> {
        self.resolver(false)
    }

    pub fn guessing(&self) -> Resolver<'_, 'f> {
        self.resolver(true)
    }
}

impl<'f> Resolver<'_, 'f> {
    pub fn name(self, loc: Loc<'f>) -> Named<'f> {
        let too_deep = || Named { scope: Dependence::Unknown, ..Named::default() };
        self.sema.nested(|| self.resolve(loc)).unwrap_or_else(too_deep)
    }

    fn resolve(self, loc: Loc<'f>) -> Named<'f> {
        let Some(selector) = loc.selector() else {
            return self.followed(if self.guess { self.sema.lookup(loc) } else { self.sema.lookup_inside(loc) });
        };
        if selector.kind() != Kind::Scope {
            // In `object.Base<T>::f()`, the class is also looked for around the expression.
            if let Some(around) = loc
                .is_qualifier()
                .then(|| self.sema.lookup(loc))
                .filter(|found| !found.is_empty() || loc.text() == b"std")
            {
                return self.followed(around);
            }
            let object = self.object_of(loc).unwrap_or_default();
            let member = self.member(&object, loc);
            return Named { object: Some(object), ..member };
        }
        let in_namespace = |path: &[u8]| self.followed(self.sema.in_namespace(path, loc.text(), loc.source.file));
        let Some(part) = loc.code().part_before(selector.at).map(|at| loc.to(at)) else {
            return match selector.macro_before().and_then(|call| self.sema.facts.expansion(call)) {
                Some(expansion) => self.member(&self.type_of(expansion, expansion.code.all()), loc),
                None if self.guess => in_namespace(b""),
                None => Named::default(),
            };
        };
        if part.kind() == Kind::Decltype || part.is_macro() {
            return self.member(&self.type_named(part), loc);
        }
        let scope = self.name(part);
        match &scope.binding.namespace {
            Some(path) if part.after() == Kind::Scope => in_namespace(path),
            // In `Fits<N < Size<T>::value>::type`, a comparison was taken for a list.
            _ if scope.binding.entities.first().is_some_and(|first| {
                matches!(first.kind(), DeclKind::ValueParameter | DeclKind::Enumerator | DeclKind::Variable)
            }) =>
            {
                Named::default()
            }
            _ => {
                let class = self.denoted(&scope, part);
                let member = self.member(&class, loc);
                Named { qualifier: Some(class).filter(|class| class.instance.is_some()), ..member }
            }
        }
    }

    /// Goes on through a namespace alias or a using-declaration.
    fn followed(self, binding: Binding<'f>) -> Named<'f> {
        let is_indirect = |entity: &&Entity| matches!(entity.kind(), DeclKind::Using | DeclKind::NamespaceAlias);
        let Some(entity) = binding.entities.first().filter(|_| binding.entities.iter().all(|one| is_indirect(&one)))
        else {
            return Named { binding, scope: Dependence::No, ..Named::default() };
        };
        let last = entity.code().name_from(entity.decl.type_name().start).map(|(_, last)| entity.source.at(last));
        let target = self.sema.caches.following.get_once((entity.key(), self.guess), || {
            last.map(|last| self.name(last)).map(|named| (named.binding, named.scope))
        });
        match target {
            Some((target, scope)) if !target.is_empty() => Named {
                scope: if binding.is_instantiated { Dependence::No } else { scope },
                binding: Binding { class: binding.class, ..target },
                ..Named::default()
            },
            Some((_, scope)) if !binding.is_instantiated => Named { binding, scope, ..Named::default() },
            _ => Named { binding, scope: Dependence::No, ..Named::default() },
        }
    }

    fn member(self, object: &Type<'f>, loc: Loc<'f>) -> Named<'f> {
        let sema = self.sema;
        let mut scope = object.dependent;
        let is_current = |class: &&Entity<'f>| object.is_exact && sema.classes_around(loc).contains(class);
        if let Some(class) = object.classes.first().filter(is_current) {
            let mut own = sema.own_member(class, loc.text());
            // `using Base::name;` does not find itself.
            own.entities.retain(|member| member.key() != loc.key());
            if !own.is_empty() {
                return self.followed(Binding { class: Some(*class), ..own });
            }
            if !sema.has_dependent_base(class) && loc.kind() != Kind::Operator {
                scope = scope.min(Dependence::Unknown);
            }
            if loc.kind() == Kind::Operator && class.operator(loc.code().text(loc.at + 1)).is_some() {
                scope = Dependence::No;
            }
        }
        let entities = if self.guess { sema.likely_members(&object.classes, loc.text()) } else { Vec::new() };
        Named { binding: Binding { is_instantiated: true, ..Binding::of(entities) }, scope, ..Named::default() }
    }

    /// The type that the name part, `decltype` or macro at `loc` denotes.
    pub fn type_named(self, loc: Loc<'f>) -> Type<'f> {
        if loc.kind() == Kind::Decltype {
            return self.expression(loc.source, loc.code().inside(loc.at + 1));
        }
        match self.sema.facts.expansion(loc) {
            Some(expansion) => {
                let named = self.type_of(expansion, expansion.code.all());
                Type { dependent: named.dependent.or(|| self.arguments(loc)), ..named }
            }
            None => self.denoted(&self.name(loc), loc),
        }
    }

    pub fn arguments(self, name: Loc<'f>) -> Dependence {
        name.template_arguments().map_or(Dependence::No, |arguments| self.mentions(name.source, arguments))
    }

    pub fn denoted(self, named: &Named<'f>, loc: Loc<'f>) -> Type<'f> {
        let binding = &named.binding;
        let may_be_own = |class: &Entity| class.name() == loc.text();
        if !self.guess
            && binding.is_empty()
            && named.scope == Dependence::No
            && self.sema.any_class_around(loc, may_be_own)
        {
            return self.sema.guessing().type_named(loc);
        }
        let types = binding.entities.iter().filter(|entity| entity.decl.is_type()).take(MAX_CANDIDATES);
        let mut denoted = types.map(|entity| self.entity_type(entity)).reduce(Type::join).unwrap_or_default();
        let has_arguments = loc.template_arguments().is_some();
        let first = binding.entities.first();
        let is_injected = binding.class.is_some() && binding.class.as_ref() == first;
        if has_arguments && first.is_some_and(|first| first.kind() == DeclKind::Class) {
            denoted.instance = Some(loc);
        }
        if binding.is_instantiated {
            denoted = self.substituted(denoted, named.qualifier.as_ref());
            (denoted.dependent, denoted.is_exact) = (Dependence::No, false);
        } else if let Some(template) = first.filter(|first| first.is_template() && (has_arguments || !is_injected)) {
            // Its own parameters are replaced; those of the templates around it are not.
            let is_inner = binding.class.filter(|_| !is_injected).is_some_and(|class| self.sema.is_templated(&class))
                && !self.is_self_contained_alias(template);
            denoted.dependent = Dependence::when(is_inner || template.kind() == DeclKind::TypeParameter);
            denoted.is_exact = false;
            if let Some(class) = self.current_instantiation(loc).filter(|_| template.kind() == DeclKind::Class) {
                (denoted.classes, denoted.is_exact) = (vec![class], true);
            }
        }
        // A project may specialise `std::vector`, which is the library's all the same.
        let is_from_outside = |entity: &Entity| {
            entity.kind() == DeclKind::Using
                || entity.namespace() == b"std" && entity.decl.specialized(entity.code()).is_some()
        };
        if self.guess && !is_injected && binding.entities.iter().all(is_from_outside) {
            denoted = self.named_outside(named, loc);
        }
        denoted.dependent = denoted.dependent.max(named.scope).or(|| self.arguments(loc));
        denoted
    }

    /// The type that a name denotes which the project does not declare.
    fn named_outside(self, named: &Named<'f>, loc: Loc<'f>) -> Type<'f> {
        let qualifier = loc
            .selector()
            .filter(|selector| selector.kind() == Kind::Scope)
            .and_then(|scope| loc.code().part_before(scope.at));
        let is_member_type = loc.code().kind_before(loc.at, 2) == Kind::Greater && qualifier.is_some();
        if let (Some(qualifier), Some(access)) = (qualifier, access_by(loc.text())) {
            let container = self.type_named(loc.to(qualifier));
            if container.holder().is_some() {
                return container.accessed(access);
            }
        }
        if named.scope != Dependence::No {
            return Type::default();
        }
        let argument = |item: Toks| {
            let is_value = |found: &Entity| !found.decl.is_type() && found.kind() != DeclKind::Using;
            let last = loc.to(item.end - 1);
            if last.kind() == Kind::Ident && self.name(last).binding.entities.first().is_some_and(is_value) {
                Type::of_keywords(b"int")
            } else {
                self.type_of(loc.source, item)
            }
        };
        let arguments: Vec<Type> =
            loc.template_arguments().into_iter().flat_map(|all| loc.code().items(all)).map(argument).collect();
        let holder = holder_named(loc.text()).filter(|_| !arguments.is_empty());
        let outside = OutsideType { name: (!is_member_type).then_some(loc), holder, arguments };
        Type { outside: Some(Rc::new(outside)), ..Type::default() }
    }

    /// An alias template is replaced at once, so the class around it counts only if it names something of that class.
    fn is_self_contained_alias(self, alias: &Entity<'f>) -> bool {
        let is_own =
            |found: &Entity| found.source.id == alias.source.id && alias.decl.tokens().contains(&found.decl.name);
        let mut names = alias.decl.tokens().map(|at| alias.source.at(at)).filter(|loc| loc.kind().is_name());
        alias.kind() == DeclKind::Alias
            && names.all(|loc| {
                !loc.is_macro()
                    && (loc.selector().is_some() || self.sema.lookup_inside(loc).entities.iter().all(is_own))
            })
    }

    /// The enclosing class that `Name<arguments>` spells out in full.
    fn current_instantiation(self, name: Loc<'f>) -> Option<Entity<'f>> {
        let given = name.template_arguments()?;
        self.sema.scopes(name).frames.iter().find_map(|frame| {
            let Frame::Class { class, qualifier, .. } = frame else { return None };
            let code = class.code();
            let spelled = Some(qualifier.unwrap_or(class.loc())).filter(|_| class.name() == name.text())?;
            let own: Vec<Vec<u8>> = match spelled.template_arguments() {
                Some(own) => spelled.code().items(own).map(|item| self.canonical(spelled.source, item)).collect(),
                None => (code.template_parameters(class.decl.heads(code).last()?))
                    .map(|parameter| code.text(parameter.name).to_vec())
                    .collect(),
            };
            name.code().items(given.clone()).map(|item| self.canonical(name.source, item)).eq(own).then_some(*class)
        })
    }

    /// A template argument without aliases for a parameter, for comparing it with another.
    fn canonical(self, source: &'f Source, tokens: Toks) -> Vec<u8> {
        let mut loc = source.at(tokens.start);
        if tokens.len() != 1 {
            let spelled = tokens.filter(|&at| !matches!(source.code.kind(at), Kind::Ellipsis | Kind::Typename));
            return spelled.flat_map(|at| source.code.text(at)).copied().collect();
        }
        for _ in 0..MAX_RENAMINGS {
            let Some(entity) = self.sema.lookup_inside(loc).entities.into_iter().next() else { break };
            let target = match entity.kind() {
                DeclKind::Alias if !entity.decl.is(Traits::POINTER | Traits::CONSTANT) => entity.decl.type_name(),
                DeclKind::Variable => entity.decl.initial_value(entity.code()),
                _ => break,
            };
            if target.len() != 1 {
                break;
            }
            loc = entity.source.at(target.start);
        }
        loc.text().to_vec()
    }
}
