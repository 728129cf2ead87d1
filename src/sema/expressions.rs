//! The types of expressions, and whether their values depend on a template parameter.

use super::types::{Dependence, Named, Resolver, Type};
use crate::parse::{Code, DeclKind, Kind, Tok, Toks, Traits};
use crate::project::{Entity, Loc, Source};

impl<'f> Resolver<'_, 'f> {
    /// The type of a whole expression. With an operator in it, only its dependence is known.
    pub fn expression(self, source: &'f Source, tokens: Toks) -> Type<'f> {
        let code: &Code = &source.code;
        let mut operands: Vec<Type> = Vec::new();
        let mut is_cast = false;
        for at in code.top_level(tokens.clone()) {
            let end = code.skip(at);
            if !is_cast && is_cast_at(code, at) {
                operands.push(self.type_of(source, code.inside(at)));
                is_cast = true;
            } else if code.kind(end - 1).may_end_operand() && (end >= tokens.end || !continues_operand(code, end)) {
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
            Ok([only]) if code.kind(tokens.start) == Kind::Star => only.element(),
            Ok([only]) => only,
            Err(several) => Type::of(Dependence::any(several.iter().map(|operand| operand.dependent))),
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
        let open = code.partner(last.at).filter(|&open| open < last.at);
        match (last.kind(), open) {
            (Kind::This, _) => self.this(last),
            (Kind::Step, _) => self.operand(source, last.at),
            (Kind::Ident | Kind::Macro, _) => self.value(last),
            (Kind::Greater, Some(open)) => self.value(last.to(open - 1)),
            (Kind::RBracket, Some(open)) => {
                let array = self.operand(source, open);
                let dependent = array.dependent.or(|| self.expression(source, code.inside(open)).dependent);
                if array.is_pointer {
                    Type { dependent, ..array }
                } else {
                    Type { classes: array.elements, ..Type::of(dependent) }
                }
            }
            (Kind::RParen, Some(open)) => self.parenthesised(last.to(open)),
            (Kind::RBrace, Some(open)) => match code.part_before(open) {
                Some(name) => self.constructed(last.to(name), open),
                None if code.kind(open - 1) == Kind::Builtin => Type::default(),
                None if matches!(code.kind(open - 1), Kind::RParen | Kind::RBracket | Kind::Storage) => {
                    Type::of(Dependence::when(self.sema.scopes(last).is_templated))
                }
                None => Type::of(self.expression(source, code.inside(open)).dependent),
            },
            _ => Type::default(),
        }
    }

    fn this(self, loc: Loc<'f>) -> Type<'f> {
        let class = self.sema.classes_around(loc).into_iter().next();
        match class {
            Some(class) if self.sema.is_in_instance(loc) => {
                Type { is_pointer: true, classes: vec![class], ..Type::default() }
            }
            Some(class) => Type { is_pointer: true, ..self.entity_type(&class) },
            None if self.sema.scopes(loc).is_templated => Type::of(Dependence::Unknown),
            None => Type::default(),
        }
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

    fn value_of(self, named: &Named<'f>, name: Loc<'f>) -> Type<'f> {
        let binding = &named.binding;
        let Some(first) = binding.entities.first().filter(|first| !first.decl.is_type()) else {
            return self.denoted(named, name);
        };
        let mut value = self.entity_type(first);
        if binding.is_instantiated || first.is_template() && binding.class.is_none() {
            (value.dependent, value.is_exact) = (Dependence::No, false);
        } else if value.dependent != Dependence::Yes && binding.class.is_some() {
            let others = binding.entities[1..].iter().map(|other| self.entity_type(other).dependent);
            value.dependent = value.dependent.max(Dependence::any(others));
        }
        value.dependent = value.dependent.max(named.scope).or(|| self.arguments(name));
        value
    }

    /// A call, a cast or an expression in parentheses.
    fn parenthesised(self, open: Loc<'f>) -> Type<'f> {
        let (source, code) = (open.source, open.code());
        let inside = code.inside(open.at);
        let before = open.to(open.at - 1);
        let opener = code.partner(before.at).filter(|&opener| opener < before.at);
        let is_statement_head = |opener: Tok| {
            matches!(code.kind(opener - 1), Kind::If | Kind::For | Kind::While | Kind::Switch | Kind::Constexpr)
        };
        let callee = match (before.kind(), opener) {
            (Kind::Builtin | Kind::Sizeof | Kind::Noexcept, _) => return Type::default(),
            (Kind::Greater, Some(less)) if code.kind(less - 1) == Kind::Cast => {
                return self.type_of(source, code.inside(less));
            }
            (Kind::Ident | Kind::Macro, _) if let Some(expansion) = self.sema.facts.expansion(before) => {
                return self.expression(expansion, expansion.code.all());
            }
            (Kind::RParen, Some(opener)) if code.kind(opener - 1) == Kind::Decltype => {
                return self.type_named(open.to(opener - 1));
            }
            (Kind::Greater, Some(less)) if code.kind_before(less, 3) == Kind::Operator => {
                let name = open.to(less - 3);
                Type::of(self.name(name).scope.or(|| self.mentions(source, code.inside(less))))
            }
            (Kind::Ident | Kind::Greater, _) if let Some(name) = code.part_before(open.at) => {
                return self.called(open.to(name), open.at);
            }
            (Kind::RParen, Some(opener)) if code.kind(opener - 1) == Kind::Operator => {
                Type::of(self.name(open.to(opener - 1)).scope.or(|| self.this(open).dependent))
            }
            (Kind::RParen, Some(opener)) if is_statement_head(opener) || is_cast_at(code, opener) => {
                return self.expression(source, inside);
            }
            (Kind::RParen | Kind::RBracket, Some(_)) => self.operand(source, open.at),
            (Kind::RBrace, Some(opener)) if code.part_before(opener).is_some() => self.operand(source, open.at),
            _ => return self.expression(source, inside),
        };
        Type::of(callee.dependent.or(|| self.expression(source, inside).dependent))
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
        if first.is_none_or(|first| first.kind() != DeclKind::Function) {
            // Of a container or a smart pointer, such a call gives an element if it gives a class at all.
            let object =
                name.selector().filter(|selector| self.guess && first.is_none() && selector.kind() == Kind::Dot);
            let classes = object.map(|dot| self.operand(name.source, dot.at).elements).unwrap_or_default();
            result = Type { classes, elements: result.elements, ..Type::of(result.dependent) };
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
        if is_deduced && self.sema.guessing().name(name).binding.entities.first().is_some_and(Entity::is_template) {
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
        let Named { binding, scope } = self.name(name);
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
        scope.or(|| Dependence::any(binding.entities.iter().take(4).map(of_entity)))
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

fn continues_operand(code: &Code, at: Tok) -> bool {
    let kind = code.kind(at);
    kind.selects() || kind.opens() || kind == Kind::Less && code.partner(at).is_some()
}

/// Whether the parenthesis at `open` can only hold the type of a cast.
pub fn is_cast_at(code: &Code, open: Tok) -> bool {
    use Kind::*;
    let Some(close) = code.partner(open).filter(|_| code.kind(open) == LParen) else { return false };
    let before = code.kind(open - 1);
    let is_operand = before.is_name()
        || matches!(before, If | For | While | Switch | Constexpr | Sizeof | Decltype | Builtin | Noexcept | RBracket)
        || matches!(before, Explicit | Requires)
        || before == Greater && code.partner(open - 1).is_some()
        || before == RParen && code.partner(open - 1).is_some_and(|opener| code.kind(opener - 1).is_name());
    let next = code.kind(close + 1);
    !is_operand
        && (code.kind(close - 1).is_indirection()
            || code.kind(close - 1) == Builtin
            || next.is_literal()
            || matches!(next, Ident | This | Sizeof | Cast | New))
}
