//! Whether evaluating some code may change anything.

use super::Sema;
use crate::libraries::usage;
use crate::parse::{DeclKind, Kind, Kinds, Toks, Traits};
use crate::project::{Entity, Loc};

/// A call that leads through more functions is taken to have an effect.
const MAX_CALL_DEPTH: usize = 3;

impl<'f> Sema<'f> {
    /// The first of the tokens that may change something.
    pub fn side_effect_in(&self, from: Loc<'f>, tokens: Toks) -> Option<Loc<'f>> {
        self.first_effect(from, tokens, 0)
    }

    fn first_effect(&self, from: Loc<'f>, tokens: Toks, depth: usize) -> Option<Loc<'f>> {
        let is_pure = |callee: &Entity<'f>| {
            let code = callee.code();
            let is_const = code.kind(code.skip(callee.decl.parameters)) == Kind::Const
                || callee.decl.is(Traits::CONSTANT) && callee.decl.has_body();
            let only_returns = || {
                depth < MAX_CALL_DEPTH
                    && self.declarations_of(callee).iter().any(|found| {
                        let inside = found.code().inside(found.decl.body);
                        found.decl.has_body()
                            && found.code().kind(inside.start) == Kind::Return
                            && self.first_effect(found.loc(), inside, depth + 1).is_none()
                    })
            };
            callee.decl.is_type() || callee.kind() == DeclKind::Function && (is_const || only_returns())
        };
        tokens.map(|at| from.to(at)).find(|&loc| match loc.kind() {
            Kind::Step | Kind::CompoundAssign | Kind::New | Kind::Delete | Kind::Throw => true,
            Kind::Assign => {
                loc.code().kind_before(loc.at, 2) != Kind::Dot || loc.code().kind_before(loc.at, 3).is_name()
            }
            Kind::Ident | Kind::Macro if loc.call_arguments().is_some() => {
                let found = self.referents(loc);
                let is_type = || {
                    loc.text().ends_with(b"_t")
                        || loc.code().inside(loc.at + 1).is_empty()
                            && loc.after() == Kind::LParen
                            && loc.selector().is_some()
                            && usage::kinds(loc.text()).contains(Kinds::TYPE)
                };
                if found.is_empty() {
                    !usage::has_no_side_effect(loc.text()) && !is_type()
                } else {
                    !found.iter().all(is_pure)
                }
            }
            _ => false,
        })
    }
}
