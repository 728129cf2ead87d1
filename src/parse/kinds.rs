//! What a set of declarations declares: types, data, functions or templates.

use super::code::Code;
use super::decl::{Decl, DeclKind, Traits};
use super::token::Kind;

bitflags::bitflags! {
    /// What some declarations declare.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Kinds: u8 {
        const TYPE = 1;
        /// A variable or an enumerator that is no template.
        const DATA = 1 << 1;
        const FUNCTION = 1 << 2;
        /// Comes with `TYPE` or `FUNCTION`, or for a variable template alone.
        const TEMPLATE = 1 << 3;
        /// A value that needs no object.
        const STATIC = 1 << 4;
    }
}

impl Kinds {
    pub fn of_one(code: &Code, decl: &Decl) -> Self {
        let template = if decl.heads(code).next().is_some() { Self::TEMPLATE } else { Self::empty() };
        let shared = if decl.is(Traits::STATIC) { Self::STATIC } else { Self::empty() };
        match decl.kind {
            _ if decl.is_type() => Self::TYPE | template,
            DeclKind::Using if code.kind_before(decl.type_name().start, 1) == Kind::Typename => Self::TYPE,
            DeclKind::Function => Self::FUNCTION | template | shared,
            DeclKind::Variable if !template.is_empty() => template | shared,
            DeclKind::Enumerator | DeclKind::ValueParameter => Self::DATA | Self::STATIC,
            DeclKind::Variable | DeclKind::Parameter => Self::DATA | shared,
            _ => Self::empty(),
        }
    }
}
