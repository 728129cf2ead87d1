//! The types that declarations have, and that tokens spell. This is the one place where an alias is followed.

use super::resolver::Resolver;
use super::types::{Dependence, Layer, Type};
use crate::parse::{Code, DeclKind, Kind, Toks, Traits};
use crate::project::{Entity, Source};

impl<'f> Resolver<'_, 'f> {
    /// The type that a declaration denotes, has or returns.
    pub fn entity_type(self, entity: &Entity<'f>) -> Type<'f> {
        let sema = self.sema;
        match entity.kind() {
            DeclKind::TypeParameter => Type { parameter: Some(entity.loc()), ..Type::of(Dependence::Yes) },
            DeclKind::Class | DeclKind::Enum => Type {
                dependent: Dependence::when(sema.is_templated(entity)),
                classes: vec![*entity],
                is_exact: true,
                ..Type::default()
            },
            DeclKind::Enumerator => Type::of(Dependence::when(sema.is_templated(entity))),
            _ => sema.caches.types.get_once((entity.key(), self.guess), || {
                sema.nested(|| self.declared_type(entity)).unwrap_or_else(|| Type::of(Dependence::Unknown))
            }),
        }
    }

    fn declared_type(self, entity: &Entity<'f>) -> Type<'f> {
        let (source, code, decl) = (entity.source, entity.code(), &entity.decl);
        let written = decl.type_name();
        let has_type = entity.kind() != DeclKind::Variable
            || !written.is_empty() && (!decl.has_initializer() || !self.is_deduced(source, &written));
        let mut declared = match entity.kind() {
            DeclKind::Parameter | DeclKind::ValueParameter if code.kind(written.start) == Kind::Auto => {
                Type::of(Dependence::Yes)
            }
            DeclKind::Function if code.kind(written.start) == Kind::Auto => {
                let arrow = code.find(code.skip(decl.parameters)..decl.declarator_end, Kind::Arrow);
                let stop = decl.body().unwrap_or(decl.declarator_end);
                let deduced = || Type::of(Dependence::when(self.sema.is_templated(entity)));
                arrow.map_or_else(deduced, |arrow| self.type_of(source, arrow + 1..stop))
            }
            _ if let Some(class) = class_defined_by(entity) => self.entity_type(&class),
            _ if has_type => self.type_of(source, written),
            // The arguments of a class template are deduced, but which template it is is written.
            _ if !written.is_empty() && code.kind(written.end - 1) == Kind::Ident => {
                let dependent = self.expression(source, decl.initial_value(code)).dependent;
                Type { dependent, is_exact: false, ..self.type_of(source, written) }
            }
            // What is deduced in a template waits for its instantiation, even from `*this`.
            _ if !decl.is(Traits::BINDING) && code.kind(decl.initializer) == Kind::Colon => {
                let range = self.expression(source, decl.initial_value(code));
                Type { is_exact: false, ..range.entry() }
            }
            _ if decl.is(Traits::BINDING) => self.bound_part(entity),
            _ => Type { is_exact: false, ..self.expression(source, decl.initial_value(code)) },
        };
        if has_type || declared.layers.is_empty() {
            let layer = |at| if code.kind(at) == Kind::Star { Layer::Pointer } else { Layer::Array };
            declared.layers.extend(decl.indirections(code).map(layer));
        }
        if self.guess && entity.kind() == DeclKind::Alias {
            declared.aliases.push(entity.loc());
        }
        if code.kind(decl.name + 1) == Kind::LBracket && !decl.is(Traits::BINDING) {
            declared.dependent = declared.dependent.or(|| self.mentions(source, code.inside(decl.name + 1)));
        }
        declared
    }

    /// `auto`, `decltype(auto)`, or a class template without its arguments.
    fn is_deduced(self, source: &'f Source, written: &Toks) -> bool {
        let last = source.at(written.end - 1);
        last.kind() == Kind::Auto
            || last.before() == Kind::Auto
            || last.kind() == Kind::Ident && {
                let binding = self.sema.guessing().name(last).binding;
                let is_template = |first: &Entity| first.kind() == DeclKind::Class && first.is_template();
                binding.class.is_none() && !binding.is_instantiated && binding.entities.first().is_some_and(is_template)
            }
    }

    /// The type that some tokens spell.
    pub fn type_of(self, source: &'f Source, tokens: Toks) -> Type<'f> {
        let code = &source.code;
        let is_prefix = |kind: Kind| kind.is_specifier() || matches!(kind, Kind::Typename | Kind::Class | Kind::Enum);
        let start = tokens.clone().find(|&at| !is_prefix(code.kind(at))).unwrap_or(tokens.end);
        let Some((mut end, mut last)) = code.name_from(start).filter(|_| start < tokens.end) else {
            let keywords = start..(start..tokens.end).find(|&at| code.kind(at) != Kind::Builtin).unwrap_or(tokens.end);
            let is_plain = !keywords.is_empty() || code.kind(start).is_literal();
            let fundamental = is_plain.then(|| code.span_of(keywords.clone()).of(&code.bytes));
            let layers = layers_in(code, keywords.end..tokens.end);
            return Type { fundamental, layers, ..Type::of(self.mentions(source, tokens)) };
        };
        if source.at(last).is_macro() {
            end = end.max(source.at(last).macro_call().end);
            (end, last) = code.name_from(end).filter(|_| code.kind(end) == Kind::Scope).unwrap_or((end, last));
        }
        let mut named = self.type_named(source.at(last));
        named.layers.extend(layers_in(code, end..tokens.end));
        named.dependent = named.dependent.or(|| self.mentions(source, end..tokens.end));
        named
    }
}

/// Those of an abstract declarator.
fn layers_in(code: &Code, tokens: Toks) -> Vec<Layer> {
    let layer = |at| match code.kind(at) {
        Kind::Star => Some(Layer::Pointer),
        Kind::LBracket => Some(Layer::Array),
        _ => None,
    };
    code.top_level(tokens).filter_map(layer).collect()
}

/// The class in `typedef struct { ... } name;` and `struct { ... } name;`.
fn class_defined_by<'f>(entity: &Entity<'f>) -> Option<Entity<'f>> {
    let (code, decl) = (entity.code(), &entity.decl);
    let body = code
        .partner(decl.first.checked_sub(1)?)
        .filter(|_| decl.type_name().is_empty() && decl.kind != DeclKind::Function)?;
    let earlier = code.decls.get(..decl.index as usize)?.iter().rev().take_while(|other| other.end > body);
    earlier
        .copied()
        .find(|class| class.kind == DeclKind::Class && class.body == body && class.end == decl.end)
        .map(|class| entity.with(class))
}
