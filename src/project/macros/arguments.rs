//! Arguments that a macro does not pass on.

use super::Definition;
use crate::parse::{Kind, words};
use crate::project::facts::Facts;
use crate::project::loc::Loc;
use crate::project::source::Place;

const MAX_MACRO_DEPTH: usize = 12;

/// Whether the build at hand reads a place.
type IsRead<'a> = &'a dyn Fn(Place) -> bool;

impl<'f> Facts<'f> {
    /// Whether a macro around the token drops it, quotes it, pastes it or makes it a member in the build at hand.
    pub fn is_dropped(&'f self, is_read: IsRead, loc: Loc<'f>) -> bool {
        self.is_dropped_from(is_read, loc, loc.place(), &[])
    }

    /// The same for a token in the last of the `outer` macros, which a call at `place` leads through.
    pub fn is_dropped_from(&'f self, is_read: IsRead, loc: Loc<'f>, place: Place, outer: &[Definition]) -> bool {
        outer.len() < MAX_MACRO_DEPTH
            && loc.macros_around().any(|call| {
                let code = call.code();
                // The preprocessor knows no angles.
                let mut position = 0;
                let mut at = call.at + 2;
                while at < loc.at {
                    position += usize::from(code.kind(at) == Kind::Comma);
                    at = if code.kind(at) == Kind::LParen { code.skip(at) } else { at + 1 };
                }
                self.always_drops(is_read, call.text(), position, place, outer)
            })
    }

    fn always_drops(
        &'f self,
        is_read: IsRead,
        name: &[u8],
        position: usize,
        place: Place,
        outer: &[Definition],
    ) -> bool {
        let mut exposed = self.definitions_with(name, place, outer);
        exposed.retain(|&found| is_read(self.place_of(found)));
        !exposed.is_empty() && exposed.iter().all(|&found| self.drops(is_read, found, position, place, outer))
    }

    fn drops(
        &'f self,
        is_read: IsRead,
        definition: Definition,
        position: usize,
        place: Place,
        outer: &[Definition],
    ) -> bool {
        let (bytes, inner) = (&self.file(definition.file).bytes, [outer, &[definition]].concat());
        if let Some(alias) = self.define(definition).filter(|define| define.parameters.is_none()) {
            return matches!(&words(bytes, alias.body)[..], [other] if outer.len() < MAX_MACRO_DEPTH
                && self.always_drops(is_read, &other.text, position, place, &inner));
        }
        let parameters = self.macro_parameters(definition);
        let name: &[u8] = match parameters.iter().position(|name| *name == b"...") {
            Some(rest) if position >= rest => b"__VA_ARGS__",
            _ => match parameters.get(position) {
                Some(name) => name,
                None => return false,
            },
        };
        let is_named_rest = self.define(definition).and_then(|define| define.parameters).is_some_and(|list| {
            words(bytes, list).windows(2).any(|pair| pair[0].kind == Kind::Ident && pair[1].kind == Kind::Ellipsis)
        });
        let Some(body) = self.macro_body(definition.file, definition.directive).filter(|_| !is_named_rest) else {
            return false;
        };
        body.code.all().map(|at| body.at(at)).filter(|loc| loc.text() == name).all(|loc| {
            let is_pasted = loc.before() == Kind::Paste && body.code.kind_before(loc.at, 2) != Kind::Comma
                || loc.after() == Kind::Paste;
            matches!(loc.before(), Kind::Hash | Kind::Dot | Kind::Arrow)
                || is_pasted
                || self.is_dropped_from(is_read, loc, place, &inner)
        })
    }
}
