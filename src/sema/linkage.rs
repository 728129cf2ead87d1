//! How a declaration links, from its keywords and the macros that stand for them.

use bstr::ByteSlice;

use super::Sema;
use crate::parse::{DeclKind, Kind, Traits};
use crate::project::Entity;
use crate::text::Span;

fn means_inline(word: &[u8]) -> bool {
    word == b"inline" || word.starts_with(b"__") && word.contains_str("inline") && !word.contains_str("noinline")
}

impl Entity<'_> {
    /// `extern "C" { }`, or the same for another language.
    pub fn is_linkage_block(&self) -> bool {
        self.kind() == DeclKind::Namespace && self.code().kind(self.decl.first) == Kind::Extern
    }

    pub fn is_in_unnamed_namespace(&self) -> bool {
        std::iter::successors(self.parent(), Entity::parent)
            .any(|outer| outer.kind() == DeclKind::Namespace && !outer.decl.is_named() && !outer.is_linkage_block())
    }

    /// A function or a variable outside classes that is `static`, or in a namespace without a name.
    pub fn is_file_local(&self) -> bool {
        self.outer_class().is_none() && (self.decl.is(Traits::STATIC) || self.is_in_unnamed_namespace())
    }

    /// Whether the innermost linkage block around it is for C. That does not hold for the members of a class.
    fn is_in_c_block(&self) -> bool {
        let block = std::iter::successors(self.parent(), Entity::parent).find(Entity::is_linkage_block);
        self.outer_class().is_none() && block.is_some_and(|block| self.code().text(block.decl.first + 1) == b"\"C\"")
    }
}

impl<'f> Sema<'f> {
    /// The words before the name, masked or not, that spell a wanted one.
    fn specifiers(&self, entity: &Entity<'f>, wanted: &dyn Fn(&[u8]) -> bool) -> Vec<Span> {
        let (code, decl) = (entity.code(), &entity.decl);
        let masked = code.masked_before(decl.first..decl.name.max(decl.first) + 1).iter().filter(|it| !it.is_brace);
        let plain = code.top_level(decl.specifiers..decl.name.max(decl.specifiers)).map(|at| code.span(at));
        let all = masked.map(|it| (it.name(), it.span())).chain(plain.map(|span| (span, span)));
        let fitting = all.filter(|(name, _)| {
            self.facts.spelled_out(vec![name.of(&code.bytes)], entity.loc().place()).into_iter().any(wanted)
        });
        fitting.map(|(_, whole)| whole).collect()
    }

    pub fn inline_words(&self, entity: &Entity<'f>) -> Vec<Span> {
        self.specifiers(entity, &means_inline)
    }

    pub fn static_words(&self, entity: &Entity<'f>) -> Vec<Span> {
        self.specifiers(entity, &|word| word == b"static")
    }

    /// Whether it is a definition that only one source of a program may have.
    pub fn is_defined_once(&self, entity: &Entity<'f>) -> bool {
        let decl = &entity.decl;
        let defines = match entity.kind() {
            DeclKind::Function => decl.has_body(),
            DeclKind::Variable => !decl.is(Traits::CONSTANT) && !entity.has_keyword(Kind::Extern),
            _ => false,
        };
        let is_shareable = |other: &Entity<'f>| {
            !self.inline_words(other).is_empty()
                || other.outer_class().is_none() && !self.static_words(other).is_empty()
        };
        defines
            && entity.outer_class().is_none()
            && !entity.is_in_unnamed_namespace()
            && !entity.has_keyword(Kind::Constexpr)
            && !decl.is_template(entity.code())
            && !is_shareable(entity)
            && !self.declarations_of(entity).iter().any(is_shareable)
    }

    pub fn has_c_linkage(&self, function: &Entity<'f>) -> bool {
        self.declarations_of(function)
            .iter()
            .any(|declared| !self.specifiers(declared, &|word| word == b"\"C\"").is_empty() || declared.is_in_c_block())
    }
}
