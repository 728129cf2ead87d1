//! The types of the few operations whose result is one of their operands, or a part of one.

use super::resolver::Resolver;
use super::types::Type;
use crate::libraries::Holder;
use crate::parse::{Kind, Toks};
use crate::project::{Entity, Loc, Source};

/// Each branch of a `?:` is read once more, so a long chain of them is left unknown.
const MAX_OPERANDS: usize = 8;

impl<'f> Resolver<'_, 'f> {
    /// The type of `c ? a : b` and of `pointer + number`.
    pub(super) fn operation(self, source: &'f Source, tokens: Toks, operands: &[Type<'f>]) -> Option<Type<'f>> {
        let code = &source.code;
        if !self.guess || operands.len() > MAX_OPERANDS || code.find(tokens.clone(), Kind::Comma).is_some() {
            return None;
        }
        let part = |tokens: Toks| self.sema.nested(|| self.expression(source, tokens));
        if let Some(question) = code.find(tokens.clone(), Kind::Question) {
            let colon = code.find(question..tokens.end, Kind::Colon)?;
            if code.find(question + 1..colon, Kind::Question).or(code.find(tokens.clone(), Kind::Assign)).is_some() {
                return None;
            }
            let (first, second) = (part(question + 1..colon)?, part(colon + 1..tokens.end)?);
            let is_null = |at| matches!(code.text(at), b"nullptr" | b"NULL");
            return match first.is_like(&second) && first.layers == second.layers {
                true => Some(Type { is_guess: first.is_guess || second.is_guess, ..first }),
                false if is_null(question + 1) => Some(second),
                false => is_null(colon + 1).then_some(first),
            };
        }
        let [pointer, offset] = operands else { return None };
        let sign = code.top_level(tokens.clone()).skip(1).find(|&at| matches!(code.text(at), b"+" | b"-"))?;
        let is_offset = pointer.is_pointer() && offset.is_number();
        is_offset.then(|| part(tokens.start..sign))?.filter(Type::is_pointer)
    }

    /// What `std::get<1>(tuple)` gives.
    pub(super) fn tuple_part(self, name: Loc<'f>, open: Loc<'f>) -> Option<Type<'f>> {
        let given = name.template_arguments().filter(|given| name.text() == b"get" && given.len() == 1)?;
        let index = str::from_utf8(name.code().text(given.start)).ok()?.parse().ok()?;
        let tuple = self.expression(name.source, name.code().inside(open.at));
        (tuple.holder() == Some(Holder::Tuple)).then(|| tuple.argument(index))
    }

    /// One name of a structured binding. Its type is known if it takes a pair or a tuple apart.
    pub(super) fn bound_part(self, name: &Entity<'f>) -> Type<'f> {
        let (code, decl) = (name.code(), &name.decl);
        let value = self.expression(name.source, decl.initial_value(code));
        let whole = if code.kind(decl.initializer) == Kind::Colon { value.clone().entry() } else { value.clone() };
        match code.enclosing(decl.name, decl.first) {
            Some(open) if whole.holder() == Some(Holder::Tuple) => {
                whole.argument(code.items(open + 1..decl.name + 1).count().saturating_sub(1))
            }
            _ => Type::of(value.dependent),
        }
    }
}
