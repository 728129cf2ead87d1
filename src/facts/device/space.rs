//! Where a function runs, from its qualifiers and the macros that stand for them.

use super::table::WORDS;
use crate::facts::{Analysis, Entity, Facts, Place};
use crate::scan::{DeclKind, Kind, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Host,
    Device,
    Both,
}

impl Facts<'_> {
    /// Whether a word is one of these, or a macro that some definition makes one of them.
    fn stands_for(&self, name: &[u8], wanted: &[String], place: Place, depth: usize) -> bool {
        wanted.iter().any(|word| word.as_bytes() == name)
            || depth < 6
                && self.definitions_at(name, place).into_iter().any(|found| {
                    let body = self
                        .define(found)
                        .map(|define| words(&self.file(found.file).bytes, define.body))
                        .unwrap_or_default();
                    let mut names = body.iter().take(24).filter(|word| word.kind == Kind::Ident && *word.text != *name);
                    names.any(|word| self.stands_for(&word.text, wanted, place, depth + 1))
                })
    }
}

impl<'f> Analysis<'f> {
    pub fn space_of(&self, entity: &Entity<'f>) -> Space {
        let (code, decl) = (entity.code(), &entity.decl);
        let head =
            decl.first..if decl.name == 0 || entity.kind() == DeclKind::MacroCall { decl.first } else { decl.name } + 1;
        let masked = code
            .masked_before(head.clone())
            .iter()
            .filter(|masked| !masked.is_brace)
            .map(|masked| masked.name().of(&code.bytes));
        let names: Vec<&[u8]> =
            masked.chain(head.filter(|&at| entity.source.at(at).is_macro()).map(|at| code.text(at))).collect();
        let has = |wanted: &[String]| names.iter().any(|name| self.stands_for(name, wanted, entity.loc().place(), 0));
        match (has(&WORDS.device), has(&WORDS.host)) {
            (false, _) => Space::Host,
            (true, false) => Space::Device,
            (true, true) => Space::Both,
        }
    }

    pub fn runs_on_device(&self, function: &Entity<'f>) -> bool {
        self.space_of(function) != Space::Host
    }
}
