//! Whether a changed parameter could take calls that another overload gets by a conversion.

use super::Sema;
use super::types::Dependence;
use crate::parse::Kind;
use crate::project::Entity;

/// What a parameter takes, as far as implicit conversions care.
#[derive(Clone, PartialEq)]
pub enum Accepts<'f> {
    Bool,
    Number,
    AnyPointer,
    Pointer,
    Class(Entity<'f>),
    /// A class from outside, such as a string.
    OutsideClass,
    Anything,
}

impl Accepts<'_> {
    /// For a type that is written with keywords and `*` alone.
    pub fn spelled(text: &str) -> Self {
        match text.replace(' ', "").as_str() {
            "void*" => Accepts::AnyPointer,
            pointer if pointer.ends_with('*') => Accepts::Pointer,
            _ => Accepts::Number,
        }
    }
}

impl<'f> Sema<'f> {
    pub fn accepted_by(&self, parameter: &Entity<'f>) -> Accepts<'f> {
        if self.strictly().entity_type(parameter).dependent == Dependence::Yes {
            return Accepts::Anything;
        }
        let taken = self.guessing().entity_type(parameter);
        match (taken.fundamental, taken.classes.first()) {
            (Some(b"void"), _) => Accepts::AnyPointer,
            _ if taken.is_pointer() => Accepts::Pointer,
            (Some(b"bool"), _) => Accepts::Bool,
            (_, Some(class)) => Accepts::Class(*class),
            _ if taken.is_number() => Accepts::Number,
            _ => Accepts::OutsideClass,
        }
    }

    /// Whether some argument that `rival` takes today fits `new` as well or better.
    pub fn may_take_from(&self, new: &Accepts<'f>, rival: &Accepts<'f>) -> bool {
        use Accepts::*;
        let converts = |class: &Entity<'f>| {
            let is_implicit = |made: &Entity<'f>| {
                let is_copy = || {
                    let mut parameters = made.code().parameters(made.decl.parameters);
                    parameters.any(|parameter| made.code().text(parameter.type_name().start) == class.name())
                };
                made.takes(1) && !made.has_keyword(Kind::Explicit) && !is_copy()
            };
            self.constructors(class).iter().any(is_implicit)
        };
        match (new, rival) {
            (Anything, _) | (_, Anything) | (Bool | Number, Bool | Number) => true,
            (AnyPointer | Pointer, AnyPointer | Bool) | (Pointer | OutsideClass, OutsideClass) => true,
            (Class(own), Class(theirs)) if self.derives_from(own, theirs) => true,
            (_, Class(theirs)) => converts(theirs),
            _ => false,
        }
    }
}
