//! Lookup in classes and their bases.

use std::rc::Rc;

use super::Sema;
use super::lookup::Binding;
use super::types::{Dependence, Type};
use crate::parse::{Decl, DeclKind, Kind, Toks, Traits};
use crate::project::{Entity, Loc, Origin, Source, Symbol, declares_name, holder, joined_path};

/// How many classes one search may visit.
const MAX_CLASSES: usize = 96;

#[derive(Clone)]
pub struct Base<'f> {
    /// Its name in the base clause.
    pub tokens: Toks,
    pub named: Type<'f>,
}

impl<'f> Sema<'f> {
    /// The members of that name that the class itself declares, also by macros and included files.
    pub fn declared_members(&self, class: &Entity<'f>, name: &[u8]) -> Vec<Entity<'f>> {
        let code = class.code();
        if !class.decl.has_body() {
            return Vec::new();
        }
        if class.decl.is_local() {
            return self.members_of_local_class(class, name);
        }
        let is_direct = |member: &Entity| {
            member.decl.parent == class.decl.index
                || holder(code, &member.decl).is_some_and(|holder| holder.index == class.decl.index)
        };
        let mut found: Vec<Entity> = named_in(class.source, Some(&class.decl), name).filter(is_direct).collect();
        for part in self.parts(class).iter() {
            found.extend(named_in(part, None, name).filter(|member| holder(&part.code, &member.decl).is_none()));
        }
        found
    }

    /// The expansions and files that stand among the members of a class.
    fn parts(&self, class: &Entity<'f>) -> Rc<[&'f Source]> {
        self.caches.class_parts.get(class.key(), || {
            let expansions = self.calls_among_members(class).into_iter().filter_map(|call| self.facts.expansion(call));
            expansions.chain(self.files_among_members(class)).collect()
        })
    }

    fn files_among_members(&self, class: &Entity<'f>) -> Vec<&'f Source> {
        let span = class.code().span_of(class.decl.tokens());
        let edges = self.facts.graph().from(class.source.file).iter().filter(|_| class.source.is_file());
        edges
            .filter(|edge| span.contains(self.facts.include_place(edge).offset))
            .map(|edge| self.facts.source(edge.to))
            .collect()
    }

    /// The macros, the project's or not, that stand for members of a class or for its enumerators.
    fn calls_among_members(&self, class: &Entity<'f>) -> Vec<Loc<'f>> {
        let mut calls = calls_among(class.source, Some(&class.decl));
        calls.extend(self.files_among_members(class).into_iter().flat_map(|file| calls_among(file, None)));
        calls
    }

    /// The macros among the members of a class that cannot be read, also those that its other macros expand to.
    pub fn unread_calls_in(&self, class: &Entity<'f>) -> Vec<Loc<'f>> {
        let unread =
            |call: Loc<'f>| self.facts.expansion(call).map_or_else(|| vec![call], |made| calls_among(made, None));
        self.calls_among_members(class).into_iter().flat_map(unread).collect()
    }

    pub fn bases(&self, class: &Entity<'f>, guess: bool) -> Rc<[Base<'f>]> {
        if class.kind() != DeclKind::Class || !class.decl.has_initializer() {
            return Rc::new([]);
        }
        self.caches.bases.get_once((class.key(), guess), || {
            let code = class.code();
            let base = |item: Toks| {
                let start = item.clone().find(|&at| !matches!(code.kind(at), Kind::Access | Kind::Virtual))?;
                let tokens = start..item.end;
                Some(Base { named: self.resolver(guess).type_of(class.source, tokens.clone()), tokens })
            };
            code.items(class.decl.initial_value(code)).filter_map(base).collect()
        })
    }

    pub fn has_dependent_base(&self, class: &Entity<'f>) -> bool {
        self.bases(class, false).iter().any(|base| base.named.dependent == Dependence::Yes)
    }

    /// What a compiler finds inside the class before it is instantiated: dependent bases are left out.
    pub fn own_member(&self, class: &Entity<'f>, name: &'f [u8]) -> Binding<'f> {
        if class.name() == name {
            return Binding::of(vec![*class]);
        }
        let declared = self.declared_members(class, name);
        if !declared.is_empty() || !class.decl.has_initializer() {
            return Binding::of(declared);
        }
        let is_concrete: Vec<bool> =
            self.bases(class, false).iter().map(|base| base.named.dependent != Dependence::Yes).collect();
        if !is_concrete.contains(&true) {
            return Binding::default();
        }
        let bases = self.bases(class, true);
        let concrete = bases.iter().zip(is_concrete).filter(|(_, is_concrete)| *is_concrete);
        let classes: Vec<Entity> = concrete.flat_map(|(base, _)| base.named.classes.iter().copied()).collect();
        Binding { is_instantiated: true, ..Binding::of(self.likely_members(&classes, name)) }
    }

    /// The members of that name in any specialisation of these classes, or else in their nearest bases.
    pub fn likely_members(&self, classes: &[Entity<'f>], name: &'f [u8]) -> Vec<Entity<'f>> {
        let of_one = |class: &Entity<'f>| {
            self.caches.likely_members.get_once((class.key(), name), || {
                let mut found = Vec::new();
                self.walk_bases(self.variants(class), |class| {
                    let declared = if class.name() == name { vec![*class] } else { self.declared_members(class, name) };
                    found.extend(&declared);
                    declared.is_empty() || declared.iter().any(|member| member.kind() == DeclKind::Using)
                });
                found
            })
        };
        classes.iter().flat_map(of_one).collect()
    }

    /// Whether a base at any distance is a template parameter, or a class from outside the project.
    pub fn has_unknown_base(&self, class: &Entity<'f>) -> bool {
        let is_unknown = |class: &Entity<'f>, base: &Base<'f>| {
            let variants: Vec<Entity> = base.named.classes.iter().flat_map(|base| self.variants(base)).collect();
            // Which class an alias or a member type stands for is only a guess.
            let last = class.code().name_from(base.tokens.start).map_or(0, |(_, last)| last);
            variants.is_empty() || variants.iter().any(|variant| variant.name() != class.code().text(last))
        };
        let mut has_unknown = false;
        let met = self.walk_bases(vec![*class], |class| {
            has_unknown = has_unknown || self.bases(class, true).iter().any(|base| is_unknown(class, base));
            !has_unknown
        });
        has_unknown || met.len() >= MAX_CLASSES
    }

    /// The class with all its bases and their specialisations.
    pub fn ancestors(&self, class: &Entity<'f>) -> Vec<Entity<'f>> {
        self.walk_bases(vec![*class], |_| true)
    }

    /// Visits classes, nearest first, and the bases of those for which `visit` is true. Gives all that it met.
    fn walk_bases(&self, mut met: Vec<Entity<'f>>, mut visit: impl FnMut(&Entity<'f>) -> bool) -> Vec<Entity<'f>> {
        for next in 0..MAX_CLASSES {
            let Some(class) = met.get(next).copied() else { break };
            let bases = if visit(&class) { self.bases(&class, true) } else { continue };
            for variant in bases.iter().flat_map(|base| &base.named.classes).flat_map(|base| self.variants(base)) {
                if !met.contains(&variant) {
                    met.push(variant);
                }
            }
        }
        met
    }

    /// The definitions of a class and of its specialisations.
    pub fn variants(&self, class: &Entity<'f>) -> Vec<Entity<'f>> {
        let is_plain = !class.is_template() && class.decl.has_body();
        let is_in_macro = !class.source.is_file() && self.declaration(class.loc()).is_none();
        if is_plain || class.decl.is_local() || is_in_macro || matches!(class.source.origin, Origin::MacroBody(_)) {
            return vec![*class];
        }
        self.caches.variants.get(class.key(), || {
            let is_definition = |other: &Entity| other.kind() == class.kind() && other.decl.has_body();
            let around_call =
                || self.outer(class.source).filter(|_| !class.source.is_file())?.declaration()?.outer_class();
            match class.outer_class().or_else(around_call) {
                Some(parent) => {
                    let is_outside = |other: &Entity| {
                        let code = other.code();
                        other.decl.is_qualified(code)
                            && code
                                .part_before(other.decl.name - 1)
                                .is_some_and(|part| code.text(part) == parent.name())
                    };
                    let out_of_line = self.facts.global_symbols(class.name()).filter(Symbol::is_out_of_line);
                    let outside = self.facts.entities(out_of_line, class.name()).filter(is_outside);
                    self.declared_members(&parent, class.name())
                        .into_iter()
                        .chain(outside)
                        .filter(is_definition)
                        .collect()
                }
                None => {
                    let may_be_same = |other: &Symbol| {
                        other.defines_class() && (other.namespace() == class.namespace() || other.is_out_of_line())
                    };
                    let is_same = |other: &Entity| {
                        let (code, name) = (other.code(), other.decl.name);
                        let is_qualified_so = || {
                            let qualifier = code.spell_name(code.name_start(name), name - 2);
                            joined_path(other.namespace(), &qualifier) == class.namespace()
                        };
                        other.namespace() == class.namespace() || name > 2 && is_qualified_so()
                    };
                    let mut found = self.visible(class.name(), class.source.file, may_be_same);
                    found.extend(&self.made_globals(class.name(), class.source.file).entities);
                    found.into_iter().filter(is_definition).filter(is_same).take(MAX_CLASSES / 2).collect()
                }
            }
        })
    }
}

fn named_in<'f>(source: &'f Source, outer: Option<&Decl>, name: &[u8]) -> impl Iterator<Item = Entity<'f>> {
    let code = &source.code;
    (code.decls_named(name, outer))
        .filter(move |decl| declares_name(code, decl) && !decl.is(Traits::FRIEND))
        .map(move |&decl| Entity { source, decl })
}

/// The macro calls that stand for declarations directly in `outer`, or at the top of a text.
fn calls_among<'f>(source: &'f Source, outer: Option<&Decl>) -> Vec<Loc<'f>> {
    let mut calls = Vec::new();
    for member in source.code.members(outer) {
        let name = source.at(member.name);
        match member.kind {
            DeclKind::MacroCall => calls.push(name),
            DeclKind::Function | DeclKind::Enumerator | DeclKind::Variable if name.is_macro() => calls.push(name),
            DeclKind::Enum if !member.is(Traits::SCOPED) => calls.extend(calls_among(source, Some(member))),
            _ => {}
        }
    }
    calls
}
