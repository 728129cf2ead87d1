//! Where a function runs, from its qualifiers and the macros that stand for them.

use bstr::ByteSlice;

use super::Sema;
use crate::libraries::DEVICE_WORDS;
use crate::parse::{DeclKind, Kind};
use crate::project::{Entity, Loc};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Host,
    Device,
    Both,
}

impl<'f> Sema<'f> {
    pub fn space_of(&self, entity: &Entity<'f>) -> Space {
        self.caches.spaces.get((entity.key(), entity.decl.first), || self.space_by_qualifiers(entity))
    }

    fn space_by_qualifiers(&self, entity: &Entity<'f>) -> Space {
        let names = self.qualifiers_of(entity);
        let has = |wanted: &[String]| wanted.iter().any(|word| names.contains(&word.as_bytes()));
        match (has(&DEVICE_WORDS.device), has(&DEVICE_WORDS.host)) {
            (false, _) => Space::Host,
            (true, false) => Space::Device,
            (true, true) => Space::Both,
        }
    }

    /// The attributes and macros before a declared name, and the words that they stand for.
    pub fn qualifiers_of(&self, entity: &Entity<'f>) -> Vec<&'f [u8]> {
        let (code, decl) = (entity.code(), &entity.decl);
        let last = if !decl.is_named() || entity.kind() == DeclKind::MacroCall { decl.first } else { decl.name };
        let head = decl.first..last + 1;
        let masked = code.masked_before(head.clone()).iter().filter(|masked| !masked.is_brace);
        let calls = head.filter(|&at| entity.source.at(at).is_macro()).map(|at| code.text(at));
        self.facts
            .spelled_out(masked.map(|masked| code.masked_text(masked)).chain(calls).collect(), entity.loc().place())
    }

    pub fn is_inline(&self, function: &Entity<'f>) -> bool {
        // A macro from outside the project tells only by its name.
        let is_named_so = |word: &&[u8]| word.contains_str("INLINE") && !word.contains_str("NOINLINE");
        function.outer_class().is_some()
            || function.has_keyword(Kind::Constexpr)
            || !self.inline_words(function).is_empty()
            || self.qualifiers_of(function).iter().any(is_named_so)
    }

    pub fn is_kernel(&self, entity: &Entity<'f>) -> bool {
        entity.kind() == DeclKind::Function && self.qualifiers_of(entity).contains(&DEVICE_WORDS.kernel.as_bytes())
    }

    /// The space of the declaration that holds a token.
    pub fn space_at(&self, loc: Loc<'f>) -> Space {
        loc.declaration().map_or(Space::Host, |owner| self.space_of(&owner))
    }

    pub fn runs_on_device(&self, function: &Entity<'f>) -> bool {
        self.space_of(function) != Space::Host
    }
}
