//! A declaration in one of the texts.

use super::loc::{Loc, LocKey};
use super::source::{Origin, Source};
use crate::parse::{Code, Decl, DeclKind, Kind};

/// A declaration with the text that it is in.
#[derive(Clone, Copy, Debug)]
pub struct Entity<'f> {
    pub source: &'f Source,
    pub decl: Decl,
}

impl<'f> Entity<'f> {
    pub fn code(&self) -> &'f Code {
        &self.source.code
    }

    pub fn kind(&self) -> DeclKind {
        self.decl.kind
    }

    /// Its name, or its first token if it has none.
    pub fn loc(&self) -> Loc<'f> {
        self.source.at(self.decl.name().unwrap_or(self.decl.first))
    }

    pub fn key(&self) -> LocKey {
        self.loc().key()
    }

    pub fn name(&self) -> &'f [u8] {
        self.code().text(self.decl.name)
    }

    pub fn with(&self, decl: Decl) -> Self {
        Entity { decl, ..*self }
    }

    /// The declaration around it in the same text.
    pub fn parent(&self) -> Option<Self> {
        self.code().parent(&self.decl).map(|&decl| self.with(decl))
    }

    /// The path of the namespace that it is written in, such as `a::b`.
    pub fn namespace(&self) -> &'f [u8] {
        let paths = match &self.source.origin {
            Origin::Expansion { namespaces, .. } => namespaces,
            _ => &self.code().namespaces,
        };
        &paths[usize::from(self.decl.namespace)]
    }

    /// The member of a class for the operator that starts with this token.
    pub fn operator(&self, symbol: &[u8]) -> Option<Self> {
        let code = self.code();
        let mut members = code.members(Some(&self.decl));
        members
            .find(|member| code.kind(member.name) == Kind::Operator && code.text(member.name + 1) == symbol)
            .map(|&member| self.with(member))
    }

    pub fn is_template(&self) -> bool {
        self.decl.heads(self.code()).next().is_some()
    }

    /// Whether a call of this function may have `count` arguments.
    pub fn takes(&self, count: usize) -> bool {
        let code = self.code();
        let parameters: Vec<Decl> = code.parameters(self.decl.parameters).collect();
        let is_pack = code.inside(self.decl.parameters).any(|at| code.kind(at) == Kind::Ellipsis);
        let required = parameters.iter().filter(|parameter| !parameter.has_initializer()).count();
        is_pack || (required..=parameters.len()).contains(&count)
    }
}

impl PartialEq for Entity<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key() && self.kind() == other.kind()
    }
}
