//! Caches whose entries are computed when first asked for.

use std::any::Any;
use std::hash::Hash;
use std::sync::OnceLock;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

/// A cache that threads share. Two may compute one value at once; the first to finish decides.
pub struct Memo<K, V>(DashMap<K, V, FxBuildHasher>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.get(&key) {
            return known.clone();
        }
        let value = compute();
        self.0.entry(key).or_insert(value).clone()
    }
}

impl<K: Eq + Hash, V> Memo<K, V> {
    pub fn has(&self, key: &K) -> bool {
        self.0.contains_key(key)
    }
}

impl<V: Clone> Memo<Box<[u8]>, V> {
    /// `get`, without copying a key that is known.
    pub fn get_by(&self, key: &[u8], compute: impl FnOnce() -> V) -> V {
        let known = self.0.get(key).map(|known| known.clone());
        known.unwrap_or_else(|| self.get(key.into(), compute))
    }
}

impl<K: Eq + Hash, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(DashMap::default())
    }
}

/// One value of each type that is asked for, so that later modules can keep tables here without being named.
#[derive(Default)]
pub(super) struct ByType(OnceLock<(Box<dyn Any + Send + Sync>, Box<ByType>)>);

impl ByType {
    pub fn get<T: Any + Default + Send + Sync>(&self) -> &T {
        let (first, rest) = self.0.get_or_init(|| (Box::new(T::default()), Box::default()));
        first.downcast_ref().unwrap_or_else(|| rest.get())
    }
}
