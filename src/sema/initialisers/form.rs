//! The structure of a type: which classes it holds, and how. That decides what nested braces initialise.

use std::sync::LazyLock;

use crate::libraries::usage;
use crate::parse::{DeclKind, Kind, Toks, Traits};
use crate::project::{Entity, Loc};
use crate::sema::Sema;

const MAX_DEPTH: usize = 16;

#[derive(serde::Deserialize)]
pub(super) struct Containers {
    positioned: Vec<String>,
    sequences: Vec<String>,
    arrays: Vec<String>,
    maps: Vec<String>,
    tuples: Vec<String>,
    optionals: Vec<String>,
    pointers: Vec<String>,
    accessors: Vec<String>,
    pub keyed: Vec<String>,
}

pub(super) static CONTAINERS: LazyLock<Containers> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../data/containers.toml")).expect("data/containers.toml is valid")
});

pub fn lists(names: &[String], name: Loc) -> bool {
    names.iter().any(|listed| listed.as_bytes() == name.text())
}

#[derive(Clone)]
pub enum Form<'f> {
    Class(Entity<'f>),
    Pointer(Box<Self>),
    Array(Box<Self>),
    /// `std::array`.
    WrappedArray(Box<Self>),
    Sequence {
        element: Box<Self>,
        is_positioned: bool,
    },
    Map(Box<Self>, Box<Self>),
    Tuple(Vec<Self>),
    Optional(Box<Self>),
    /// It holds no class of the project.
    Other,
    Unknown,
}

impl<'f> Form<'f> {
    pub fn class(self) -> Option<Entity<'f>> {
        if let Form::Class(class) = self { Some(class) } else { None }
    }

    /// What `*`, `->` and `[]` give.
    pub fn element(self) -> Self {
        match self {
            Form::Pointer(element)
            | Form::Array(element)
            | Form::WrappedArray(element)
            | Form::Sequence { element, .. }
            | Form::Map(_, element)
            | Form::Optional(element) => *element,
            Form::Other => Form::Other,
            _ => Form::Unknown,
        }
    }

    /// What is inserted, or iterated over.
    pub fn entry(self) -> Self {
        match self {
            Form::Map(key, value) => Form::Tuple(vec![*key, *value]),
            other => other.element(),
        }
    }
}

impl<'f> Sema<'f> {
    /// The form of a variable, of an alias, or of the result of a function.
    pub fn form_of(&self, entity: &Entity<'f>, depth: usize) -> Form<'f> {
        let (code, decl, from) = (entity.code(), &entity.decl, entity.loc());
        let written = decl.type_name();
        let is_deduced = written.clone().any(|at| code.kind(at) == Kind::Auto);
        let mut form = match entity.kind() {
            _ if depth > MAX_DEPTH || decl.is(Traits::BINDING) => return Form::Unknown,
            DeclKind::Class => return Form::Class(self.variants(entity).into_iter().next().unwrap_or(*entity)),
            DeclKind::Enum | DeclKind::Enumerator => return Form::Other,
            DeclKind::TypeParameter => return Form::Unknown,
            DeclKind::Function if is_deduced => {
                let end = if decl.body == 0 { decl.declarator_end } else { decl.body };
                let arrow = code.find(code.skip(decl.parameters)..end, Kind::Arrow);
                return arrow.map_or(Form::Unknown, |arrow| self.form_of_type(from, arrow + 1..end, depth + 1));
            }
            _ if is_deduced => {
                let value = self.form_of_expression(from, decl.initial_value(code), depth + 1);
                return if code.kind(decl.initializer) == Kind::Colon { value.entry() } else { value };
            }
            _ => match class_defined_by(entity) {
                Some(class) => Form::Class(class),
                None => self.form_of_type(from, written.clone(), depth + 1),
            },
        };
        let before_name =
            decl.declarator.max(written.end)..if decl.name == 0 { decl.declarator_end } else { decl.name };
        for _ in before_name.filter(|&at| code.kind(at) == Kind::Star).take(MAX_DEPTH) {
            form = Form::Pointer(form.into());
        }
        let bounds = code.top_level(decl.name + 1..decl.declarator_end);
        for _ in bounds.take_while(|&at| decl.name != 0 && code.kind(at) == Kind::LBracket).take(MAX_DEPTH) {
            form = Form::Array(form.into());
        }
        form
    }

    pub fn form_of_type(&self, from: Loc<'f>, tokens: Toks, depth: usize) -> Form<'f> {
        let code = from.code();
        let is_prefix = |kind: Kind| kind.is_specifier() || matches!(kind, Kind::Typename | Kind::Class | Kind::Enum);
        let Some(start) = tokens.clone().find(|&at| !is_prefix(code.kind(at))) else { return Form::Unknown };
        if code.kind(start) == Kind::Builtin || code.kind(start).is_literal() {
            return Form::Other;
        }
        let Some((end, last)) = code.name_from(start) else { return Form::Unknown };
        let declarator = code.top_level(end..tokens.end).take(MAX_DEPTH);
        declarator.fold(self.form_named(from.to(last), depth), |form, at| match code.kind(at) {
            Kind::Star => Form::Pointer(form.into()),
            Kind::LBracket => Form::Array(form.into()),
            _ => form,
        })
    }

    /// The form of the type that has this name.
    pub fn form_named(&self, name: Loc<'f>, depth: usize) -> Form<'f> {
        let found = self.guessing().name(name).binding.entities;
        if let Some(declared) = found.iter().find(|entity| entity.decl.is_type()) {
            return self.form_of(declared, depth + 1);
        }
        let is_member_type = name.before() == Kind::Scope && name.code().kind_before(name.at, 2) == Kind::Greater;
        if depth > MAX_DEPTH || name.kind() != Kind::Ident || is_member_type {
            return Form::Unknown;
        }
        let arguments = name.template_arguments().into_iter().flat_map(|arguments| name.code().items(arguments));
        let parts: Vec<Form> = arguments.map(|argument| self.form_of_type(name, argument, depth + 1)).collect();
        let part = |index: usize| Box::new(parts.get(index).cloned().unwrap_or(Form::Unknown));
        let table = &*CONTAINERS;
        match () {
            _ if parts.iter().all(|part| matches!(part, Form::Other)) => Form::Other,
            _ if lists(&table.positioned, name) => Form::Sequence { element: part(0), is_positioned: true },
            _ if lists(&table.sequences, name) => Form::Sequence { element: part(0), is_positioned: false },
            _ if lists(&table.arrays, name) => Form::WrappedArray(part(0)),
            _ if lists(&table.maps, name) => Form::Map(part(0), part(1)),
            _ if lists(&table.optionals, name) => Form::Optional(part(0)),
            _ if lists(&table.pointers, name) => Form::Pointer(part(0)),
            _ if lists(&table.tuples, name) => Form::Tuple(parts),
            _ => Form::Unknown,
        }
    }

    pub fn form_of_expression(&self, from: Loc<'f>, tokens: Toks, depth: usize) -> Form<'f> {
        let code = from.code();
        let is_postfix = |at| {
            let kind = code.kind(at);
            kind.is_name() || kind.selects() || kind.opens() || matches!(kind, Kind::This | Kind::Less)
        };
        let rest = tokens.start + 1..tokens.end;
        match code.kind(tokens.start) {
            _ if tokens.is_empty() || depth > MAX_DEPTH => Form::Unknown,
            kind if kind.is_literal() => Form::Other,
            Kind::Star => self.form_of_expression(from, rest, depth + 1).element(),
            Kind::Amp => Form::Pointer(self.form_of_expression(from, rest, depth + 1).into()),
            Kind::New => Form::Pointer(self.form_of_type(from, rest, depth + 1).into()),
            _ if code.top_level(tokens.clone()).all(is_postfix) => self.form_of_operand(from.to(tokens.end - 1), depth),
            _ => Form::Unknown,
        }
    }

    /// The form of the postfix expression that ends in this token.
    pub fn form_of_operand(&self, last: Loc<'f>, depth: usize) -> Form<'f> {
        let code = last.code();
        let open = code.partner(last.at).filter(|&open| open < last.at);
        match (last.kind(), open) {
            _ if depth > MAX_DEPTH => Form::Unknown,
            (Kind::Ident, _) => self.form_of_name(last, depth),
            (Kind::This, _) => self
                .classes_around(last)
                .first()
                .map_or(Form::Unknown, |class| Form::Pointer(Form::Class(*class).into())),
            (Kind::RBracket, Some(open)) => self.form_of_operand(last.to(open - 1), depth + 1).element(),
            (Kind::RParen | Kind::RBrace, Some(open)) => match code.part_before(open) {
                Some(name) => self.form_of_name(last.to(name), depth),
                None if code.kind(open - 1).closes() || code.kind(open - 1) == Kind::Greater => Form::Unknown,
                None => self.form_of_expression(last, code.inside(open), depth + 1),
            },
            _ => Form::Unknown,
        }
    }

    /// The object whose member a name is, if it follows `.` or `->`.
    pub fn form_of_object(&self, name: Loc<'f>, depth: usize) -> Option<Form<'f>> {
        let selector = name.selector().filter(|selector| selector.kind() != Kind::Scope)?;
        let object = self.form_of_operand(name.to(selector.at - 1), depth + 1);
        Some(if selector.kind() == Kind::Arrow { object.element() } else { object })
    }

    /// What a name is, or gives when it is called.
    fn form_of_name(&self, name: Loc<'f>, depth: usize) -> Form<'f> {
        let first =
            |found: Vec<Entity<'f>>| found.first().map_or(Form::Unknown, |first| self.form_of(first, depth + 1));
        match (self.form_of_object(name, depth), name.text()) {
            (Some(Form::Class(class)), text) => first(self.likely_members(&[class], text)),
            (Some(Form::Tuple(parts)), b"first") => parts.into_iter().next().unwrap_or(Form::Unknown),
            (Some(Form::Tuple(parts)), b"second") => parts.into_iter().nth(1).unwrap_or(Form::Unknown),
            (Some(object), _) if lists(&CONTAINERS.accessors, name) => object.element(),
            (None, text) if usage::constructs_from_arguments(text) => Form::Pointer(self.form_held(name).into()),
            _ => first(self.guessing().name(name).binding.entities),
        }
    }

    /// The form of a name's first template argument.
    pub fn form_held(&self, name: Loc<'f>) -> Form<'f> {
        let held = name.template_arguments().and_then(|arguments| name.code().items(arguments).next());
        held.map_or(Form::Unknown, |held| self.form_of_type(name, held, MAX_DEPTH / 2))
    }
}

/// The class in `typedef struct { ... } name;` and `struct { ... } name;`.
fn class_defined_by<'f>(entity: &Entity<'f>) -> Option<Entity<'f>> {
    let (code, decl) = (entity.code(), &entity.decl);
    let body = code.find(decl.first..decl.name, Kind::LBrace).or(code.partner(decl.declarator.checked_sub(1)?))?;
    let earlier = code.decls.get(..decl.index as usize)?.iter().rev().take_while(|other| other.end > body);
    earlier.copied().find(|class| class.kind == DeclKind::Class && class.body == body).map(|class| entity.with(class))
}
