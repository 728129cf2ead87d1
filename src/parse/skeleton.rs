//! Splits a text into declarations, down through namespaces and classes but not into function bodies.

use super::code::{Code, Tok, Toks};
use super::decl::{Decl, DeclKind, Traits};
use super::declarator::Level;
use super::shapes::{Shape, Shapes, is_macro_case};
use super::token::Kind;
use super::{MAX_DEPTH, Refusal};

/// A namespace that was last open longer ago gets a second number, which does no harm.
const MAX_RECENT: usize = 64;

/// The declarations, the paths of their namespaces, and the offsets of the macros that open or close one.
type Skeleton = (Vec<Decl>, Vec<Box<[u8]>>, Vec<usize>);

pub(super) fn read(code: &Code, shapes: &Shapes, file: usize) -> Result<Skeleton, Refusal> {
    let mut reader = Reader {
        code,
        shapes,
        file,
        decls: Vec::new(),
        namespaces: vec![Box::default()],
        path: Vec::new(),
        macro_braces: Vec::new(),
        next_masked: 0,
        namespace: 0,
        depth: 0,
    };
    reader.members(code.all(), u32::MAX, Level::Namespace);
    reader.decls.shrink_to_fit();
    if reader.depth > MAX_DEPTH {
        Err(Refusal::DeepBrackets)
    } else {
        Ok((reader.decls, reader.namespaces, reader.macro_braces))
    }
}

struct Reader<'a> {
    code: &'a Code,
    shapes: &'a Shapes,
    file: usize,
    decls: Vec<Decl>,
    namespaces: Vec<Box<[u8]>>,
    /// One entry for each open namespace brace, whether it is written out or comes from a macro.
    path: Vec<Box<[u8]>>,
    namespace: u16,
    macro_braces: Vec<usize>,
    next_masked: usize,
    /// It stays past the limit once it has been there.
    depth: usize,
}

impl Reader<'_> {
    fn members(&mut self, tokens: Toks, parent: u32, level: Level) {
        let mut at = tokens.start;
        let mut found = Vec::new();
        self.depth += 1;
        while at < tokens.end && self.depth <= MAX_DEPTH + 1 {
            if level == Level::Namespace {
                self.follow_macro_braces(at);
            }
            let first = at;
            at = self.code.declaration(at..tokens.end, level, &mut found);
            if self.is_constructor(&found, parent) {
                found.clear();
                at = self.code.declaration_from(None, first..tokens.end, level, &mut found);
            }
            if let Some(head) = self.second_head(&found, parent) {
                at = head.end;
                found = vec![head];
            }
            let is_namespace = found.first().is_some_and(|decl| decl.kind == DeclKind::Namespace);
            for decl in found.drain(..) {
                self.record(decl, parent);
            }
            if level == Level::Namespace && !is_namespace {
                self.pass_inner_macro_braces(first..at);
            }
        }
        if level == Level::Namespace {
            self.follow_macro_braces(tokens.end);
        }
        self.depth -= usize::from(self.depth <= MAX_DEPTH + 1);
    }

    /// In a class whose name is in capitals, `URL(int port);` looks like the call of a macro.
    fn is_constructor(&self, found: &[Decl], parent: u32) -> bool {
        let code = self.code;
        let ([call], Some(class)) = (found, self.decls.get(parent as usize)) else { return false };
        (call.kind, class.kind) == (DeclKind::MacroCall, DeclKind::Class)
            && [code.kind(call.name), code.kind(call.name + 1)] == [Kind::Ident, Kind::LParen]
            && code.text(call.name) == code.text(class.name)
    }

    /// The head that a later arm of an `#if` gives the class or namespace around it. It starts no scope of its own.
    fn second_head(&self, found: &[Decl], parent: u32) -> Option<Decl> {
        let (decl, outer) = (found.first()?, self.decls.get(parent as usize)?);
        let close = self.code.partner(decl.body)?;
        let end = decl.body + 1;
        (self.code.partner(outer.body) == Some(close)).then(|| Decl {
            declarator_end: end,
            end,
            ..Decl::new(DeclKind::Other, decl.first)
        })
    }

    fn record(&mut self, decl: Decl, parent: u32) {
        let code = self.code;
        let index = self.decls.len() as u32;
        self.decls.push(Decl { index, parent, namespace: self.namespace, ..decl });
        match decl.kind {
            _ if !decl.has_body() => {}
            DeclKind::Class => self.members(code.inside(decl.body), index, Level::Class),
            DeclKind::Enum => code.enumerators(code.inside(decl.body)).for_each(|value| self.record(value, index)),
            DeclKind::Namespace => {
                let named = |&at: &Tok| code.kind(at) == Kind::Ident && code.kind_before(at, 1) != Kind::Inline;
                let parts = (decl.first..decl.body).filter(named).filter(|_| code.kind(decl.first) != Kind::Inline);
                let depth = self.path.len();
                self.path.push(parts.map(|at| code.text(at)).collect::<Vec<_>>().join(&b"::"[..]).into());
                self.enter_path();
                // A brace that one `#if` opens and none closes holds the rest of the file.
                let end = code.partner(decl.body).unwrap_or(decl.end);
                self.members(decl.body + 1..end, index, Level::Namespace);
                self.path.truncate(depth);
                self.enter_path();
            }
            _ => {}
        }
        self.decls[index as usize].after_members = self.decls.len() as u32;
    }

    /// Inside the brackets of a declaration, such macros stand for the braces of `try` or the like.
    fn pass_inner_macro_braces(&mut self, declaration: Toks) {
        let code = self.code;
        if code.masked_before(declaration.clone()).iter().all(|masked| !masked.is_brace) {
            return;
        }
        for open in code.top_level(declaration).filter(|&at| code.kind(at).opens()) {
            self.follow_macro_braces(open);
            self.next_masked = code.masked.partition_point(|masked| masked.before < code.skip(open));
        }
    }

    fn follow_macro_braces(&mut self, until: Tok) {
        while let Some(masked) = self.code.masked.get(self.next_masked).filter(|masked| masked.before <= until) {
            self.next_masked += 1;
            if masked.is_brace
                && let Some(learned) = self.shapes.get(self.code.masked_text(masked), self.file)
            {
                match &learned.shape {
                    Shape::Opens(names) if self.path.len() < MAX_DEPTH => self.path.extend(names.iter().cloned()),
                    Shape::Closes(count) => self.path.truncate(self.path.len().saturating_sub(*count)),
                    _ => {}
                }
                self.macro_braces.push(masked.span().start);
                self.enter_path();
            }
        }
    }

    fn enter_path(&mut self) {
        let parts: Vec<&[u8]> = self.path.iter().map(|part| &**part).filter(|part| !part.is_empty()).collect();
        let path = parts.join(&b"::"[..]);
        let known = self.namespaces.iter().rev().take(MAX_RECENT).position(|known| **known == *path);
        if known.is_none() && self.namespaces.len() < usize::from(u16::MAX) {
            self.namespaces.push(path.into());
        }
        self.namespace = (self.namespaces.len() - 1 - known.unwrap_or(0)) as u16;
    }
}

impl Code {
    /// Reads the declaration that starts the range, adds what it declares to `found`, and returns its end.
    pub(super) fn declaration(&self, tokens: Toks, level: Level, found: &mut Vec<Decl>) -> Tok {
        let first = tokens.start;
        if self.kind(first) == Kind::Semi || self.kind(first).closes() {
            return first + 1;
        }
        self.declaration_from(self.keyword_declaration(tokens.clone()), tokens, level, found)
    }

    /// `simple` is the declaration, if it is one without specifiers and declarators.
    fn declaration_from(&self, simple: Option<Decl>, tokens: Toks, level: Level, found: &mut Vec<Decl>) -> Tok {
        let (first, start) = (tokens.start, found.len());
        let mut end = match simple {
            Some(decl) if decl.kind == DeclKind::Using => {
                found.extend(self.using_declarators(decl));
                decl.declarator_end
            }
            Some(decl) => {
                found.push(decl);
                decl.declarator_end
            }
            None => self.declarators(tokens.clone(), level, found),
        };
        end += Tok::from(self.kind(end) == Kind::Semi);
        end = end.max(self.skip(first)).min(tokens.end);
        for decl in &mut found[start..] {
            decl.end = end;
        }
        end
    }

    /// The declarations that have no specifiers and declarators.
    fn keyword_declaration(&self, tokens: Toks) -> Option<Decl> {
        let mut at = self.skip_heads(tokens.start);
        let mut decl = Decl { specifiers: at.min(tokens.end), ..Decl::new(DeclKind::Other, tokens.start) };
        at += Tok::from(self.kind(at) == Kind::Inline && self.kind(at + 1) == Kind::Namespace);
        let semicolon = || self.find(at..tokens.end, Kind::Semi).unwrap_or(tokens.end);
        let last_part = |from: Tok| self.name_from(from).map_or(0, |(_, last)| last);
        decl.declarator_end = match (self.kind(at), self.kind(at + 1), self.kind(at + 2)) {
            (Kind::Access, Kind::Colon, _) => at + 2,
            (Kind::Access, Kind::Ident, Kind::Colon) => at + 3,
            // A macro for an access label.
            (Kind::Ident, Kind::Colon, next) if next != Kind::Number && is_macro_case(self.text(at)) => at + 2,
            (Kind::StaticAssert | Kind::Asm, ..) => semicolon(),
            (Kind::Namespace | Kind::Using | Kind::Concept, Kind::Ident | Kind::Macro, Kind::Assign) => {
                let end = semicolon();
                decl.kind = match self.kind(at) {
                    Kind::Namespace => DeclKind::NamespaceAlias,
                    Kind::Using => DeclKind::Alias,
                    _ => DeclKind::Concept,
                };
                (decl.name, decl.type_start, decl.type_end) = (at + 1, at + 3, end);
                end
            }
            (Kind::Namespace, ..) | (Kind::Extern, Kind::String, Kind::LBrace) => {
                let stop =
                    self.top_level(at..tokens.end).find(|&at| matches!(self.kind(at), Kind::LBrace | Kind::Semi));
                decl.body = stop.filter(|&stop| self.kind(stop) == Kind::LBrace)?;
                (decl.kind, decl.name) = (DeclKind::Namespace, last_part(at + 1));
                self.partner(decl.body).map_or(tokens.end, |close| close + 1)
            }
            (Kind::Using, next, _) => {
                let from = at + 1 + Tok::from(matches!(next, Kind::Namespace | Kind::Typename | Kind::Enum));
                let end = semicolon();
                decl.kind = if next == Kind::Namespace { DeclKind::UsingNamespace } else { DeclKind::Using };
                (decl.name, decl.type_start, decl.type_end) = (last_part(from), from, end);
                end
            }
            (Kind::Ident | Kind::Macro, ..) => {
                (decl.kind, decl.name) = (DeclKind::MacroCall, at);
                self.macro_call_end(at)?
            }
            _ => return None,
        };
        Some(decl)
    }

    /// One declaration for each name of `using A::a, typename B::b;`.
    fn using_declarators(&self, whole: Decl) -> impl Iterator<Item = Decl> {
        let mut items = self.items(whole.type_name());
        let end = items.next().map_or(whole.type_end, |first| first.end);
        let others = items.map(move |item| {
            let type_start = item.start + Tok::from(self.kind(item.start) == Kind::Typename);
            let name = self.name_from(type_start).map_or(0, |(_, last)| last);
            Decl { declarator: item.start, name, type_start, type_end: item.end, declarator_end: item.end, ..whole }
        });
        std::iter::once(Decl { type_end: end, declarator_end: end, ..whole }).chain(others)
    }

    /// The end of a macro call that stands for whole declarations or statements.
    pub(super) fn macro_call_end(&self, name: Tok) -> Option<Tok> {
        use Kind::*;
        let has_arguments = self.kind(name + 1) == LParen;
        let end = if has_arguments { self.skip(name + 1) } else { name + 1 };
        let next = self.kind(end);
        if self.kind(name) == Macro {
            return (!matches!(next, Dot | Arrow | Assign | Scope | Punct | Less)).then_some(end);
        }
        if !is_macro_case(self.text(name)) {
            return (next == Semi && self.macro_calls.binary_search(&name).is_ok()).then_some(end);
        }
        let starts_declaration = matches!(
            next,
            Template
                | Class
                | Enum
                | Typedef
                | Using
                | Namespace
                | Access
                | Friend
                | StaticAssert
                | RBrace
                | End
                | Macro
                | If
                | For
                | Return
        );
        let calls_again = next == Ident && self.kind(end + 1) == LParen && is_macro_case(self.text(end));
        let starts_type = matches!(next, Builtin | Static | Inline | Virtual | Explicit | Auto | Constexpr | Extern)
            || next == Ident && self.name_from(end).is_some_and(|(after, _)| self.kind(after) == Ident);
        (starts_declaration || next == Semi || has_arguments && (calls_again || starts_type)).then_some(end)
    }

    fn declarators(&self, tokens: Toks, level: Level, found: &mut Vec<Decl>) -> Tok {
        let specifiers = self.specifiers(tokens.clone(), level);
        let mut at = specifiers.end;
        if let Some(defined) = specifiers.defined {
            found.push(defined);
            if !matches!(self.kind(at), Kind::Ident | Kind::Star | Kind::Amp | Kind::LParen) {
                return at;
            }
        }
        loop {
            let mut decl = self.declarator(specifiers.shared, at..tokens.end, level);
            if !decl.is_named() && decl.kind != DeclKind::Function {
                decl.kind = DeclKind::Other;
            }
            if specifiers.defined.is_some() {
                // The class's members come between the two, and the skeleton is in the order of `first`.
                (decl.first, decl.specifiers) = (specifiers.end, specifiers.end);
            }
            found.push(decl);
            if decl.is(Traits::BINDING) {
                let others = self.items(self.inside(decl.name - 1)).skip(1);
                found.extend(others.map(|item| Decl { name: item.start, ..decl }));
            }
            at = decl.declarator_end;
            if decl.has_body() || at >= tokens.end || self.kind(at) != Kind::Comma {
                return at;
            }
            at += 1;
        }
    }

    pub(super) fn enumerators(&self, body: Toks) -> impl Iterator<Item = Decl> {
        let follows_macro = |at: Tok| {
            let call = if self.kind(at - 1) == Kind::RParen { self.partner(at - 1).unwrap_or(at) } else { at };
            self.macro_calls.binary_search(&(call - 1)).is_ok()
        };
        let mut starts = Vec::new();
        let mut angles_end = 0;
        let mut at = body.start;
        while at < body.end {
            // A comparison in one value may have paired up with one in the next.
            let is_outside = at >= angles_end || self.kind(at + 1) == Kind::Assign;
            // A macro may bring the comma with it.
            let is_first = at == body.start || self.kind(at - 1) == Kind::Comma || follows_macro(at);
            if is_outside && self.kind(at).is_name() && is_first {
                starts.push(at);
            } else if self.kind(at) == Kind::Less {
                angles_end = angles_end.max(self.skip(at));
            }
            at = self.skip_brackets(at);
        }
        (0..starts.len()).map(move |index| {
            let before_comma = |&next: &Tok| next - Tok::from(self.kind(next - 1) == Kind::Comma);
            let (first, end) = (starts[index], starts.get(index + 1).map_or(body.end, before_comma));
            let initializer = if self.kind(first + 1) == Kind::Assign { first + 1 } else { 0 };
            Decl { name: first, initializer, declarator_end: end, end, ..Decl::new(DeclKind::Enumerator, first) }
        })
    }
}
