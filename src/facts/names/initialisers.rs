//! What a list in parentheses or braces constructs.

use super::types::Type;
use super::uses::is_same_class;
use crate::facts::templates::library;
use crate::facts::{Analysis, Entity, Loc};
use crate::scan::{Decl, DeclKind, Kind, StatementKind, Traits};

/// A list that constructs an object of some class, or for all that is known, may.
pub struct Construction<'f> {
    pub open: Loc<'f>,
    pub is_certain: bool,
}

impl<'f> Analysis<'f> {
    /// The lists that initialise a class, in the files that include it.
    pub fn constructions(&self, class: &Entity<'f>) -> Vec<Construction<'f>> {
        let mut found = Vec::new();
        for file in self.graph().includers([class.source.file], |_| true).iter() {
            let source = self.source(file);
            let opens = source
                .code
                .all()
                .map(|at| source.at(at))
                .filter(|loc| matches!(loc.kind(), Kind::LParen | Kind::LBrace));
            for open in opens.filter(|open| !open.code().inside(open.at).is_empty() && self.is_list(*open)) {
                match self.constructed_by(open, 0) {
                    Some(made) if !made.is_pointer && made.classes.iter().any(|made| is_same_class(made, class)) => {
                        found.push(Construction { open, is_certain: true });
                    }
                    None if open.kind() == Kind::LBrace => found.push(Construction { open, is_certain: false }),
                    _ => {}
                }
            }
        }
        found
    }

    /// Arguments or elements, not parameters, members or statements.
    fn is_list(&self, open: Loc<'f>) -> bool {
        let is_part = |decl: &Decl| decl.body == open.at || decl.parameters == open.at;
        let is_block = || {
            let is_own = |(_, statement): (usize, &crate::scan::Statement)| {
                statement.tokens.start == open.at
                    && matches!(statement.kind, StatementKind::Block | StatementKind::Closure)
            };
            self.body_at(open).around(open.at).next().is_some_and(is_own)
        };
        !open.declaration().is_some_and(|entity| is_part(&entity.decl)) && (open.kind() == Kind::LParen || !is_block())
    }

    /// The variable whose initialiser starts at this token.
    pub fn initialised_at(&self, start: Loc<'f>) -> Option<Entity<'f>> {
        let own = start
            .declaration()
            .filter(|entity| entity.decl.initializer == start.at && entity.kind() == DeclKind::Variable);
        own.or_else(|| {
            self.body_at(start)
                .locals
                .iter()
                .find(|local| local.decl.initializer == start.at)
                .map(|local| start.with(local.decl))
        })
    }

    /// `None` if it is not known; a type without classes if the list constructs none of the project's.
    fn constructed_by(&self, open: Loc<'f>, depth: usize) -> Option<Type<'f>> {
        let (code, resolver) = (open.code(), self.guessing());
        let start = if open.before() == Kind::Assign { open.to(open.at - 1) } else { open };
        if open.kind() == Kind::LParen && start.at != open.at {
            return Some(Type::default());
        }
        if let Some(variable) = self.initialised_at(start) {
            return Some(self.object_type(&variable));
        }
        if let Some(name) = code.part_before(open.at).map(|at| open.to(at)) {
            return Some(self.constructed_by_name(name));
        }
        match open.before() {
            _ if open.kind() == Kind::LParen || depth > 16 => Some(Type::default()),
            Kind::Return => {
                let body = self.body_at(open);
                let in_lambda = body.around(open.at).any(|(_, statement)| statement.kind == StatementKind::Closure);
                self.declaration(open).filter(|_| !in_lambda).map(|function| resolver.entity_type(&function))
            }
            Kind::Assign
                if code.kind_before(open.at, 3) == Kind::Dot
                    && matches!(code.kind_before(open.at, 4), Kind::LBrace | Kind::Comma) =>
            {
                let outer = self.constructed_by(open.to(code.enclosing(open.at, 0)?), depth + 1)?;
                self.likely_members(&outer.classes, code.text(open.at - 2)).first().map(|field| self.object_type(field))
            }
            Kind::Assign => Some(resolver.operand(open.source, start.at))
                .filter(|target| !target.classes.is_empty() || !target.elements.is_empty()),
            Kind::LBrace | Kind::LParen | Kind::Comma => {
                let outer = open.to(code.enclosing(open.at, 0)?);
                self.item_type(outer, code.items(outer.at + 1..open.at).count(), depth)
            }
            Kind::RBracket | Kind::Builtin | Kind::RParen | Kind::Colon => Some(Type::default()),
            _ => None,
        }
    }

    /// A variable's type, with an array as a container of its elements.
    fn object_type(&self, variable: &Entity<'f>) -> Type<'f> {
        let declared = self.guessing().entity_type(variable);
        let is_array = variable.loc().after() == Kind::LBracket;
        if is_array { Type { elements: declared.classes, ..Type::default() } } else { declared }
    }

    fn constructed_by_name(&self, name: Loc<'f>) -> Type<'f> {
        let resolver = self.guessing();
        if library::constructs_from_arguments(name.text()) {
            let held = name.template_arguments().and_then(|arguments| name.code().items(arguments).next());
            return match (held, name.selector().filter(|selector| selector.kind() != Kind::Scope)) {
                (_, Some(selector)) => {
                    Type { classes: resolver.operand(name.source, selector.at).elements, ..Type::default() }
                }
                (Some(held), None) => resolver.type_of(name.source, held),
                _ => Type::default(),
            };
        }
        match resolver.name(name).binding.entities.first() {
            Some(field)
                if field.kind() != DeclKind::Function && !field.decl.is_type() && self.is_initialised_member(name) =>
            {
                // A parameter of the same name does not hide the member here.
                let fields = self.classes_around(name).first().map(|class| self.declared_members(class, name.text()));
                fields.unwrap_or_default().first().map(|field| self.object_type(field)).unwrap_or_default()
            }
            Some(value) if !value.decl.is_type() => Type::default(),
            _ => resolver.type_named(name),
        }
    }

    /// What the item at this position of a list initialises.
    fn item_type(&self, outer: Loc<'f>, position: usize, depth: usize) -> Option<Type<'f>> {
        let parameter = |functions: Vec<Entity<'f>>| {
            let function = self.overloads_for(functions, outer).into_iter().next()?;
            let parameter = function.code().parameters(function.decl.parameters).nth(position)?;
            Some(self.guessing().entity_type(&function.with(parameter)))
        };
        let made = self.constructed_by(outer, depth + 1)?;
        if !made.elements.is_empty() {
            // `std::array` may have a second pair of braces.
            let is_doubled =
                outer.after() == Kind::LBrace && outer.code().kind(outer.at + 2) == Kind::LBrace && depth == 0;
            return Some(if is_doubled { made } else { made.element() });
        }
        if let Some(class) = made.classes.first().and_then(|class| self.variants(class).into_iter().next()) {
            let constructors = self.constructors(&class);
            if constructors.is_empty() {
                return self
                    .fields(&class)
                    .get(position.checked_sub(self.bases(&class, true).len())?)
                    .map(|field| self.object_type(field));
            }
            return parameter(constructors);
        }
        let callee = outer.to(outer.code().part_before(outer.at).filter(|_| outer.kind() == Kind::LParen)?);
        let functions = self.guessing().name(callee).binding.entities;
        match callee.selector().filter(|selector| selector.kind() != Kind::Scope && functions.is_empty()) {
            Some(selector) => Some(self.guessing().operand(outer.source, selector.at))
                .filter(|object| !object.elements.is_empty())
                .map(Type::element),
            None => parameter(functions),
        }
    }

    /// The functions or constructors that a list may be the arguments of.
    pub fn callees(&self, open: Loc<'f>) -> Vec<Entity<'f>> {
        let made = self.constructed_by(open, 0).into_iter().flat_map(|made| made.classes);
        let constructors = made.flat_map(|class| self.variants(&class)).flat_map(|class| self.constructors(&class));
        let name = open.code().part_before(open.at).filter(|_| open.kind() == Kind::LParen);
        let named = name.into_iter().flat_map(|name| self.guessing().name(open.to(name)).binding.entities);
        constructors.chain(named.filter(|entity| entity.kind() == DeclKind::Function)).collect()
    }

    pub fn constructors(&self, class: &Entity<'f>) -> Vec<Entity<'f>> {
        let members = class.code().members(Some(&class.decl)).map(|&member| class.with(member));
        members.filter(|member| member.kind() == DeclKind::Function && member.name() == class.name()).collect()
    }

    /// The data members that an initialiser list fills, in order.
    pub fn fields(&self, class: &Entity<'f>) -> Vec<Entity<'f>> {
        let code = class.code();
        let is_field = |member: &&Decl| match member.kind {
            DeclKind::Variable => !member.is(Traits::STATIC),
            kind => kind == DeclKind::Class && member.name == 0 && code.kind(code.skip(member.body)) == Kind::Semi,
        };
        code.members(Some(&class.decl)).filter(is_field).map(|&member| class.with(member)).collect()
    }

    /// The structured bindings that take a class apart.
    pub fn bindings_of(&self, class: &Entity<'f>) -> Vec<Loc<'f>> {
        let files = self.graph().includers([class.source.file], |_| true);
        let autos = self.occurrences(b"auto").filter(|auto| files.contains(auto.source.file));
        let opens = autos
            .map(|auto| auto.to(auto.at + 1 + u32::from(auto.after().is_indirection())))
            .filter(|open| open.kind() == Kind::LBracket);
        let takes_apart = |open: &Loc<'f>| {
            let start = open.to(open.code().skip(open.at));
            self.initialised_at(start).is_some_and(|binding| {
                let whole = self.guessing().expression(open.source, binding.decl.initial_value(open.code()));
                let whole = if start.kind() == Kind::Colon { whole.element() } else { whole };
                whole.classes.iter().any(|whole| is_same_class(whole, class))
            })
        };
        opens.filter(takes_apart).collect()
    }
}
