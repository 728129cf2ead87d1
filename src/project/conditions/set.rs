//! Sets of configurations. Only the macros that a question is about are variables; any other may be either way.

use std::sync::Arc;

use biodivine_lib_bdd::{Bdd, BddVariable, BddVariableSet, op_function};

const MAX_NODES: usize = 100_000;
/// A macro is one variable for being defined, and these for its value.
const VALUE_BITS: usize = 24;
pub const MAX_VARIABLE_MACROS: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Set {
    #[default]
    Empty,
    All,
    Some(Arc<Bdd>),
    /// Past the limit of nodes, so nothing is known of it.
    TooLarge,
}

impl Set {
    fn of(bdd: Option<Bdd>) -> Self {
        match bdd {
            None => Set::TooLarge,
            Some(bdd) if bdd.is_false() => Set::Empty,
            Some(bdd) if bdd.is_true() => Set::All,
            Some(bdd) => Set::Some(Arc::new(bdd)),
        }
    }

    pub fn when(holds: bool) -> Self {
        if holds { Set::All } else { Set::Empty }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Set::Empty)
    }

    pub fn and(&self, other: &Set) -> Set {
        match (self, other) {
            (Set::Empty, _) | (_, Set::Empty) => Set::Empty,
            (Set::All, rest) | (rest, Set::All) => rest.clone(),
            (Set::Some(a), Set::Some(b)) => Set::of(Bdd::binary_op_with_limit(MAX_NODES, a, b, op_function::and)),
            _ => Set::TooLarge,
        }
    }

    pub fn or(&self, other: &Set) -> Set {
        match (self, other) {
            (Set::All, _) | (_, Set::All) => Set::All,
            (Set::Empty, rest) | (rest, Set::Empty) => rest.clone(),
            (Set::Some(a), Set::Some(b)) => Set::of(Bdd::binary_op_with_limit(MAX_NODES, a, b, op_function::or)),
            _ => Set::TooLarge,
        }
    }

    pub fn complement(&self) -> Set {
        match self {
            Set::Empty => Set::All,
            Set::All => Set::Empty,
            Set::Some(bdd) => Set::Some(Arc::new(bdd.not())),
            Set::TooLarge => Set::TooLarge,
        }
    }

    pub fn meets(&self, other: &Set) -> bool {
        !self.and(other).is_empty()
    }

    pub fn is_within(&self, other: &Set) -> bool {
        !self.meets(&other.complement())
    }
}

/// Where a condition may be true and where it may be false. The two overlap where it rests on another macro.
#[derive(Clone, Debug, PartialEq)]
pub struct Truth {
    pub yes: Set,
    pub no: Set,
}

impl Truth {
    pub const TRUE: Truth = Truth { yes: Set::All, no: Set::Empty };
    pub const EITHER: Truth = Truth { yes: Set::All, no: Set::All };

    pub fn exactly(yes: Set) -> Self {
        Self { no: yes.complement(), yes }
    }

    pub fn negated(&self) -> Self {
        Self { yes: self.no.clone(), no: self.yes.clone() }
    }

    pub fn and(&self, other: &Truth) -> Self {
        Self { yes: self.yes.and(&other.yes), no: self.no.or(&other.no) }
    }

    pub fn or(&self, other: &Truth) -> Self {
        Self { yes: self.yes.or(&other.yes), no: self.no.and(&other.no) }
    }
}

/// The macros that are variables, by their position.
pub struct Variables(BddVariableSet);

impl Variables {
    pub fn new(macros: usize) -> Self {
        Self(BddVariableSet::new_anonymous((macros.clamp(1, MAX_VARIABLE_MACROS) * (VALUE_BITS + 1)) as u16))
    }

    fn bit(&self, index: usize, bit: usize) -> Set {
        Set::of(Some(self.0.mk_var(BddVariable::from_index(index * (VALUE_BITS + 1) + bit))))
    }

    pub fn defined(&self, index: usize) -> Set {
        self.bit(index, 0)
    }

    /// A macro that is not defined is 0, and none is negative.
    pub fn at_least(&self, index: usize, bound: i64) -> Set {
        if bound <= 0 {
            return Set::All;
        }
        let bound = bound.min((1 << VALUE_BITS) - 1);
        let reaches = (0..VALUE_BITS).fold(Set::All, |lower, weight| {
            let bit = self.bit(index, VALUE_BITS - weight);
            if bound >> weight & 1 == 1 { bit.and(&lower) } else { bit.or(&lower) }
        });
        self.defined(index).and(&reaches)
    }

    pub fn equal(&self, index: usize, value: i64) -> Set {
        self.at_least(index, value).and(&self.at_least(index, value.saturating_add(1)).complement())
    }
}
