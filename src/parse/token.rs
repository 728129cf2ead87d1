//! Tokens and their kinds.

use super::MAX_FILE_BYTES;
use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Before the first token and after the last.
    End,
    Ident,
    /// A macro that expands to whole declarations or statements.
    Macro,
    Number,
    String,
    Char,

    LParen,
    RParen,
    LBracket,
    RBracket,
    LBrace,
    RBrace,
    LaunchOpen,
    LaunchClose,
    Less,
    /// `>>` is two of these.
    Greater,
    Semi,
    Comma,
    Colon,
    Scope,
    Dot,
    Arrow,
    Ellipsis,
    Star,
    Amp,
    AmpAmp,
    Assign,
    CompoundAssign,
    Question,
    Tilde,
    /// `++` or `--`.
    Step,
    Hash,
    Paste,
    /// Any other operator.
    Punct,

    Access,
    Asm,
    Auto,
    /// A fundamental type.
    Builtin,
    Case,
    Cast,
    Catch,
    /// `class`, `struct` or `union`.
    Class,
    Concept,
    /// `const` or `volatile`.
    Const,
    Constexpr,
    Decltype,
    Default,
    Delete,
    Do,
    Else,
    Enum,
    Explicit,
    Extern,
    For,
    Friend,
    If,
    Inline,
    /// `break`, `continue` or `goto`.
    Jump,
    /// `true`, `false` or `nullptr`.
    Literal,
    Namespace,
    New,
    Noexcept,
    Operator,
    Requires,
    Return,
    /// `sizeof`, `alignof` or `typeid`.
    Sizeof,
    Static,
    StaticAssert,
    /// `mutable`, `register` or `thread_local`.
    Storage,
    Switch,
    Template,
    This,
    Throw,
    Try,
    Typedef,
    Typename,
    Using,
    Virtual,
    While,
}

impl Kind {
    pub fn is_name(self) -> bool {
        matches!(self, Kind::Ident | Kind::Macro)
    }

    pub fn is_keyword(self) -> bool {
        self as u8 >= Kind::Access as u8
    }

    pub fn is_literal(self) -> bool {
        matches!(self, Kind::Number | Kind::String | Kind::Char | Kind::Literal)
    }

    pub fn opens(self) -> bool {
        matches!(self, Kind::LParen | Kind::LBracket | Kind::LBrace | Kind::LaunchOpen)
    }

    pub fn closes(self) -> bool {
        matches!(self, Kind::RParen | Kind::RBracket | Kind::RBrace | Kind::LaunchClose)
    }

    /// A bracket, an angle or a semicolon.
    pub(super) fn is_mark(self) -> bool {
        (Kind::LParen as u8..=Kind::Semi as u8).contains(&(self as u8))
    }

    /// `.`, `->` or `::`.
    pub fn selects(self) -> bool {
        matches!(self, Kind::Dot | Kind::Arrow | Kind::Scope)
    }

    /// Whether it does is not sure for an angle or a parenthesis.
    pub fn may_end_operand(self) -> bool {
        use Kind::*;
        self.is_name() || self.is_literal() || matches!(self, This | RParen | RBracket | RBrace | Greater)
    }

    /// `*`, `&` or `&&`.
    pub fn is_indirection(self) -> bool {
        matches!(self, Kind::Star | Kind::Amp | Kind::AmpAmp)
    }

    /// A keyword that may stand beside the type in a declaration.
    pub fn is_specifier(self) -> bool {
        use Kind::*;
        matches!(self, Const | Constexpr | Explicit | Extern | Friend | Inline | Static | Storage | Typedef | Virtual)
    }
}

/// Eight bytes, because a large project holds tens of millions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    /// The offset, and in the low bits the length.
    place: u32,
    /// The partner. A long token has none, and keeps the rest of its length here.
    extra: [u8; 3],
    pub kind: Kind,
}

const LENGTH_BITS: u32 = 6;
/// From this value on, the low bits are the high part of the length.
const LONG: usize = (1 << LENGTH_BITS) - 1 - (MAX_FILE_BYTES >> 24);
pub(super) const MAX_TOKENS: usize = 1 << 24;

impl Token {
    /// The span lies within `MAX_FILE_BYTES`.
    #[inline]
    pub fn new(kind: Kind, span: Span) -> Self {
        let length = span.end - span.start;
        let place = |low: usize| (span.start << LENGTH_BITS | low) as u32;
        if length < LONG {
            return Self { place: place(length), extra: [0; 3], kind };
        }
        let [a, b, c, high] = (length as u32).to_le_bytes();
        let kind = if kind.opens() || kind.closes() { Kind::Punct } else { kind };
        Self { place: place(LONG + usize::from(high)), extra: [a, b, c], kind }
    }

    #[inline]
    fn low_bits(self) -> usize {
        (self.place % (1 << LENGTH_BITS)) as usize
    }

    #[inline]
    fn extra(self) -> u32 {
        let [a, b, c] = self.extra;
        u32::from_le_bytes([a, b, c, 0])
    }

    #[inline]
    pub fn span(self) -> Span {
        let (start, low) = ((self.place >> LENGTH_BITS) as usize, self.low_bits());
        let length = if low < LONG { low } else { (low - LONG) << 24 | self.extra() as usize };
        Span { start, end: start + length }
    }

    #[inline]
    pub fn partner(self) -> u32 {
        if self.low_bits() < LONG { self.extra() } else { 0 }
    }

    /// For a bracket or an angle, which is never long.
    #[inline]
    pub fn set_partner(&mut self, partner: u32) {
        let [a, b, c, _] = partner.to_le_bytes();
        self.extra = [a, b, c];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_of_any_length_keeps_its_span() {
        for length in [0, 1, LONG - 1, LONG, 1 << 24, MAX_FILE_BYTES] {
            let span = Span::new(MAX_FILE_BYTES - length, MAX_FILE_BYTES);
            let token = Token::new(Kind::String, span);
            assert_eq!((token.span(), token.partner()), (span, 0));
        }
    }
}
