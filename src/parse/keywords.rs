//! Tells keywords from identifiers with one table lookup and no branch.

use super::token::Kind;

const KEYWORDS: &[(Kind, &[&str])] = &[
    (Kind::Access, &["public", "protected", "private"]),
    (Kind::Asm, &["asm", "__asm", "__asm__"]),
    (Kind::Auto, &["auto"]),
    (
        Kind::Builtin,
        &[
            "void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "wchar_t",
            "char8_t", "char16_t", "char32_t", "__int128", "_Bool",
        ],
    ),
    (Kind::Case, &["case"]),
    (Kind::Cast, &["static_cast", "dynamic_cast", "const_cast", "reinterpret_cast"]),
    (Kind::Catch, &["catch"]),
    (Kind::Class, &["class", "struct", "union"]),
    (Kind::Concept, &["concept"]),
    (Kind::Const, &["const", "volatile", "__volatile__"]),
    (Kind::Constexpr, &["constexpr", "consteval", "constinit"]),
    (Kind::Decltype, &["decltype", "__typeof__", "__typeof", "typeof", "__decltype"]),
    (Kind::Default, &["default"]),
    (Kind::Delete, &["delete"]),
    (Kind::Do, &["do"]),
    (Kind::Else, &["else"]),
    (Kind::Enum, &["enum"]),
    (Kind::Explicit, &["explicit"]),
    (Kind::Extern, &["extern"]),
    (Kind::For, &["for"]),
    (Kind::Friend, &["friend"]),
    (Kind::If, &["if"]),
    (Kind::Inline, &["inline"]),
    (Kind::Jump, &["break", "continue", "goto"]),
    (Kind::Literal, &["true", "false", "nullptr"]),
    (Kind::Namespace, &["namespace"]),
    (Kind::New, &["new"]),
    (Kind::Noexcept, &["noexcept"]),
    (Kind::Operator, &["operator"]),
    (Kind::Requires, &["requires"]),
    (Kind::Return, &["return", "co_return", "co_yield"]),
    (Kind::Sizeof, &["sizeof", "alignof", "typeid", "__alignof__", "__alignof"]),
    (Kind::Static, &["static"]),
    (Kind::StaticAssert, &["static_assert", "_Static_assert"]),
    (Kind::Storage, &["mutable", "register", "thread_local"]),
    (Kind::Switch, &["switch"]),
    (Kind::Template, &["template"]),
    (Kind::This, &["this"]),
    (Kind::Throw, &["throw"]),
    (Kind::Try, &["try"]),
    (Kind::Typedef, &["typedef"]),
    (Kind::Typename, &["typename"]),
    (Kind::Using, &["using"]),
    (Kind::Virtual, &["virtual"]),
    (Kind::While, &["while"]),
    (Kind::AmpAmp, &["and"]),
    (Kind::Punct, &["or", "not", "xor", "not_eq", "bitand", "bitor", "co_await"]),
];

/// The length of the longest keyword.
pub(super) const WIDTH: usize = 16;

const SLOT_BITS: u32 = 9;

/// Any odd number that gives each keyword a slot of its own. The build fails if a new keyword needs another.
const MULTIPLIER: u64 = 0xcb1c_cbf8_534c_ea21;

const fn slot(packed: u128) -> usize {
    ((packed as u64 ^ (packed >> 64) as u64).wrapping_mul(MULTIPLIER) >> (64 - SLOT_BITS)) as usize
}

/// The word's bytes, with zeros after them.
const fn padded(word: &[u8]) -> [u8; WIDTH] {
    let mut bytes = [0; WIDTH];
    bytes.split_at_mut(word.len()).0.copy_from_slice(word);
    bytes
}

static SLOTS: ([u128; 1 << SLOT_BITS], [Kind; 1 << SLOT_BITS]) = {
    let (mut words, mut kinds) = ([0; 1 << SLOT_BITS], [Kind::Ident; 1 << SLOT_BITS]);
    let mut rows = KEYWORDS;
    while let [(kind, spellings), later_rows @ ..] = rows {
        let mut spellings = *spellings;
        while let [word, later_words @ ..] = spellings {
            let packed = u128::from_le_bytes(padded(word.as_bytes()));
            assert!(words[slot(packed)] == 0, "two keywords share a slot");
            (words[slot(packed)], kinds[slot(packed)]) = (packed, *kind);
            spellings = later_words;
        }
        rows = later_rows;
    }
    (words, kinds)
};

/// For each length, the bits of that many bytes. A longer word than any keyword keeps none.
static KEPT_BITS: [u128; WIDTH + 2] = {
    let mut masks = [0; WIDTH + 2];
    let mut length = 1;
    while length <= WIDTH {
        masks[length] = u128::MAX >> (8 * (WIDTH - length));
        length += 1;
    }
    masks
};

/// The kind of the word of this length that the bytes start with.
#[inline]
pub(super) fn kind_at(bytes: [u8; WIDTH], length: usize) -> Kind {
    let packed = u128::from_le_bytes(bytes) & KEPT_BITS[length.min(WIDTH + 1)];
    let slot = slot(packed);
    std::hint::select_unpredictable(SLOTS.0[slot] == packed, SLOTS.1[slot], Kind::Ident)
}

pub(super) fn kind_of(word: &[u8]) -> Kind {
    kind_at(padded(&word[..word.len().min(WIDTH)]), word.len())
}
