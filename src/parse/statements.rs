//! Splits the inside of a declaration into statements, and notes the locals that they declare.

use super::MAX_DEPTH;
use super::body::{Body, Local, Statement, StatementKind};
use super::code::{Code, Tok, Toks};
use super::decl::{Decl, DeclKind, Traits};
use super::declarator::Level;
use super::lexer::name_hash;
use super::shapes::is_macro_case;
use super::token::Kind;

/// How many tokens and groups may stand between the captures of a lambda and its body.
const MAX_LAMBDA_HEAD: usize = 64;

pub(super) struct Reader<'a> {
    code: &'a Code,
    body: Body,
    parent: Option<usize>,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(code: &'a Code) -> Self {
        Self { code, body: Body::default(), parent: None, depth: 0 }
    }

    pub fn finish(mut self) -> Body {
        for (index, local) in self.body.locals.iter().enumerate() {
            let unnamed = matches!(local.decl.kind, DeclKind::MacroCall | DeclKind::UsingNamespace);
            let name = if unnamed { b"" } else { self.code.text(local.decl.name) };
            self.body.by_name.push((name_hash(name), index));
        }
        self.body.by_name.sort_unstable();
        self.body
    }

    fn declare(&mut self, decl: Decl, scope: Toks) {
        if decl.is_named() {
            self.body.locals.push(Local { decl, scope });
        }
    }

    /// Declares the parameters of each requires-expression, which may stand in any part of a declaration.
    pub fn requirements(&mut self, tokens: Toks) {
        let code = self.code;
        for open in tokens.filter(|&at| code.starts_requirements(at)).map(|keyword| keyword + 1) {
            let end = code.skip(code.skip(open));
            code.parameters(open).for_each(|parameter| self.declare(parameter, parameter.name..end));
        }
    }

    /// Reads what lies inside a declaration: parameters, initialisers and a body.
    pub fn declared(&mut self, decl: &Decl, body_kind: StatementKind) {
        let code = self.code;
        for parameter in code.parameters(decl.parameters) {
            self.declare(parameter, parameter.name..decl.end);
            self.expression(parameter.initial_value(code));
        }
        if decl.kind != DeclKind::Class {
            self.expression(decl.initial_value(code));
        }
        if decl.kind == DeclKind::Function && decl.has_body() {
            self.block(decl.body, body_kind, Level::Block);
            self.statements(code.skip(decl.body)..decl.declarator_end, Level::Block);
        }
    }

    fn nested(&mut self, kind: StatementKind, first: Tok, read: impl FnOnce(&mut Self) -> Tok) -> Tok {
        let index = self.body.statements.len();
        self.body.statements.push(Statement { kind, tokens: first..first, parent: self.parent });
        let outer = self.parent.replace(index);
        self.depth += 1;
        let end = if self.depth > MAX_DEPTH { self.code.skip(first) } else { read(self).max(first + 1) };
        self.depth -= 1;
        self.parent = outer;
        self.body.statements[index].tokens.end = end;
        end
    }

    fn block(&mut self, open: Tok, kind: StatementKind, level: Level) -> Tok {
        self.nested(kind, open, |reader| {
            reader.statements(reader.code.inside(open), level);
            reader.code.skip(open)
        })
    }

    pub fn statements(&mut self, tokens: Toks, level: Level) {
        let mut at = tokens.start;
        while at < tokens.end {
            at = match level {
                Level::Class => self.declaration(at..tokens.end, tokens.clone(), level),
                _ => self.statement(at..tokens.end),
            };
        }
    }

    /// Reads the statement that starts the range and returns its end.
    fn statement(&mut self, tokens: Toks) -> Tok {
        let code = self.code;
        let first = tokens.start;
        let after_call = if code.kind(first + 1) == Kind::LParen { code.skip(first + 1) } else { first + 1 };
        match code.kind(first) {
            kind if first >= tokens.end || kind.closes() || kind == Kind::Else => first + 1,
            Kind::LBrace => self.block(first, StatementKind::Block, Level::Block),
            Kind::If | Kind::Switch => self.nested(StatementKind::Choice, first, |reader| reader.controlled(tokens)),
            Kind::For | Kind::While => self.nested(StatementKind::Loop, first, |reader| reader.controlled(tokens)),
            Kind::Try | Kind::Catch => self.nested(StatementKind::Try, first, |reader| reader.handlers(tokens)),
            Kind::Do => self.nested(StatementKind::Loop, first, |reader| {
                let end = reader.statement(first + 1..tokens.end);
                if code.kind(end) == Kind::While { reader.simple(end..tokens.end) } else { end }
            }),
            Kind::Case | Kind::Default | Kind::Ident
                if code.kind(first) == Kind::Case || code.kind(first + 1) == Kind::Colon =>
            {
                self.nested(StatementKind::Label, first, |_| code.find(tokens, Kind::Colon).unwrap_or(first) + 1)
            }
            Kind::Return | Kind::Jump | Kind::Throw => {
                self.nested(StatementKind::Jump, first, |reader| reader.simple(tokens))
            }
            // A macro in the place of `for (...)`.
            Kind::Ident | Kind::Macro if after_call > first + 1 && code.kind(after_call) == Kind::LBrace => self
                .nested(StatementKind::Loop, first, |reader| {
                    reader.expression(first..after_call);
                    reader.statement(after_call..tokens.end)
                }),
            Kind::Ident | Kind::Macro if let Some(end) = code.macro_call_end(first) => {
                let call = Decl { name: first, end, ..Decl::new(DeclKind::MacroCall, first) };
                self.declare(call, end..tokens.end);
                self.nested(StatementKind::Expression, first, |reader| {
                    reader.expression(first..end);
                    end + Tok::from(code.kind(end) == Kind::Semi)
                })
            }
            _ if code.starts_declaration(first, false) => self.declaration(tokens.clone(), tokens, Level::Block),
            _ => self.nested(StatementKind::Expression, first, |reader| reader.simple(tokens)),
        }
    }

    fn simple(&mut self, tokens: Toks) -> Tok {
        let end = self.code.find(tokens.clone(), Kind::Semi).map_or(tokens.end, |semicolon| semicolon + 1);
        self.expression(tokens.start..end);
        end
    }

    /// `if`, `switch`, `for` or `while`, from the keyword to the end of the last branch.
    fn controlled(&mut self, tokens: Toks) -> Tok {
        let code = self.code;
        let open = tokens.start + 1 + Tok::from(code.kind(tokens.start + 1) == Kind::Constexpr);
        let first_local = self.body.locals.len();
        let mut end = open;
        let mut declared = first_local..first_local;
        if code.kind(open) == Kind::LParen {
            let header = code.inside(open);
            let mut at = header.start;
            while at < header.end {
                let rest = at..header.end;
                let is_initial = code.find(rest.clone(), Kind::Semi).is_some() && at == header.start;
                at = if code.starts_declaration(at, !is_initial) {
                    self.declaration(rest.clone(), rest, Level::Block)
                } else {
                    self.simple(rest)
                };
            }
            declared.end = self.body.locals.len();
            end = code.skip(open);
        }
        end = self.statement(end..tokens.end).min(tokens.end);
        if code.kind(tokens.start) == Kind::If && end < tokens.end && code.kind(end) == Kind::Else {
            end = self.statement(end + 1..tokens.end).min(tokens.end);
        }
        for local in self.body.locals[declared].iter_mut().filter(|local| local.scope.end + 1 == code.skip(open)) {
            // The range of a range-for does not see the loop's variable.
            let is_range = code.kind(local.decl.initializer) == Kind::Colon;
            local.scope = if is_range { local.decl.end } else { local.scope.start }..end;
        }
        end
    }

    fn handlers(&mut self, tokens: Toks) -> Tok {
        let code = self.code;
        let mut at = tokens.start;
        if code.kind(at) == Kind::Try {
            at = self.statement(at + 1..tokens.end);
        }
        while at < tokens.end && code.kind(at) == Kind::Catch {
            let block = code.skip(at + 1);
            code.parameters(at + 1).for_each(|caught| self.declare(caught, block..code.skip(block)));
            at = self.statement(block..tokens.end);
        }
        at
    }

    fn declaration(&mut self, tokens: Toks, scope: Toks, level: Level) -> Tok {
        let code = self.code;
        self.nested(StatementKind::Declaration, tokens.start, |reader| {
            let mut found = Vec::new();
            let end = code.declaration(tokens, level, &mut found);
            for decl in found {
                let visible = if level == Level::Class { scope.clone() } else { decl.name..scope.end };
                reader.declare(decl, visible.clone());
                match decl.kind {
                    DeclKind::Class if decl.has_body() => reader.local_class(&decl, scope.end),
                    DeclKind::Enum if decl.has_body() && !decl.is(Traits::SCOPED) => {
                        code.enumerators(code.inside(decl.body))
                            .for_each(|value| reader.declare(value, visible.start.max(decl.first)..scope.end));
                    }
                    DeclKind::Variable if decl.is(Traits::BINDING) && code.kind(decl.name - 1) == Kind::Comma => {}
                    _ => reader.declared(&decl, StatementKind::Closure),
                }
            }
            end
        })
    }

    fn local_class(&mut self, class: &Decl, scope_end: Tok) {
        let first = self.body.locals.len();
        self.body.classes.push(*class);
        let end = self.block(class.body, StatementKind::Closure, Level::Class);
        // The members of an anonymous union belong to the scope around it.
        if !class.is_named() && self.code.kind(end) == Kind::Semi {
            let members = self.body.locals[first..].iter_mut().filter(|local| local.scope.end + 1 == end);
            members.for_each(|member| member.scope.end = scope_end);
        }
    }

    /// Finds the lambdas in an expression, and the blocks that macros take as arguments.
    fn expression(&mut self, tokens: Toks) {
        let code = self.code;
        let mut at = tokens.start;
        while at < tokens.end {
            at = match code.kind(at) {
                Kind::LBracket if let Some(body) = code.lambda_body(at) => self.lambda(at, body),
                Kind::LBrace
                    if code.kind(code.skip(at).saturating_sub(2)) == Kind::Semi
                        || code.find(code.inside(at), Kind::Semi).is_some() =>
                {
                    self.block(at, StatementKind::Closure, Level::Block)
                }
                _ => at + 1,
            };
        }
    }

    fn lambda(&mut self, captures: Tok, body: Tok) -> Tok {
        let code = self.code;
        let end = code.skip(body);
        for item in code.items(code.inside(captures)) {
            let name =
                item.clone().find(|&at| !matches!(code.kind(at), Kind::Amp | Kind::Ellipsis)).unwrap_or(item.start);
            if code.kind(name) == Kind::Ident && name + 1 < item.end && code.kind(name + 1) != Kind::Ellipsis {
                let capture = Decl {
                    name,
                    initializer: name + 1,
                    declarator_end: item.end,
                    end: item.end,
                    ..Decl::new(DeclKind::Variable, name)
                };
                self.declare(capture, body..end);
            }
        }
        let mut next = code.skip(captures);
        if code.kind(next) == Kind::Less {
            code.template_parameters(next).for_each(|parameter| self.declare(parameter, parameter.name..end));
            next = code.skip(next);
        }
        if code.kind(next) == Kind::LParen {
            code.parameters(next).for_each(|parameter| self.declare(parameter, parameter.name..end));
        }
        self.block(body, StatementKind::Closure, Level::Block)
    }
}

impl Code {
    /// The `{` of the lambda whose captures open at `at`, if it is one.
    pub fn lambda_body(&self, at: Tok) -> Option<Tok> {
        use Kind::*;
        let before = self.kind_before(at, 1);
        if matches!(before, Ident | RBracket | Greater | String | Operator | Builtin | Auto | Delete | This) {
            return None;
        }
        let after = self.partner(at)? + 1;
        if !matches!(self.kind(after), LParen | LBrace | Less | Storage | Arrow)
            || before == RParen && self.kind(after) != LBrace && self.kind(after) != LParen
        {
            return None;
        }
        let stops =
            |&at: &Tok| self.kind(at).closes() || matches!(self.kind(at), LBrace | Semi | Comma | Assign | Dot | Punct);
        self.top_level(after..self.all().end)
            .take(MAX_LAMBDA_HEAD)
            .find(stops)
            .filter(|&stop| self.kind(stop) == LBrace)
    }

    /// Whether a requires-expression with parameters starts here, and not a requires-clause before a body.
    pub fn starts_requirements(&self, at: Tok) -> bool {
        use Kind::*;
        self.kind(at) == Requires
            && self.kind(at + 1) == LParen
            && self.kind(self.skip(at + 1)) == LBrace
            && matches!(self.kind(at - 1), Assign | Requires | LParen | AmpAmp | Punct | Comma | Return | Less)
    }

    /// Whether a statement, or a condition, reads as a declaration.
    fn starts_declaration(&self, first: Tok, needs_initializer: bool) -> bool {
        use Kind::*;
        let type_end = match self.kind(first) {
            Builtin => {
                let names_variable = [2, 3].map(|ahead| self.kind(first + ahead)) == [Ident, RParen]
                    && matches!(self.kind(first + 4), Assign | Semi | LBracket | LBrace)
                    && self.text(first) != b"void";
                return self.kind(first + 1) != LParen || self.kind(first + 2).is_indirection() || names_variable;
            }
            Typename => self.name_from(first + 1).map(|(end, _)| end),
            Ident if is_macro_case(self.text(first)) && self.kind(first + 1) == LParen => Some(self.skip(first + 1)),
            Ident | Scope | Decltype => self.name_from(first).map(|(end, _)| end),
            kind => {
                return kind.is_specifier() || matches!(kind, Auto | Class | Enum | Using | Namespace | StaticAssert);
            }
        };
        let Some(type_end) = type_end else { return false };
        let mut name = type_end;
        while self.kind(name).is_indirection() || self.kind(name) == Const {
            name += 1;
        }
        let is_plain = (type_end..name).all(|at| self.kind(at) == Const);
        match (self.kind(name), self.kind(name + 1)) {
            (Ident, Assign | LBrace) => true,
            (Ident, Colon) => self.kind_before(first, 2) == For,
            (Ident, Semi | Comma | LParen | LBracket) => {
                is_plain || !needs_initializer && matches!(self.kind(name - 1), Star | Amp)
            }
            (Ident, _) => is_plain,
            (LParen, Star | Amp) if name == type_end => {
                self.kind(name + 2) == Ident
                    && self.skip(name) == name + 4
                    && !needs_initializer
                    && matches!(self.kind(name + 4), LParen | LBracket)
                    && matches!(self.kind(self.skip(name + 4)), Assign | LBracket)
            }
            _ => false,
        }
    }
}
