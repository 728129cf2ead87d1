//! What a macro is in each configuration, from the premises of a question and the project's own `#define`s.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::expression::{Environment, Term, Value, evaluate};
use super::platform::{is_platform_macro, is_version};
use super::set::{Set, Truth, Variables};
use super::world::Reader;
use crate::config::NamePatterns;
use crate::libraries::Toolchain;
use crate::parse::{DirectiveKind, Kind, words};
use crate::project::file::Role;
use crate::project::macros::Definition;

const MAX_DERIVATION: usize = 48;
const MAX_DEFINITIONS: usize = 64;

/// What a question takes as given.
#[derive(Clone, Default)]
pub struct Premises {
    /// The macros, headers and expressions that are variables.
    pub variables: Vec<Vec<u8>>,
    /// The macros that have this value, or none.
    pub fixed: Vec<(Vec<u8>, Option<i64>)>,
    /// Further macros that are not defined.
    pub undefined: NamePatterns,
    /// A library's macros and headers, and the configurations that have them.
    pub library: Option<(NamePatterns, NamePatterns, Set)>,
    /// Only these build options may be set, and any other keeps its default. `None` leaves them all open.
    pub options: Option<FxHashSet<Vec<u8>>>,
    /// Macros that make one number of the parts of a version, with the weight of each part.
    pub encodings: BTreeMap<String, Vec<i64>>,
}

impl Premises {
    pub fn of(toolchain: &Toolchain) -> Self {
        let fixed = toolchain.defines.iter().map(|(name, value)| (name.clone().into_bytes(), Some(*value)));
        Self { fixed: fixed.collect(), undefined: toolchain.lacks.clone(), ..Self::default() }
    }
}

#[derive(Clone)]
pub(super) struct Meaning {
    defined: Truth,
    value: Value,
}

impl Meaning {
    fn open() -> Self {
        Self { defined: Truth::EITHER, value: Value::of(Term::Unknown) }
    }

    fn fixed(value: Option<i64>) -> Self {
        Self { defined: Truth::exactly(Set::when(value.is_some())), value: Value::of(Term::Number(value.unwrap_or(0))) }
    }
}

impl Environment for Reader<'_> {
    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn defined(&mut self, name: &[u8]) -> Truth {
        self.meaning(name).defined
    }

    fn value(&mut self, name: &[u8]) -> Value {
        self.meaning(name).value
    }

    fn has_header(&mut self, header: &[u8]) -> Truth {
        if let Some(index) = self.variable(header) {
            return Truth::exactly(self.variables.defined(index));
        }
        match &self.premises.library {
            Some((_, headers, present)) if headers.matches(header) => Truth { yes: present.clone(), no: Set::All },
            _ => Truth::EITHER,
        }
    }

    fn weights(&self, name: &[u8]) -> Option<&[i64]> {
        self.premises.encodings.get(str::from_utf8(name).ok()?).map(Vec::as_slice)
    }

    fn variable(&self, spelled: &[u8]) -> Option<usize> {
        self.premises.variables.iter().position(|variable| variable == spelled)
    }
}

impl Reader<'_> {
    fn meaning(&mut self, name: &[u8]) -> Meaning {
        if let Some(index) = self.variable(name).filter(|_| !self.deriving.iter().any(|(open, _)| open == name)) {
            let defined = Truth::exactly(self.variables.defined(index));
            return Meaning { defined, value: Value::of(Term::Variable(index)) };
        }
        if let Some((_, value)) = self.premises.fixed.iter().find(|(fixed, _)| fixed == name) {
            return Meaning::fixed(*value);
        }
        if self.premises.undefined.matches(name) {
            return Meaning::fixed(None);
        }
        // While its definitions are read, it is not defined yet.
        if let Some((_, is_tested)) = self.deriving.iter_mut().find(|(open, _)| open == name) {
            *is_tested = true;
            return Meaning::fixed(None);
        }
        let is_own = |found: &Definition| Some(found.file) == self.file;
        let has_own = self.facts.definitions(name).iter().any(is_own);
        let key = (name.to_vec(), self.file.filter(|_| has_own));
        if let Some(known) = self.meanings.get(&key) {
            return known.clone();
        }
        let meaning = if self.deriving.len() > MAX_DERIVATION { Meaning::open() } else { self.derive(name) };
        self.meanings.insert(key, meaning.clone());
        meaning
    }

    /// Where the project's own definitions give a variable macro a value that is not 0, and where they define it.
    pub fn defined_by_project(&mut self, name: &[u8]) -> (Set, Set) {
        let meaning = self.derive(name);
        (meaning.value.truth(&self.variables).no.complement(), meaning.defined.no.complement())
    }

    fn derive(&mut self, name: &[u8]) -> Meaning {
        let facts = self.facts;
        let mut definitions = facts.definitions(name).to_vec();
        if let Some((symbols, _, present)) = &self.premises.library
            && symbols.matches(name)
            && definitions.iter().all(|found| self.is_library.contains(found.file))
        {
            let value = Value(vec![(present.clone(), Term::Unknown), (Set::All, Term::Number(0))]);
            return Meaning { defined: Truth { yes: present.clone(), no: Set::All }, value };
        }
        // What another source defines for itself says nothing here, except that the macro is an option.
        let count = definitions.len();
        definitions
            .retain(|found| !matches!(facts.file(found.file).role, Role::Source(_)) || Some(found.file) == self.file);
        let is_option = definitions.len() < count && self.file.is_none_or(|file| facts.file(file).role == Role::Header);
        // A reserved name that the project defines once, or overrides, is still the compiler's to define.
        let is_stand_in = name.starts_with(b"__") && (count == 1 || facts.is_ever_removed(name));
        let keeps_default = self.premises.options.as_ref().is_some_and(|open| !open.contains(name))
            && !is_platform_macro(name)
            && !is_version(name);
        if keeps_default {
            definitions.retain(|found| facts.define(*found).is_some());
            if definitions.is_empty() {
                return Meaning::fixed(None);
            }
        }
        if definitions.is_empty() || is_option && !keeps_default || count > MAX_DEFINITIONS || is_stand_in {
            return Meaning::open();
        }
        self.deriving.push((name.to_vec(), false));
        let mut defined = Truth::TRUE.negated();
        let mut value = Value::default();
        for &definition in &definitions {
            let (applies, body) = self.definition(definition);
            body.0.into_iter().for_each(|(set, term)| value.add(set.and(&applies.yes), term));
            defined = defined.or(&applies);
        }
        let has_default = self.deriving.pop().is_some_and(|(_, is_tested)| is_tested);
        let is_constant = |found: &Definition| {
            facts.define(*found).is_none_or(|define| {
                words(&facts.file(found.file).bytes, define.body).iter().all(|word| word.kind != Kind::Ident)
            })
        };
        if has_default
            && !keeps_default
            && definitions.len() == 1
            && defined.no.is_empty()
            && is_constant(&definitions[0])
        {
            return Meaning::open();
        }
        value.add(defined.no.clone(), Term::Number(0));
        if self.is_removed(name, &definitions) {
            value.add(Set::All, Term::Number(0));
            defined.no = Set::All;
        } else if defined == Truth::TRUE {
            // Its header may not have been included yet.
            defined = Truth::EITHER;
        }
        Meaning { defined, value }
    }

    fn is_removed(&self, name: &[u8], definitions: &[Definition]) -> bool {
        definitions.iter().any(|found| self.facts.removals(name, found.file).any(|removal| removal > found.directive))
    }

    /// Where a definition applies, and its value.
    fn definition(&mut self, definition: Definition) -> (Truth, Value) {
        let file = self.facts.file(definition.file);
        let outer = self.file.replace(definition.file);
        let mut applies = self.chain(definition.file, file.outline.directives[definition.directive].branch);
        if let Some(reach) = self.known_reach.get(definition.file.index()).filter(|reach| !reach.is_empty()) {
            applies = applies.and(&Truth { yes: reach.clone(), no: reach.complement() });
        }
        let value = self.facts.define(definition).and_then(|define| evaluate(&words(&file.bytes, define.body), self));
        if file.outline.directives[definition.directive].kind == DirectiveKind::Configured {
            applies.no = Set::All;
        }
        self.file = outer;
        (applies, value.unwrap_or_else(|| Value::of(Term::Unknown)))
    }
}
