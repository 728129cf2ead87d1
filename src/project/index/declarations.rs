//! What the tokens of a declaration say of it, without any lookup.

use bstr::ByteSlice;

use crate::parse::{Code, Decl, DeclKind, Kind, Kinds, Tok, Toks, Traits};
use crate::project::entity::Entity;
use crate::project::loc::Loc;

impl<'f> Loc<'f> {
    /// The declaration whose own name it is.
    pub fn named_declaration(self) -> Option<Entity<'f>> {
        self.declaration().filter(|entity| entity.decl.name == self.at)
    }

    /// The same without a using-declaration, which only names what another declares.
    pub fn declared(self) -> Option<Entity<'f>> {
        self.named_declaration().filter(|entity| entity.kind() != DeclKind::Using)
    }
}

impl Entity<'_> {
    /// The class that it is written in.
    pub fn outer_class(&self) -> Option<Self> {
        self.parent().filter(|parent| parent.kind() == DeclKind::Class)
    }

    /// Whether this keyword stands before the name.
    pub fn has_keyword(&self, kind: Kind) -> bool {
        self.code().find(self.decl.specifiers..self.decl.name.max(self.decl.specifiers), kind).is_some()
    }

    /// Whether the return type of a function comes from its body.
    pub fn deduces_result(&self) -> bool {
        let (code, decl) = (self.code(), &self.decl);
        let end = decl.initializer().unwrap_or(decl.body);
        decl.type_name().any(|at| code.kind(at) == Kind::Auto) && code.find(decl.parameters..end, Kind::Arrow).is_none()
    }

    /// All declarators of a declaration, with the class that it defines.
    pub fn whole_declaration(&self) -> Toks {
        self.declared_together().into_iter().map(|other| other.first).fold(self.decl.first, Tok::min)..self.decl.end
    }

    /// What one declaration declares, such as a class and a variable of it.
    pub fn declared_together(&self) -> Vec<Decl> {
        let decl = &self.decl;
        let Some((before, after)) = self.code().decls.split_at_checked(decl.index as usize) else { return Vec::new() };
        // The members of a class lie between it and its variables.
        let before = before
            .iter()
            .rev()
            .take_while(|other| other.index != decl.parent && (other.parent != decl.parent || other.end == decl.end));
        let after = after.iter().take_while(|other| other.first < decl.end);
        before.chain(after).filter(|other| other.end == decl.end && other.parent == decl.parent).copied().collect()
    }
}

/// The token of the class's name, if the declaration is of a constructor or a destructor.
pub fn constructor_name(code: &Code, decl: &Decl) -> Option<Tok> {
    if decl.kind != DeclKind::Function || !decl.is_named() || decl.is(Traits::STATIC) {
        return None;
    }
    let is_destructor = code.kind(decl.name) == Kind::Tilde;
    let name = decl.name + Tok::from(is_destructor);
    // After `template <>`, arguments on the name are those of a constructor template, and say which one is meant.
    let specializes = decl.heads(code).last().is_some_and(|head| code.inside(head).is_empty());
    let (class, class_is_named_alike) = if decl.is_qualified(code) {
        let class = code.part_before(decl.name - 1)?;
        (class, code.spell(class..decl.name - 1) == code.spell(name..decl.parameters))
    } else {
        let class = code.parent(decl).filter(|parent| parent.kind == DeclKind::Class && !decl.is(Traits::FRIEND))?;
        (class.name, false)
    };
    let is_template_id = specializes && !is_destructor && !class_is_named_alike && code.kind(name + 1) == Kind::Less;
    (class != 0 && code.text(class) == code.text(name) && !is_template_id).then_some(name)
}

pub fn declares_name(code: &Code, decl: &Decl) -> bool {
    use DeclKind::*;
    let is_constructor = decl.kind == Function && decl.type_name().is_empty();
    let is_friend_type = decl.is(Traits::FRIEND) && decl.kind != Function;
    code.kind(decl.name).is_name()
        && !matches!(decl.kind, Namespace | UsingNamespace | MacroCall | Other)
        && !is_constructor
        && !is_friend_type
}

/// The declaration in whose scope the name is found: enumerators and the members of an anonymous union leak out.
pub fn holder<'c>(code: &'c Code, decl: &Decl) -> Option<&'c Decl> {
    std::iter::successors(code.parent(decl), |decl| code.parent(decl)).find(|parent| match parent.kind {
        DeclKind::Enum => parent.is(Traits::SCOPED),
        DeclKind::Class => parent.is_named() || code.kind(code.skip(parent.body)) != Kind::Semi,
        _ => true,
    })
}

/// `a::b`, `a`, and the global namespace.
pub fn enclosing_namespaces(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| &path[..path.rfind("::").unwrap_or(0)]))
}

/// The path of one namespace, or a name, inside another. Either may be empty.
pub fn joined_path(outer: &[u8], inner: &[u8]) -> Vec<u8> {
    let separator: &[u8] = if outer.is_empty() || inner.is_empty() { b"" } else { b"::" };
    [outer, separator, inner].concat()
}

impl Kinds {
    pub fn of<'f>(entities: impl IntoIterator<Item = Entity<'f>>) -> Self {
        entities.into_iter().map(|entity| Self::of_one(entity.code(), &entity.decl)).collect()
    }
}
