//! What the list at an opening bracket initialises, from the code before and around it.

use crate::libraries::{Holder, Passing, passing_by, usage};
use crate::parse::{DeclKind, Kind, StatementKind};
use crate::project::{Entity, Loc};
use crate::sema::Sema;
use crate::sema::overloads::signature;
use crate::sema::types::{Layer, Type};

const MAX_NESTING: usize = 16;
/// Past this many items, a list is an array's, and the position of an item does not matter.
const MAX_POSITION: usize = 256;

pub(super) struct Target<'f> {
    pub made: Type<'f>,
    /// False for the arguments of a template that may pass them on to a constructor.
    pub is_certain: bool,
    pub skipped: usize,
}

impl<'f> From<Type<'f>> for Target<'f> {
    fn from(made: Type<'f>) -> Self {
        Self { is_certain: !made.is_guess, made, skipped: 0 }
    }
}

/// What the arguments of a plain function make.
fn nothing<'f>() -> Type<'f> {
    Type::of_keywords(b"void")
}

impl<'f> Sema<'f> {
    pub(super) fn target_of(&self, open: Loc<'f>, depth: usize) -> Target<'f> {
        let start = if open.before() == Kind::Assign { open.to(open.at - 1) } else { open };
        let is_parenthesis = open.kind() == Kind::LParen;
        if is_parenthesis && start.at != open.at {
            return nothing().into();
        }
        if let Some(variable) = self.initialised_at(start) {
            return self.guessing().entity_type(&variable).into();
        }
        match open.code().part_before(open.at) {
            Some(name) => self.target_named(open.to(name)),
            None if is_parenthesis => nothing().into(),
            None if depth > MAX_NESTING => Type::default().into(),
            None => self.made_by_bare_braces(open, depth).unwrap_or_default().into(),
        }
    }

    /// The class whose field a name is in `{.name = 1}`.
    pub fn designated(&self, name: Loc<'f>) -> Option<Entity<'f>> {
        let code = name.code();
        let is_designator =
            name.before() == Kind::Dot && matches!(code.kind_before(name.at, 2), Kind::LBrace | Kind::Comma);
        let open = is_designator.then(|| code.enclosing(name.at, 0))??;
        self.class_defining(&self.target_of(name.to(open), 0).made)
    }

    /// The definition of the class that a type is.
    pub(super) fn class_defining(&self, made: &Type<'f>) -> Option<Entity<'f>> {
        let class = made.class()?;
        Some(self.variants(&class).first().copied().unwrap_or(class))
    }

    /// Braces that follow no name.
    fn made_by_bare_braces(&self, open: Loc<'f>, depth: usize) -> Option<Type<'f>> {
        let (code, before, resolver) = (open.code(), open.to(open.at.checked_sub(1)?), self.guessing());
        let outer = || code.enclosing(open.at, 0).map(|outer| open.to(outer));
        let starts_item = |at| matches!(code.kind_before(at, 1), Kind::LBrace | Kind::Comma);
        Some(match before.kind() {
            Kind::Builtin => nothing(),
            Kind::Return => self.returned_at(before)?,
            // `.field = {` and `[2] = {`.
            Kind::Assign if code.kind_before(open.at, 3) == Kind::Dot && starts_item(open.at - 3) => {
                let class = self.target_of(outer()?, depth + 1).made.class()?;
                resolver.entity_type(self.likely_members(&[class], code.text(open.at - 2)).first()?)
            }
            Kind::Assign if before.before() == Kind::RBracket && starts_item(code.partner(open.at - 2)?) => {
                self.target_of(outer()?, depth + 1).made.element()
            }
            Kind::Assign => {
                let start = self.body_at(open).around(open.at).next()?.1.tokens.start;
                let assigned = resolver.expression(open.source, start..before.at);
                if assigned.holder() == Some(Holder::Optional) { assigned.element() } else { assigned }
            }
            Kind::LBrace | Kind::LParen | Kind::Comma => {
                let outer = outer()?;
                let position = code.items(outer.at + 1..open.at).take(MAX_POSITION).count();
                let whole = self.target_of(outer, depth + 1).made;
                match whole.holder() {
                    None if whole.is_plain() && outer.kind() == Kind::LParen => self.taken_by_call(outer, position)?,
                    Some(Holder::Array) if position == 0 => whole.element().with(Layer::Array),
                    _ => self.item_of(outer, whole, position),
                }
            }
            // `new T[n]{` and `(T){`.
            Kind::RBracket => {
                resolver.type_named(open.to(code.part_before(code.partner(before.at)?)?)).with(Layer::Array)
            }
            Kind::RParen => resolver.type_of(open.source, code.inside(code.partner(before.at)?)),
            _ => return None,
        })
    }

    fn returned_at(&self, keyword: Loc<'f>) -> Option<Type<'f>> {
        let body = self.body_at(keyword);
        let Some((_, lambda)) = body.around(keyword.at).find(|(_, around)| around.kind == StatementKind::Closure)
        else {
            return Some(self.guessing().entity_type(&self.declaration(keyword)?));
        };
        let head = (0..lambda.tokens.start).rev().map(|at| keyword.to(at));
        let arrow = head.take_while(|loc| !loc.kind().closes()).find(|loc| loc.kind() == Kind::Arrow)?;
        Some(self.guessing().type_of(keyword.source, arrow.at + 1..lambda.tokens.start))
    }

    fn target_named(&self, name: Loc<'f>) -> Target<'f> {
        let (found, resolver) = (self.referents(name), self.guessing());
        let held = || {
            let first = name.template_arguments().and_then(|arguments| name.code().items(arguments).next());
            first.map(|held| resolver.type_of(name.source, held)).unwrap_or_default()
        };
        if found.is_empty()
            && (passing_by(name.text()) == Some(Passing::Keyed) || usage::constructs_from_arguments(name.text()))
        {
            let Some(container) = resolver.object_of(name) else { return held().into() };
            let is_after_iterator = container.holder() == Some(Holder::Positioned) && name.text() == b"emplace";
            let skipped = usize::from(is_after_iterator || container.holder() == Some(Holder::Map));
            return Target { skipped, ..container.element().into() };
        }
        let takes_pack = |function: &Entity| {
            function.code().inside(function.decl.parameters).any(|at| function.code().kind(at) == Kind::Ellipsis)
        };
        match found.first() {
            Some(first) if first.decl.is_type() => resolver.type_named(name).into(),
            Some(first) if first.kind() != DeclKind::Function && self.is_initialised_member(name) => {
                // A parameter of the same name does not hide the member here.
                let fields = self.classes_around(name).first().map(|class| self.declared_members(class, name.text()));
                fields.unwrap_or_default().first().map(|field| resolver.entity_type(field)).unwrap_or_default().into()
            }
            Some(first) if takes_pack(first) && name.template_arguments().is_some() => {
                Target { is_certain: false, ..held().into() }
            }
            // A constructor is found for a class's name in its own scope.
            Some(first) if self.is_constructor(first) => {
                self.class_of(first).map(|class| resolver.entity_type(&class)).unwrap_or_default().into()
            }
            None if name.template_arguments().is_some() => {
                let made = resolver.type_named(name);
                if made.holder().is_none() && name.call_arguments().is_some() { nothing() } else { made }.into()
            }
            _ => nothing().into(),
        }
    }

    /// What the item at this position of the list for an object initialises.
    pub(super) fn item_of(&self, open: Loc<'f>, object: Type<'f>, position: usize) -> Type<'f> {
        if let Some(class) = self.class_defining(&object) {
            let (constructors, bases) = (self.constructors(&class), self.bases(&class, true));
            if !constructors.is_empty() {
                return self.taken_by_parameter(constructors, open, position).unwrap_or_default();
            }
            let field =
                || self.fields(&class).get(position - bases.len()).map(|field| self.guessing().entity_type(field));
            return bases.get(position).map(|base| base.named.clone()).or_else(field).unwrap_or_default();
        }
        match object.holder() {
            _ if object.is_plain() || object.layers.last() == Some(&Layer::Pointer) => nothing(),
            Some(Holder::Pointer) => nothing(),
            Some(Holder::Tuple) => object.argument(position),
            Some(Holder::Positioned | Holder::Sequence | Holder::Map)
                if open.kind() == Kind::LParen && position == 0 =>
            {
                object
            }
            _ => object.entry(),
        }
    }

    fn taken_by_call(&self, open: Loc<'f>, position: usize) -> Option<Type<'f>> {
        let callee = open.to(open.code().part_before(open.at)?);
        let functions = self.referents(callee);
        match self.guessing().object_of(callee).filter(|_| functions.is_empty()) {
            // The second argument is a value after a key, or an entry after an iterator.
            Some(container) if container.holder() == Some(Holder::Map) && position > 0 => None,
            Some(container) => Some(container.entry()),
            None => self.taken_by_parameter(functions, open, position),
        }
    }

    /// `None` unless one function is left that the arguments fit.
    fn taken_by_parameter(&self, functions: Vec<Entity<'f>>, open: Loc<'f>, position: usize) -> Option<Type<'f>> {
        let fitting = self.overloads_for(functions, open);
        let function =
            fitting.first().filter(|first| fitting.iter().all(|other| signature(other) == signature(first)))?;
        let parameter = function.code().parameters(function.decl.parameters).nth(position)?;
        Some(self.guessing().entity_type(&function.with(parameter)))
    }
}
