//! Unqualified names that only a dependent base declares, and how to reach them.

use crate::facts::names::{Dependence, Kinds};
use crate::facts::standard::{self, habits};
use crate::facts::{Analysis, Answer, Entity, Loc, Origin, Role, Source};
use crate::scan::{DeclKind, Kind, StatementKind, Tok, Toks, Traits, is_macro_case};
use crate::text::Span;

struct Inherited<'f> {
    class: Entity<'f>,
    /// The base that is known to declare it.
    base: Option<Toks>,
    kinds: Kinds,
}

impl<'f> Analysis<'f> {
    /// Whether the name binds to nothing where it stands, and is meant as a member of a dependent base.
    pub fn is_inherited(&self, name: Loc<'f>) -> Answer {
        let Some(inherited) = self.inherited(name) else { return Answer::No };
        // A block without a head belongs to a macro before it.
        let is_headless = self.declaration(name).is_some_and(|user| name.code().kind(user.decl.first) == Kind::LBrace);
        if is_headless || self.is_assembler(name) || self.is_macro_parameter(name) {
            return Answer::No;
        }
        let Some(call) = name.macros_around().last() else { return self.is_unbound(name, &inherited) };
        // A macro may declare its argument, or select it from an object.
        let Some(expansion) = self.expansion(call) else {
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
            && (name.after() == Kind::End || self.outer(name.source).is_some_and(|call| call.selector().is_some()));
        !matches!(name.source.origin, Origin::Attribute(_))
            && !is_cut_off
            && is_plain_use(name)
            && match self.member_kinds(name.text()) {
                kinds if name.is_qualifier() => kinds.contains(Kinds::TYPE),
                kinds => !kinds.is_empty() || self.is_logged(name),
            }
    }

    /// Whether a compiler said that it does not know the name here.
    fn is_logged(&self, name: Loc<'f>) -> bool {
        let place = name.place();
        let mut errors = self.project.hints.errors_at(place.file, Span::new(place.offset, place.offset + 1));
        errors.any(|error| error.undeclared.iter().chain(&error.names).any(|logged| logged.as_bytes() == name.text()))
    }

    /// What the members of that name are in the classes that are compiled together with a file.
    fn nearby_kinds(&self, name: Loc<'f>) -> Kinds {
        let file = name.source.file;
        // A piece of an umbrella header that is not among the sources may be compiled with anything.
        if self.file(file).role == Role::Header
            && self.graph().to(file).is_empty()
            && self.graph().from(file).is_empty()
        {
            return self.member_kinds(name.text());
        }
        let is_near = self.companions(file);
        self.member_symbols(name.text()).filter(|member| is_near(member.file)).map(|member| member.kinds()).collect()
    }

    /// The names of a file that are worth a lookup, as far as their classes tell.
    pub fn names_in_class_templates(&self, source: &'f Source) -> Vec<Loc<'f>> {
        let mut names = Vec::new();
        let mut add = |tokens: Toks, classes: &[Entity<'f>]| {
            let is_derived = classes.iter().any(|class| self.has_dependent_base(class));
            let all = tokens.filter(|&at| source.code.kind(at) == Kind::Ident).map(|at| source.at(at));
            names.extend(all.filter(|&name| is_derived || is_empty_call(name) && name.selector().is_none()));
        };
        if let Some(outer) = self.outer(source) {
            add(source.code.all(), &self.classes_around(outer));
        }
        for entity in source.code.decls.iter().map(|&decl| Entity { source, decl }) {
            if entity.kind() == DeclKind::Class && entity.decl.body != 0 && self.is_templated(&entity) {
                add(entity.decl.tokens(), &[entity]);
            } else if entity.decl.is_qualified(&source.code) && entity.is_template() {
                add(
                    entity.decl.tokens(),
                    &self.owners(&entity).into_iter().map(|(class, _)| class).collect::<Vec<_>>(),
                );
            }
        }
        names.sort_by_key(|name| name.at);
        names.dedup_by_key(|name| name.at);
        names
    }

    fn inherited(&self, name: Loc<'f>) -> Option<Inherited<'f>> {
        let is_derived = |class: &Entity<'f>| self.has_dependent_base(class);
        if !is_plain_use(name)
            || !is_empty_call(name) && !self.any_class_around(name, is_derived)
            || !self.may_be_inherited(name)
        {
            return None;
        }
        let classes = self.classes_around(name);
        if let Some(hidden) = classes.first().and_then(|class| self.hidden_function(name, class)) {
            return Some(hidden);
        }
        let mut derived = classes.iter().filter(|class| self.has_dependent_base(class)).peekable();
        let innermost = **derived.peek()?;
        let is_declared = || self.is_declared_name(name) || self.body_at(name).declares(name.text(), name.at);
        if self.is_bound(name) || is_declared() || self.is_initialised_member(name) {
            return None;
        }
        let in_base = |class: &Entity<'f>| {
            let (strict, likely) = (self.bases(class, false), self.bases(class, true));
            let dependent =
                likely.iter().zip(strict.iter()).filter(|(_, base)| base.named.dependent == Dependence::Yes);
            dependent.into_iter().find_map(|(base, _)| {
                let members = self.likely_members(&base.named.classes, name.text());
                let kinds = Kinds::of(members.iter().copied());
                (!kinds.is_empty()).then(|| Inherited { class: *class, base: Some(base.tokens.clone()), kinds })
            })
        };
        let found = derived.find_map(in_base).or_else(|| {
            let kinds = self.nearby_kinds(name);
            let is_value = !kinds.contains(Kinds::TYPE)
                && (!kinds.is_empty() || self.is_logged(name) && name.after() != Kind::Ident);
            (is_value && self.has_unknown_base(&innermost)).then_some(Inherited { class: innermost, base: None, kinds })
        });
        // Where a declaration spells its type, a function or a field can only be the operand of `decltype` or `sizeof`.
        let is_type = |found: &Inherited| found.kinds.contains(Kinds::TYPE);
        found.filter(|found| !name.is_qualifier() || is_type(found)).filter(|found| {
            let is_constant = found.kinds.contains(Kinds::TYPE) || found.kinds.contains(Kinds::STATIC | Kinds::DATA);
            (is_constant && name.after() != Kind::LParen || self.is_in_expression(name))
                && !is_designator(name)
                && !self.is_used_enumerator(name)
        })
    }

    fn is_in_expression(&self, name: Loc<'f>) -> bool {
        let code = name.code();
        let Some(entity) = self.declaration(name) else {
            return self.outer(name.source).is_none_or(|outer| self.is_in_expression(outer));
        };
        let decl = &entity.decl;
        let mut groups = code.groups_around(name.at, decl.first);
        [decl.body, decl.initializer].iter().any(|&start| start != 0 && start < name.at)
            || entity.kind() == DeclKind::MacroCall
            || code.kind(decl.first) == Kind::StaticAssert
            || name.before() == Kind::Assign
            || groups.any(|open| matches!(code.kind(open - 1), Kind::Decltype | Kind::Sizeof | Kind::Noexcept))
    }

    fn is_bound(&self, name: Loc<'f>) -> bool {
        let found = self.lookup(name);
        // A function of a namespace that this call cannot mean does not count.
        let needs_arguments = |entity: &Entity| {
            let code = entity.code();
            let first = code.parameters(entity.decl.parameters).next();
            entity.kind() == DeclKind::Function
                && first
                    .is_some_and(|first| first.initializer == 0 && code.find(first.tokens(), Kind::Ellipsis).is_none())
        };
        let is_builtin_variable = name.after() == Kind::Dot && crate::facts::device::is_device_builtin(name.text());
        let is_misfit = is_empty_call(name) && found.class.is_none() && found.entities.iter().all(needs_arguments);
        // A header that only might be included gives way to the word of a compiler.
        let is_remote = |entity: &Entity| !self.included(name.source.file).contains(entity.source.file);
        let is_refuted = found.class.is_none() && found.entities.iter().all(is_remote) && self.is_logged(name);
        !found.is_empty() && !is_misfit && !is_refuted || name.is_macro() || is_builtin_variable
    }

    /// The member function that `int rows = rows();` calls: the local that hides it is a number.
    fn hidden_function(&self, name: Loc<'f>, class: &Entity<'f>) -> Option<Inherited<'f>> {
        let found = (is_empty_call(name) && self.is_templated(class)).then(|| self.lookup_inside(name))?;
        let is_variable = |local: &&Entity| matches!(local.kind(), DeclKind::Parameter | DeclKind::Variable);
        let local = found.entities.first().filter(is_variable).filter(|local| local.decl.is_local())?;
        let is_hiding = local.key() != name.key() && self.is_arithmetic(local);
        let kinds = Kinds::of(is_hiding.then(|| self.likely_members(&[*class], name.text()))?);
        kinds.contains(Kinds::FUNCTION).then_some(Inherited { class: *class, base: None, kinds })
    }

    /// Whether a declaration has a fundamental type, or one that the C library names.
    fn is_arithmetic(&self, entity: &Entity<'f>) -> bool {
        let mut entity = *entity;
        for _ in 0..8 {
            let mut last = entity.source.at(entity.decl.type_name().end.saturating_sub(1));
            last = self.expansion(last).map_or(last, |text| text.at(text.code.all().end - 1));
            if entity.decl.is(Traits::POINTER) || last.kind() != Kind::Ident {
                return !entity.decl.is(Traits::POINTER) && last.kind() == Kind::Builtin;
            }
            match self.guessing().name(last).binding.entities.first() {
                Some(alias) if alias.kind() == DeclKind::Alias => entity = *alias,
                found => {
                    return found.is_none()
                        && last.text().ends_with(b"_t")
                        && !standard::c_headers(last.text()).is_empty();
                }
            }
        }
        false
    }

    /// `member(1)` or `Base(1)` among a constructor's initialisers.
    pub fn is_initialised_member(&self, name: Loc<'f>) -> bool {
        self.declaration(name).is_some_and(|entity| {
            let list = entity.decl.initial_value(name.code());
            entity.kind() == DeclKind::Function
                && list.contains(&name.at)
                && name.code().enclosing(name.at, list.start).is_none()
        })
    }

    /// Whether nothing from outside the project, or from a macro that cannot be read, may bind it either.
    fn is_unbound(&self, name: Loc<'f>, inherited: &Inherited<'f>) -> Answer {
        let (code, text) = (name.code(), name.text());
        let has_dependent_arguments = name.after() == Kind::LParen
            && self.strictly().expression(name.source, code.inside(name.at + 1)).dependent != Dependence::No;
        let is_free_function = || {
            habits::is_found_by_argument(text)
                || self.global_symbols(text).any(|other| other.kinds().contains(Kinds::FUNCTION))
        };
        let may_be_outside = !is_empty_call(name)
            && (habits::is_found_by_argument(text) || inherited.base.is_none())
            && self.is_using_namespace(name, b"std");
        let is_global_elsewhere = || inherited.base.is_none() && !is_empty_call(name) && self.may_be_global(text);
        let is_open = has_dependent_arguments && is_free_function()
            || self.may_be_found_by_argument(name)
            || may_be_outside
            || is_global_elsewhere()
            || self.follows_opaque_macro(name, inherited);
        (!self.is_c_library(name, inherited)).and(|| if is_open { Answer::Unknown } else { Answer::Yes })
    }

    /// Whether the namespace of an argument's class has a function of this name.
    fn may_be_found_by_argument(&self, name: Loc<'f>) -> bool {
        let (code, text) = (name.code(), name.text());
        let has_function = |class: &Entity<'f>| {
            let mut functions = self.global_symbols(text).filter(|other| other.kinds().contains(Kinds::FUNCTION));
            functions.any(|function| function.namespace() == class.namespace() && !function.is_out_of_line())
        };
        // The library's aliases for numbers bring no namespace with them.
        let is_number = |argument: &Toks| {
            let found = self.guessing().name(name.to(argument.end - 1)).binding.entities;
            found.first().is_some_and(|variable| self.is_arithmetic(variable))
        };
        name.call_arguments().into_iter().flat_map(|open| code.items(code.inside(open.at))).any(|argument| {
            let given = self.guessing().expression(name.source, argument.clone());
            given.classes.iter().any(has_function)
                || given.is_outside && habits::is_found_by_argument(text) && !is_number(&argument)
        })
    }

    fn is_c_library(&self, name: Loc<'f>, inherited: &Inherited) -> Answer {
        let headers = standard::c_headers(name.text());
        if headers.is_empty() || is_empty_call(name) && !habits::takes_no_arguments(name.text()) {
            return Answer::No;
        }
        // A header gets what its includers have included.
        let is_open = inherited.base.is_none()
            || !self.graph().to(name.source.file).is_empty() && name.template_arguments().is_none();
        let mut answer = if is_open { Answer::Unknown } else { Answer::No };
        for id in self.included(name.source.file).iter() {
            let file = self.file(id);
            for (index, line) in file.outline.live() {
                let Some(include) = line.include(&file.bytes) else { continue };
                let spelled = file.spelling(include.header);
                let is_named = |header: &&str| {
                    spelled == header.as_bytes()
                        || spelled.strip_prefix(b"c") == header.strip_suffix(".h").map(str::as_bytes)
                };
                if headers.iter().any(is_named) {
                    return Answer::Yes;
                }
                // Any header from outside may include it in turn.
                if self.graph().targets(id, index).next().is_none() {
                    answer = Answer::Unknown;
                }
            }
        }
        answer
    }

    /// Whether a macro may have declared the name unseen: in the class, in the function's head, or earlier in its body.
    fn follows_opaque_macro(&self, name: Loc<'f>, inherited: &Inherited<'f>) -> bool {
        let (class, code) = (&inherited.class, name.code());
        let is_call = |call: &Loc<'f>| is_macro_case(call.text()) && call.after() == Kind::LParen;
        let is_opaque = |call: &Loc<'f>| self.expansion(*call).is_none();
        let takes_it = |call: &Loc<'f>| {
            call.code().items(call.code().inside(call.at + 1)).any(|item| call.code().text(item.end - 1) == name.text())
        };
        let members = class.code().members(Some(&class.decl)).filter(|member| member.kind == DeclKind::MacroCall);
        let mut in_class = members.map(|call| class.source.at(call.name)).filter(is_call).filter(is_opaque);
        let earlier = self.declaration(name).map_or(0..0, |user| user.decl.first..name.at).map(|at| name.to(at));
        let mut in_function = earlier.filter(is_call).filter(|call| !call.macro_call().contains(&name.at));
        let is_guess = inherited.base.is_none();
        // A macro may also make a template's parameters, or those of the function that it stands in.
        let has_macro_head = (class.decl.first..class.decl.specifiers).any(|at| class.source.at(at).is_macro());
        if is_guess && (has_macro_head || !name.source.is_file()) {
            return true;
        }
        in_class.any(|call| is_guess || takes_it(&call))
            || in_function.any(|call| {
                let is_head = code.kind(call.macro_call().end) != Kind::Semi;
                takes_it(&call) && (is_head || is_guess && is_opaque(&call))
                    || is_guess && call.is_macro() && is_opaque(&call)
            })
    }

    /// What must stand before an inherited name: `this->`, or a qualifier where there is no `this` to use.
    pub fn access_to(&self, name: Loc<'f>) -> Option<Vec<u8>> {
        let inherited = self.inherited(name)?;
        let is_type = inherited.kinds.contains(Kinds::TYPE);
        let is_constant = inherited.kinds.contains(Kinds::STATIC) && self.may_need_constant(name);
        let mut access = Vec::new();
        if !is_type && !is_constant && self.has_this(name, &inherited.class) {
            access.extend(b"this->");
        } else {
            if is_type && !name.is_qualifier() && !self.is_assumed_type(name, || false) {
                access.extend(b"typename ");
            }
            // Out of line, the base clause's parameters may have other names.
            let (class, code) = (&inherited.class, inherited.class.code());
            let is_inside = name.source.id == class.source.id && class.decl.tokens().contains(&name.at);
            let base = inherited.base.filter(|base| is_inside && code.kind(base.end - 1) != Kind::Ellipsis);
            access.extend(base.map_or_else(|| class.name().to_vec(), |base| code.spell(base)));
            access.extend(b"::");
        }
        if name.template_arguments().is_some() && inherited.kinds.contains(Kinds::TEMPLATE) {
            access.extend(b"template ");
        }
        Some(access)
    }

    fn has_this(&self, name: Loc<'f>, class: &Entity<'f>) -> bool {
        let Some((loc, user)) = self.outward(name).find_map(|loc| Some((loc, self.declaration(loc)?))) else {
            return false;
        };
        let code = loc.code();
        let is_static = |member: &Entity| {
            member.decl.is(Traits::STATIC | Traits::FRIEND)
                || member.loc().kind() == Kind::Operator && matches!(member.loc().after(), Kind::New | Kind::Delete)
                || member.decl.parameters != 0 && member.code().kind(member.decl.parameters + 1) == Kind::This
        };
        let is_declared_static =
            user.decl.is_qualified(code) && self.declared_members(class, user.name()).iter().any(is_static);
        let starts = match user.kind() {
            DeclKind::Function => code.skip(user.decl.parameters),
            DeclKind::Variable if user.decl.initializer != 0 && code.kind(user.decl.initializer) != Kind::Colon => {
                user.decl.initializer
            }
            _ => return false,
        };
        let body = self.body_at(loc);
        let mut closures = body.around(loc.at).filter(|(_, statement)| statement.kind == StatementKind::Closure);
        let hides_this = |open: u32| {
            let captures = (open.saturating_sub(256).max(user.decl.first)..open).rev();
            let mut captures =
                captures.filter(|&at| code.kind(at) == Kind::LBracket && code.lambda_body(at) == Some(open));
            captures.next().is_some_and(|captures| {
                !code.items(code.inside(captures)).any(|item| {
                    item.len() == 1 && code.kind(item.start) != Kind::Ident || code.kind(item.end - 1) == Kind::This
                })
            })
        };
        loc.at >= starts
            && !is_static(&user)
            && !is_declared_static
            && self.classes_around(name).first() == Some(class)
            && !closures.any(|(_, closure)| hides_this(closure.tokens.start))
    }

    fn may_need_constant(&self, name: Loc<'f>) -> bool {
        use Kind::*;
        let code = name.code();
        let body = self.body_at(name);
        let Some((_, statement)) = body.around(name.at).next() else { return false };
        let start = statement.tokens.start;
        let mut groups = code.groups_around(name.at, start);
        matches!(code.kind(start), StaticAssert | Case | Constexpr | Const | Static | Enum | Using | Typedef)
            || code.kind(start + 1) == Constexpr
            || groups.any(|open| {
                code.kind(open) == Less || code.kind(open) == LBracket && statement.kind == StatementKind::Declaration
            })
    }
}

fn is_empty_call(name: Loc) -> bool {
    name.after() == Kind::LParen && name.code().kind(name.at + 2) == Kind::RParen
}

/// The member in `offsetof(Class, member)`, or the name of an operand or a label in `asm(...)`.
fn is_designator(name: Loc) -> bool {
    let code = name.code();
    let mut groups = code.groups_around(name.at, name.declaration().map_or(1, |user| user.decl.first));
    let is_assembly = |open: Tok| {
        let is_qualifier = |&at: &Tok| matches!(code.kind(at), Kind::Const | Kind::Inline | Kind::Jump);
        (0..open).rev().find(|at| !is_qualifier(at)).is_some_and(|keyword| code.kind(keyword) == Kind::Asm)
    };
    groups.next().is_some_and(|open| match code.kind(open) {
        Kind::LBracket => groups.next().is_some_and(is_assembly),
        _ => is_assembly(open) || name.is_in_offsetof(),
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
        && !ends_type
        && !is_label
        && !is_declared
}
