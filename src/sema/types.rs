//! Resolves qualified names and types far enough to tell whether they depend on a template parameter.

use super::Sema;
use super::lookup::Binding;
use super::scopes::Frame;
use crate::parse::{DeclKind, Kind, Toks, Traits};
use crate::project::{Answer, Entity, Loc, Source};

/// How many classes a type may stand for.
const MAX_CANDIDATES: usize = 8;

/// Of the parts of a type or an expression, the greatest decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependence {
    #[default]
    No,
    Unknown,
    Yes,
}

impl Dependence {
    pub fn when(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }

    pub fn or(self, other: impl FnOnce() -> Self) -> Self {
        if self == Self::Yes { self } else { self.max(other()) }
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts = parts.into_iter();
        parts.try_fold(Self::No, |all, part| Some(all.max(part)).filter(|&all| all != Self::Yes)).unwrap_or(Self::Yes)
    }
}

impl From<Dependence> for Answer {
    fn from(dependence: Dependence) -> Self {
        match dependence {
            Dependence::No => Answer::No,
            Dependence::Unknown => Answer::Unknown,
            Dependence::Yes => Answer::Yes,
        }
    }
}

/// A type, without its pointers and references.
#[derive(Clone, Debug, Default)]
pub struct Type<'f> {
    pub dependent: Dependence,
    /// The classes or class templates that it may be; empty if that is not known.
    pub classes: Vec<Entity<'f>>,
    /// It is its one class with that class's own parameters, so inside that class it is the current instantiation.
    pub is_exact: bool,
    pub is_pointer: bool,
    /// It is named by something that the project does not declare.
    pub is_outside: bool,
    /// For a template from outside, such as a container or a smart pointer, the classes of its last class argument.
    pub elements: Vec<Entity<'f>>,
}

impl Type<'_> {
    pub fn of(dependent: Dependence) -> Self {
        Self { dependent, ..Self::default() }
    }

    /// What it points to or holds.
    pub fn element(self) -> Self {
        if self.elements.is_empty() {
            self
        } else {
            Self { dependent: self.dependent, classes: self.elements, ..Self::default() }
        }
    }

    fn join(mut self, other: Self) -> Self {
        self.dependent = self.dependent.max(other.dependent);
        self.is_exact &= other.is_exact;
        for class in other.classes {
            if self.classes.len() < MAX_CANDIDATES && !self.classes.iter().any(|known| known.name() == class.name()) {
                self.classes.push(class);
            }
        }
        self
    }
}

/// One part of a name, as it is found through what stands before it.
#[derive(Default)]
pub struct Named<'f> {
    pub binding: Binding<'f>,
    /// Whether it is a member of an unknown specialisation, which a compiler cannot look up yet.
    pub scope: Dependence,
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
            let object = self.operand(loc.source, selector.at);
            return self.member(if selector.kind() == Kind::Arrow { object.element() } else { object }, loc);
        }
        let in_namespace = |path: &[u8]| self.followed(self.sema.in_namespace(path, loc.text(), loc.source.file));
        let Some(part) = loc.code().part_before(selector.at).map(|at| loc.to(at)) else {
            return match selector.macro_before().and_then(|call| self.sema.facts.expansion(call)) {
                Some(expansion) => self.member(self.type_of(expansion, expansion.code.all()), loc),
                None if self.guess => in_namespace(b""),
                None => Named::default(),
            };
        };
        if part.kind() == Kind::Decltype || part.is_macro() {
            return self.member(self.type_named(part), loc);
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
            _ => self.member(self.denoted(&scope, part), loc),
        }
    }

    /// Goes on through a namespace alias or a using-declaration.
    fn followed(self, binding: Binding<'f>) -> Named<'f> {
        let is_indirect = |entity: &&Entity| matches!(entity.kind(), DeclKind::Using | DeclKind::NamespaceAlias);
        let Some(entity) = binding.entities.first().filter(|_| binding.entities.iter().all(|one| is_indirect(&one)))
        else {
            return Named { binding, scope: Dependence::No };
        };
        let last = entity.code().name_from(entity.decl.type_name().start).map(|(_, last)| entity.source.at(last));
        let target = self.sema.caches.following.get_once((entity.key(), self.guess), || {
            last.map(|last| self.name(last)).map(|named| (named.binding, named.scope))
        });
        match target {
            Some((target, scope)) if !target.is_empty() => Named {
                scope: if binding.is_instantiated { Dependence::No } else { scope },
                binding: Binding { class: binding.class, ..target },
            },
            Some((_, scope)) if !binding.is_instantiated => Named { binding, scope },
            _ => Named { binding, scope: Dependence::No },
        }
    }

    fn member(self, object: Type<'f>, loc: Loc<'f>) -> Named<'f> {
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
            if loc.kind() == Kind::Operator && class.declares_operator(loc) {
                scope = Dependence::No;
            }
        }
        let entities = if self.guess { sema.likely_members(&object.classes, loc.text()) } else { Vec::new() };
        Named { binding: Binding { is_instantiated: true, ..Binding::of(entities) }, scope }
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
        if binding.is_instantiated {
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
        denoted.is_outside = first.is_none() && named.scope == Dependence::No;
        if let Some(arguments) = loc.template_arguments().filter(|_| self.guess && first.is_none()) {
            let held = loc.code().items(arguments).map(|item| self.type_of(loc.source, item).classes);
            denoted.elements = held.take(2).filter(|classes| !classes.is_empty()).last().unwrap_or_default();
        }
        denoted.dependent = denoted.dependent.max(named.scope).or(|| self.arguments(loc));
        denoted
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
        for _ in 0..4 {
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

    /// The type that a declaration denotes, has or returns.
    pub fn entity_type(self, entity: &Entity<'f>) -> Type<'f> {
        let sema = self.sema;
        match entity.kind() {
            DeclKind::TypeParameter => Type::of(Dependence::Yes),
            DeclKind::Class | DeclKind::Enum => Type {
                dependent: Dependence::when(sema.is_templated(entity)),
                classes: vec![*entity],
                is_exact: true,
                ..Type::default()
            },
            DeclKind::Enumerator => Type::of(Dependence::when(sema.is_templated(entity))),
            _ => sema.caches.types.get_once((entity.key(), self.guess), || {
                sema.nested(|| self.declared_type(entity)).unwrap_or_else(|| Type::of(Dependence::Unknown))
            }),
        }
    }

    fn declared_type(self, entity: &Entity<'f>) -> Type<'f> {
        let (source, code, decl) = (entity.source, entity.code(), &entity.decl);
        let written = decl.type_name();
        let has_type = entity.kind() != DeclKind::Variable
            || !written.is_empty() && (decl.initializer == 0 || !self.is_deduced(source, &written));
        let mut declared = match entity.kind() {
            DeclKind::Parameter | DeclKind::ValueParameter if code.kind(written.start) == Kind::Auto => {
                Type::of(Dependence::Yes)
            }
            DeclKind::Function if code.kind(written.start) == Kind::Auto => {
                let arrow = code.find(code.skip(decl.parameters)..decl.declarator_end, Kind::Arrow);
                let stop = if decl.body == 0 { decl.declarator_end } else { decl.body };
                let deduced = || Type::of(Dependence::when(self.sema.is_templated(entity)));
                arrow.map_or_else(deduced, |arrow| self.type_of(source, arrow + 1..stop))
            }
            _ if has_type => self.type_of(source, written),
            // What is deduced in a template waits for its instantiation, even from `*this`.
            _ if !decl.is(Traits::BINDING) && code.kind(decl.initializer) == Kind::Colon => {
                let range = self.expression(source, decl.initial_value(code));
                let classes = if range.is_pointer { range.classes } else { range.elements };
                Type { classes, ..Type::of(range.dependent) }
            }
            _ if decl.is(Traits::BINDING) => Type::of(self.expression(source, decl.initial_value(code)).dependent),
            _ => Type { is_exact: false, ..self.expression(source, decl.initial_value(code)) },
        };
        declared.is_pointer |= decl.is(Traits::POINTER);
        if code.kind(decl.name + 1) == Kind::LBracket && !decl.is(Traits::BINDING) {
            declared.dependent = declared.dependent.or(|| self.mentions(source, code.inside(decl.name + 1)));
        }
        declared
    }

    /// `auto`, `decltype(auto)`, or a class template without its arguments.
    fn is_deduced(self, source: &'f Source, written: &Toks) -> bool {
        let last = source.at(written.end - 1);
        last.kind() == Kind::Auto
            || last.before() == Kind::Auto
            || last.kind() == Kind::Ident && {
                let binding = self.sema.guessing().name(last).binding;
                let is_template = |first: &Entity| first.kind() == DeclKind::Class && first.is_template();
                binding.class.is_none() && !binding.is_instantiated && binding.entities.first().is_some_and(is_template)
            }
    }

    /// The type that some tokens spell.
    pub fn type_of(self, source: &'f Source, tokens: Toks) -> Type<'f> {
        let code = &source.code;
        let is_prefix = |kind: Kind| kind.is_specifier() || matches!(kind, Kind::Typename | Kind::Class | Kind::Enum);
        let start = tokens.clone().find(|&at| !is_prefix(code.kind(at))).unwrap_or(tokens.end);
        let Some((mut end, mut last)) = code.name_from(start).filter(|_| start < tokens.end) else {
            return Type::of(self.mentions(source, tokens));
        };
        if source.at(last).is_macro() {
            end = end.max(source.at(last).macro_call().end);
            (end, last) = code.name_from(end).filter(|_| code.kind(end) == Kind::Scope).unwrap_or((end, last));
        }
        let mut named = self.type_named(source.at(last));
        named.is_pointer |= code.find(end..tokens.end, Kind::Star).is_some();
        named.dependent = named.dependent.or(|| self.mentions(source, end..tokens.end));
        named
    }
}
