//! Work on all cores that may wait for a table which another thread is building.
//!
//! A thread of rayon's pool steals jobs while it waits, and could steal one that waits for the table that it is building
//! itself. Plain threads cannot.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Analysis recurses through aliases and bases, to a depth that it limits itself.
const STACK_BYTES: usize = 64 << 20;

/// The result for each item, in their order.
pub fn map<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_items = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut results: Vec<(usize, R)> = std::thread::scope(|scope| {
        let spawn = |_| {
            let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, || {
                widen_heap();
                take_items()
            })
        };
        let threads: Vec<_> = (0..rayon::current_num_threads().min(items.len())).flat_map(spawn).collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined.flat_map(|done| done.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    // Something is left only if the system refused every thread.
    results.extend(take_items());
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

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
