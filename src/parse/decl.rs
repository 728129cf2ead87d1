//! What the skeleton records of a declaration: where its parts are, and nothing of what they mean.

use super::code::{Code, Tok, Toks};
use super::token::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DeclKind {
    /// Also `extern "C" { }`, which has no name.
    Namespace,
    NamespaceAlias,
    UsingNamespace,
    /// `using Base::name;`
    Using,
    Class,
    Enum,
    Enumerator,
    /// A `typedef`, or `using Name = ...;`
    Alias,
    Concept,
    Function,
    Variable,
    Parameter,
    TypeParameter,
    ValueParameter,
    /// A macro in the place of whole declarations.
    MacroCall,
    /// Declares no name: `static_assert`, an explicit instantiation, an access label.
    Other,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u8 {
        const STATIC = 1;
        const CONSTANT = 1 << 1;
        const FRIEND = 1 << 2;
        const VIRTUAL = 1 << 3;
        /// `enum class`.
        const SCOPED = 1 << 4;
        /// The declarator has a `*` or `[]`.
        const POINTER = 1 << 5;
        /// One name of a structured binding.
        const BINDING = 1 << 6;
    }
}

/// A part that is absent is token 0, whose kind is `End`, so that its kind and its text can be asked without a test.
/// Whether it is there is told by the methods of the same names.
#[derive(Clone, Copy, Debug)]
pub struct Decl {
    pub kind: DeclKind,
    pub traits: Traits,
    pub namespace: u16,
    /// Positions in `Code::decls`; out of range for a local and for the parent of a top-level declaration.
    pub index: u32,
    pub parent: u32,
    pub(super) after_members: u32,
    pub first: Tok,
    /// After the template heads.
    pub specifiers: Tok,
    pub(super) type_start: Tok,
    pub(super) type_end: Tok,
    pub declarator: Tok,
    /// The last part of the declared name: an identifier, `~` or `operator`.
    pub name: Tok,
    /// The `(` of a function's parameters.
    pub parameters: Tok,
    /// The `=`, `(`, `{` or `:` that starts an initialiser, a base clause or member initialisers.
    pub initializer: Tok,
    /// The `{` of a function, class, enumeration or namespace.
    pub body: Tok,
    pub declarator_end: Tok,
    /// After the `;` or `}`.
    pub end: Tok,
}

impl Decl {
    pub(super) fn new(kind: DeclKind, first: Tok) -> Self {
        Self {
            kind,
            traits: Traits::empty(),
            namespace: 0,
            index: u32::MAX,
            parent: u32::MAX,
            after_members: 0,
            first,
            specifiers: first,
            type_start: 0,
            type_end: 0,
            declarator: first,
            name: 0,
            parameters: 0,
            initializer: 0,
            body: 0,
            declarator_end: first,
            end: first,
        }
    }

    pub fn with_kind(self, kind: DeclKind) -> Self {
        Self { kind, ..self }
    }

    pub fn name(&self) -> Option<Tok> {
        present(self.name)
    }

    pub fn initializer(&self) -> Option<Tok> {
        present(self.initializer)
    }

    pub fn body(&self) -> Option<Tok> {
        present(self.body)
    }

    pub fn is_named(&self) -> bool {
        self.name().is_some()
    }

    pub fn has_parameters(&self) -> bool {
        present(self.parameters).is_some()
    }

    pub fn has_initializer(&self) -> bool {
        self.initializer().is_some()
    }

    pub fn has_body(&self) -> bool {
        self.body().is_some()
    }

    /// Where the initialiser or the body starts, if it has either.
    pub fn head_end(&self) -> Option<Tok> {
        self.initializer().or(self.body())
    }

    pub fn tokens(&self) -> Toks {
        self.first..self.end
    }

    /// The type among the specifiers, or what an alias stands for.
    pub fn type_name(&self) -> Toks {
        self.type_start..self.type_end
    }

    pub fn is(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    pub fn is_local(&self) -> bool {
        self.index == u32::MAX
    }

    pub fn is_type(&self) -> bool {
        matches!(self.kind, DeclKind::Class | DeclKind::Enum | DeclKind::Alias | DeclKind::TypeParameter)
    }

    /// The initialising expression, or the base clause or member initialisers, without the opening token.
    pub fn initial_value(&self, code: &Code) -> Toks {
        match code.kind(self.initializer) {
            Kind::End => 0..0,
            Kind::LParen | Kind::LBrace => code.inside(self.initializer),
            _ if self.has_body() => self.initializer + 1..self.body,
            _ => self.initializer + 1..self.declarator_end,
        }
    }

    /// The `*` and the `[` of its declarator, innermost first.
    pub fn indirections(&self, code: &Code) -> impl Iterator<Item = Tok> {
        let (name, end) = (self.name, self.declarator_end);
        let is_unnamed = !self.is_named();
        let before = self.declarator.max(self.type_end)..if is_unnamed { end } else { name };
        let stars = before.take_while(|&at| code.kind(at) != Kind::Assign).filter(|&at| code.kind(at) == Kind::Star);
        let bounds =
            code.top_level(name + 1..end).take_while(move |&at| !is_unnamed && code.kind(at) == Kind::LBracket);
        stars.chain(bounds)
    }

    /// The `<` of each template head, or the `(` of a macro for one.
    pub fn heads(&self, code: &Code) -> impl Iterator<Item = Tok> {
        code.top_level(self.first..self.specifiers)
            .filter(|&at| matches!(code.kind(at), Kind::Less | Kind::LParen) && code.kind(at - 1) == Kind::Template)
    }

    /// Whether a head declares parameters, which that of a full specialisation does not.
    pub fn is_template(&self, code: &Code) -> bool {
        self.heads(code).any(|head| !code.inside(head).is_empty())
    }

    pub fn is_qualified(&self, code: &Code) -> bool {
        self.is_named() && code.kind(self.name - 1) == Kind::Scope
    }

    /// The `<` of the arguments of a specialisation.
    pub fn specialized(&self, code: &Code) -> Option<Tok> {
        Some(self.name + 1).filter(|&less| self.is_named() && code.kind(less) == Kind::Less)
    }
}

fn present(part: Tok) -> Option<Tok> {
    (part != 0).then_some(part)
}
