//! Unqualified names that only a dependent base declares.

mod access;
mod rivals;

use std::rc::Rc;

use super::Templates;
use crate::libraries::{bases, is_device_builtin};
use crate::parse::{DeclKind, Kind, Kinds, Tok, Toks};
use crate::project::{Answer, Entity, FileId, FileSet, Loc, Origin, Role, Site, Source};
use crate::sema::{Base, Cache, Dependence};
use crate::text::Span;

struct Inherited<'f> {
    class: Entity<'f>,
    /// The base that is known to declare it.
    base: Option<Toks>,
    kinds: Kinds,
}

impl<'f> Templates<'_, 'f> {
    /// Whether the name binds to nothing where it stands, and is meant as a member of a dependent base.
    pub fn is_inherited(&self, name: Loc<'f>) -> Answer {
        let Some(inherited) = self.inherited(name) else { return Answer::No };
        // A block without a head belongs to a macro before it.
        let is_headless =
            self.sema.declaration(name).is_some_and(|user| name.code().kind(user.decl.first) == Kind::LBrace);
        if is_headless || self.is_assembler(name) || self.facts.is_macro_parameter(name) {
            return Answer::No;
        }
        let Some(call) = name.macros_around().last() else { return self.is_unbound(name, &inherited) };
        // A macro may declare its argument, or select it from an object.
        let Some(expansion) = self.facts.expansion(call) else {
            return self.is_unbound(name, &inherited).and(|| Answer::Unknown);
        };
        let copies: Vec<Loc> = expansion.copies_of(name.place()).collect();
        let as_written = if copies.is_empty() { Answer::No } else { self.is_unbound(name, &inherited) };
        copies.into_iter().fold(as_written, |all, copy| all.and(|| self.inherited(copy).is_some().into()))
    }

    /// What the tokens and the index tell, without a lookup.
    pub fn may_be_inherited(&self, name: Loc<'f>) -> bool {
        // What stands before a macro's first word is not the macro's to say.
        let is_cut_off = name.at == 1
            && !name.source.is_file()
            && (name.after() == Kind::End
                || self.sema.outer(name.source).is_some_and(|call| call.selector().is_some()));
        !matches!(name.source.origin, Origin::Attribute(_))
            && !is_cut_off
            && is_plain_use(name)
            && match self.facts.member_kinds(name.text()) {
                _ if bases::any_has(name.text()) => true,
                kinds if name.is_qualifier() => kinds.contains(Kinds::TYPE),
                kinds => !kinds.is_empty() || self.is_logged(name) || self.facts.may_be_made_member(name.text()),
            }
    }

    /// Whether a compiler said that it does not know the name here.
    fn is_logged(&self, name: Loc<'f>) -> bool {
        let place = name.place();
        let mut errors = self.facts.project.hints.errors_at(place.file, Span::new(place.offset, place.offset + 1));
        errors.any(|error| error.undeclared.iter().chain(&error.names).any(|logged| logged.as_bytes() == name.text()))
    }

    /// What the members of that name are in the classes that are compiled together with a file.
    fn nearby_kinds(&self, name: Loc<'f>) -> Kinds {
        let file = name.source.file;
        // A piece of an umbrella header that is not among the sources may be compiled with anything.
        if self.facts.file(file).role == Role::Header
            && self.facts.graph().to(file).is_empty()
            && self.facts.graph().from(file).is_empty()
        {
            return self.facts.member_kinds(name.text());
        }
        let near = self.sema.caches::<Cache<FileId, Rc<FileSet>>>().get(file, || Rc::new(self.facts.companions(file)));
        self.facts.member_symbols_among(name.text(), &near).iter().map(|member| member.kinds()).collect()
    }

    /// The names in a file and in its macros that are worth a lookup.
    pub fn possibly_inherited(&self, file: FileId) -> Vec<Site<'f>> {
        let bodies = self.facts.file(file).outline.live().filter_map(|(index, _)| self.facts.macro_body(file, index));
        let bodies = bodies.filter(|body| self.facts.may_be_in_template(body.at(1)));
        let in_macros = bodies.flat_map(|body| body.code.all().map(|at| body.at(at)));
        let in_macros = in_macros.filter(|&name| name.kind() == Kind::Ident && self.may_be_inherited(name));
        self.names_in_class_templates(self.facts.source(file)).into_iter().chain(in_macros).map(Site::token).collect()
    }

    /// The same for the code of a file, as far as its classes tell.
    fn names_in_class_templates(&self, source: &'f Source) -> Vec<Loc<'f>> {
        let (mut names, mut arguments_of_macros) = (Vec::new(), Vec::new());
        let mut add = |tokens: Toks, classes: &[Entity<'f>]| {
            let is_derived = classes.iter().any(|class| self.sema.has_dependent_base(class));
            let all = tokens.filter(|&at| source.code.kind(at) == Kind::Ident).map(|at| source.at(at));
            names.extend(all.filter(|&name| is_derived || is_empty_call(name) && name.selector().is_none()));
        };
        if let Some(outer) = self.sema.outer(source) {
            add(source.code.all(), &self.sema.classes_around(outer));
        }
        for entity in source.code.decls.iter().map(|&decl| Entity { source, decl }) {
            if entity.kind() == DeclKind::MacroCall && self.facts.may_spell(entity.loc(), b"template") {
                // The macro may put its arguments into a class template.
                let arguments = entity.decl.tokens().skip(1).map(|at| source.at(at));
                arguments_of_macros.extend(arguments.filter(|&name| self.may_be_inherited(name)));
            } else if entity.kind() == DeclKind::Class && entity.decl.has_body() && self.sema.is_templated(&entity) {
                add(entity.decl.tokens(), &[entity]);
            } else if entity.decl.is_qualified(&source.code) && entity.is_template() {
                add(
                    entity.decl.tokens(),
                    &self.sema.owners(&entity).into_iter().map(|(class, _)| class).collect::<Vec<_>>(),
                );
            }
        }
        names.append(&mut arguments_of_macros);
        names.sort_by_key(|name| name.at);
        names.dedup_by_key(|name| name.at);
        names
    }

    fn inherited(&self, name: Loc<'f>) -> Option<Inherited<'f>> {
        let is_derived = |class: &Entity<'f>| self.sema.has_dependent_base(class);
        if !is_plain_use(name)
            || !is_empty_call(name) && !self.sema.any_class_around(name, is_derived)
            || !self.may_be_inherited(name)
        {
            return None;
        }
        if self.sema.is_in_instance(name) {
            return None;
        }
        let classes = self.sema.classes_around(name);
        if let Some(hidden) = classes.first().and_then(|class| self.hidden_function(name, class)) {
            return Some(hidden);
        }
        let mut derived = classes.iter().filter(|class| self.sema.has_dependent_base(class)).peekable();
        let innermost = **derived.peek()?;
        let is_declared = || self.is_declared_name(name) || self.sema.body_at(name).declares(name.text(), name.at);
        if self.is_bound(name) || is_declared() || self.sema.is_initialised_member(name) {
            return None;
        }
        let in_base = |class: &Entity<'f>| {
            let (strict, likely) = (self.sema.bases(class, false), self.sema.bases(class, true));
            let dependent =
                likely.iter().zip(strict.iter()).filter(|(_, base)| base.named.dependent == Dependence::Yes);
            dependent.into_iter().find_map(|(base, _)| {
                let members = self.sema.likely_members(&base.named.classes, name.text());
                let kinds = if members.is_empty() {
                    self.standard_member_through(class, base, name)
                } else {
                    Kinds::of(members.iter().copied())
                };
                (!kinds.is_empty()).then(|| Inherited { class: *class, base: Some(base.tokens.clone()), kinds })
            })
        };
        let found = derived.find_map(in_base).or_else(|| {
            let kinds = self.nearby_kinds(name);
            let is_value = !kinds.contains(Kinds::TYPE)
                && (!kinds.is_empty() || self.is_logged(name) && name.after() != Kind::Ident);
            (is_value && self.sema.has_unknown_base(&innermost)).then_some(Inherited {
                class: innermost,
                base: None,
                kinds,
            })
        });
        // Where a declaration spells its type, a function or a field can only be the operand of `decltype` or `sizeof`.
        let is_type = |found: &Inherited| found.kinds.contains(Kinds::TYPE);
        found.filter(|found| !name.is_qualifier() || is_type(found)).filter(|found| {
            let is_constant = found.kinds.contains(Kinds::TYPE) || found.kinds.contains(Kinds::STATIC | Kinds::DATA);
            let lacks_parameters =
                is_type(found) && !found.kinds.contains(Kinds::TEMPLATE) && name.after() == Kind::Less;
            (is_constant && name.after() != Kind::LParen || self.is_in_expression(name))
                && !lacks_parameters
                && !is_designator(name)
                && !is_listed_before_body(name)
                && !self.sema.is_used_enumerator(name)
        })
    }

    /// What a name is in the standard library's classes that a base is, or derives from.
    fn standard_member_through(&self, class: &Entity<'f>, base: &Base<'f>, name: Loc<'f>) -> Kinds {
        if !bases::any_has(name.text()) {
            return Kinds::empty();
        }
        let in_bases = |class: Entity<'f>| -> Kinds {
            self.sema.bases(&class, true).iter().map(|base| standard_member(&class, base, name)).collect()
        };
        let further: Kinds = base.named.classes.iter().flat_map(|one| self.sema.ancestors(one)).map(in_bases).collect();
        standard_member(class, base, name) | further
    }

    fn is_in_expression(&self, name: Loc<'f>) -> bool {
        let code = name.code();
        let Some(entity) = self.sema.declaration(name) else {
            return self.sema.outer(name.source).is_none_or(|outer| self.is_in_expression(outer));
        };
        let decl = &entity.decl;
        let mut groups = code.groups_around(name.at, decl.first);
        decl.head_end().is_some_and(|start| start < name.at)
            || entity.kind() == DeclKind::MacroCall
            || code.kind(decl.first) == Kind::StaticAssert
            || name.before() == Kind::Assign
            || groups.any(|open| matches!(code.kind(open - 1), Kind::Decltype | Kind::Sizeof | Kind::Noexcept))
    }

    fn is_bound(&self, name: Loc<'f>) -> bool {
        let found = self.sema.lookup(name);
        // A function of a namespace that this call cannot mean does not count.
        let needs_arguments = |entity: &Entity| {
            let code = entity.code();
            let first = code.parameters(entity.decl.parameters).next();
            entity.kind() == DeclKind::Function
                && first.is_some_and(|first| {
                    !first.has_initializer() && code.find(first.tokens(), Kind::Ellipsis).is_none()
                })
        };
        let is_builtin_variable = name.after() == Kind::Dot && is_device_builtin(name.text());
        let is_misfit = is_empty_call(name) && found.class.is_none() && found.entities.iter().all(needs_arguments);
        // A header that only might be included gives way to the word of a compiler.
        let is_remote = |entity: &Entity| !self.facts.included(name.source.file).contains(entity.source.file);
        let is_refuted = found.class.is_none() && found.entities.iter().all(is_remote) && self.is_logged(name);
        !found.is_empty() && !is_misfit && !is_refuted || name.is_macro() || is_builtin_variable
    }

    /// The member function that `int rows = rows();` calls: the local that hides it is a number.
    fn hidden_function(&self, name: Loc<'f>, class: &Entity<'f>) -> Option<Inherited<'f>> {
        let found = (is_empty_call(name) && self.sema.is_templated(class)).then(|| self.sema.lookup_inside(name))?;
        let is_variable = |local: &&Entity| matches!(local.kind(), DeclKind::Parameter | DeclKind::Variable);
        let local = found.entities.first().filter(is_variable).filter(|local| local.decl.is_local())?;
        let is_hiding = local.key() != name.key() && self.sema.guessing().entity_type(local).is_number();
        let kinds = Kinds::of(is_hiding.then(|| self.sema.likely_members(&[*class], name.text()))?);
        kinds.contains(Kinds::FUNCTION).then_some(Inherited { class: *class, base: None, kinds })
    }
}

/// What a name is in a base like `std::vector<T>`, which the project does not define.
fn standard_member(class: &Entity, base: &Base, name: Loc) -> Kinds {
    let code = class.code();
    let last = code.name_from(base.tokens.start).filter(|_| base.named.classes.is_empty());
    let spelled = last.map(|(_, last)| code.spell_name(base.tokens.start, last)).unwrap_or_default();
    let kinds = spelled.strip_prefix(b"std::").map_or(Kinds::empty(), |template| bases::kinds(template, name.text()));
    let is_misused =
        kinds == Kinds::FUNCTION && name.after() != Kind::LParen || kinds == Kinds::TYPE && name.after() == Kind::Less;
    if is_misused { Kinds::empty() } else { kinds }
}

fn is_empty_call(name: Loc) -> bool {
    name.after() == Kind::LParen && name.code().kind(name.at + 2) == Kind::RParen
}

/// The member in `offsetof(Class, member)`, or the name of an operand or a label in `asm(...)`.
fn is_designator(name: Loc) -> bool {
    let code = name.code();
    let mut groups = name.groups_around();
    let is_assembly = |open: Tok| {
        let is_qualifier = |&at: &Tok| matches!(code.kind(at), Kind::Const | Kind::Inline | Kind::Jump);
        (0..open).rev().find(|at| !is_qualifier(at)).is_some_and(|keyword| code.kind(keyword) == Kind::Asm)
    };
    groups.next().is_some_and(|open| match code.kind(open) {
        Kind::LBracket => groups.next().is_some_and(is_assembly),
        _ => is_assembly(open) || name.is_in_offsetof(),
    })
}

/// Whether the parentheses before a body around a name declare it. That shows a parameter of a head that was misread,
/// such as `enable_if<N < M>::type f(int depth)`.
fn is_listed_before_body(name: Loc) -> bool {
    let (code, start) = (name.code(), name.declaration().map_or(name.at, |owner| owner.decl.first));
    let declares = |at: Tok| {
        code.text(at) == name.text()
            && matches!(code.kind(at - 1), Kind::Builtin | Kind::Ident)
            && matches!(code.kind(at + 1), Kind::Comma | Kind::RParen)
    };
    code.groups_around(name.at, start).filter(|&open| code.kind(open) == Kind::LBrace).any(|open| {
        let close = open - 1 - Tok::from(code.kind(open - 1) == Kind::Const);
        code.kind(close) == Kind::RParen && code.partner(close).is_some_and(|list| code.inside(list).any(declares))
    })
}

/// An identifier that is looked up, as far as its neighbours tell.
fn is_plain_use(name: Loc) -> bool {
    use Kind::*;
    let ends_type = name.before() == Greater && name.code().partner(name.at - 1).is_some() && name.after() != Ident;
    let is_declared = name.before().is_indirection() && matches!(name.code().kind_before(name.at, 2), Const | Builtin);
    let is_label = name.after() == Colon && matches!(name.before(), Semi | LBrace | RBrace | Colon);
    let after = name.template_arguments().map_or(name.after(), |arguments| name.code().kind(arguments.end + 1));
    name.kind() == Ident
        && name.selector().is_none()
        && !matches!(name.before(), Ident | Builtin | Auto | Class | Enum | Namespace | Jump | Paste | Hash | Ellipsis)
        && (after == Scope || !matches!(name.before(), Using | Typename))
        && after != Paste
        && !(name.before() == Tilde && name.code().kind_before(name.at, 2).selects())
        && !ends_type
        && !is_label
        && !is_declared
}
