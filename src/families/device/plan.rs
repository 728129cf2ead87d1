//! The result of the spread: the step for each unit, and which steps must be taken together.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::spread::Unit;
use crate::change::{Blocked, Fix};
use crate::project::Place;

pub struct Spread {
    /// The places that the host rejects, in order, each with the unit at which its fix begins.
    seeds: Vec<(Place, Unit)>,
    dependents: FxHashMap<Unit, Vec<Unit>>,
    steps: FxHashMap<Unit, Result<Fix, Blocked>>,
    /// For a unit that cannot go, the nearest one that is in its way.
    causes: FxHashMap<Unit, Unit>,
    /// The same for a unit whose fix needs review.
    doubted: FxHashMap<Unit, Unit>,
    /// The places that each cause blocks, in order.
    waiting: FxHashMap<Unit, Vec<Place>>,
}

impl Spread {
    pub(super) fn new(
        seeds: Vec<(Place, Unit)>,
        dependents: FxHashMap<Unit, Vec<Unit>>,
        steps: FxHashMap<Unit, Result<Fix, Blocked>>,
    ) -> Self {
        let mut needed_by: FxHashMap<Unit, Vec<Unit>> = FxHashMap::default();
        for (&unit, all) in &dependents {
            all.iter().for_each(|&dependent| needed_by.entry(dependent).or_default().push(unit));
        }
        let units = |wanted: fn(&Result<Fix, Blocked>) -> bool| {
            steps.iter().filter(|(_, step)| wanted(step)).map(|(unit, _)| *unit).collect()
        };
        let causes = nearest(units(Result::is_err), &needed_by);
        let doubted = nearest(units(|step| step.as_ref().is_ok_and(|fix| fix.doubt.is_some())), &needed_by);
        let mut waiting: FxHashMap<Unit, Vec<Place>> = FxHashMap::default();
        for (place, seed) in &seeds {
            causes.get(seed).into_iter().for_each(|cause| waiting.entry(*cause).or_default().push(*place));
        }
        Self { seeds, dependents, steps, causes, doubted, waiting }
    }

    pub fn seed_at(&self, place: Place) -> Option<Unit> {
        self.seeds.binary_search_by_key(&place, |(own, _)| *own).ok().map(|index| self.seeds[index].1)
    }

    /// What keeps a unit from going, and all the places that wait on the same.
    pub fn obstacle(&self, unit: Unit) -> Option<(&Blocked, &[Place])> {
        let cause = self.causes.get(&unit)?;
        Some((self.steps.get(cause)?.as_ref().err()?, self.waiting.get(cause).map_or(&[], Vec::as_slice)))
    }

    pub fn can_go(&self, unit: Unit) -> bool {
        self.steps.contains_key(&unit) && !self.causes.contains_key(&unit)
    }

    pub fn needs_review(&self, unit: Unit) -> bool {
        self.doubted.contains_key(&unit)
    }

    /// The steps for some units and for all that depend on them, in order. A blocked step is left out.
    pub fn steps(&self, seeds: impl IntoIterator<Item = Unit>) -> Vec<(Unit, &Fix)> {
        let mut seen = FxHashSet::default();
        let mut units: Vec<Unit> = seeds.into_iter().filter(|&seed| seen.insert(seed)).collect();
        let mut next = 0;
        while let Some(unit) = units.get(next) {
            let dependents = self.dependents.get(unit).into_iter().flatten();
            units.extend(dependents.filter(|&&dependent| seen.insert(dependent)));
            next += 1;
        }
        units.sort();
        units.into_iter().filter_map(|unit| Some((unit, self.steps.get(&unit)?.as_ref().ok()?))).collect()
    }
}

/// For each unit from which one of the `targets` can be reached, the nearest.
fn nearest(mut targets: Vec<Unit>, needed_by: &FxHashMap<Unit, Vec<Unit>>) -> FxHashMap<Unit, Unit> {
    targets.sort();
    let mut found: FxHashMap<Unit, Unit> = targets.iter().map(|&target| (target, target)).collect();
    let mut pending: VecDeque<(Unit, Unit)> = targets.into_iter().map(|target| (target, target)).collect();
    while let Some((unit, target)) = pending.pop_front() {
        for &earlier in needed_by.get(&unit).into_iter().flatten() {
            if let Entry::Vacant(entry) = found.entry(earlier) {
                entry.insert(target);
                pending.push_back((earlier, target));
            }
        }
    }
    found
}
