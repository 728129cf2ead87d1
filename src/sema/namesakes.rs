//! Sorts the tokens that spell a common name, so that a question about one member need not look at all of them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Sema;
use crate::parse::{DeclKind, Traits};
use crate::project::{Entity, Loc, LocKey, Memo};

/// Up to this many are quicker to look at than to sort.
const FEW: usize = 64;

/// Tokens in their order, sorted by what they are about.
#[derive(Default)]
struct Sorted {
    tokens: Vec<LocKey>,
    /// Positions in `tokens`, by a declaration or a class.
    about: FxHashMap<LocKey, Vec<usize>>,
    /// Those that may be about anything.
    open: Vec<usize>,
}

impl Sorted {
    /// `subjects` gives `None` for a token that may be about anything.
    fn new<'f>(tokens: Vec<Loc<'f>>, subjects: impl Fn(Loc<'f>) -> Option<Vec<Entity<'f>>>) -> Arc<Self> {
        let mut sorted = Self { tokens: tokens.iter().map(|loc| loc.key()).collect(), ..Self::default() };
        let is_many = tokens.len() > FEW;
        for (position, loc) in tokens.into_iter().enumerate() {
            match is_many.then(|| subjects(loc)).flatten() {
                Some(all) => {
                    all.iter().for_each(|subject| sorted.about.entry(subject.key()).or_default().push(position))
                }
                None => sorted.open.push(position),
            }
        }
        Arc::new(sorted)
    }

    fn tokens_about<'f>(&self, sema: &Sema<'f>, subjects: impl Iterator<Item = Entity<'f>>) -> Vec<Loc<'f>> {
        let mut positions = self.open.clone();
        positions.extend(subjects.filter_map(|subject| self.about.get(&subject.key())).flatten());
        positions.sort_unstable();
        positions.dedup();
        positions.into_iter().map(|position| sema.facts.loc(self.tokens[position])).collect()
    }
}

#[derive(Default)]
struct Namesakes {
    declarations: Memo<Box<[u8]>, Arc<Sorted>>,
    mentions: Memo<Box<[u8]>, Arc<Sorted>>,
    enumerations: Memo<Box<[u8]>, Arc<[LocKey]>>,
}

impl<'f> Sema<'f> {
    /// The declarations of an entity's name, without some that are of other classes' members.
    pub(super) fn declarations_like(&self, entity: &Entity<'f>) -> Vec<Entity<'f>> {
        let sorted = self.facts.tables::<Namesakes>().declarations.get(entity.name().into(), || {
            let named = self.facts.declarations_named(entity.name());
            // A virtual function is one with those that override it.
            let is_virtual = named.iter().any(|other| other.decl.is(Traits::VIRTUAL));
            Sorted::new(named.iter().map(Entity::loc).collect(), |loc| {
                let member = loc.declaration().filter(|member| !is_virtual && !member.decl.is(Traits::FRIEND))?;
                Some(vec![member.outer_class()?])
            })
        });
        let tokens = sorted.tokens_about(self, self.class_of(entity).into_iter());
        tokens.into_iter().filter_map(Loc::named_declaration).collect()
    }

    /// The mentions of the name that these declare, without some that mean another thing.
    pub(super) fn mentions_like(&self, target: &Entity<'f>, declarations: &[Entity<'f>]) -> Vec<Loc<'f>> {
        let all = |sema: &Sema<'f>| sema.mentions_of(target.name(), |name| self.facts.occurrences(name).collect());
        if !matches!(target.kind(), DeclKind::Variable | DeclKind::Function) {
            return all(self);
        }
        let sorted = self.facts.tables::<Namesakes>().mentions.get(target.name().into(), || {
            // The table is shared, so it must not depend on what this thread has cached.
            let sema = Sema::new(self.facts);
            Sorted::new(all(&sema), |loc| sema.subjects_of_mention(loc))
        });
        sorted.tokens_about(self, declarations.iter().copied().chain(self.class_of(target)))
    }

    /// The names of the scoped and member enumerations that have an enumerator of this name, each once.
    pub(super) fn enumerations_with(&self, enumerator: &[u8]) -> Vec<&'f [u8]> {
        let names = self.facts.tables::<Namesakes>().enumerations.get_by(enumerator, || {
            let enumerators = self.facts.members_named(enumerator).filter(|it| it.kind() == DeclKind::Enumerator);
            let mut seen = FxHashSet::default();
            let distinct = enumerators.filter_map(|it| it.parent()).filter(|it| seen.insert(it.name()));
            distinct.map(|it| it.source.at(it.decl.name).key()).collect()
        });
        names.iter().map(|&name| self.facts.loc(name).text()).collect()
    }

    /// It follows `references` and `refers_to`, for a target that is a variable or a function.
    fn subjects_of_mention(&self, loc: Loc<'f>) -> Option<Vec<Entity<'f>>> {
        if let Some(declared) = self.declared_by(loc) {
            return (!declared.decl.is_type()).then(Vec::new);
        }
        if loc.selector().is_none() && self.is_initialised_member(loc) {
            return Some(vec![*self.classes_around(loc).first()?]);
        }
        Some(self.referents(loc)).filter(|found| !found.is_empty() && !loc.is_in_offsetof())
    }
}
