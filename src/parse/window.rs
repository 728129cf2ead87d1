//! The lexer's fast path: sorts 64 bytes at once, and reads the plain tokens among them with few branches.

use wide::u8x16;

use super::keywords;
use super::lexer::punctuator;
use super::token::Kind;

/// A token that starts in this many bytes belongs to the window.
pub(super) const WIDTH: usize = 64;
/// It may end after them.
pub(super) const READ: usize = 80;

pub(super) struct Window<'a> {
    bytes: &'a [u8; READ],
    /// A bit for each byte at which a token that has not been read may start.
    starts: u64,
    /// A bit for each byte of a name or a number.
    names: u128,
}

/// The punctuator that two bytes start with and its length, which is 0 where they do not tell.
static OPERATORS: [[(Kind, u8); 128]; 128] = {
    let mut table = [[(Kind::Punct, 0); 128]; 128];
    let mut index = 0;
    while index < 128 * 128 {
        table[index / 128][index % 128] = match [(index / 128) as u8, (index % 128) as u8] {
            [b'"' | b'\'' | b'\\', _] | [_, b'\\'] | [b'/', b'/' | b'*'] => (Kind::Punct, 0),
            [b'.', b'0'..=b'9' | b'.'] | [b'<', b'<' | b'='] => (Kind::Punct, 0),
            [b'>', b'>'] => (Kind::Greater, 0),
            pair => (punctuator(&pair).0, punctuator(&pair).1 as u8),
        };
        index += 1;
    }
    table
};

/// The name may be the prefix of a literal, or go on after a splice.
static NEEDS_CARE_AFTER_NAME: [bool; 256] = {
    let mut table = [false; 256];
    (table[b'"' as usize], table[b'\'' as usize], table[b'\\' as usize]) = (true, true, true);
    table
};

impl<'a> Window<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8; READ]) -> Self {
        let (mut blanks, mut names) = (0_u128, 0_u128);
        for (index, chunk) in bytes.as_chunks::<16>().0.iter().enumerate() {
            let chunk = u8x16::from_array(*chunk);
            let within = |bytes: u8x16, low: u8, high: u8| {
                let above = bytes - u8x16::splat(low);
                above.min(u8x16::splat(high - low)).simd_eq(above)
            };
            let equals = |byte: u8| chunk.simd_eq(u8x16::splat(byte));
            let letters = within(chunk | u8x16::splat(0x20), b'a', b'z');
            // Only the top bit counts, which a byte outside ASCII has itself.
            let in_name = letters | within(chunk, b'0', b'9') | equals(b'_') | equals(b'$') | chunk;
            names |= u128::from(in_name.to_bitmask()) << (16 * index);
            blanks |= u128::from(within(chunk, 0, b' ').to_bitmask()) << (16 * index);
        }
        Self { bytes, starts: !(blanks | names & names << 1) as u64, names }
    }

    #[inline]
    pub fn next_start(&mut self) -> Option<usize> {
        let offset = (self.starts != 0).then(|| self.starts.trailing_zeros() as usize);
        self.starts &= self.starts.wrapping_sub(1);
        offset
    }

    /// Reads the token at `offset`, unless it needs care: a literal, a comment, a splice or a rare operator.
    #[inline]
    pub fn take_plain(&mut self, offset: usize) -> Option<(Kind, usize)> {
        let first = self.bytes[offset];
        if self.names as u64 >> offset & 1 == 1 {
            let length = ((self.names >> offset) as u64).trailing_ones() as usize;
            let next = *self.bytes.get(offset + length).filter(|_| length < 64)?;
            return match first {
                _ if NEEDS_CARE_AFTER_NAME[usize::from(next)] => None,
                b'0'..=b'9' => (!matches!(next, b'.' | b'+' | b'-')).then_some((Kind::Number, length)),
                _ => Some((keywords::kind_at(*self.bytes[offset..].first_chunk()?, length), length)),
            };
        }
        let second = self.bytes[offset + 1].min(0x7f);
        match OPERATORS[usize::from(first % 128)][usize::from(second)] {
            (kind, 1) => Some((kind, 1)),
            (kind, 2) if !matches!(self.bytes[offset + 2], b'\\' | b'=' | b'*') => {
                self.starts &= !(2 << offset);
                Some((kind, 2))
            }
            (Kind::Greater, _) if !matches!(self.bytes[offset + 2], b'\\' | b'=') => Some((Kind::Greater, 1)),
            _ => None,
        }
    }
}
