//! The texts that analysis reads (files, macro bodies, expansions), and places in them.

use std::sync::Arc;

use super::file::FileId;
use crate::scan::{Code, Decl, DeclKind, Kind, Tok, Toks};
use crate::text::Span;

/// A place in a file, by its offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub file: FileId,
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SourceId {
    File(FileId),
    Derived(usize),
}

/// For each token of an expansion that was written somewhere: its offset, and where.
pub type Spellings = Vec<(usize, Place)>;

#[derive(Debug)]
pub enum Origin {
    File,
    /// The body of the `#define` with this number.
    MacroBody(usize),
    /// The arguments of an attribute before this token of the file.
    Attribute(Tok),
    Expansion {
        call: (SourceId, Tok),
        /// The outermost call, which is in a file.
        place: Place,
        spellings: Spellings,
        /// The whole paths of its namespaces, with those around the call.
        namespaces: Vec<Box<[u8]>>,
    },
}

#[derive(Debug)]
pub struct Source {
    pub id: SourceId,
    pub file: FileId,
    pub code: Arc<Code>,
    pub origin: Origin,
}

impl Source {
    pub fn at(&self, at: Tok) -> Loc<'_> {
        Loc { source: self, at }
    }

    pub fn is_file(&self) -> bool {
        matches!(self.origin, Origin::File)
    }
}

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
                            && decl.initializer == 0
                            && decl.kind != DeclKind::Alias
                            && decl.is_template(code)
                            && decl.body == 0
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
}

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
        self.source.at(if self.decl.name == 0 { self.decl.first } else { self.decl.name })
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

    /// Whether a class has a member for the operator that is named at `name`.
    pub fn declares_operator(&self, name: Loc) -> bool {
        let code = self.code();
        let wanted = name.code().text(name.at + 1);
        code.members(Some(&self.decl))
            .any(|member| code.kind(member.name) == Kind::Operator && code.text(member.name + 1) == wanted)
    }

    pub fn is_template(&self) -> bool {
        self.decl.heads(self.code()).next().is_some()
    }

    /// Whether a call of this function may have `count` arguments.
    pub fn takes(&self, count: usize) -> bool {
        let code = self.code();
        let parameters: Vec<Decl> = code.parameters(self.decl.parameters).collect();
        let is_pack = code.inside(self.decl.parameters).any(|at| code.kind(at) == Kind::Ellipsis);
        let required = parameters.iter().filter(|parameter| parameter.initializer == 0).count();
        is_pack || (required..=parameters.len()).contains(&count)
    }
}

impl PartialEq for Entity<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key() && self.kind() == other.kind()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    Tokens,
    /// The masked word with this number.
    Masked(usize),
    /// The directive with this number.
    Directive(usize),
}

/// What a query captured.
#[derive(Clone, Debug)]
pub struct Site<'f> {
    pub source: &'f Source,
    pub kind: SiteKind,
    /// For a masked word or a directive, the empty range before the next token.
    pub tokens: Toks,
    pub span: Span,
}

impl<'f> Site<'f> {
    pub fn token(loc: Loc<'f>) -> Self {
        Self { source: loc.source, kind: SiteKind::Tokens, tokens: loc.at..loc.at + 1, span: loc.code().span(loc.at) }
    }

    pub fn file(&self) -> FileId {
        self.source.file
    }

    pub fn code(&self) -> &'f Code {
        &self.source.code
    }

    pub fn first(&self) -> Loc<'f> {
        self.source.at(self.tokens.start)
    }

    pub fn text(&self) -> &'f [u8] {
        self.span.of(&self.code().bytes)
    }

    pub fn place(&self) -> Place {
        match self.source.origin {
            Origin::Expansion { place, .. } => place,
            _ => Place { file: self.file(), offset: self.span.start },
        }
    }

    /// The name that it is, or the last part of the qualified name or member access that it is.
    pub fn name(&self) -> Option<Loc<'f>> {
        let last = match self.tokens.len() {
            0 => return None,
            1 => self.tokens.start,
            _ if self.first().kind() == Kind::Operator => self.tokens.start,
            _ => self.code().part_before(self.tokens.end)?,
        };
        Some(self.source.at(last)).filter(|name| name.kind().is_name() || name.kind() == Kind::Operator)
    }
}
