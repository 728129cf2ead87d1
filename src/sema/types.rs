//! Types, as far as they can be known without instantiating a template.

use std::rc::Rc;

use super::overloads::is_same_class;
use crate::libraries::{Access, Holder, standard};
use crate::parse::DeclKind;
use crate::project::{Answer, Entity, Loc};

/// How many classes a type may stand for.
pub(super) const MAX_CANDIDATES: usize = 8;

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

/// A type without its references and qualifiers. Its aliases have been followed.
#[derive(Clone, Debug, Default)]
pub struct Type<'f> {
    pub dependent: Dependence,
    /// The project's classes, class templates or enumerations that it may be, below its pointers and arrays.
    pub classes: Vec<Entity<'f>>,
    /// It is its one class with that class's own parameters, so inside that class it is the current instantiation.
    pub is_exact: bool,
    /// Innermost first.
    pub layers: Vec<Layer>,
    /// The keywords, if it is a fundamental type.
    pub fundamental: Option<&'f [u8]>,
    /// It is named by something that the project does not declare.
    pub outside: Option<Rc<OutsideType<'f>>>,
    /// The names of the aliases that led to it.
    pub aliases: Vec<Loc<'f>>,
    /// The template parameter that it is, below its pointers and arrays.
    pub parameter: Option<Loc<'f>>,
    /// For one of the project's class templates, its name where the arguments follow it.
    pub instance: Option<Loc<'f>>,
    /// It is only likely, as the element of a template that is not known.
    pub is_guess: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Pointer,
    Array,
}

#[derive(Debug, Default)]
pub struct OutsideType<'f> {
    /// The last part of its name, where that is written. `None` for the type of a value from outside.
    pub name: Option<Loc<'f>>,
    pub holder: Option<Holder>,
    pub arguments: Vec<Type<'f>>,
}

impl<'f> Type<'f> {
    pub(super) fn of(dependent: Dependence) -> Self {
        Self { dependent, ..Self::default() }
    }

    pub(super) fn of_keywords(keywords: &'f [u8]) -> Self {
        Self { fundamental: Some(keywords), ..Self::default() }
    }

    pub(super) fn holding(holder: Holder, arguments: Vec<Self>) -> Self {
        Self { outside: Some(Rc::new(OutsideType { name: None, holder: Some(holder), arguments })), ..Self::default() }
    }

    pub fn with(mut self, layer: Layer) -> Self {
        self.layers.push(layer);
        self
    }

    /// An array counts.
    pub fn is_pointer(&self) -> bool {
        !self.layers.is_empty()
    }

    pub fn is_outside(&self) -> bool {
        self.outside.is_some()
    }

    /// A fundamental type, or one that the C library names.
    pub fn is_number(&self) -> bool {
        let is_from_c =
            |name: &[u8]| self.is_outside() && name.ends_with(b"_t") && !standard::c_headers(name).is_empty();
        !self.is_pointer() && (self.fundamental.is_some() || self.name().is_some_and(is_from_c))
    }

    /// The last part of its name.
    pub fn name(&self) -> Option<&'f [u8]> {
        let outside = || Some(self.outside.as_ref()?.name?.text());
        self.classes.first().map(Entity::name).or(self.fundamental).or_else(outside)
    }

    /// The class that it is, and does not only point to.
    pub fn class(&self) -> Option<Entity<'f>> {
        self.classes.first().copied().filter(|class| class.kind() == DeclKind::Class && self.layers.is_empty())
    }

    /// How it holds its arguments, if it is a known container and no pointer to one.
    pub fn holder(&self) -> Option<Holder> {
        self.outside.as_ref().filter(|_| self.layers.is_empty())?.holder
    }

    pub fn argument(&self, index: usize) -> Self {
        let argument =
            self.outside.as_ref().and_then(|outside| outside.arguments.get(index)).cloned().unwrap_or_default();
        Self { dependent: self.dependent, is_exact: false, is_guess: self.is_guess || argument.is_guess, ..argument }
    }

    /// Whether it is known to hold no class of the project.
    pub fn is_plain(&self) -> bool {
        match (&self.outside, self.classes.first()) {
            (_, Some(class)) => class.kind() == DeclKind::Enum,
            (Some(outside), None) => {
                (outside.name.is_some() || outside.holder.is_some()) && outside.arguments.iter().all(Self::is_plain)
            }
            (None, None) => self.fundamental.is_some(),
        }
    }

    /// What `*`, `->` and `[]` give.
    pub fn element(mut self) -> Self {
        if self.layers.pop().is_some() {
            return self;
        }
        let Some(outside) = &self.outside else { return Self { is_guess: true, ..self } };
        match outside.holder {
            Some(holder) => self.argument(usize::from(holder == Holder::Map)),
            None => match outside.arguments.iter().take(2).rposition(|argument| !argument.classes.is_empty()) {
                Some(index) => Self { is_guess: true, ..self.argument(index) },
                None => Self { is_guess: true, ..self },
            },
        }
    }

    /// What is inserted, or iterated over.
    pub fn entry(self) -> Self {
        match self.holder() {
            Some(Holder::Map) => Self {
                dependent: self.dependent,
                ..Self::holding(Holder::Tuple, vec![self.argument(0), self.argument(1)])
            },
            None if self.class().is_some() => Self::of(self.dependent),
            _ => self.element(),
        }
    }

    /// What a member of a known container is, or gives.
    pub(super) fn accessed(self, access: Access) -> Self {
        match access {
            Access::Element => self.element(),
            Access::Entry => self.entry(),
            Access::Iterator => {
                Self { dependent: self.dependent, ..Self::holding(Holder::Pointer, vec![self.entry()]) }
            }
            Access::Pointer => self.element().with(Layer::Pointer),
            Access::First => self.argument(0),
            Access::Second => self.argument(1),
        }
    }

    /// Whether two types lead to the same classes. Namesakes in two namespaces do not.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let has_same_arguments = || match (&self.outside, &other.outside) {
            (Some(own), Some(theirs)) => own.arguments.iter().zip(&theirs.arguments).all(|(a, b)| a.is_like(b)),
            _ => true,
        };
        let has_same_class = match (self.classes.first(), other.classes.first()) {
            (Some(own), Some(theirs)) => is_same_class(own, theirs),
            _ => true,
        };
        let arguments = |it: &Self| it.instance.and_then(|name| Some(name.code().spell(name.template_arguments()?)));
        self.name() == other.name()
            && self.parameter.map(Loc::key) == other.parameter.map(Loc::key)
            && arguments(self) == arguments(other)
            && has_same_class
            && has_same_arguments()
    }

    /// The type of a name that has several declarations.
    pub(super) fn join(mut self, other: Self) -> Self {
        self.dependent = self.dependent.max(other.dependent);
        self.is_exact &= other.is_exact;
        // A class may be declared inside another and defined outside it, so only aliases are told apart by their classes.
        self.is_guess |= if self.aliases.is_empty() { self.name() != other.name() } else { !self.is_like(&other) };
        self.parameter = self.parameter.filter(|own| other.parameter.is_some_and(|it| it.key() == own.key()));
        self.instance = self.instance.filter(|own| other.instance.is_some_and(|it| it.key() == own.key()));
        for class in other.classes {
            if self.classes.len() < MAX_CANDIDATES && !self.classes.iter().any(|known| known.name() == class.name()) {
                self.classes.push(class);
            }
        }
        self
    }
}
