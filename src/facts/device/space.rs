//! Where a function runs, from its qualifiers and the macros that stand for them.

use bstr::ByteSlice;

use super::table::WORDS;
use crate::facts::{Analysis, Entity, Facts, Loc, Place};
use crate::scan::{DeclKind, Kind, words};

/// How many words before a declared name are looked up as macros.
const MAX_WORDS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Host,
    Device,
    Both,
}

impl<'f> Facts<'f> {
    /// The words, with those that any definition of a macro among them stands for.
    fn spelled_out(&self, mut names: Vec<&'f [u8]>, place: Place) -> Vec<&'f [u8]> {
        let mut next = 0;
        while let Some(name) = names.get(next).filter(|_| next < MAX_WORDS) {
            next += 1;
            for found in self.definitions_at(name, place) {
                let bytes = &self.file(found.file).bytes;
                let body = self.define(found).map(|define| words(bytes, define.body)).unwrap_or_default();
                for word in body.iter().take_while(|word| word.kind != Kind::LBrace) {
                    let word = (word.kind == Kind::Ident).then(|| word.span.of(bytes));
                    names.extend(word.filter(|word| !names.contains(word)));
                }
            }
        }
        names
    }
}

impl<'f> Analysis<'f> {
    pub fn space_of(&self, entity: &Entity<'f>) -> Space {
        let names = self.qualifiers_of(entity);
        let has = |wanted: &[String]| wanted.iter().any(|word| names.contains(&word.as_bytes()));
        match (has(&WORDS.device), has(&WORDS.host)) {
            (false, _) => Space::Host,
            (true, false) => Space::Device,
            (true, true) => Space::Both,
        }
    }

    /// The attributes and macros before a declared name, and the words that they stand for.
    pub(super) fn qualifiers_of(&self, entity: &Entity<'f>) -> Vec<&'f [u8]> {
        let (code, decl) = (entity.code(), &entity.decl);
        let last = if decl.name == 0 || entity.kind() == DeclKind::MacroCall { decl.first } else { decl.name };
        let head = decl.first..last + 1;
        let masked = code.masked_before(head.clone()).iter().filter(|masked| !masked.is_brace);
        let calls = head.filter(|&at| entity.source.at(at).is_macro()).map(|at| code.text(at));
        self.spelled_out(masked.map(|masked| code.masked_text(masked)).chain(calls).collect(), entity.loc().place())
    }

    pub(super) fn is_inline(&self, function: &Entity<'f>) -> bool {
        let code = function.code();
        (function.decl.first..function.decl.name).any(|at| matches!(code.kind(at), Kind::Inline | Kind::Constexpr))
            || function.outer_class().is_some()
            || self
                .qualifiers_of(function)
                .iter()
                .any(|word| word.contains_str("inline") || word.contains_str("INLINE"))
    }

    /// The space of the declaration that holds a token.
    pub(super) fn space_at(&self, loc: Loc<'f>) -> Space {
        loc.declaration().map_or(Space::Host, |owner| self.space_of(&owner))
    }

    pub fn runs_on_device(&self, function: &Entity<'f>) -> bool {
        self.space_of(function) != Space::Host
    }
}
