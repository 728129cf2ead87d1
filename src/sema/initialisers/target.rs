//! What the list at an opening bracket initialises, from the code before and around it.

use super::form::{CONTAINERS, Form, lists};
use crate::libraries::usage;
use crate::parse::{DeclKind, Kind, StatementKind};
use crate::project::{Entity, Loc};
use crate::sema::Sema;
use crate::sema::uses::signature;

const MAX_NESTING: usize = 16;
/// Past this many items, a list is an array's, and the position of an item does not matter.
const MAX_POSITION: usize = 256;

pub(super) struct Target<'f> {
    pub form: Form<'f>,
    /// False for the arguments of a template that may pass them on to a constructor.
    pub is_certain: bool,
    pub skipped: usize,
}

impl<'f> From<Form<'f>> for Target<'f> {
    fn from(form: Form<'f>) -> Self {
        Self { form, is_certain: true, skipped: 0 }
    }
}

impl<'f> Sema<'f> {
    pub(super) fn target_of(&self, open: Loc<'f>, depth: usize) -> Target<'f> {
        let start = if open.before() == Kind::Assign { open.to(open.at - 1) } else { open };
        let is_parenthesis = open.kind() == Kind::LParen;
        if is_parenthesis && start.at != open.at {
            return Form::Other.into();
        }
        if let Some(variable) = self.initialised_at(start) {
            return self.form_of(&variable, 0).into();
        }
        match open.code().part_before(open.at) {
            Some(name) => self.target_named(open.to(name)),
            None if is_parenthesis => Form::Other.into(),
            None if depth > MAX_NESTING => Form::Unknown.into(),
            None => self.form_of_bare_braces(open, depth).unwrap_or(Form::Unknown).into(),
        }
    }

    /// Braces that follow no name.
    fn form_of_bare_braces(&self, open: Loc<'f>, depth: usize) -> Option<Form<'f>> {
        let (code, before) = (open.code(), open.to(open.at.checked_sub(1)?));
        let outer = || code.enclosing(open.at, 0).map(|outer| open.to(outer));
        let starts_item = |at| matches!(code.kind_before(at, 1), Kind::LBrace | Kind::Comma);
        Some(match before.kind() {
            Kind::Builtin => Form::Other,
            Kind::Return => self.form_returned(before)?,
            // `.field = {` and `[2] = {`.
            Kind::Assign if code.kind_before(open.at, 3) == Kind::Dot && starts_item(open.at - 3) => {
                let class = self.target_of(outer()?, depth + 1).form.class()?;
                self.form_of(self.likely_members(&[class], code.text(open.at - 2)).first()?, 0)
            }
            Kind::Assign if before.before() == Kind::RBracket && starts_item(code.partner(open.at - 2)?) => {
                self.target_of(outer()?, depth + 1).form.element()
            }
            Kind::Assign => {
                let statement = self.body_at(open).around(open.at).next()?.1.tokens.clone();
                match self.form_of_expression(open, statement.start..before.at, 0) {
                    Form::Optional(held) => *held,
                    target => target,
                }
            }
            Kind::LBrace | Kind::LParen | Kind::Comma => {
                let outer = outer()?;
                let position = code.items(outer.at + 1..open.at).take(MAX_POSITION).count();
                match self.target_of(outer, depth + 1).form {
                    Form::Other if outer.kind() == Kind::LParen => self.form_of_argument(outer, position)?,
                    Form::WrappedArray(element) if position == 0 => Form::Array(element),
                    form => self.form_of_item(outer, form, position),
                }
            }
            // `new T[n]{` and `(T){`.
            Kind::RBracket => {
                Form::Array(self.form_named(open.to(code.part_before(code.partner(before.at)?)?), 0).into())
            }
            Kind::RParen => self.form_of_type(open, code.inside(code.partner(before.at)?), 0),
            _ => Form::Unknown,
        })
    }

    fn form_returned(&self, keyword: Loc<'f>) -> Option<Form<'f>> {
        let body = self.body_at(keyword);
        let Some((_, lambda)) = body.around(keyword.at).find(|(_, around)| around.kind == StatementKind::Closure)
        else {
            return Some(self.form_of(&self.declaration(keyword)?, 0));
        };
        let head = (0..lambda.tokens.start).rev().map(|at| keyword.to(at));
        let arrow = head.take_while(|loc| !loc.kind().closes()).find(|loc| loc.kind() == Kind::Arrow)?;
        Some(self.form_of_type(keyword, arrow.at + 1..lambda.tokens.start, 0))
    }

    fn target_named(&self, name: Loc<'f>) -> Target<'f> {
        let found = self.guessing().name(name).binding.entities;
        let is_keyed = lists(&CONTAINERS.keyed, name);
        if found.is_empty() && (is_keyed || usage::constructs_from_arguments(name.text())) {
            let (form, skipped) = match self.form_of_object(name, 0) {
                None => (self.form_held(name), 0),
                Some(Form::Sequence { element, is_positioned }) => {
                    (*element, usize::from(is_positioned && name.text() == b"emplace"))
                }
                Some(Form::Map(_, value)) => (*value, 1),
                Some(object) => (object.element(), 0),
            };
            return Target { form, is_certain: true, skipped };
        }
        let takes_pack = |function: &Entity| {
            function.code().inside(function.decl.parameters).any(|at| function.code().kind(at) == Kind::Ellipsis)
        };
        match found.first() {
            Some(first) if first.decl.is_type() => self.form_named(name, 0).into(),
            Some(first) if first.kind() != DeclKind::Function && self.is_initialised_member(name) => {
                // A parameter of the same name does not hide the member here.
                let fields = self.classes_around(name).first().map(|class| self.declared_members(class, name.text()));
                fields.unwrap_or_default().first().map_or(Form::Unknown, |field| self.form_of(field, 0)).into()
            }
            Some(first) if takes_pack(first) && name.template_arguments().is_some() => {
                Target { form: self.form_held(name), is_certain: false, skipped: 0 }
            }
            // A constructor is found for a class's name in its own scope.
            Some(first) if self.is_constructor(first) => self.class_of(first).map_or(Form::Unknown, Form::Class).into(),
            None if name.template_arguments().is_some() => match self.form_named(name, 0) {
                Form::Unknown if name.call_arguments().is_some() => Form::Other.into(),
                form => form.into(),
            },
            _ => Form::Other.into(),
        }
    }

    /// What the item at this position of the list for an object initialises.
    pub fn form_of_item(&self, open: Loc<'f>, object: Form<'f>, position: usize) -> Form<'f> {
        match object {
            Form::Tuple(parts) => parts.into_iter().nth(position).unwrap_or(Form::Unknown),
            Form::Sequence { .. } | Form::Map(..) if open.kind() == Kind::LParen && position == 0 => object,
            Form::Pointer(_) => Form::Other,
            Form::Class(class) if self.constructors(&class).is_empty() => {
                let bases = self.bases(&class, true);
                let part = match bases.get(position) {
                    Some(base) => base.named.classes.first().copied(),
                    None => self.fields(&class).get(position - bases.len()).copied(),
                };
                part.map_or(Form::Unknown, |part| self.form_of(&part, 0))
            }
            Form::Class(class) => {
                self.form_of_parameter(self.constructors(&class), open, position).unwrap_or(Form::Unknown)
            }
            container => container.entry(),
        }
    }

    fn form_of_argument(&self, open: Loc<'f>, position: usize) -> Option<Form<'f>> {
        let callee = open.to(open.code().part_before(open.at)?);
        let functions = self.guessing().name(callee).binding.entities;
        match self.form_of_object(callee, 0).filter(|_| functions.is_empty()) {
            Some(Form::Class(class)) => {
                self.form_of_parameter(self.likely_members(&[class], callee.text()), open, position)
            }
            // The second argument is a value after a key, or an entry after an iterator.
            Some(Form::Map(..)) if position > 0 => None,
            Some(container) => Some(container.entry()),
            None => self.form_of_parameter(functions, open, position),
        }
    }

    /// `None` unless one function is left that the arguments fit.
    fn form_of_parameter(&self, functions: Vec<Entity<'f>>, open: Loc<'f>, position: usize) -> Option<Form<'f>> {
        let fitting = self.overloads_for(functions, open);
        let function =
            fitting.first().filter(|first| fitting.iter().all(|other| signature(other) == signature(first)))?;
        let parameter = function.code().parameters(function.decl.parameters).nth(position)?;
        Some(self.form_of(&function.with(parameter), 0))
    }
}
