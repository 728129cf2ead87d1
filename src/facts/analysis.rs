//! One thread's view of the facts while it works on one file, with caches that end with it.

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::names::{Base, Binding, Dependence, Made, Parameters, Scopes, Type, UsingDirective};
use super::{Definition, Entity, Facts, FileId, Loc, LocKey, Origin, Site, SiteKind, Source, SourceId};
use crate::scan::{Body, DeclKind};

/// How far a question may lead through aliases, bases and operands.
const MAX_NESTING: usize = 160;

/// How many of a macro's calls in templates are expanded to see what it does.
const MAX_EXPANSIONS: usize = 24;

pub(super) struct Cache<K, V>(RefCell<FxHashMap<K, V>>);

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

type ScopeKey = (SourceId, Option<(u32, [bool; 2])>);

/// A key with a `bool` keeps what is known apart from what is only likely.
pub struct Analysis<'f> {
    facts: &'f Facts<'f>,
    nesting: Cell<usize>,
    pub(super) inclusion: super::inclusion::Cache<'f>,
    pub(super) bodies: Cache<(SourceId, Option<u32>), Rc<Body>>,
    pub(super) parameters: Cache<LocKey, Parameters<'f>>,
    pub(super) scopes: Cache<ScopeKey, Rc<Scopes<'f>>>,
    pub(super) using_directives: Cache<FileId, Rc<[UsingDirective]>>,
    pub(super) namespace_members: Cache<(Vec<u8>, FileId), Binding<'f>>,
    pub(super) made: Cache<(&'f [u8], FileId), Rc<Made<'f>>>,
    pub(super) made_directives: Cache<FileId, Rc<[Entity<'f>]>>,
    pub(super) unread_headers: Cache<(FileId, Option<usize>), Rc<super::unread::Headers>>,
    pub(super) class_parts: Cache<LocKey, Rc<[&'f Source]>>,
    pub(super) variants: Cache<LocKey, Vec<Entity<'f>>>,
    pub(super) bases: Cache<(LocKey, bool), Rc<[Base<'f>]>>,
    pub(super) likely_members: Cache<(LocKey, &'f [u8]), Vec<Entity<'f>>>,
    pub(super) following: Cache<(LocKey, bool), Option<(Binding<'f>, Dependence)>>,
    pub(super) types: Cache<(LocKey, bool), Type<'f>>,
    pub(super) calls: Cache<(LocKey, bool), Type<'f>>,
    pub(super) constants: Cache<LocKey, Dependence>,
    pub(super) spaces: Cache<(LocKey, u32), super::device::Space>,
    pub(super) leaking_macros: Cache<(Definition, usize), bool>,
    pub(super) leaks: Cache<(FileId, usize), Rc<[Loc<'f>]>>,
    pub(super) standard_names: super::standard::Caches,
    expansions_of: Cache<Definition, Rc<[&'f Source]>>,
}

impl<'f> Analysis<'f> {
    pub fn new(facts: &'f Facts<'f>) -> Self {
        Self {
            facts,
            nesting: Cell::new(0),
            inclusion: Default::default(),
            bodies: Cache::default(),
            parameters: Cache::default(),
            scopes: Cache::default(),
            using_directives: Cache::default(),
            namespace_members: Cache::default(),
            made: Cache::default(),
            made_directives: Cache::default(),
            unread_headers: Cache::default(),
            class_parts: Cache::default(),
            variants: Cache::default(),
            bases: Cache::default(),
            likely_members: Cache::default(),
            following: Cache::default(),
            types: Cache::default(),
            calls: Cache::default(),
            constants: Cache::default(),
            spaces: Cache::default(),
            leaking_macros: Cache::default(),
            leaks: Cache::default(),
            standard_names: Default::default(),
            expansions_of: Cache::default(),
        }
    }

    /// `None` past the limit of nesting.
    pub(super) fn nested<T>(&self, ask: impl FnOnce() -> T) -> Option<T> {
        let nesting = self.nesting.replace(self.nesting.get() + 1);
        let answer = (nesting < MAX_NESTING).then(ask);
        self.nesting.set(nesting);
        answer
    }

    /// Where a token is compiled: itself, or its copies in expansions if it is in a `#define` or is the argument of a
    /// macro that makes declarations.
    pub fn copies(&self, loc: Loc<'f>) -> Vec<Loc<'f>> {
        let Origin::MacroBody(directive) = loc.source.origin else {
            let made = self.declaring_expansion(loc).map(|made| made.copies_of(loc.place()).collect::<Vec<_>>());
            return made.filter(|copies| !copies.is_empty()).unwrap_or_else(|| vec![loc]);
        };
        let definition = Definition { file: loc.source.file, directive };
        let expansions = self.expansions_of.get(definition, || {
            let (inside, outside): (Vec<Loc>, Vec<Loc>) =
                self.calls_of(definition).into_iter().partition(|call| self.scopes(*call).is_templated);
            let calls = inside.into_iter().take(MAX_EXPANSIONS).chain(outside.into_iter().take(MAX_EXPANSIONS / 4));
            calls.filter_map(|call| self.expansion_with(call, Some(definition))).collect()
        });
        let copies: Vec<Loc> = expansions.iter().flat_map(|expansion| expansion.copies_of(loc.place())).collect();
        if copies.is_empty() { vec![loc] } else { copies }
    }

    /// What the macro that stands for declarations, and has this token among its arguments, expands to.
    fn declaring_expansion(&self, loc: Loc<'f>) -> Option<&'f Source> {
        let call = loc.declaration().filter(|call| call.kind() == DeclKind::MacroCall && call.decl.name < loc.at)?;
        self.expansion(call.loc())
    }

    /// The same for a site. One of several tokens is followed only where they stay together.
    pub fn instances(&self, site: &Site<'f>) -> Vec<Site<'f>> {
        let is_copied =
            matches!(site.source.origin, Origin::MacroBody(_)) || self.declaring_expansion(site.first()).is_some();
        if site.kind != SiteKind::Tokens || !is_copied {
            return vec![site.clone()];
        }
        let ends = self.copies(site.source.at(site.tokens.end.saturating_sub(1)));
        let instance = |first: Loc<'f>| {
            let last = ends.iter().find(|last| last.source.id == first.source.id && last.at >= first.at)?;
            let tokens = first.at..last.at + 1;
            Some(Site { source: first.source, kind: site.kind, span: first.code().span_of(tokens.clone()), tokens })
        };
        let instances: Vec<Site> = self.copies(site.first()).into_iter().filter_map(instance).collect();
        if instances.is_empty() { vec![site.clone()] } else { instances }
    }

    /// The `prefer` key of the feature that leaks at a site.
    pub fn preference(&self, site: &Site<'f>) -> Option<&'f str> {
        let prefers = self.project.config.features.iter().any(|feature| feature.prefer.is_some());
        Some(&self.feature(prefers.then(|| self.leak(site))??.optional).prefer.as_ref()?.name)
    }
}

impl<'f> std::ops::Deref for Analysis<'f> {
    type Target = &'f Facts<'f>;

    fn deref(&self) -> &Self::Target {
        &self.facts
    }
}
