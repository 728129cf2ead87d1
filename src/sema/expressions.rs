//! The types of expressions, and whether their values depend on a template parameter.

use std::rc::Rc;

use super::resolver::{Named, Resolver};
use super::types::{Dependence, Layer, MAX_CANDIDATES, OutsideType, Type};
use crate::libraries::{Holder, Passing, access_by, passing_by, usage};
use crate::parse::{Code, DeclKind, Kind, Operand, Tok, Toks, Traits};
use crate::project::{Entity, Loc, Source};

impl<'f> Resolver<'_, 'f> {
    /// The type of a whole expression. With most operators in it, only its dependence is known.
    pub fn expression(self, source: &'f Source, tokens: Toks) -> Type<'f> {
        let code: &Code = &source.code;
        let mut operands: Vec<Type> = Vec::new();
        let mut is_cast = false;
        for at in code.top_level(tokens.clone()) {
            let end = code.skip(at);
            if !is_cast && code.is_cast_at(at) {
                operands.push(self.type_of(source, code.inside(at)));
                is_cast = true;
            } else if code.kind(end - 1).may_end_operand() && (end >= tokens.end || !code.continues_operand(end)) {
                let is_comparison = code.kind(at) == Kind::Greater;
                if !is_comparison && !std::mem::take(&mut is_cast) {
                    operands.push(self.operand(source, end));
                }
            }
            if operands.len() > 1 && operands.iter().any(|operand| operand.dependent == Dependence::Yes) {
                break;
            }
        }
        match <[Type; 1]>::try_from(operands) {
            Ok([only]) => {
                let prefixes: Vec<Tok> =
                    tokens.take_while(|&at| !code.kind(at).may_end_operand() && !code.kind(at).opens()).collect();
                prefixes.into_iter().rev().fold(only, |operand, at| match code.kind(at) {
                    Kind::Star => self.applied(b"*", operand),
                    Kind::Amp | Kind::New => operand.with(Layer::Pointer),
                    Kind::Punct | Kind::Tilde => {
                        Type { is_guess: operand.is_guess || operand.fundamental.is_none(), ..operand }
                    }
                    _ => operand,
                })
            }
            Err(several) => Type {
                dependent: Dependence::any(several.iter().map(|operand| operand.dependent)),
                is_exact: false,
                ..self.operation(source, tokens, &several).unwrap_or_default()
            },
        }
    }

    /// The type of the postfix expression that ends before `end`.
    pub fn operand(self, source: &'f Source, end: Tok) -> Type<'f> {
        let last = source.at(end.saturating_sub(1));
        let find = || self.sema.nested(|| self.operand_ending(last)).unwrap_or_else(|| Type::of(Dependence::Unknown));
        // A link of a chain of calls is asked for by each later one.
        if last.kind() == Kind::RParen { self.sema.caches.calls.get((last.key(), self.guess), find) } else { find() }
    }

    fn operand_ending(self, last: Loc<'f>) -> Type<'f> {
        let (source, code) = (last.source, last.code());
        let with_arguments = |callee: Dependence, open: Tok| {
            Type::of(callee.or(|| self.expression(source, code.inside(open)).dependent))
        };
        match code.operand_ending(last.at) {
            Operand::This => self.this(last),
            Operand::Step(end) => self.operand(source, end),
            Operand::Name(name) => self.value(last.to(name)),
            Operand::Literal(at) if code.kind(at) == Kind::String => Type::of_keywords(b"char").with(Layer::Array),
            Operand::Literal(_) => Type::of_keywords(b""),
            Operand::Fundamental(at) => {
                Type::of_keywords(if code.kind(at) == Kind::Builtin { code.text(at) } else { b"" })
            }
            Operand::Subscript(open) => {
                let array = self.operand(source, open);
                let dependent = with_arguments(array.dependent, open).dependent;
                let is_indexed = array.is_pointer() || array.is_outside();
                let element = if is_indexed { Some(array.element()) } else { self.operator_result(b"[", &array) };
                Type { dependent, ..element.unwrap_or_default() }
            }
            Operand::Call { name, open } if code.kind(open) == Kind::LBrace => self.constructed(last.to(name), open),
            Operand::Call { name, open } => match self.sema.facts.expansion(last.to(name)) {
                Some(expansion) if name + 1 == open => self.expression(expansion, expansion.code.all()),
                _ => self.called(last.to(name), open),
            },
            Operand::OperatorCall { name, open } => {
                let name = last.to(name);
                let given = || {
                    name.template_arguments()
                        .map_or_else(|| self.this(name).dependent, |all| self.mentions(source, all))
                };
                with_arguments(self.name(name).scope.or(given), open)
            }
            Operand::IndirectCall(open) => with_arguments(self.operand(source, open).dependent, open),
            Operand::Cast(target) => self.type_of(source, target),
            Operand::Decltype(keyword) => self.type_named(last.to(keyword)),
            Operand::Parenthesised(inside) => self.expression(source, inside),
            Operand::List(inside) => Type::of(self.expression(source, inside).dependent),
            Operand::Lambda => Type::of(Dependence::when(self.sema.scopes(last).is_templated)),
            Operand::Other => Type::default(),
        }
    }

    /// What `*` or `->` gives.
    pub(super) fn applied(self, operator: &[u8], operand: Type<'f>) -> Type<'f> {
        match self.operator_result(operator, &operand) {
            Some(result) if operator == b"->" => Type { dependent: operand.dependent, ..result.element() },
            Some(result) => Type { dependent: operand.dependent, ..result },
            None => operand.element(),
        }
    }

    /// What an operator of one of the project's classes returns, if that is the same for all of its instances or is given by
    /// the arguments of this one.
    fn operator_result(self, operator: &[u8], operand: &Type<'f>) -> Option<Type<'f>> {
        let class = operand.class().filter(|_| self.guess)?;
        let result = self.entity_type(&self.sema.variants(&class).first()?.operator(operator)?);
        let is_parameter = result.parameter.is_some();
        let result = self.substituted(result, Some(operand));
        let is_known = if is_parameter { result.name().is_some() } else { result.dependent == Dependence::No };
        is_known.then_some(Type { is_exact: false, ..result })
    }

    fn this(self, loc: Loc<'f>) -> Type<'f> {
        if self.guess
            && let Some(class) = self.sema.local_class_at(loc)
        {
            return self.entity_type(&class).with(Layer::Pointer);
        }
        match self.sema.classes_around(loc).into_iter().next() {
            Some(class) if self.sema.is_in_instance(loc) => {
                Type { classes: vec![class], ..Type::default() }.with(Layer::Pointer)
            }
            Some(class) => self.entity_type(&class).with(Layer::Pointer),
            None if self.sema.scopes(loc).is_templated => Type::of(Dependence::Unknown),
            None => Type::default(),
        }
    }

    /// The object whose member a name is, if it follows `.` or `->`.
    pub fn object_of(self, member: Loc<'f>) -> Option<Type<'f>> {
        let selector = member.selector().filter(|selector| selector.kind() != Kind::Scope)?;
        let object = self.operand(member.source, selector.at);
        Some(if selector.kind() == Kind::Arrow { self.applied(b"->", object) } else { object })
    }

    fn value(self, name: Loc<'f>) -> Type<'f> {
        if let Some(expansion) = self.sema.facts.expansion(name).filter(|_| name.after() != Kind::LParen) {
            return self.expression(expansion, expansion.code.all());
        }
        let named = self.name(name);
        let is_object = matches!(name.after(), Kind::Dot | Kind::Arrow) && name.selector().is_none();
        // It may be a member of a dependent base, or come from a macro outside the project.
        if is_object
            && named.binding.is_empty()
            && self.sema.scopes(name).is_templated
            && self.sema.lookup(name).is_empty()
        {
            return Type::of(Dependence::Unknown);
        }
        self.value_of(&named, name)
    }

    /// The type of a value that the project does not declare, or of what it returns.
    fn outside_value(self, named: &Named<'f>, name: Loc<'f>) -> Type<'f> {
        let dependent = named.scope.or(|| self.arguments(name));
        let is_made = name.call_arguments().is_some()
            || name.name_start() > 1 && name.code().kind(name.name_start() - 1) == Kind::New;
        let first_argument = || name.code().items(name.template_arguments()?).next();
        let known = match (&named.object, name.call_arguments()) {
            (Some(object), _) if let Some(access) = access_by(name.text()).filter(|_| object.holder().is_some()) => {
                Some(object.clone().accessed(access))
            }
            (Some(object), Some(_)) if object.is_outside() && object.holder().is_none() && !object.is_plain() => {
                Some(object.clone().element())
            }
            (Some(_), _) => None,
            (None, Some(open))
                if passing_by(name.text()) == Some(Passing::Forwarding) && name.argument_count() == Some(1) =>
            {
                Some(self.expression(name.source, name.code().inside(open.at)))
            }
            (None, Some(_)) if usage::constructs_from_arguments(name.text()) => {
                first_argument().map(|held| Type::holding(Holder::Pointer, vec![self.type_of(name.source, held)]))
            }
            (None, Some(open)) if let Some(part) = self.tuple_part(name, open) => Some(part),
            // Only a call of a known template is surely that of a constructor.
            (None, _) if is_made => {
                Some(self.denoted(named, name)).map(|made| Type { is_guess: made.holder().is_none(), ..made })
            }
            (None, _) => None,
        };
        let unnamed =
            || Type { outside: (named.scope == Dependence::No).then(Rc::<OutsideType>::default), ..Type::default() };
        Type { dependent, ..known.unwrap_or_else(unnamed) }
    }

    fn value_of(self, named: &Named<'f>, name: Loc<'f>) -> Type<'f> {
        let binding = &named.binding;
        if self.guess && binding.is_empty() {
            return self.outside_value(named, name);
        }
        let Some(first) = binding.entities.first().filter(|first| !first.decl.is_type()) else {
            return self.denoted(named, name);
        };
        let mut value = self.entity_type(first);
        if self.guess {
            let fits = |other: &&Entity<'f>| {
                other.kind() != DeclKind::Function || name.argument_count().is_none_or(|count| other.takes(count))
            };
            let mut fitting =
                binding.entities.iter().filter(fits).take(MAX_CANDIDATES + 1).map(|other| self.entity_type(other));
            value = fitting.next().unwrap_or(value);
            value.is_guess |= fitting.any(|other| !other.is_like(&value));
            value.is_guess |= self.has_other_type_in_another_arm(first, name, &value);
        }
        if binding.is_instantiated {
            value = self.substituted(value, named.object.as_ref().or(named.qualifier.as_ref()));
        }
        if binding.is_instantiated || first.is_template() && binding.class.is_none() {
            (value.dependent, value.is_exact) = (Dependence::No, false);
        } else if value.dependent != Dependence::Yes && binding.class.is_some() {
            let others = binding.entities[1..].iter().map(|other| self.entity_type(other).dependent);
            value.dependent = value.dependent.max(Dependence::any(others));
        }
        value.dependent = value.dependent.max(named.scope).or(|| self.arguments(name));
        value
    }

    /// Lookup gives the last local of a name, but each arm of an `#if` before a use may declare one.
    fn has_other_type_in_another_arm(self, local: &Entity<'f>, name: Loc<'f>, own: &Type<'f>) -> bool {
        if !local.decl.is_local() || local.source.id != name.source.id || name.selector().is_some() {
            return false;
        }
        let (facts, body) = (self.sema.facts, self.sema.body_at(name));
        let mut others = body.locals_at(name.text(), name.at).map(|it| name.with(it.decl)).filter(|it| it != local);
        others.any(|other| {
            let place = other.loc().place();
            facts.exclude_each_other(place, local.loc().place())
                && !facts.exclude_each_other(place, name.place())
                && !self.entity_type(&other).is_like(own)
        })
    }

    fn called(self, name: Loc<'f>, open: Tok) -> Type<'f> {
        let mut named = self.name(name);
        let is_on_object = name.selector().is_some_and(|selector| selector.kind() != Kind::Scope);
        if !self.guess && named.binding.is_empty() && named.scope == Dependence::No && !is_on_object {
            // Dependent arguments make a call dependent, but not a cast.
            let found = self.sema.guessing().name(name);
            named = Some(found)
                .filter(|found| found.binding.entities.first().is_some_and(|first| first.decl.is_type()))
                .unwrap_or(named);
        }
        let binding = &named.binding;
        let first = binding.entities.first();
        if first.is_some_and(|first| first.decl.is_type()) {
            return self.constructed(name, open);
        }
        let mut result = self.value_of(&named, name);
        if first.is_some_and(|first| first.kind() != DeclKind::Function) {
            result = Type { dependent: result.dependent, ..self.operator_result(b"(", &result).unwrap_or_default() };
        } else if first.is_none() && !self.guess {
            result = Type::of(result.dependent);
        }
        // Overload resolution waits if the object is dependent, and `this` is.
        let needs_object = |member: &Entity| member.kind() == DeclKind::Function && !member.decl.is(Traits::STATIC);
        let on_dependent_object = binding.class.is_some_and(|class| self.sema.is_templated(&class))
            && binding.entities.iter().any(needs_object)
            && !self.sema.is_in_instance(name);
        let dependent = result.dependent.max(Dependence::when(on_dependent_object));
        let dependent = dependent.or(|| self.expression(name.source, name.code().inside(open)).dependent);
        Type { dependent, is_exact: false, ..result }
    }

    fn constructed(self, name: Loc<'f>, open: Tok) -> Type<'f> {
        let mut made = self.type_named(name);
        let is_deduced = made.dependent != Dependence::Yes && name.template_arguments().is_none() && !made.is_exact;
        if is_deduced && self.sema.referents(name).first().is_some_and(Entity::is_template) {
            made.dependent = made.dependent.or(|| self.expression(name.source, name.code().inside(open)).dependent);
        }
        made
    }

    /// Whether any type or value among the tokens is dependent, as is asked of a template argument.
    pub fn mentions(self, source: &'f Source, tokens: Toks) -> Dependence {
        let strict = self.sema.strictly();
        Dependence::any(tokens.map(|at| source.at(at)).map(|loc| match loc.kind() {
            Kind::This => strict.this(loc).dependent,
            Kind::Ident | Kind::Macro if loc.selector().is_none() => strict.mention(loc),
            _ => Dependence::No,
        }))
    }

    /// The dependence of the name itself; its template arguments are mentions of their own.
    fn mention(self, name: Loc<'f>) -> Dependence {
        if let Some(expansion) = self.sema.facts.expansion(name) {
            return self.mentions(expansion, expansion.code.all());
        }
        let Named { binding, scope, .. } = self.name(name);
        if binding.is_instantiated {
            return scope;
        }
        let of_entity = |entity: &Entity<'f>| {
            let is_member = binding.class.is_some_and(|class| self.sema.is_templated(&class));
            let is_injected = binding.class.as_ref() == Some(entity);
            match entity.kind() {
                DeclKind::TypeParameter | DeclKind::ValueParameter => Dependence::Yes,
                DeclKind::Class if is_injected && name.template_arguments().is_some() => Dependence::No,
                DeclKind::Function => Dependence::when(is_member),
                _ if entity.is_template() => Dependence::when(is_member),
                DeclKind::Variable => self.entity_type(entity).dependent.or(|| self.constant(entity, is_member)),
                _ => self.entity_type(entity).dependent,
            }
        };
        scope.or(|| Dependence::any(binding.entities.iter().take(MAX_CANDIDATES).map(of_entity)))
    }

    fn constant(self, variable: &Entity<'f>, is_member: bool) -> Dependence {
        let value = variable.decl.initial_value(variable.code());
        if !variable.decl.is(Traits::CONSTANT) || value.is_empty() {
            return Dependence::when(is_member && variable.decl.is(Traits::STATIC));
        }
        self.sema.caches.constants.get_once(variable.key(), || {
            self.sema.nested(|| self.mentions(variable.source, value)).unwrap_or(Dependence::Unknown)
        })
    }
}
