//! `is KIND`: what sort of code a capture is.

use super::vocabulary::Context;
use crate::parse::{DeclKind, Kind, Operand, Traits};
use crate::project::{Answer, Entity, Site};
use crate::syntax;
use crate::text::did_you_mean;

/// The kinds of node in the grammar are kinds too.
const KINDS: [&str; 20] = [
    "literal",
    "number",
    "string",
    "name",
    "call",
    "pure",
    "pointer",
    "constant",
    "declaration",
    "macro",
    "namespace",
    "type",
    "function",
    "method",
    "variable",
    "local",
    "parameter",
    "field",
    "global",
    "enumerator",
];

pub fn check(kind: &str) -> Result<(), String> {
    if KINDS.contains(&kind) || syntax::is_node_kind(kind) {
        return Ok(());
    }
    let hint = Some(did_you_mean(kind, KINDS)).filter(|hint| !hint.is_empty());
    Err(format!(
        "unknown kind `{kind}`{}",
        hint.unwrap_or_else(|| format!("; it is a node of `cxxmend tree`, or one of: {}", KINDS.join(", ")))
    ))
}

pub fn is<'f>(context: &Context<'_, 'f>, site: &Site<'f>, kind: &str) -> Answer {
    let (sema, code, tokens) = (context.sema, site.code(), site.tokens.clone());
    let unsigned = tokens.start + u32::from(matches!(code.text(tokens.start), b"-" | b"+"))..tokens.end;
    let consists_of =
        |wanted: fn(Kind) -> bool| !unsigned.is_empty() && unsigned.clone().all(|at| wanted(code.kind(at)));
    let name = site.name().filter(|_| code.is_postfix(tokens.clone()) || tokens.len() == 1);
    match kind {
        _ if tokens.is_empty() => Answer::No,
        "literal" => consists_of(Kind::is_literal).into(),
        "constant" if consists_of(Kind::is_literal) => Answer::Yes,
        "number" => consists_of(|kind| kind == Kind::Number).into(),
        "string" => consists_of(|kind| kind == Kind::String).into(),
        "name" => name.is_some_and(|name| name.name_start() == tokens.start).into(),
        "call" => {
            let ends_in_call = matches!(
                code.operand_ending(tokens.end - 1),
                Operand::Call { .. } | Operand::OperatorCall { .. } | Operand::IndirectCall(_)
            );
            (ends_in_call && code.is_postfix(tokens)).into()
        }
        "pure" => sema.side_effect_in(site.first(), tokens).is_none().into(),
        "pointer" => match sema.type_at(site) {
            given if given.is_guess || !given.is_pointer() && given.name().is_none() => Answer::Unknown,
            given => given.is_pointer().into(),
        },
        "declaration" => name.is_some_and(|name| sema.is_declaration_of(name) || name.declared().is_some()).into(),
        "macro" => name.map_or(Answer::No, |name| match name.is_macro() {
            false if sema.is_outside_macro(name) => Answer::Unknown,
            is_macro => is_macro.into(),
        }),
        "type" if code.kind(tokens.start) == Kind::Builtin && code.kind(tokens.start + 1) != Kind::LParen => {
            Answer::Yes
        }
        _ if KINDS.contains(&kind) => name.map_or(Answer::No, |name| {
            let binding = sema.guessing().name(name).binding;
            let found = sema.declaration(name).and(name.declared()).map_or(binding.entities, |own| vec![own]);
            let count = found.iter().filter(|entity| declares(context, entity, kind)).count();
            match binding.namespace {
                Some(_) if found.is_empty() => (kind == "namespace").into(),
                _ if found.is_empty() || count > 0 && count < found.len() => Answer::Unknown,
                _ => (count > 0).into(),
            }
        }),
        _ => syntax::is_node(code, tokens, kind).map_or(Answer::Unknown, Answer::from),
    }
}

fn declares<'f>(context: &Context<'_, 'f>, entity: &Entity<'f>, kind: &str) -> bool {
    let is_member = || !entity.decl.is_local() && context.sema.class_of(entity).is_some();
    match (kind, entity.kind()) {
        ("type", _) => entity.decl.is_type(),
        ("namespace", DeclKind::Namespace | DeclKind::NamespaceAlias)
        | ("function", DeclKind::Function)
        | ("variable", DeclKind::Variable | DeclKind::Parameter)
        | ("parameter", DeclKind::Parameter)
        | ("enumerator" | "constant", DeclKind::Enumerator)
        | ("constant", DeclKind::ValueParameter) => true,
        ("method", DeclKind::Function) | ("field", DeclKind::Variable) => is_member(),
        ("local", DeclKind::Variable) => entity.decl.is_local(),
        ("global", DeclKind::Variable) => !entity.decl.is_local() && !is_member(),
        ("constant", DeclKind::Variable) => entity.decl.is(Traits::CONSTANT) && !entity.decl.is(Traits::POINTER),
        _ => false,
    }
}
