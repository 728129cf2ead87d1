//! The caches of one thread, which end with the file that it works on.

use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::hash::Hash;

use rustc_hash::FxHashMap;

pub struct Cache<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let value = compute();
        self.0.borrow_mut().insert(key, value.clone());
        value
    }
}

impl<K: Eq + Hash + Clone, V: Clone + Default> Cache<K, V> {
    /// A question that leads back to itself gets the default answer there.
    pub fn get_once(&self, key: K, compute: impl FnOnce() -> V) -> V {
        self.get(key.clone(), || {
            self.0.borrow_mut().insert(key, V::default());
            compute()
        })
    }
}

/// One value of each type that is asked for, so that later modules can keep caches here without being named.
#[derive(Default)]
pub(super) struct CachesByType(OnceCell<(Box<dyn Any>, Box<CachesByType>)>);

impl CachesByType {
    pub fn get<T: Any + Default>(&self) -> &T {
        let (first, rest) = self.0.get_or_init(|| (Box::new(T::default()), Box::default()));
        first.downcast_ref().unwrap_or_else(|| rest.get())
    }
}
