//! The structure of expressions. They are read backwards from their last token, and only as far as somebody asks.

use super::code::{Code, Tok, Toks};
use super::token::Kind;

/// The last step of a postfix expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A name, which may have a qualifier, an object or template arguments.
    Name(Tok),
    This,
    Literal(Tok),
    /// `++` or `--` after the operand that ends before this token.
    Step(Tok),
    /// The `[` of a subscript.
    Subscript(Tok),
    /// `name(...)` or `name{...}`.
    Call {
        name: Tok,
        open: Tok,
    },
    /// `operator()(...)`, with the keyword.
    OperatorCall {
        name: Tok,
        open: Tok,
    },
    /// The `(` of a call of the operand before it.
    IndirectCall(Tok),
    /// `static_cast<T>(...)`, with the tokens of the type.
    Cast(Toks),
    /// `decltype(x)(...)`, with the keyword.
    Decltype(Tok),
    /// `int(...)`, `sizeof(...)` or `noexcept(...)`, with the keyword.
    Fundamental(Tok),
    Parenthesised(Toks),
    /// The inside of braces that follow no name.
    List(Toks),
    Lambda,
    Other,
}

impl Code {
    pub fn operand_ending(&self, last: Tok) -> Operand {
        match (self.kind(last), self.opener_of(last)) {
            (Kind::This, _) => Operand::This,
            (Kind::Step, _) => Operand::Step(last),
            (Kind::Ident | Kind::Macro, _) => Operand::Name(last),
            (kind, _) if kind.is_literal() => Operand::Literal(last),
            (Kind::Greater, Some(open)) => Operand::Name(open - 1),
            (Kind::RBracket, Some(open)) => Operand::Subscript(open),
            (Kind::RParen, Some(open)) => self.operand_with_parentheses(open),
            (Kind::RBrace, Some(open)) => match (self.part_before(open), self.kind(open - 1)) {
                (Some(name), Kind::RParen) => Operand::Decltype(name),
                (Some(name), _) => Operand::Call { name, open },
                (None, Kind::Builtin) => Operand::Fundamental(open - 1),
                (None, Kind::RParen | Kind::RBracket | Kind::Storage) => Operand::Lambda,
                (None, _) => Operand::List(self.inside(open)),
            },
            _ => Operand::Other,
        }
    }

    fn opener_of(&self, close: Tok) -> Option<Tok> {
        self.partner(close).filter(|&open| open < close)
    }

    fn operand_with_parentheses(&self, open: Tok) -> Operand {
        let before = open - 1;
        match (self.kind(before), self.opener_of(before)) {
            (Kind::Builtin | Kind::Sizeof | Kind::Noexcept, _) => Operand::Fundamental(before),
            (Kind::Greater, Some(less)) if self.kind(less - 1) == Kind::Cast => Operand::Cast(self.inside(less)),
            (Kind::RParen, Some(inner)) if self.kind(inner - 1) == Kind::Decltype => Operand::Decltype(inner - 1),
            (Kind::Greater, Some(less)) if self.kind_before(less, 3) == Kind::Operator => {
                Operand::OperatorCall { name: less - 3, open }
            }
            (Kind::Ident | Kind::Greater, _) if let Some(name) = self.part_before(open) => Operand::Call { name, open },
            (Kind::Macro, _) => Operand::Call { name: before, open },
            (Kind::RParen, Some(inner)) if self.kind(inner - 1) == Kind::Operator => {
                Operand::OperatorCall { name: inner - 1, open }
            }
            (Kind::RParen, Some(inner)) if !self.is_statement_head(inner) && !self.is_cast_at(inner) => {
                Operand::IndirectCall(open)
            }
            (Kind::RBracket, Some(_)) => Operand::IndirectCall(open),
            (Kind::RBrace, Some(inner)) if self.part_before(inner).is_some() => Operand::IndirectCall(open),
            _ => Operand::Parenthesised(self.inside(open)),
        }
    }

    /// Whether the parenthesis at `open` is that of `if`, `switch` or a loop.
    pub fn is_statement_head(&self, open: Tok) -> bool {
        matches!(self.kind(open - 1), Kind::If | Kind::For | Kind::While | Kind::Switch | Kind::Constexpr)
    }

    /// Whether the token at `at` goes on with the operand before it.
    pub fn continues_operand(&self, at: Tok) -> bool {
        let kind = self.kind(at);
        kind.selects() || kind.opens() || kind == Kind::Less && self.partner(at).is_some()
    }

    /// `a.b->c[i](x)`: names, members, subscripts and calls, and no other operator.
    pub fn is_postfix(&self, tokens: Toks) -> bool {
        use Kind::*;
        self.top_level(tokens).all(|at| {
            self.kind(at).selects()
                || matches!(self.kind(at), Ident | This | LParen | LBracket | Less | Cast | Template)
        })
    }

    /// The same, perhaps after `*` or `&`.
    pub fn is_access(&self, tokens: Toks) -> bool {
        self.is_postfix(tokens.start + Tok::from(matches!(self.kind(tokens.start), Kind::Star | Kind::Amp))..tokens.end)
    }

    /// Whether the tokens have `&&`, `||` or `?` outside their brackets.
    pub fn has_logic(&self, tokens: Toks) -> bool {
        self.top_level(tokens).any(|at| self.is_logic(at))
    }

    fn is_logic(&self, at: Tok) -> bool {
        matches!(self.kind(at), Kind::AmpAmp | Kind::Question) || matches!(self.text(at), b"||" | b"or")
    }

    /// The `&&`, `||` and `?` that decide whether a token is evaluated, in the statement that begins at `start`.
    pub fn operators_deciding(&self, at: Tok, start: Tok) -> impl Iterator<Item = Tok> {
        self.groups_around(at, start).map(|open| open + 1).chain([start]).filter_map(move |first| {
            let before = self.top_level(first..at).filter(|&earlier| self.skip(earlier) <= at);
            before
                .filter(|&earlier| self.kind(earlier) == Kind::Comma || self.is_logic(earlier))
                .last()
                .filter(|&last| self.is_logic(last))
        })
    }

    /// Whether the parenthesis at `open` can only hold the type of a cast.
    pub fn is_cast_at(&self, open: Tok) -> bool {
        use Kind::*;
        let Some(close) = self.partner(open).filter(|_| self.kind(open) == LParen) else { return false };
        let before = self.kind(open - 1);
        let is_applied = before.is_name()
            || self.is_statement_head(open)
            || matches!(before, Sizeof | Decltype | Builtin | Noexcept | RBracket | Explicit | Requires)
            || before == Greater && self.partner(open - 1).is_some()
            || before == RParen && self.partner(open - 1).is_some_and(|opener| self.kind(opener - 1).is_name());
        let (last, next) = (self.kind(close - 1), self.kind(close + 1));
        !is_applied
            && (last.is_indirection()
                || last == Builtin
                || next.is_literal()
                || matches!(next, Ident | This | Sizeof | Cast | New))
    }
}
