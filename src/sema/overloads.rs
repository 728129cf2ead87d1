//! The other declarations of a thing, and the overloads beside it.

use super::Sema;
use super::types::Dependence;
use crate::parse::{Decl, DeclKind, Kind, Toks, Traits};
use crate::project::{Entity, Loc};

impl<'f> Sema<'f> {
    /// Whether a token lies between the braces of a function.
    pub fn is_in_body(&self, loc: Loc<'f>) -> bool {
        self.declaration(loc).is_some_and(|entity| {
            entity.kind() == DeclKind::Function && entity.decl.has_body() && loc.at > entity.decl.body
        })
    }

    /// Whether the token introduces a name. A definition out of line refers to a declaration instead.
    pub fn is_declaration_of(&self, loc: Loc<'f>) -> bool {
        let code = loc.code();
        let is_tag = loc.before() == Kind::Class && (loc.after().is_indirection() || loc.after() == Kind::Semi);
        let is_own = |entity: Entity| {
            let mut parameters = entity
                .decl
                .heads(code)
                .flat_map(|head| code.template_parameters(head))
                .chain(code.parameters(entity.decl.parameters));
            entity.decl.name == loc.at
                && !matches!(entity.kind(), DeclKind::MacroCall | DeclKind::Using)
                && loc.before() != Kind::Scope
                || parameters.any(|parameter| parameter.name == loc.at)
        };
        let is_label = loc.before() == Kind::Jump
            || loc.after() == Kind::Colon && matches!(loc.before(), Kind::Semi | Kind::LBrace | Kind::RBrace);
        is_tag
            || is_label
            || is_parameter_of_function_type(loc)
            || loc.before() == Kind::Namespace
            || matches!(loc.before(), Kind::Builtin | Kind::Auto) && !loc.is_qualifier()
            || self.declaration(loc).is_some_and(is_own)
            || self.body_at(loc).declares(loc.text(), loc.at)
    }

    /// The class that a declaration is a member of, wherever it is written.
    pub fn class_of(&self, entity: &Entity<'f>) -> Option<Entity<'f>> {
        let written_in = entity.outer_class().filter(|_| !entity.decl.is(Traits::FRIEND));
        written_in.or_else(|| self.owners(entity).first().map(|(class, _)| *class))
    }

    pub fn is_constructor(&self, function: &Entity<'f>) -> bool {
        function.kind() == DeclKind::Function
            && self.class_of(function).is_some_and(|class| class.name() == function.name())
    }

    /// A function or a variable with its prototypes and definitions, and for a virtual function, its overriders.
    pub fn declarations_of(&self, entity: &Entity<'f>) -> Vec<Entity<'f>> {
        let has_no_other = entity.decl.is_local() || entity.kind() == DeclKind::MacroCall;
        if has_no_other || !entity.loc().kind().is_name() || !entity.source.is_file() {
            return vec![*entity];
        }
        self.same_as(entity, self.declarations_like(entity).into_iter())
    }

    /// Those of some declarations of its name that declare the same thing.
    pub fn same_as(&self, entity: &Entity<'f>, named: impl Iterator<Item = Entity<'f>>) -> Vec<Entity<'f>> {
        let signature = signature(entity);
        let is_alike = |other: &Entity<'f>| {
            let theirs = self::signature(other);
            theirs == signature
                || theirs.len() == signature.len()
                    && self.unaliased_signature(other) == self.unaliased_signature(entity)
        };
        let alike: Vec<Entity> = named.filter(|other| other.kind() == entity.kind() && is_alike(other)).collect();
        let class = self.class_of(entity);
        let is_virtual = class.is_some() && alike.iter().any(|other| other.decl.is(Traits::VIRTUAL));
        let is_private = |entity: &Entity| entity.decl.is(Traits::STATIC) && class.is_none();
        let is_same = |other: &Entity<'f>| match (class, self.class_of(other)) {
            (Some(own), Some(theirs)) => {
                own == theirs
                    || is_virtual
                        && (self.derives_from(&own, &theirs)
                            || self.derives_from(&theirs, &own)
                            || self.share_base(&own, &theirs))
            }
            (None, None) if is_private(entity) || is_private(other) => other.source.id == entity.source.id,
            (None, None) => {
                other.namespace() == entity.namespace()
                    || other.decl.is_qualified(other.code())
                    || entity.decl.is_qualified(entity.code())
            }
            _ => false,
        };
        alike.into_iter().filter(is_same).collect()
    }

    /// The `signature` with each plain alias replaced by the name that it stands for.
    fn unaliased_signature(&self, function: &Entity<'f>) -> Vec<(&'f [u8], bool)> {
        let resolved = |parameter: Decl| {
            let (typed, parameter) = (self.guessing().entity_type(&function.with(parameter)), function.with(parameter));
            (typed.name().unwrap_or_else(|| spelled_type(&parameter).0), typed.is_pointer())
        };
        function.code().parameters(function.decl.parameters).map(resolved).collect()
    }

    pub fn derives_from(&self, class: &Entity<'f>, base: &Entity<'f>) -> bool {
        self.ancestors(class).iter().any(|ancestor| is_same_class(ancestor, base))
    }

    fn share_base(&self, a: &Entity<'f>, b: &Entity<'f>) -> bool {
        self.ancestors(a).iter().any(|base| self.derives_from(b, base))
    }

    /// The functions of the same name and scope that have other parameters.
    pub fn overloads_beside(&self, function: &Entity<'f>) -> Vec<Entity<'f>> {
        let mut overloads = match self.class_of(function) {
            Some(class) if class.name() == function.name() => self.constructors(&class),
            Some(class) => self.declared_members(&class, function.name()),
            None => {
                self.facts.globals_named(function.name()).filter(|it| it.namespace() == function.namespace()).collect()
            }
        };
        overloads.retain(|other| other.kind() == DeclKind::Function && signature(other) != signature(function));
        overloads
    }

    /// The functions that the arguments at `open` may fit, by their number and their classes.
    pub fn overloads_for(&self, functions: Vec<Entity<'f>>, open: Loc<'f>) -> Vec<Entity<'f>> {
        let arguments: Vec<_> = open.code().items(open.code().inside(open.at)).collect();
        self.overloads_taking(functions, open, &arguments)
    }

    pub fn overloads_taking(
        &self,
        mut functions: Vec<Entity<'f>>,
        open: Loc<'f>,
        arguments: &[Toks],
    ) -> Vec<Entity<'f>> {
        let takes_count = |function: &Entity<'f>| function.takes(arguments.len());
        let takes_classes = |function: &Entity<'f>| {
            let parameters = function.code().parameters(function.decl.parameters);
            parameters.zip(arguments).all(|(parameter, argument)| {
                let wanted = self.guessing().entity_type(&function.with(parameter));
                let given = self.guessing().expression(open.source, argument.clone()).classes;
                let is_generic = wanted.dependent != Dependence::No;
                is_generic
                    || given.is_empty()
                    || given.iter().any(|class| wanted.classes.iter().any(|base| self.derives_from(class, base)))
            })
        };
        if functions.iter().any(takes_count) {
            functions.retain(takes_count);
        }
        if functions.len() > 1 && functions.iter().any(takes_classes) {
            functions.retain(takes_classes);
        }
        functions
    }
}

/// `size` in `void (*release)(int size)`.
fn is_parameter_of_function_type(name: Loc) -> bool {
    let code = name.code();
    let is_last = matches!(name.after(), Kind::Comma | Kind::RParen | Kind::LBracket);
    if !is_last || name.before() != Kind::Ident && !name.before().is_indirection() && name.before() != Kind::Const {
        return false;
    }
    name.groups_around().next().filter(|&open| code.kind(open) == Kind::LParen).is_some_and(|open| {
        let is_in_declarator = |owner: Entity| {
            let end = owner.decl.head_end();
            owner.kind() != DeclKind::MacroCall && owner.kind() != DeclKind::Other && end.is_none_or(|end| open < end)
        };
        let is_declared = |parameter: Decl| parameter.name == name.at && !parameter.type_name().is_empty();
        name.declaration().is_some_and(is_in_declarator) && code.parameters(open).any(is_declared)
    })
}

/// A class, its forward declarations and its specialisations are one.
pub fn is_same_class(a: &Entity, b: &Entity) -> bool {
    let outer = |class: &Entity| class.outer_class().map(|parent| parent.name().to_vec());
    a == b
        || a.decl.is_named()
            && (a.kind(), a.name(), a.namespace(), outer(a)) == (b.kind(), b.name(), b.namespace(), outer(b))
}

/// The types of the parameters, as far as two declarations of one function must spell them alike.
pub fn signature<'f>(function: &Entity<'f>) -> Vec<(&'f [u8], bool)> {
    function
        .code()
        .parameters(function.decl.parameters)
        .map(|parameter| spelled_type(&function.with(parameter)))
        .collect()
}

/// The last part of a type's name, and whether it is a pointer.
fn spelled_type<'f>(typed: &Entity<'f>) -> (&'f [u8], bool) {
    let (code, name) = (typed.code(), typed.decl.type_name());
    let last = code.name_from(name.start).map_or(name.end.saturating_sub(1), |(_, last)| last);
    let is_pointer =
        typed.decl.is(Traits::POINTER) || typed.kind() == DeclKind::Alias && code.kind(name.end - 1) == Kind::Star;
    (code.text(last), is_pointer)
}
