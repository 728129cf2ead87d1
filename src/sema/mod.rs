//! What names mean: scopes, lookup, types, dependence and references. It knows no codemod.

mod access;
mod cache;
mod conversions;
mod copies;
mod declared_types;
mod directives;
mod effects;
mod expressions;
mod inclusion;
mod initialisers;
mod linkage;
mod local_classes;
mod lookup;
mod made;
mod members;
mod namesakes;
mod operators;
mod overloads;
mod qualified;
mod references;
mod resolver;
mod scopes;
mod space;
mod substitution;
#[cfg(test)]
mod tests;
mod typed;
mod types;
mod unread;

use std::any::Any;
use std::cell::Cell;
use std::rc::Rc;

pub use cache::Cache;
use cache::CachesByType;
pub use conversions::Accepts;
use directives::UsingDirective;
pub use inclusion::condition;
use inclusion::{Included, Stretch};
use lookup::Binding;
use made::Made;
pub use members::Base;
pub use overloads::signature;
pub use qualified::is_named;
pub use references::{Reference, is_special, specialises};
use scopes::{Parameters, Scopes};
pub use space::Space;
pub use types::Dependence;
pub use types::Type;
use unread::Headers;
pub use unread::is_macro_list;

use crate::parse::Body;
use crate::project::{Definition, Entity, Facts, FileId, Language, LocKey, Source, SourceId};

/// How far a question may lead through aliases, bases and operands.
const MAX_NESTING: usize = 160;

/// One thread's view of the project while it works on one file. Its caches end with that file, so that no answer depends
/// on the order of the files.
pub struct Sema<'f> {
    pub facts: &'f Facts<'f>,
    nesting: Cell<usize>,
    caches: Caches<'f>,
}

/// A text, and a declaration in it with whether its name and its body have begun.
type ScopeKey = (SourceId, Option<(u32, [bool; 2])>);

/// The `bool` in a key tells the answer of a guessing resolver from that of a strict one.
#[derive(Default)]
struct Caches<'f> {
    included: Cache<Stretch, Rc<Included<'f>>>,
    languages: Cache<FileId, Rc<[Language]>>,
    bodies: Cache<(SourceId, Option<u32>), Rc<Body>>,
    parameters: Cache<LocKey, Parameters<'f>>,
    scopes: Cache<ScopeKey, Rc<Scopes<'f>>>,
    using_directives: Cache<FileId, Rc<[UsingDirective]>>,
    namespace_members: Cache<(Vec<u8>, FileId), Binding<'f>>,
    made: Cache<(&'f [u8], FileId), Rc<Made<'f>>>,
    made_directives: Cache<FileId, Rc<[Entity<'f>]>>,
    unread_headers: Cache<(FileId, Option<usize>), Rc<Headers>>,
    class_parts: Cache<LocKey, Rc<[&'f Source]>>,
    variants: Cache<LocKey, Vec<Entity<'f>>>,
    bases: Cache<(LocKey, bool), Rc<[Base<'f>]>>,
    likely_members: Cache<(LocKey, &'f [u8]), Vec<Entity<'f>>>,
    following: Cache<(LocKey, bool), Option<(Binding<'f>, Dependence)>>,
    types: Cache<(LocKey, bool), Type<'f>>,
    calls: Cache<(LocKey, bool), Type<'f>>,
    constants: Cache<LocKey, Dependence>,
    spaces: Cache<(LocKey, u32), Space>,
    expansions_of: Cache<Definition, Rc<[&'f Source]>>,
    of_later_modules: CachesByType,
}

impl<'f> Sema<'f> {
    pub fn new(facts: &'f Facts<'f>) -> Self {
        Self { facts, nesting: Cell::new(0), caches: Caches::default() }
    }

    /// The caches of a later module for the file at hand.
    pub fn caches<T: Any + Default>(&self) -> &T {
        self.caches.of_later_modules.get()
    }

    /// `None` past the limit of nesting.
    fn nested<T>(&self, ask: impl FnOnce() -> T) -> Option<T> {
        let nesting = self.nesting.replace(self.nesting.get() + 1);
        let answer = (nesting < MAX_NESTING).then(ask);
        self.nesting.set(nesting);
        answer
    }
}
