//! Tokens and their kinds.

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
    Comma,
    Semi,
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
    pub(super) fn of_word(word: &[u8]) -> Kind {
        if !(2..=16).contains(&word.len()) || word[0].is_ascii_uppercase() {
            return Kind::Ident;
        }
        match word {
            b"public" | b"protected" | b"private" => Kind::Access,
            b"asm" | b"__asm" | b"__asm__" => Kind::Asm,
            b"auto" => Kind::Auto,
            b"void" | b"bool" | b"char" | b"short" | b"int" | b"long" | b"float" | b"double" | b"signed"
            | b"unsigned" | b"wchar_t" | b"char8_t" | b"char16_t" | b"char32_t" | b"__int128" | b"_Bool" => {
                Kind::Builtin
            }
            b"case" => Kind::Case,
            b"static_cast" | b"dynamic_cast" | b"const_cast" | b"reinterpret_cast" => Kind::Cast,
            b"catch" => Kind::Catch,
            b"class" | b"struct" | b"union" => Kind::Class,
            b"concept" => Kind::Concept,
            b"const" | b"volatile" | b"__volatile__" => Kind::Const,
            b"constexpr" | b"consteval" | b"constinit" => Kind::Constexpr,
            b"decltype" | b"__typeof__" | b"__typeof" | b"typeof" | b"__decltype" => Kind::Decltype,
            b"default" => Kind::Default,
            b"delete" => Kind::Delete,
            b"do" => Kind::Do,
            b"else" => Kind::Else,
            b"enum" => Kind::Enum,
            b"explicit" => Kind::Explicit,
            b"extern" => Kind::Extern,
            b"for" => Kind::For,
            b"friend" => Kind::Friend,
            b"if" => Kind::If,
            b"inline" => Kind::Inline,
            b"break" | b"continue" | b"goto" => Kind::Jump,
            b"true" | b"false" | b"nullptr" => Kind::Literal,
            b"namespace" => Kind::Namespace,
            b"new" => Kind::New,
            b"noexcept" => Kind::Noexcept,
            b"operator" => Kind::Operator,
            b"requires" => Kind::Requires,
            b"return" | b"co_return" | b"co_yield" => Kind::Return,
            b"sizeof" | b"alignof" | b"typeid" | b"__alignof__" | b"__alignof" => Kind::Sizeof,
            b"static" => Kind::Static,
            b"static_assert" | b"_Static_assert" => Kind::StaticAssert,
            b"mutable" | b"register" | b"thread_local" => Kind::Storage,
            b"switch" => Kind::Switch,
            b"template" => Kind::Template,
            b"this" => Kind::This,
            b"throw" => Kind::Throw,
            b"try" => Kind::Try,
            b"typedef" => Kind::Typedef,
            b"typename" => Kind::Typename,
            b"using" => Kind::Using,
            b"virtual" => Kind::Virtual,
            b"while" => Kind::While,
            b"and" => Kind::AmpAmp,
            b"or" | b"not" | b"xor" | b"not_eq" | b"bitand" | b"bitor" | b"co_await" => Kind::Punct,
            _ => Kind::Ident,
        }
    }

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

    /// `.`, `->` or `::`.
    pub fn selects(self) -> bool {
        matches!(self, Kind::Dot | Kind::Arrow | Kind::Scope)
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

/// Twelve bytes, because a large project holds tens of millions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    start: u32,
    /// The top bit is set if a backslash-newline splits the token.
    end: u32,
    partner: [u8; 3],
    pub kind: Kind,
}

const SPLIT: u32 = 1 << 31;
pub(super) const MAX_TOKENS: usize = 1 << 24;

impl Token {
    pub fn new(kind: Kind, start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32, partner: [0; 3], kind }
    }

    pub fn split(mut self) -> Self {
        self.end |= SPLIT;
        self
    }

    pub fn is_split(self) -> bool {
        self.end & SPLIT != 0
    }

    pub fn span(self) -> Span {
        Span { start: self.start as usize, end: (self.end & !SPLIT) as usize }
    }

    pub fn partner(self) -> u32 {
        let [a, b, c] = self.partner;
        u32::from_le_bytes([a, b, c, 0])
    }

    pub fn set_partner(&mut self, partner: u32) {
        let [a, b, c, _] = partner.to_le_bytes();
        self.partner = [a, b, c];
    }
}
