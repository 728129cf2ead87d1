//! A test that nearly every word fails which is not in a set, for less than the cost of hashing it.

/// For each first and last byte, a bit for each length that a word has.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Sieve(Vec<u32>);

impl Sieve {
    pub fn new<'a>(words: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut lengths = vec![0; 128 * 128];
        words.into_iter().map(slot).for_each(|(entry, bit)| lengths[entry] |= bit);
        Self(lengths)
    }

    #[inline]
    pub fn may_have(&self, word: &[u8]) -> bool {
        let (entry, bit) = slot(word);
        self.0.get(entry).is_some_and(|lengths| lengths & bit != 0)
    }
}

#[inline]
fn slot(word: &[u8]) -> (usize, u32) {
    let [first, last] = [word.first(), word.last()].map(|byte| byte.map_or(0, |byte| usize::from(byte % 128)));
    (first * 128 + last, 1 << (word.len() % 32))
}
