//! A token in one of the texts, and what its neighbours tell.

use super::entity::Entity;
use super::source::{Origin, Place, Source, SourceId};
use crate::parse::{Code, Decl, DeclKind, Kind, Tok, Toks};

/// A token.
#[derive(Clone, Copy, Debug)]
pub struct Loc<'f> {
    pub source: &'f Source,
    pub at: Tok,
}

pub type LocKey = (SourceId, Tok);

impl<'f> Loc<'f> {
    pub fn code(self) -> &'f Code {
        &self.source.code
    }

    pub fn key(self) -> LocKey {
        (self.source.id, self.at)
    }

    pub fn to(self, at: Tok) -> Self {
        Loc { at, ..self }
    }

    pub fn kind(self) -> Kind {
        self.code().kind(self.at)
    }

    pub fn before(self) -> Kind {
        self.code().kind_before(self.at, 1)
    }

    pub fn after(self) -> Kind {
        self.code().kind(self.at + 1)
    }

    pub fn text(self) -> &'f [u8] {
        self.code().text(self.at)
    }

    /// The `.`, `->` or `::` before a name, past a `template`.
    pub fn selector(self) -> Option<Self> {
        let selector = self.to(self.at.saturating_sub(1 + Tok::from(self.before() == Kind::Template)));
        // In a trailing return type, the arrow selects nothing.
        Some(selector).filter(|selector| selector.kind().selects() && !selector.starts_return_type())
    }

    /// Whether it is the arrow of a trailing return type or of a requirement.
    pub fn starts_return_type(self) -> bool {
        let code = self.code();
        if self.kind() != Kind::Arrow {
            return false;
        }
        let opener = code.partner(self.at - 1).filter(|&opener| opener < self.at).map(|opener| self.to(opener));
        match (self.before(), opener) {
            (Kind::Const | Kind::Noexcept | Kind::Storage | Kind::Constexpr | Kind::Amp | Kind::AmpAmp, _) => true,
            (Kind::RBracket | Kind::Greater, _) => self.follows_captures(),
            // `{ t.size() } -> Concept` among requirements.
            (Kind::RBrace, Some(opener)) => matches!(opener.before(), Kind::LBrace | Kind::Semi),
            (Kind::RParen, Some(opener)) => match opener.before() {
                Kind::Noexcept => true,
                _ if opener.follows_captures() || opener.follows_auto_declarator() => true,
                _ => code.decl_at(self.at).is_some_and(|decl| {
                    decl.parameters == opener.at
                        || decl.kind != DeclKind::Function
                            && !decl.has_initializer()
                            && decl.kind != DeclKind::Alias
                            && decl.is_template(code)
                            && !decl.has_body()
                }),
            },
            _ => false,
        }
    }

    /// Whether the captures of a lambda, or its template parameters, end directly before this token.
    pub fn follows_captures(self) -> bool {
        let opener = |end: Self, closer: Kind| {
            (end.before() == closer).then(|| self.code().partner(end.at - 1)).flatten().map(|open| self.to(open))
        };
        let captures = opener(opener(self, Kind::Greater).unwrap_or(self), Kind::RBracket);
        captures.is_some_and(|open| self.code().lambda_body(open.at).is_some())
    }

    /// Whether it follows `auto`, `auto name` or `auto (*name)`.
    fn follows_auto_declarator(self) -> bool {
        let code = self.code();
        let start = match self.before() {
            Kind::RParen => code.partner(self.at - 1),
            Kind::Ident => Some(self.at - 1),
            _ => Some(self.at),
        };
        start.is_some_and(|start| code.kind_before(start, 1) == Kind::Auto)
    }

    /// The macro whose arguments end directly before this token.
    pub fn macro_before(self) -> Option<Self> {
        let open = self.code().partner(self.at - 1).filter(|_| self.before() == Kind::RParen)?;
        Some(self.to(open - 1)).filter(|name| name.is_macro())
    }

    /// The token after the name, which for an operator has several.
    pub fn name_end(self) -> Self {
        self.to(if self.kind() == Kind::Operator { self.code().operator_end(self.at) } else { self.at + 1 })
    }

    /// Whether `::` follows the name and its template arguments.
    pub fn is_qualifier(self) -> bool {
        self.code().kind(self.template_arguments().map_or(self.at, |arguments| arguments.end) + 1) == Kind::Scope
    }

    /// What lies between the angles after a name.
    pub fn template_arguments(self) -> Option<Toks> {
        let less = self.name_end();
        (less.kind() == Kind::Less && self.code().partner(less.at).is_some()).then(|| self.code().inside(less.at))
    }

    /// Where a compiler meets it: for a token of an expansion, the macro's call.
    pub fn place(self) -> Place {
        match self.source.origin {
            Origin::Expansion { place, .. } => place,
            _ => Place { file: self.source.file, offset: self.code().span(self.at).start },
        }
    }

    pub fn with(self, decl: Decl) -> Entity<'f> {
        Entity { source: self.source, decl }
    }

    /// The innermost declaration of the skeleton that holds it.
    pub fn declaration(self) -> Option<Entity<'f>> {
        self.code().decl_at(self.at).map(|&decl| Entity { source: self.source, decl })
    }

    /// Whether it starts the member in `offsetof(Class, member)`.
    pub fn is_in_offsetof(self) -> bool {
        self.before() == Kind::Comma
            && self.groups_around().next().is_some_and(|open| self.code().text(open - 1).ends_with(b"offsetof"))
    }

    /// Every bracket or angle of its declaration that is open here, innermost first.
    pub fn groups_around(self) -> impl Iterator<Item = Tok> + use<'f> {
        self.code().groups_around(self.at, self.declaration().map_or(1, |user| user.decl.first))
    }

    /// How many arguments the call that this name makes has.
    pub fn argument_count(self) -> Option<usize> {
        self.call_arguments().map(|open| self.code().items(self.code().inside(open.at)).count())
    }

    /// The `(` of the call that this name makes.
    pub fn call_arguments(self) -> Option<Self> {
        let next = self.template_arguments().map_or(self.at, |arguments| arguments.end) + 1;
        Some(self.to(next)).filter(|open| open.kind() == Kind::LParen)
    }

    /// Where the qualified name that it is a part of starts, also if a macro gives the first part.
    pub fn name_start(self) -> Tok {
        let start = self.to(self.code().name_start(self.at));
        start.macro_before().filter(|_| start.kind() == Kind::Scope).map_or(start.at, Loc::name_start)
    }
}
