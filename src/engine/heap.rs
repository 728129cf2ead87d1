//! Prepares a thread's heap for a short, busy run.

/// glibc grows a thread's heap a page at a time and hands freed pages back, which costs a tenth of a short run.
/// It stops doing both once it has freed a large block from the system and one from the heap. Neither is touched.
///
/// In such a heap `calloc` also writes its zeros. tree-sitter reads a large zeroed table before it fills it, and
/// each page that is first read and then written interrupts the other cores.
pub fn widen_heap() {
    for _ in 0..2 {
        let mut block: Vec<u8> = Vec::new();
        std::hint::black_box((block.try_reserve(30 << 20).is_ok(), &block));
    }
}
