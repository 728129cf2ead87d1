//! How a declaration links, from its keywords and the macros that stand for them.

use bstr::ByteSlice;

use super::NAMES;
use crate::facts::{Entity, Loc, Place};
use crate::scan::{DeclKind, Kind, Traits, words};
use crate::text::{self, Span};
use crate::vocabulary::Context;

const MAX_MACRO_DEPTH: usize = 6;

fn means_inline(word: &[u8]) -> bool {
    word == b"inline" || word.starts_with(b"__") && word.contains_str("inline") && !word.contains_str("noinline")
}

pub fn class_around<'f>(entity: &Entity<'f>) -> Option<Entity<'f>> {
    entity.parent().filter(|parent| parent.kind() == DeclKind::Class)
}

pub fn is_linkage_block(entity: &Entity) -> bool {
    entity.kind() == DeclKind::Namespace && entity.code().kind(entity.decl.first) == Kind::Extern
}

pub fn is_in_unnamed_namespace(entity: &Entity) -> bool {
    std::iter::successors(entity.parent(), Entity::parent)
        .any(|outer| outer.kind() == DeclKind::Namespace && outer.decl.name == 0 && !is_linkage_block(&outer))
}

/// Whether one of these keywords stands before the name.
pub fn has_keyword(entity: &Entity, kind: Kind) -> bool {
    entity.code().find(entity.decl.specifiers..entity.decl.name.max(entity.decl.specifiers), kind).is_some()
}

impl<'f> Context<'_, 'f> {
    /// "`name` at path:line"
    pub fn mention(&self, loc: Loc<'f>) -> String {
        format!("`{}` at {}", text::lossy(loc.text()), self.describe(loc.place()))
    }

    /// Whether a word is a wanted one, or a macro that some definition makes one.
    pub(super) fn spells(&self, word: &[u8], place: Place, wanted: &dyn Fn(&[u8]) -> bool, depth: usize) -> bool {
        wanted(word)
            || depth < MAX_MACRO_DEPTH
                && self.definitions_at(word, place).into_iter().any(|found| {
                    let body = self.define(found).map(|define| words(&self.file(found.file).bytes, define.body));
                    let mut inner = body.iter().flatten().take(24).filter(|inner| *inner.text != *word);
                    inner.any(|inner| self.spells(&inner.text, place, wanted, depth + 1))
                })
    }

    /// The words before the name, masked or not, that spell a wanted one.
    fn specifiers(&self, entity: &Entity<'f>, wanted: &dyn Fn(&[u8]) -> bool) -> Vec<Span> {
        let (code, decl) = (entity.code(), &entity.decl);
        let masked = code.masked_before(decl.first..decl.name.max(decl.first) + 1).iter().filter(|it| !it.is_brace);
        let plain = code.top_level(decl.specifiers..decl.name.max(decl.specifiers)).map(|at| code.span(at));
        let all = masked.map(|it| (it.name(), it.span())).chain(plain.map(|span| (span, span)));
        let fitting = all.filter(|(name, _)| self.spells(name.of(&code.bytes), entity.loc().place(), wanted, 0));
        fitting.map(|(_, whole)| whole).collect()
    }

    pub(super) fn inline_words(&self, entity: &Entity<'f>) -> Vec<Span> {
        self.specifiers(entity, &means_inline)
    }

    pub(super) fn static_words(&self, entity: &Entity<'f>) -> Vec<Span> {
        self.specifiers(entity, &|word| word == b"static")
    }

    pub fn is_kernel(&self, entity: &Entity<'f>) -> bool {
        entity.kind() == DeclKind::Function && !self.specifiers(entity, &|it| it == NAMES.kernel.as_bytes()).is_empty()
    }

    /// Whether it is a definition that only one source of a program may have.
    pub fn is_defined_once(&self, entity: &Entity<'f>) -> bool {
        let decl = &entity.decl;
        let defines = match entity.kind() {
            DeclKind::Function => decl.body != 0,
            DeclKind::Variable => !decl.is(Traits::CONSTANT) && !has_keyword(entity, Kind::Extern),
            _ => false,
        };
        let is_shareable = |other: &Entity<'f>| {
            !self.inline_words(other).is_empty()
                || class_around(other).is_none() && !self.static_words(other).is_empty()
        };
        defines
            && class_around(entity).is_none()
            && !is_in_unnamed_namespace(entity)
            && !has_keyword(entity, Kind::Constexpr)
            && !decl.is_template(entity.code())
            && !is_shareable(entity)
            && !self.declarations_of(entity).iter().any(is_shareable)
    }

    pub fn has_c_linkage(&self, function: &Entity<'f>) -> bool {
        self.declarations_of(function).iter().any(|declared| {
            !self.specifiers(declared, &|word| word == b"\"C\"").is_empty()
                || std::iter::successors(declared.parent(), Entity::parent).any(|outer| is_linkage_block(&outer))
        })
    }
}
