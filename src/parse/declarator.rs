//! Finds the specifiers and declarators of one declaration.

use super::code::{Code, Tok, Toks};
use super::decl::{Decl, DeclKind, Traits};
use super::shapes::is_macro_case;
use super::token::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Namespace,
    Class,
    Block,
    Parameter,
}

/// What stands before the declarators.
pub(super) struct Specifiers {
    /// The parts that all declarators share.
    pub shared: Decl,
    /// A class or enumeration that the specifiers define or announce.
    pub defined: Option<Decl>,
    pub end: Tok,
}

impl Code {
    /// The parameters of a function, a lambda or a handler.
    pub fn parameters(&self, open: Tok) -> impl Iterator<Item = Decl> {
        self.parameters_in(if open == 0 { 0..0 } else { self.inside(open) })
    }

    pub fn parameters_in(&self, list: Toks) -> impl Iterator<Item = Decl> {
        let only_void = list.len() == 1 && self.text(list.start) == b"void";
        self.items(list).filter(move |_| !only_void).map(|item| self.parameter(item, DeclKind::Parameter))
    }

    pub fn template_parameters(&self, head: Tok) -> impl Iterator<Item = Decl> {
        self.items(self.inside(head)).map(|item| {
            let key = self.skip_heads(item.start);
            let name = key + 1 + Tok::from(self.kind(key + 1) == Kind::Ellipsis);
            let after = name + Tok::from(self.kind(name).is_name());
            if !matches!(self.kind(key), Kind::Class | Kind::Typename)
                || after < item.end && self.kind(after) != Kind::Assign
            {
                return self.parameter(item, DeclKind::ValueParameter);
            }
            Decl {
                specifiers: key,
                name: if after > name { name } else { 0 },
                initializer: if after < item.end { after } else { 0 },
                declarator_end: item.end,
                end: item.end,
                ..Decl::new(DeclKind::TypeParameter, item.start)
            }
        })
    }

    fn parameter(&self, item: Toks, kind: DeclKind) -> Decl {
        let specifiers = self.specifiers(item.clone(), Level::Parameter);
        let decl = self.declarator(specifiers.shared, specifiers.end..item.end, Level::Parameter);
        Decl { kind, end: item.end, ..decl }
    }

    /// Skips `template <...>` and `requires ...`, or macros for them, which have parentheses.
    pub(super) fn skip_heads(&self, mut at: Tok) -> Tok {
        while self.kind(at) == Kind::Template && matches!(self.kind(at + 1), Kind::Less | Kind::LParen) {
            at = self.skip(at + 1);
            if self.kind(at) == Kind::LParen {
                at = self.skip(at);
            }
            while self.kind(at) == Kind::Requires || self.kind(at) == Kind::AmpAmp || self.text(at) == b"||" {
                at += 1;
                at = match self.kind(at) {
                    Kind::Requires if self.kind(at + 1) == Kind::LParen => self.skip(self.skip(at + 1)),
                    Kind::Requires => self.skip(at + 1),
                    _ => self.name_from(at).map_or_else(|| self.skip(at), |(end, _)| end),
                };
            }
        }
        at
    }

    pub(super) fn specifiers(&self, tokens: Toks, level: Level) -> Specifiers {
        let mut shared = Decl::new(DeclKind::Variable, tokens.start);
        shared.specifiers = self.skip_heads(tokens.start).min(tokens.end);
        let mut defined = None;
        let mut at = shared.specifiers;
        while at < tokens.end {
            let has_type = shared.type_start != 0;
            let mut type_name = None;
            match self.kind(at) {
                Kind::Typedef => shared.kind = DeclKind::Alias,
                Kind::Static => shared.traits |= Traits::STATIC,
                Kind::Friend => shared.traits |= Traits::FRIEND,
                Kind::Virtual => shared.traits |= Traits::VIRTUAL,
                Kind::Const | Kind::Constexpr => shared.traits |= Traits::CONSTANT,
                Kind::Explicit if self.kind(at + 1) == Kind::LParen => at = self.skip(at + 1) - 1,
                Kind::Explicit | Kind::Extern | Kind::Inline | Kind::Storage | Kind::Typename | Kind::String => {}
                Kind::This if level == Level::Parameter => {}
                Kind::Template if self.kind(at + 1) != Kind::Less => shared.kind = DeclKind::Other,
                Kind::Builtin if self.kind(shared.type_start) == Kind::Builtin => {
                    type_name = Some(shared.type_start..at + 1)
                }
                Kind::Builtin | Kind::Auto => type_name = Some(at..at + 1),
                Kind::Class | Kind::Enum if defined.is_none() => {
                    let (name, end, decl) = self.class_specifier(shared, at..tokens.end);
                    (shared.type_start, shared.type_end) = (name.start, name.end);
                    defined = decl;
                    at = end;
                    continue;
                }
                Kind::Ident | Kind::Macro | Kind::Scope | Kind::Decltype if defined.is_none() => {
                    match self.type_end(at, has_type, level) {
                        Some(end) => type_name = Some(at..end),
                        None => break,
                    }
                }
                _ => break,
            }
            at += 1;
            if let Some(name) = type_name {
                (shared.type_start, shared.type_end, at) = (name.start, name.end, name.end);
            }
        }
        Specifiers { shared, defined, end: at.min(tokens.end) }
    }

    /// The end of the name at `at` if it is a type, and not the start of the declarator.
    fn type_end(&self, at: Tok, has_type: bool, level: Level) -> Option<Tok> {
        let (end, last) = self.name_from(at)?;
        let continues = |at: Tok| {
            use Kind::*;
            let kind = self.kind(at);
            kind.is_indirection()
                || matches!(kind, Ident | Builtin | Auto | Operator | Typename | Static | Inline | Scope)
        };
        match self.kind(end) {
            _ if matches!(self.kind(last), Kind::Operator | Kind::Tilde) => None,
            _ if self.kind(last) == Kind::Decltype => Some(end),
            // `int Class::*member`
            Kind::Scope => None,
            Kind::LParen if is_macro_case(self.text(last)) && continues(self.skip(end)) && !has_type => {
                Some(self.skip(end))
            }
            Kind::LParen => {
                let nests = self.kind(end + 1).is_indirection() || self.kind(self.skip(end)) == Kind::LParen;
                (!has_type && (nests || matches!(level, Level::Parameter | Level::Block))).then_some(end)
            }
            // What passed for the type was a macro from outside the project.
            _ if has_type => (continues(end) || self.kind(end) == Kind::Const)
                .then_some(end)
                .filter(|_| !is_macro_case(self.text(end)) || is_macro_case(self.text(at - 1))),
            _ => Some(end),
        }
    }

    /// Reads from `struct`, `class`, `union` or `enum`: the type's name, the end, and what it declares.
    fn class_specifier(&self, shared: Decl, tokens: Toks) -> (Toks, Tok, Option<Decl>) {
        let is_enum = self.kind(tokens.start) == Kind::Enum;
        let mut decl = Decl { kind: if is_enum { DeclKind::Enum } else { DeclKind::Class }, ..shared };
        let mut at = tokens.start + 1;
        if is_enum && self.kind(at) == Kind::Class {
            decl.traits |= Traits::SCOPED;
            at += 1;
        }
        let elaborated = at..self.name_from(at).map_or(at, |(end, _)| end);
        let mut name = at..at;
        while let Some((end, last)) = self.name_from(at).filter(|_| self.text(at) != b"final") {
            (name, decl.name, at) = (at..end, last, end);
            if !is_macro_case(self.text(last)) {
                break;
            }
            if self.kind(at) == Kind::LParen {
                at = self.skip(at);
            }
        }
        at += Tok::from(self.text(at) == b"final");
        if self.kind(at) == Kind::Colon {
            decl.initializer = at;
            let ends_bases = |&at: &Tok| matches!(self.kind(at), Kind::LBrace | Kind::Semi);
            at = self.top_level(at..tokens.end).find(ends_bases).unwrap_or(tokens.end);
        }
        match self.kind(at) {
            Kind::LBrace if at < tokens.end => (decl.body, at) = (at, self.skip(at)),
            Kind::Semi if shared.kind == DeclKind::Variable && name == elaborated => {}
            _ => return (elaborated.clone(), elaborated.end, None),
        }
        (decl.declarator_end, decl.end) = (at, at);
        (name, at, Some(decl))
    }

    /// Reads one declarator with its initialiser or body.
    pub(super) fn declarator(&self, shared: Decl, tokens: Toks, level: Level) -> Decl {
        let mut decl = Decl { declarator: tokens.start, ..shared };
        let mut at = self.skip_indirections(tokens.start, &mut decl);
        let mut may_be_function = true;
        if at >= tokens.end {
            at = tokens.end;
        } else if self.kind(at) == Kind::LParen {
            let inner = self.skip_indirections(at + 1, &mut decl);
            may_be_function = inner == at + 1;
            // As a parameter, `int (size)` may be the type of a function.
            let is_plain = self.inside(at).len() == 1 && decl.type_start != 0 && level != Level::Parameter;
            if !may_be_function || is_plain || self.kind(self.skip(at)) == Kind::LParen {
                decl.name = self.name_from(inner).map_or(0, |(_, last)| last);
            }
            at = self.skip(at);
        } else if self.kind(at) == Kind::LBracket && self.kind(decl.type_start) == Kind::Auto {
            decl.traits |= Traits::BINDING;
            (decl.name, at) = (at + 1, self.skip(at));
        } else if let Some((end, last)) = self.name_from(at) {
            (decl.name, at) = (last, end);
        }
        if at < tokens.end && self.kind(at) == Kind::LParen && may_be_function {
            let holds_values = || {
                self.items(self.inside(at))
                    .any(|item| self.kind(item.start).is_literal() || self.kind(item.start) == Kind::Amp)
            };
            let has_body = self.kind(self.skip(at)) == Kind::LBrace;
            let declares_in_block = self.inside(at).is_empty();
            if decl.kind == DeclKind::Variable && level != Level::Parameter {
                if level == Level::Block && !declares_in_block
                    || level == Level::Namespace && !has_body && holds_values()
                {
                    decl.initializer = at;
                } else {
                    (decl.kind, decl.parameters) = (DeclKind::Function, at);
                }
            }
            at = self.skip(at);
        }
        decl.declarator_end = self.declarator_tail(&mut decl, at..tokens.end, level).min(tokens.end);
        decl
    }

    fn skip_indirections(&self, mut at: Tok, decl: &mut Decl) -> Tok {
        loop {
            match self.kind(at) {
                Kind::Star => decl.traits |= Traits::POINTER,
                Kind::Amp | Kind::AmpAmp | Kind::Const | Kind::Ellipsis => {}
                Kind::Ident => match self.name_from(at) {
                    Some((end, _)) if self.kind(end) == Kind::Scope && self.kind(end + 1) == Kind::Star => at = end,
                    _ if self.kind(at + 1) == Kind::Ident
                        && (self.text(at) == b"restrict"
                            || is_macro_case(self.text(at)) && !is_macro_case(self.text(at + 1))) => {}
                    _ => return at,
                },
                _ => return at,
            }
            at += 1;
        }
    }

    /// Walks from after the name or the parameters to the end of the declarator.
    fn declarator_tail(&self, decl: &mut Decl, tokens: Toks, level: Level) -> Tok {
        let is_function = decl.kind == DeclKind::Function;
        let mut at = tokens.start;
        while at < tokens.end {
            let started = decl.has_initializer();
            let initializes_members = is_function && self.kind(decl.initializer) == Kind::Colon;
            match self.kind(at) {
                Kind::Semi => break,
                Kind::Comma if !initializes_members => break,
                Kind::Assign | Kind::Colon if !started => decl.initializer = at,
                Kind::LBracket if !started && !is_function => decl.traits |= Traits::POINTER,
                Kind::LBrace if is_function => {
                    let next = self.kind(self.skip(at));
                    let is_operand = initializes_members
                        && matches!(self.kind(at - 1), Kind::Ident | Kind::Greater)
                        && matches!(next, Kind::Comma | Kind::LBrace | Kind::Ellipsis | Kind::Colon);
                    let is_requirement = next == Kind::LBrace && self.find(tokens.start..at, Kind::Requires).is_some();
                    if !is_operand && !is_requirement {
                        decl.body = at;
                        at = self.skip(at);
                        while self.kind(at) == Kind::Catch {
                            at = self.skip(self.skip(at + 1));
                        }
                        break;
                    }
                }
                Kind::LBrace if !started => {
                    decl.initializer = at;
                    // A block after something unreadable is no initialiser, and needs no semicolon.
                    if !matches!(self.kind(self.skip(at)), Kind::Semi | Kind::Comma) {
                        return self.skip(at);
                    }
                }
                Kind::Template if self.kind(at - 1).selects() => {}
                Kind::Template | Kind::Namespace | Kind::Using | Kind::Typedef | Kind::Access | Kind::Class
                    if level != Level::Parameter
                        && self.kind(at - 1) != Kind::Arrow
                        && !(started && self.kind(at) == Kind::Class) =>
                {
                    break;
                }
                _ => {}
            }
            at = self.skip(at);
        }
        at
    }
}
